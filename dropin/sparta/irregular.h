// Takes the place of SPARTA's src/irregular.h, and hands the work to halox.
#ifndef SPARTA_IRREGULAR_H
#define SPARTA_IRREGULAR_H

#include "pointers.h"

#include <memory>

// Only declared, so that irregular.cpp alone needs halox's headers.
namespace halox {
namespace sparta {
class Irregular;
}
} // namespace halox

namespace SPARTA_NS {

class Irregular : protected Pointers {
public:
  explicit Irregular(SPARTA *instance);
  ~Irregular() override;

  void create_procs(int n, int *ranks, int sort = 0);
  int create_data_uniform(int n, int *destinations, int sort = 0);
  int create_data_uniform_grouped(int n, int *counts, int sort = 0);
  int create_data_variable(int n, int *destinations, int *sizes, bigint &received_bytes, int sort = 0);
  int augment_data_uniform(int n, int *destinations);
  void exchange_uniform(char *send, int size, char *receive);
  void exchange_variable(char *send, int *sizes, char *receive);
  void reverse(int n, int *sources);

protected:
  // For IrregularKokkos, whose work is done by a subclass of halox's.
  Irregular(SPARTA *instance, halox::sparta::Irregular *(*create)(MPI_Comm));

  std::unique_ptr<halox::sparta::Irregular> exchange;
};

} // namespace SPARTA_NS

#endif
