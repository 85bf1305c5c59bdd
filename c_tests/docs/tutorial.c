/* The blocks of the tutorial are one program. */
#include "tutorial-1.inc"

#include "tutorial-2.inc"

#include "tutorial-3.inc"

#include "tutorial-4.inc"
