#ifndef HALOX_TEST_LAMA_BACKWARDS_HPP
#define HALOX_TEST_LAMA_BACKWARDS_HPP

#include "support.hpp"

// An application's own distribution: it deals the indexes out from the last one down.
class Backwards : public Distribution {
public:
  Backwards(int size, const CommunicatorPtr &comm)
      : Distribution(size, comm), P(comm->getSize()), r(comm->getRank()) {}

  IndexType getLocalSize() const override { return (mGlobalSize - r + P - 1) / P; }
  bool isLocal(const IndexType g) const override {
    return g >= 0 && g < mGlobalSize && (last() - g) % P == r;
  }
  IndexType local2global(const IndexType l) const override { return last() - l * P - r; }
  IndexType global2local(const IndexType g) const override { return isLocal(g) ? (last() - g) / P : nIndex; }
  bool isEqual(const Distribution &other) const override { return this == &other; }

private:
  int last() const { return mGlobalSize - 1; }
  int P, r;
};

#endif
