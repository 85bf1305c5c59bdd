// Each distribution against a list of every rank's indexes.
#include "backwards.hpp"

namespace {

typedef std::vector<Ints> Lists;

Lists dealt(int size, int chunk, int ranks) {
  Lists lists(ranks);
  for (int g = 0; g < size; g++) lists[g / chunk % ranks].push_back(g);
  return lists;
}

Lists ranges(const Ints &sizes) {
  Lists lists;
  int first = 0;
  for (int size : sizes) {
    lists.push_back(series(size, first));
    first += size;
  }
  return lists;
}

// This rank if it has the index, else the next one up the ring that does.
int ownerIn(const Lists &lists, int rank, int g) {
  for (size_t step = 0; step < lists.size(); step++) {
    const Ints &list = lists[(rank + step) % lists.size()];
    if (std::count(list.begin(), list.end(), g)) return int((rank + step) % lists.size());
  }
  return -1;
}

void compare(const Distribution &dist, int size, const Lists &lists) {
  const Communicator &comm = dist.getCommunicator();
  const int r = comm.getRank();
  const Ints &mine = lists[r];
  CHECK(dist.getGlobalSize() == size && dist.getLocalSize() == int(mine.size()) && dist == dist);
  CHECK(dist.getNumPartitions() == int(lists.size()) && dist.isReplicated() == (lists.size() == 1));
  for (int l = 0; l < int(mine.size()); l++) CHECK(dist.local2global(l) == mine[l]);

  Ints asked, due, owners(3, 99);
  for (int g = size + 1; g >= -2; g--) {
    const int l = int(std::find(mine.begin(), mine.end(), g) - mine.begin());
    CHECK(dist.isLocal(g) == (l < int(mine.size())) &&
          dist.global2local(g) == (dist.isLocal(g) ? l : nIndex));
    // Rank 1 asks for nothing, and rank 2 for everything twice.
    asked.insert(asked.end(), (r + 2) % 3 == 0 ? 0 : 1 + (r == 2), g);
    due.resize(asked.size(), ownerIn(lists, r, g));
  }
  dist.computeOwners(asked, owners);
  CHECK(owners == due);
  comm.computeOwners(asked, dist, asked);
  CHECK(asked == due);

  if (!dist.handle()) return;
  CHECK_THROWS(HX_ERROR_ARGUMENT, "local index", dist.local2global(int(mine.size())));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "-1", dist.local2global(-1));
}

template <class Formula> void compareFormula(const Formula &dist, int size, const Lists &lists) {
  compare(dist, size, lists);
  for (int g = -1; g <= size; g++) CHECK(dist.getOwner(g) == ownerIn(lists, 0, g));
}

void blocksAndCycles(const CommunicatorPtr &comm) {
  const int P = comm->getSize(), r = comm->getRank();
  for (int size : {0, 1, 9, 6 * P, 31}) {
    const Lists blocks = dealt(size, std::max(1, (size + P - 1) / P), P);
    compareFormula(BlockDistribution(size, comm), size, blocks);
    int lb, ub;
    BlockDistribution::getRange(lb, ub, size, r, P);
    CHECK(series(ub - lb + 1, lb) == blocks[r]);
    for (int chunk : {1, 4, 40})
      compareFormula(CyclicDistribution(size, chunk, comm), size, dealt(size, chunk, P));
  }
  const BlockDistribution block(8, comm), huge(INT_MAX, comm);
  const CyclicDistribution cyclic(8, 3, comm);
  CHECK(huge.getOwner(INT_MAX - 1) == P - 1 && block.getCommunicatorPtr() == comm && cyclic.chunkSize() == 3);
  CHECK(block == *BlockDistribution::create(8, comm) && block != huge && block != cyclic);
  CHECK(cyclic == CyclicDistribution(8, 3, comm) && cyclic != CyclicDistribution(8, 2, comm));
  CHECK(printed(block) == "BlockDistribution(8)" && printed(cyclic) == "CyclicDistribution(8,chunk=3)");
  CHECK_THROWS(HX_ERROR_ARGUMENT, "chunk", CyclicDistribution(8, 0, comm));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "-8", BlockDistribution(-8, comm));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "null", BlockDistribution(8, nullptr));
}

void generalBlocks(const CommunicatorPtr &comm) {
  const int P = comm->getSize(), r = comm->getRank();
  const bool last = r == P - 1;
  Ints sizes(P);
  for (int p = 0; p < P; p++) sizes[p] = 4 * ((p + 2) % 3);
  const int size = std::accumulate(sizes.begin(), sizes.end(), 0), own = sizes[r];
  const int first = std::accumulate(sizes.begin(), sizes.begin() + r, 0);
  const GenBlockDistribution all(size, sizes, comm), bySize(size, own, comm),
      byRange(size, first, first + own - 1, comm), byWeight(size, 0.5f * own, comm);
  for (const GenBlockDistribution *dist : {&all, &bySize, &byRange, &byWeight}) {
    compareFormula(*dist, size, ranges(sizes));
    int lb, ub;
    dist->getLocalRange(lb, ub);
    CHECK(lb == first && ub == first + own - 1 && *dist == all);
  }
  CHECK((all == GenBlockDistribution(size, last ? size : 0, comm)) == (P == 1));
  CHECK(printed(all).find("GenBlockDistribution(") == 0);

  // Single precision would be out by several indexes here.
  const int many = 100000001;
  CHECK(std::abs(GenBlockDistribution(many, 1.0f, comm).getLocalSize() - many / P) <= 1);

  CHECK_THROWS(HX_ERROR_ARGUMENT, "add up", GenBlockDistribution(size + 1, sizes, comm));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "one for each", GenBlockDistribution(0, Ints(P + 1, 0), comm));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "add up", GenBlockDistribution(size, own + last, comm));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "-1", GenBlockDistribution(size, last ? -1 : own, comm));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "starts at", GenBlockDistribution(P, r + last, r + last, comm));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "weight", GenBlockDistribution(size, last ? -1.0f : 1.0f, comm));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "weights", GenBlockDistribution(size, 0.0f, comm));
  if (P > 1) CHECK_THROWS(HX_ERROR_MISMATCH, "global size", GenBlockDistribution(size + last, own, comm));
}

void general(const CommunicatorPtr &comm) {
  const int P = comm->getSize(), r = comm->getRank();
  const Lists seventeen = dealt(17 * P, 1, P);
  compare(GeneralDistribution(17 * P, seventeen[r], comm), 17 * P, seventeen);

  // Unsorted lists with gaps and overlaps.
  test_random random = test_random_seed(5);
  for (int size : {0, 2, 11, 60}) {
    Lists lists(P);
    for (Ints &list : lists)
      for (int g = 0; g < size; g++)
        if (test_random_int(&random, 0, P) == 0)
          list.insert(list.begin() + test_random_int(&random, 0, int(list.size())), g);
    compare(GeneralDistribution(size, lists[r], comm), size, lists);
  }

  CHECK_THROWS(HX_ERROR_ARGUMENT, "expected 0 to 8", GeneralDistribution(9, Ints{r == 0 ? 9 : r}, comm));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "-1", GeneralDistribution(9, Ints{r == 0 ? -1 : r}, comm));
  CHECK_THROWS(HX_ERROR_ARGUMENT, "twice", GeneralDistribution(9, Ints(r == P - 1 ? 2 : 1, r), comm));
}

void applications(const CommunicatorPtr &comm) {
  Lists lists = dealt(23, 1, comm->getSize());
  for (Ints &list : lists)
    for (int &g : list) g = 22 - g;
  const Backwards own(23, comm);
  const GeneralDistribution copy(own);
  compare(own, 23, lists);
  compare(copy, 23, lists);
  CHECK(!own.handle() && copy != own && printed(copy).find("GeneralDistribution(23") == 0);

  Ints owners;
  if (comm->getType() == "MPI")
    CHECK_THROWS(HX_ERROR_ARGUMENT, "another communicator", NoCommunicator().computeOwners({0}, own, owners));
}

void everything(const CommunicatorPtr &comm) {
  blocksAndCycles(comm);
  generalBlocks(comm);
  general(comm);
  applications(comm);
}

} // namespace

int main(int argc, char **argv) { return testMain(argc, argv, everything); }
