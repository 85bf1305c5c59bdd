! halox for Fortran. Compile this one file, with the others beside it, and link libhalox.

! The constants and structs of halox.h.
module halox_types
  use, intrinsic :: iso_c_binding
  implicit none
  private
#include "generated/types.inc"
end module

! The C functions as they are: raw_x is hx_x.
module halox_raw
  use, intrinsic :: iso_c_binding
  use halox_types
  implicit none
#include "generated/raw.inc"
end module

#include "errors.inc"
#include "views.inc"
#include "arrays.inc"

module halox_handles
  use, intrinsic :: iso_c_binding
  use halox_types
  use halox_arrays
  implicit none
  private
#include "generated/handles.inc"
end module

#include "notes.inc"

! The regular procedures that take no typed array.
module halox_plain
  use halox_notes
  implicit none
  private
#include "generated/plain-generics.inc"
contains
#include "generated/plain.inc"
end module

#include "communicators.inc"
#include "special.inc"
#include "lists.inc"

#define ELEMENT real(c_float)
#define TYPE_CODE HX_FLOAT
module halox_real32
#include "element.inc"
end module

#define ELEMENT real(c_double)
#define TYPE_CODE HX_DOUBLE
module halox_real64
#include "element.inc"
end module

#define ELEMENT complex(c_float_complex)
#define TYPE_CODE HX_FLOAT_COMPLEX
module halox_complex32
#include "element.inc"
end module

#define ELEMENT complex(c_double_complex)
#define TYPE_CODE HX_DOUBLE_COMPLEX
module halox_complex64
#include "element.inc"
end module

#define ELEMENT integer(c_int32_t)
#define TYPE_CODE HX_INT32
module halox_int32
#include "element.inc"
end module

#define ELEMENT integer(c_int64_t)
#define TYPE_CODE HX_INT64
module halox_int64
#include "element.inc"
end module

module halox
  use halox_types
  use halox_errors, only: hx_last_error, hx_version
  use halox_arrays, only: hx_coordinates
  use halox_handles
  use halox_plain
  use halox_communicators
  use halox_special
  use halox_lists
  use halox_real32
  use halox_real64
  use halox_complex32
  use halox_complex64
  use halox_int32
  use halox_int64
  implicit none
end module
