// Takes the place of SPARTA's src/irregular.cpp, and hands the work to halox.
#include "irregular.h"

#include "error.h"

#include <halox/sparta.hpp>

namespace SPARTA_NS {

// Error::one, because an augment or an exchange can fail on one rank alone. It does not return.
template <class Call> static auto reported(Error *error, Call call) -> decltype(call()) {
  try {
    return call();
  } catch (const halox::Error &failure) {
    error->one(FLERR, failure.what());
    throw;
  }
}

Irregular::Irregular(SPARTA *instance)
    : Irregular(instance, [](MPI_Comm comm) { return new halox::sparta::Irregular(comm); }) {}

Irregular::Irregular(SPARTA *instance, halox::sparta::Irregular *(*create)(MPI_Comm))
    : Pointers(instance), exchange(reported(error, [&] { return create(world); })) {}

Irregular::~Irregular() {}

void Irregular::create_procs(int n, int *ranks, int sort) {
  reported(error, [&] { exchange->create_procs(n, ranks, sort); });
}

int Irregular::create_data_uniform(int n, int *destinations, int sort) {
  return reported(error, [&] { return exchange->create_data_uniform(n, destinations, sort); });
}

int Irregular::create_data_uniform_grouped(int n, int *counts, int sort) {
  return reported(error, [&] { return exchange->create_data_uniform_grouped(n, counts, sort); });
}

int Irregular::create_data_variable(int n, int *destinations, int *sizes, bigint &received_bytes, int sort) {
  return reported(
      error, [&] { return exchange->create_data_variable(n, destinations, sizes, received_bytes, sort); });
}

int Irregular::augment_data_uniform(int n, int *destinations) {
  return reported(error, [&] { return exchange->augment_data_uniform(n, destinations); });
}

void Irregular::exchange_uniform(char *send, int size, char *receive) {
  reported(error, [&] { exchange->exchange_uniform(send, size, receive); });
}

void Irregular::exchange_variable(char *send, int *sizes, char *receive) {
  reported(error, [&] { exchange->exchange_variable(send, sizes, receive); });
}

void Irregular::reverse(int n, int *sources) {
  reported(error, [&] { exchange->reverse(n, sources); });
}

} // namespace SPARTA_NS
