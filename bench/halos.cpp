// Updates of one array of doubles whose ghosts are named by global index, and the building of such halos.
#include "bench.hpp"
#include "petsc.hpp"

#include <halox/lama.hpp>

#include <algorithm>
#include <numeric>
#include <random>

using namespace bench;
using halox::check;

namespace {

using Ints = std::vector<int>;

// Clustered lists have runs of 8 to 64 indexes. Only shuffled ones do not ascend.
enum Pattern { CLUSTERED, RANDOM, SHUFFLED };
const char *const PATTERNS[] = {"clustered", "random", "shuffled"};

// `count` different indexes of other ranks, in order of owner. Each rank has a block of `owned`.
Ints pick_ghosts(int count, int owned, Pattern pattern) {
  std::mt19937 random(rank() + 1);
  const int foreign = owned * std::max(ranks() - 1, 1);
  std::vector<bool> taken(foreign);
  Ints ghosts;
  while (int(ghosts.size()) < count) {
    int run = pattern == CLUSTERED ? 8 + random() % 57 : 1;
    for (int at = random() % foreign; run-- > 0 && at < foreign && !taken[at] && int(ghosts.size()) < count;
         at++) {
      taken[at] = true;
      ghosts.push_back(ranks() > 1 && at >= rank() * owned ? at + owned : at);
    }
  }
  std::stable_sort(ghosts.begin(), ghosts.end(),
                   [&](int a, int b) { return pattern == SHUFFLED ? a / owned < b / owned : a < b; });
  return ghosts;
}

// The arrays that all methods work on. A rank owns ten times as many elements as it has ghosts.
struct Load {
  Load(int count, Pattern pattern)
      : owned(10 * count), required(pick_ghosts(count, owned, pattern)), local_array(owned),
        ghost_array(count, 0.0), local(lama::HostWriteAccess<double>(local_array).get()),
        ghosts(lama::HostWriteAccess<double>(ghost_array).get()) {}

  void prepare(unsigned stamp) { std::iota(local, local + owned, double(rank()) * owned + stamp); }

  bool is_right(unsigned stamp) const {
    bool right = true;
    for (size_t at = 0; at < required.size(); at++) right &= ghosts[at] == double(required[at]) + stamp;
    return right;
  }

  Method method(const char *name, std::function<void()> run) {
    return {name, [this](unsigned stamp) { prepare(stamp); }, run,
            [this](unsigned stamp) { return is_right(stamp); }};
  }

  void update(hx_halo *halo) {
    const hx_halo_array array = {local, ghosts, HX_DOUBLE, 1};
    check(hx_halo_exchange(halo, 1, &array));
  }

  const int owned;
  const Ints required;
  lama::LAMAArray<double> local_array, ghost_array;
  double *const local, *const ghosts;
};

// Receives straight into the ghosts, and sends each neighbour's share as soon as it is packed.
class HandPacked {
public:
  HandPacked(Load &load, const lama::Halo &halo)
      : load_(load), receives_(halo.getRequiredPlan()), sends_(halo.getProvidesPlan()),
        indexes_(lama::HostReadAccess<int>(halo.getProvidesIndexes()).get()), packed_(sends_.totalQuantity()),
        requests_(receives_.size() + sends_.size()) {}

  void run() {
    MPI_Request *request = requests_.data();
    for (int at = 0; at < receives_.size(); at++) {
      const auto entry = receives_[at];
      MPI_Irecv(load_.ghosts + entry.offset, entry.quantity, MPI_DOUBLE, entry.partitionId, 0, MPI_COMM_WORLD,
                request++);
    }
    for (int at = 0; at < sends_.size(); at++) {
      const auto entry = sends_[at];
      for (int k = entry.offset; k < entry.offset + entry.quantity; k++)
        packed_[k] = load_.local[indexes_[k]];
      MPI_Isend(&packed_[entry.offset], entry.quantity, MPI_DOUBLE, entry.partitionId, 0, MPI_COMM_WORLD,
                request++);
    }
    MPI_Waitall(int(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }

private:
  Load &load_;
  const lama::CommunicationPlan &receives_, &sends_;
  const int *indexes_;
  std::vector<double> packed_;
  std::vector<MPI_Request> requests_;
};

#ifdef HALOX_BENCH_PETSC
// The leaves are declared contiguous, which lets PETSc receive without unpacking.
class StarForest {
public:
  StarForest(Load &load, PetscSFType type) : load_(load) {
    std::vector<PetscSFNode> roots;
    for (int global : load.required) roots.push_back({global / load.owned, global % load.owned});
    check_petsc(PetscSFCreate(PETSC_COMM_WORLD, &forest_));
    check_petsc(PetscSFSetType(forest_, type));
    check_petsc(PetscSFSetGraph(forest_, load.owned, roots.size(), nullptr, PETSC_COPY_VALUES, roots.data(),
                                PETSC_COPY_VALUES));
    check_petsc(PetscSFSetUp(forest_));
  }

  // Collective, and so not a destructor: one rank alone may be unwinding.
  void close() { check_petsc(PetscSFDestroy(&forest_)); }

  void run() {
    check_petsc(PetscSFBcastBegin(forest_, MPI_DOUBLE, load_.local, load_.ghosts, MPI_REPLACE));
    check_petsc(PetscSFBcastEnd(forest_, MPI_DOUBLE, load_.local, load_.ghosts, MPI_REPLACE));
  }

private:
  Load &load_;
  PetscSF forest_;
};
#endif

void measure_updates(Table &table, const lama::CommunicatorPtr &comm, int count, Pattern pattern) {
  Load load(count, pattern);
  lama::Halo halo;
  lama::HaloBuilder::build(lama::BlockDistribution(load.owned * ranks(), comm), load.required, halo);
  HandPacked by_hand(load, halo);
  std::vector<Method> methods = {
      load.method("halox", [&] { load.update(halo.handle()); }),
      load.method("updateHalo", [&] { comm->updateHalo(load.ghost_array, load.local_array, halo); }),
      load.method("MPI", [&] { by_hand.run(); })};
#ifdef HALOX_BENCH_PETSC
  StarForest basic(load, PETSCSFBASIC), neighbor(load, PETSCSFNEIGHBOR);
  methods.push_back(load.method("SF basic", [&] { basic.run(); }));
  methods.push_back(load.method("SF neighbor", [&] { neighbor.run(); }));
#endif
  table.measure("update", std::to_string(count) + " " + PATTERNS[pattern], methods);
#ifdef HALOX_BENCH_PETSC
  basic.close();
  neighbor.close();
#endif
}

void updates(Table &table) {
  const lama::CommunicatorPtr comm = lama::CommunicatorFactory::get("MPI");
  table.compare({"halox/MPI", "halox", {"MPI"}});
#ifdef HALOX_BENCH_PETSC
  table.compare({"halox/PetscSF", "halox", {"SF basic", "SF neighbor"}});
  table.compare({"updateHalo/PetscSF", "updateHalo", {"SF basic", "SF neighbor"}});
#endif
  for (Pattern pattern : {CLUSTERED, RANDOM, SHUFFLED})
    for (int count = 100; count <= (table.quick() ? 1000 : 100000); count *= 10)
      measure_updates(table, comm, count, pattern);
}

// Builds halos of shuffled ghosts. An update then shows that each is right.
class Builder {
public:
  Builder(const lama::CommunicatorPtr &comm, int count)
      : load_(count, SHUFFLED), required_(load_.required.begin(), load_.required.end()),
        block_(load_.owned * ranks(), comm), general_(block_) {}

  Method in_c(const char *name, bool general) {
    const hx_distribution *distribution = general ? general_.handle() : block_.handle();
    return method(name, [this, distribution] {
      handle_ = halox::detail::make(hx_halo_destroy, hx_halo_create, distribution, required_.size(),
                                    required_.data(), nullptr);
    });
  }

  // The time includes that of a general distribution, whose ranks list their indexes in random order.
  Method with_distribution(const char *name) {
    const int64_t size = int64_t(load_.owned) * ranks();
    auto globals = std::make_shared<std::vector<int64_t>>(load_.owned);
    std::iota(globals->begin(), globals->end(), int64_t(load_.owned) * rank());
    std::shuffle(globals->begin(), globals->end(), std::mt19937(rank()));
    Method dealt = method(name, [this, size, globals] {
      const auto distribution = halox::detail::make(hx_distribution_destroy, hx_distribution_create_general,
                                                    context_.get(), size, globals->size(), globals->data());
      handle_ = halox::detail::make(hx_halo_destroy, hx_halo_create, distribution.get(), required_.size(),
                                    required_.data(), nullptr);
    });
    dealt.check = [this, globals](unsigned stamp) {
      for (int at = 0; at < load_.owned; at++) load_.local[at] = double((*globals)[at]) + stamp;
      load_.update(handle_.get());
      return load_.is_right(stamp);
    };
    return dealt;
  }

  Method in_lama(const char *name) {
    return method(name, [this] { lama::HaloBuilder::build(block_, load_.required, halo_); });
  }

private:
  Method method(const char *name, std::function<void()> build) {
    const auto forget = [this](unsigned) {
      handle_ = nullptr;
      halo_.clear();
    };
    const auto is_right = [this](unsigned stamp) {
      load_.prepare(stamp);
      load_.update(handle_ ? handle_.get() : halo_.handle());
      return load_.is_right(stamp);
    };
    return {name, forget, build, is_right};
  }

  Load load_;
  std::vector<int64_t> required_;
  lama::BlockDistribution block_;
  lama::GeneralDistribution general_;
  std::shared_ptr<hx_context> context_ =
      halox::detail::make(hx_context_destroy, hx_context_create, MPI_COMM_WORLD, nullptr);
  std::shared_ptr<hx_halo> handle_;
  lama::Halo halo_;
};

void setups(Table &table) {
  const lama::CommunicatorPtr comm = lama::CommunicatorFactory::get("MPI");
  // Growth as n log n gives a ratio of 13.3 at n = 1000, and of 12 at n = 100000.
  table.compare({"n than 10n", "n", {"10n"}});
  for (int count = 1000; count <= (table.quick() ? 1000 : 100000); count *= 10) {
    Builder small(comm, count), large(comm, 10 * count);
    const std::string size = ", n = " + std::to_string(count);
    const int samples = count < 100000 ? 21 : 5;
    table.measure("building", "block" + size, {small.in_c("n", false), large.in_c("10n", false)}, samples);
    table.measure("building", "general" + size, {small.in_c("n", true), large.in_c("10n", true)}, samples);
    table.measure("building", "with its distribution" + size,
                  {small.with_distribution("n"), large.with_distribution("10n")}, samples);
    table.measure("building", "HaloBuilder" + size, {small.in_lama("n"), large.in_lama("10n")}, samples);
  }
}

const Suite update_suite("halos", "unstructured halo updates, beside hand-packed MPI and PetscSF", updates);
const Suite setup_suite("halo-setup", "building halos of n and 10n ghosts", setups);

} // namespace
