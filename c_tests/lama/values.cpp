// Arrays, accesses, tokens and plans, with halox's headers told to do without MPI.
// The harness needs MPI, whose types must come before halox's stand-ins.
#include <mpi.h>

#define HALOX_NO_MPI
#include "support.hpp"

namespace {

template <class T> void arrays() {
  typedef std::vector<T> Values;
  const int numbers[] = {4, 5, 6};
  LAMAArray<T> empty, unset(7), filled(2, T(9)), converted(3, numbers), copy(converted);
  CHECK(empty.size() == 0 && unset.size() == 7 && printed(unset) == "LAMAArray(7)");
  CHECK(valuesOf(filled) == Values{9, 9} && valuesOf(copy) == Values{4, 5, 6});
  copy.swap(filled);
  CHECK(valuesOf(copy) == Values{9, 9} && valuesOf(filled) == Values{4, 5, 6});
  copy = converted;
  HostWriteAccess<T>{converted}[0] = 0;
  CHECK(valuesOf(copy) == Values{4, 5, 6} && valuesOf(converted) == Values{0, 5, 6});
  const LAMAArray<T> &same = copy;
  CHECK_THROWS(HX_ERROR_STATE, "locked", copy = same);
  CHECK_THROWS(HX_ERROR_ARGUMENT, "-1", LAMAArray<T> negative(-1));

  HostWriteAccess<T> access(copy);
  access.reserve(1000);
  CHECK(access.capacity() == 1000 && access.size() == 3);
  access.resize(2000);
  CHECK(copy.size() == 2000 && access[2] == 6 && static_cast<T *>(access) == access.get());
  access.clear();
  for (int i = 0; i < 3000; i++) access.push_back(T(i));
  access.release();
  CHECK(valuesOf(copy) == series<T>(3000));
  copy.clear();
  CHECK(copy.size() == 0 && WriteAccess<T>(copy).capacity() >= 3000);
  copy.purge();
  CHECK(WriteAccess<T>(copy).capacity() == 0);
  CHECK(HostWriteOnlyAccess<T>(copy, 5).size() == 5);
  CHECK(HostWriteAccess<T>(filled, 4, true)[2] == 6);
}

void locks() {
  LAMAArray<int> array(3, 1), other;
  {
    HostReadAccess<int> first(array), second(array);
    CHECK(first[2] == 1 && static_cast<const int *>(second) == first.get());
    first.release();
    first.release();
    CHECK_THROWS(HX_ERROR_STATE, "released", first.get());
    CHECK_THROWS(HX_ERROR_STATE, "read access", HostWriteAccess<int> writer(array));
    CHECK_THROWS(HX_ERROR_STATE, "read access", array.clear());
    CHECK_THROWS(HX_ERROR_STATE, "read access", array.purge());
    CHECK_THROWS(HX_ERROR_STATE, "read access", other.swap(array));
  }
  {
    HostWriteAccess<int> writer(array);
    CHECK_THROWS(HX_ERROR_STATE, "write access", HostReadAccess<int> reader(array));
    CHECK_THROWS(HX_ERROR_STATE, "write access", HostWriteAccess<int> second(array));
    CHECK_THROWS(HX_ERROR_STATE, "write access", other = array);
  }
  CHECK(valuesOf(array) == Ints{1, 1, 1});
}

void tokens() {
  LAMAArray<int> outer(1, 0), inner(1, 0);
  NoSyncToken token;
  std::unique_ptr<SyncToken> child(new NoSyncToken);
  std::unique_ptr<LAMAArray<int>> kept(new LAMAArray<int>(5));
  child->pushAccess(std::unique_ptr<BaseAccess>(new HostReadAccess<int>(inner)));
  token.pushAccess(std::unique_ptr<BaseAccess>(new HostWriteAccess<int>(outer)));
  token.pushAccess(std::unique_ptr<BaseAccess>(new HostWriteAccess<int>(*kept)));
  token.pushArray(std::move(kept));
  token.pushSyncToken(std::move(child));
  CHECK(token.probe() && !token.isSynchronized() && printed(token) == "SyncToken(pending)");
  CHECK_THROWS(HX_ERROR_STATE, "locked", outer.clear());
  CHECK_THROWS(HX_ERROR_STATE, "locked", inner.clear());
  token.wait();
  token.wait();
  CHECK(token.isSynchronized());
  outer.swap(inner);
}

void plans() {
  typedef std::vector<Ints> Entries;
  const Ints quantities = {1, 0, 3};
  const Entries dense = {{0, 1, 0}, {1, 0, 1}, {2, 3, 1}}, sparse = {{0, 1, 0}, {2, 3, 1}};
  for (bool compress : {false, true})
    for (const CommunicationPlan &plan :
         {CommunicationPlan(quantities, compress), CommunicationPlan(arrayOf(quantities), compress),
          CommunicationPlan(quantities.data(), 3, compress),
          CommunicationPlan(3, Ints{2, 0, 2, 2}, compress)}) {
      CHECK(plan.allocated() && plan.handle() && plan.compressed() == compress);
      CHECK(entriesOf(plan) == (compress ? sparse : dense));
      CHECK(plan.totalQuantity() == 4 && plan.maxQuantity() == 3);
    }

  CommunicationPlan plan(quantities, false);
  const CommunicationPlan before = plan;
  plan.compress();
  CHECK(plan.compressed() && entriesOf(before) == dense);
  CHECK(printed(plan) == "CommunicationPlan(size=2,quantity=4,->0:1,->2:3)");
  CHECK(entriesOf(CommunicationPlan(plan, 5)) == Entries{{0, 5, 0}, {2, 15, 5}});
  const int counts[] = {0, 2, 0, 7};
  const CommunicationPlan expanded(plan, counts);
  CHECK(entriesOf(expanded) == Entries{{0, 0, 0}, {2, 9, 0}} && !expanded.compressed());
  CHECK(CommunicationPlan(Ints{0, 0}).maxQuantity() == 0);

  CHECK_THROWS(HX_ERROR_ARGUMENT, "2 entries", plan[2]);
  CHECK_THROWS(HX_ERROR_ARGUMENT, "-1", plan[-1]);
  CHECK_THROWS(HX_ERROR_ARGUMENT, "-4", plan.allocate(Ints{1, -4}));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "owner is 3", plan.allocate(3, Ints{0, 3}));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "owner is -1", plan.allocate(3, Ints{-1}));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "null", plan.allocate(nullptr, 2));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "2147483648", plan.allocate(Ints{INT_MAX, 1}));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "4294967296", CommunicationPlan(plan, 1 << 30));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "-2", CommunicationPlan(plan, -2));
  CHECK(entriesOf(plan) == sparse);

  plan.clear();
  CHECK(!plan.allocated() && !plan.compressed() && plan.size() == 0 && plan.totalQuantity() == 0);
  CHECK_THROWS(HX_ERROR_STATE, "allocated", plan.maxQuantity());
}

void everything(const CommunicatorPtr &comm) {
  CHECK(CommunicatorFactory::get() == comm && CommunicatorFactory::get("MPI") == comm);
  arrays<int>();
  arrays<float>();
  arrays<double>();
  locks();
  tokens();
  plans();
}

} // namespace

int main(int argc, char **argv) { return testMain(argc, argv, everything); }
