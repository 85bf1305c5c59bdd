// Takes the place of SPARTA's src/KOKKOS/irregular_kokkos.h, and hands the work to halox.
#ifndef SPARTA_IRREGULAR_KOKKOS_H
#define SPARTA_IRREGULAR_KOKKOS_H

#include "irregular.h"
#include "kokkos_type.h"

namespace SPARTA_NS {

class IrregularKokkos : public Irregular {
public:
  explicit IrregularKokkos(SPARTA *instance);

  using Irregular::exchange_uniform;
  // All datums land at `receive`, in device memory, or in `receive_view` if that is null.
  void exchange_uniform(DAT::t_char_1d send, int size, char *receive, DAT::t_char_1d receive_view);
};

} // namespace SPARTA_NS

#endif
