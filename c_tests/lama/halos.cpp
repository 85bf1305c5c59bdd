// Halo, HaloBuilder and the updates of LAMAArrays.
#include "backwards.hpp"

namespace {

// Each element's value is its global index plus `offset`.
template <class T> LAMAArray<T> localValues(const Distribution &dist, int offset = 0) {
  std::vector<T> values;
  for (int l = 0; l < dist.getLocalSize(); l++) values.push_back(T(dist.local2global(l) + offset));
  return arrayOf(values);
}

template <class T> void checkValues(const LAMAArray<T> &ghosts, const Halo &halo, int offset = 0) {
  std::vector<T> due;
  for (int g : valuesOf(halo.getRequiredIndexes())) due.push_back(T(g + offset));
  CHECK(ghosts.size() == halo.getHaloSize() && valuesOf(ghosts) == due);
}

template <class T> void update(const Distribution &dist, const Halo &halo) {
  const Communicator &comm = dist.getCommunicator();
  LAMAArray<T> ghosts(1000, T(-1)), late, local = localValues<T>(dist);
  comm.updateHalo(ghosts, local, halo);
  checkValues(ghosts, halo);

  const auto token = comm.updateHaloAsync(late, local, halo);
  local = localValues<T>(dist, 500);
  CHECK_THROWS(HX_ERROR_STATE, "locked", valuesOf(late));
  comm.updateHalo(ghosts, local, halo);
  token->wait();
  checkValues(late, halo);
  checkValues(ghosts, halo, 500);
}

void ring(const CommunicatorPtr &comm) {
  const int P = comm->getSize(), left = comm->getNeighbor(-1), right = comm->getNeighbor(1);
  const int low = std::min(left, right), high = std::max(left, right);
  Halo halo;
  HaloBuilder::build(BlockDistribution(P, comm), {high, low}, halo);
  const auto due =
      low == high ? std::vector<Ints>{{low, 2, 0}} : std::vector<Ints>{{low, 1, 0}, {high, 1, 1}};
  CHECK(entriesOf(halo.getRequiredPlan()) == due && entriesOf(halo.getProvidesPlan()) == due);
  CHECK(halo.getRequiredPlan().compressed() && halo.getProvidesPlan().compressed());
  CHECK(valuesOf(halo.getProvidesIndexes()) == Ints{0, 0} &&
        valuesOf(halo.getRequiredIndexes()) == Ints{low, high});
  CHECK(halo.getMap().size() == due.size() && halo.global2halo(high) == 1 && halo.global2halo(P) == nIndex);
  CHECK(!halo.isEmpty() && printed(halo).find("Halo(size=2,") == 0);
}

// Unsorted and repeated indexes, some of them local.
void order(const CommunicatorPtr &comm) {
  if (comm->getSize() != 3) return;
  const int r = comm->getRank();
  const Ints asked[] = {{13, 6, 2, 10, 6, 5}, {}, {1, 14, 0}};
  const Ints required[] = {{2, 6, 6, 5, 13, 10}, {}, {1, 0, 14}};
  const Ints provided[] = {{2, 1, 0}, {1, 1, 0}, {3, 0, 4}};
  Halo halo;
  HaloBuilder::build(BlockDistribution(15, comm), asked[r], halo);
  CHECK(valuesOf(halo.getRequiredIndexes()) == required[r] &&
        valuesOf(halo.getProvidesIndexes()) == provided[r]);
  CHECK(halo.global2halo(6) == (r == 0 ? 2 : nIndex) && !halo.isEmpty());
}

template <class T> void rebuilding(const CommunicatorPtr &comm) {
  const int P = comm->getSize(), next = comm->getNeighbor(1);
  const BlockDistribution dist(4 * P, comm);
  Halo halo;
  HaloBuilder::build(dist, series(4, 4 * next), halo);
  CHECK(valuesOf(halo.getRequiredIndexes()) == series(4, 4 * next) && halo.global2halo(4 * next + 1) == 1);
  update<T>(dist, halo);

  const Halo copy = halo;
  Ints everySecond;
  for (int g = 0; g < 4 * P; g += 2)
    if (!dist.isLocal(g)) everySecond.push_back(g);
  HaloBuilder::build(dist, everySecond, halo);
  CHECK(valuesOf(halo.getRequiredIndexes()) == everySecond && halo.global2halo(4 * next + 1) == nIndex);
  CHECK(halo.isEmpty() == (P == 1));
  update<T>(dist, halo);

  halo.clear();
  CHECK(halo.isEmpty() && !halo.handle() && halo.getMap().empty() && !halo.getRequiredPlan().allocated());
  CHECK(copy.getHaloSize() == 4);
  update<T>(dist, copy);
}

struct Triple {
  short parts[3];
  Triple() = default;
  explicit Triple(int n) : parts{short(n), short(n + 1), short(-n)} {}
  bool operator==(const Triple &other) const { return std::equal(parts, parts + 3, other.parts); }
};

// Every rank, itself included, is a partner of every rank.
void everyIndex(const Distribution &dist) {
  const Communicator &comm = dist.getCommunicator();
  const int P = comm.getSize(), r = comm.getRank(), size = dist.getGlobalSize();
  Halo halo;
  HaloBuilder::build(dist, series(size), halo);
  CHECK(halo.getRequiredPlan().size() == P);
  for (int g = 0; g < size; g++) CHECK(valuesOf(halo.getRequiredIndexes())[halo.global2halo(g)] == g);
  update<int>(dist, halo);
  update<Triple>(dist, halo);

  LAMAArray<double> x = localValues<double>(dist, 1), xHalo;
  LAMAArray<int64_t> id = localValues<int64_t>(dist, 2), idHalo;
  hx_statistics before, after;
  CHECK_OK(hx_halo_statistics(halo.handle(), &before));
  comm.updateHalo({{xHalo, x}, {idHalo, id}}, halo);
  CHECK_OK(hx_halo_statistics(halo.handle(), &after));
  CHECK(after.exchanges == before.exchanges + 1);
  checkValues(xHalo, halo, 1);
  checkValues(idHalo, halo, 2);
  xHalo.clear();
  idHalo.clear();
  comm.updateHaloAsync({{idHalo, id}, {xHalo, x}}, halo)->wait();
  checkValues(xHalo, halo, 1);
  checkValues(idHalo, halo, 2);

  const int n = dist.getLocalSize();
  LAMAArray<double> sums(n, 0.5);
  LAMAArray<int> least(n, 100), most(n, -100), marks(size, r - 1);
  comm.reverseHalo(sums, LAMAArray<double>(size, r + 1.0), halo);
  comm.reverseHalo({{least, marks}}, halo, HX_MIN);
  const auto token = comm.reverseHaloAsync(most, marks, halo, HX_MAX);
  marks.purge();
  CHECK_THROWS(HX_ERROR_STATE, "locked", valuesOf(most));
  token->wait();
  CHECK(valuesOf(sums) == std::vector<double>(n, 0.5 + P * (P + 1) / 2));
  CHECK(valuesOf(least) == Ints(n, -1) && valuesOf(most) == Ints(n, P - 2));
}

void refusals(const CommunicatorPtr &comm) {
  const int P = comm->getSize(), r = comm->getRank();
  const BlockDistribution dist(2 * P, comm);
  LAMAArray<int> ghosts(3, 7), local = localValues<int>(dist), tooShort(1, 0);
  LAMAArray<Triple> opaque(2, Triple(0)), opaqueHalo(1, Triple(0));
  Halo halo;
  CHECK_THROWS(HX_ERROR_STATE, "not been built", comm->updateHalo(ghosts, local, halo));

  HaloBuilder::build(dist, {0}, halo);
  for (int bad : {-1, 2 * P})
    CHECK_THROWS(HX_ERROR_ARGUMENT, "no rank owns", HaloBuilder::build(dist, {r == P - 1 ? bad : 0}, halo));
  const GeneralDistribution gaps(2 * P, {2 * r}, comm);
  CHECK_THROWS(HX_ERROR_ARGUMENT, "no rank owns index 1", HaloBuilder::build(gaps, {r == 0 ? 1 : 0}, halo));
  if (P > 1)
    CHECK_THROWS(HX_ERROR_MISMATCH, "distribution",
                 HaloBuilder::build(BlockDistribution(9 + r, comm), {}, halo));

  CHECK_THROWS(HX_ERROR_ARGUMENT, "1 local values", comm->updateHalo(ghosts, tooShort, halo));
  CHECK_THROWS(HX_ERROR_STATE, "locked", comm->updateHalo(local, local, halo));
  CHECK_THROWS(HX_ERROR_STATE, "locked", comm->updateHalo({{ghosts, local}, {ghosts, local}}, halo));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "3 halo values", comm->reverseHalo(local, ghosts, halo));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "", comm->reverseHalo(opaque, opaqueHalo, halo));
  if (comm->getType() == "MPI")
    CHECK_THROWS(HX_ERROR_ARGUMENT, "another communicator", NoCommunicator().updateHalo(ghosts, local, halo));
  CHECK(valuesOf(ghosts) == Ints(3, 7));
  comm->updateHalo(ghosts, local, halo);
  CHECK(valuesOf(ghosts) == Ints{0});
}

void everything(const CommunicatorPtr &comm) {
  const int size = 5 * comm->getSize();
  ring(comm);
  order(comm);
  rebuilding<float>(comm);
  rebuilding<double>(comm);
  everyIndex(BlockDistribution(size, comm));
  everyIndex(CyclicDistribution(size, 2, comm));
  everyIndex(GenBlockDistribution(size, 1.0f + comm->getRank(), comm));
  everyIndex(GeneralDistribution(Backwards(size, comm)));
  everyIndex(Backwards(size, comm));
  refusals(comm);
}

} // namespace

int main(int argc, char **argv) { return testMain(argc, argv, everything); }
