// Molecular dynamics in a periodic row of cubes, beside the usual swaps axis by axis.
#include "cube.hpp"

#include <halox/particles.hpp>

#include <cmath>
#include <random>

using namespace bench;

namespace {

using Vector = std::array<double, 3>;
const double DENSITY = 0.84, CUTOFF = 2.8;

// Multiples of 2^-20 are shifted without rounding, so both methods choose the same ghosts.
double dyadic(double x) { return std::floor(x * 1048576) / 1048576; }

struct Atoms {
  std::vector<Vector> x, v, f;
  size_t owned;

  void resize(size_t count) { x.resize(count), v.resize(count), f.resize(count); }

  // It does not depend on the order.
  uint64_t digest(size_t count) const {
    uint64_t sum = 0;
    for (size_t at = 0; at < count; at++) {
      uint64_t one = at < owned ? int64_t(v[at][0]) + 1 : 0;
      for (double coordinate : x[at])
        one = (one ^ one >> 29 ^ int64_t(coordinate * 1048576)) * 0x9E3779B97F4A7C15u;
      sum += one ^ one >> 32;
    }
    return sum;
  }
};

// Ghosts of earlier axes are passed on along later ones. Both ways of an axis travel at once, and are
// received in place.
class Sweeps {
public:
  Sweeps(Atoms &atoms, double side, int cut) : at_(atoms), side_(side), cut_(cut) {
    for (int way = 0; way < 2; way++)
      buffers_[way].resize(at_.x.size()), peers_[way] = (rank() + ranks() + 2 * way - 1) % ranks();
    for (int a = 0; a < 3; a++)
      for (int way = 0; way < 2; way++) {
        swaps_[a][way].list.resize(at_.x.size());
        if (a != cut || rank() == way * (ranks() - 1))
          swaps_[a][way].shift[a] = (1 - 2 * way) * side * (a == cut ? ranks() : 1);
      }
  }

  void rebuild() {
    migrate();
    end = at_.owned;
    for (int a = 0; a < 3; a++) {
      Swap &down = swaps_[a][0], &up = swaps_[a][1];
      int downs = 0, ups = 0;
      for (int i = 0; i < end; i++) {
        down.list[downs] = up.list[ups] = i;
        downs += at_.x[i][a] < low(a) + CUTOFF, ups += at_.x[i][a] >= low(a) + side_ - CUTOFF;
      }
      down.sent = downs, up.sent = ups;
      forward(a, true);
    }
  }

  void step() {
    for (int a = 0; a < 3; a++) forward(a, false);
    for (int a = 2; a >= 0; a--) reverse(a);
  }

  int end = 0;

private:
  struct Swap {
    std::vector<int> list;
    int sent, received, first;
    Vector shift = {};
  };

  double low(int a) const { return a == cut_ ? rank() * side_ : 0; }

  // Sends both buffers, and lets `receive` say where the other side's go.
  template <class Receive> void trade(const int *counts, Receive receive) {
    MPI_Request sends[2];
    for (int way = 0; way < 2; way++)
      MPI_Isend(buffers_[way].data(), 3 * counts[way], MPI_DOUBLE, peers_[way], way, MPI_COMM_WORLD,
                &sends[way]);
    for (int way = 0; way < 2; way++)
      receive(way, [&](Vector *to, size_t room) {
        MPI_Status status;
        int values;
        MPI_Recv(to, 3 * room, MPI_DOUBLE, peers_[1 - way], way, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_DOUBLE, &values);
        return values / 3;
      });
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
  }

  void migrate() {
    int counts[2] = {};
    for (int i = at_.owned - 1; i >= 0; i--) {
      Vector &x = at_.x[i];
      bool inside = true;
      for (int a = 0; a < 3; a++) inside &= (x[a] >= low(a)) & (x[a] < low(a) + side_);
      if (inside) continue;
      const int way = x[cut_] < low(cut_) ? 0 : x[cut_] >= low(cut_) + side_ ? 1 : -1;
      for (int a = 0; a < 3; a++)
        x[a] += x[a] < low(a) ? swaps_[a][0].shift[a] : x[a] >= low(a) + side_ ? swaps_[a][1].shift[a] : 0;
      if (way < 0) continue;
      buffers_[way][counts[way]++] = x, buffers_[way][counts[way]++] = at_.v[i];
      at_.owned--, x = at_.x[at_.owned], at_.v[i] = at_.v[at_.owned];
    }
    trade(counts, [&](int, std::function<int(Vector *, size_t)> into) {
      for (int k = 0, count = into(at_.f.data(), at_.f.size()); k < count; k += 2, at_.owned++)
        at_.x[at_.owned] = at_.f[k], at_.v[at_.owned] = at_.f[k + 1];
    });
  }

  void gather(const Swap &swap, Vector *to) {
    const Vector shift = swap.shift, *x = at_.x.data();
    for (int k = 0, count = swap.sent; k < count; k++)
      for (int c = 0; c < 3; c++) to[k][c] = x[swap.list[k]][c] + shift[c];
  }

  void forward(int a, bool is_new) {
    const int counts[] = {swaps_[a][0].sent, swaps_[a][1].sent};
    for (int way = 0; way < 2; way++) {
      Swap &swap = swaps_[a][way];
      if (is_new && a != cut_) swap.first = end, end += swap.received = swap.sent;
      gather(swap, a == cut_ ? buffers_[way].data() : &at_.x[swap.first]);
    }
    if (a != cut_) return;
    trade(counts, [&](int way, std::function<int(Vector *, size_t)> into) {
      Swap &swap = swaps_[a][way];
      if (is_new) swap.first = end;
      swap.received = into(&at_.x[swap.first], at_.x.size() - swap.first);
      if (is_new) end += swap.received;
    });
  }

  void reverse(int a) {
    MPI_Request requests[4];
    for (int way = 0; way < 2 && a == cut_; way++) {
      const Swap &swap = swaps_[a][way];
      MPI_Irecv(buffers_[way].data(), 3 * swap.sent, MPI_DOUBLE, peers_[way], way, MPI_COMM_WORLD,
                &requests[way]);
      MPI_Isend(&at_.f[swap.first], 3 * swap.received, MPI_DOUBLE, peers_[1 - way], way, MPI_COMM_WORLD,
                &requests[2 + way]);
    }
    if (a == cut_) MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int way = 0; way < 2; way++) {
      const Swap &swap = swaps_[a][way];
      const Vector *from = a == cut_ ? buffers_[way].data() : &at_.f[swap.first];
      for (int k = 0, count = swap.sent; k < count; k++)
        for (int c = 0; c < 3; c++) at_.f[swap.list[k]][c] += from[k][c];
    }
  }

  Atoms &at_;
  const double side_;
  const int cut_;
  int peers_[2];
  std::vector<Vector> buffers_[2];
  Swap swaps_[3][2];
};

// They lie in the order of cells, and have then moved so far that about 9% have left the tile.
std::vector<Vector> scene(int count, double side, int cut) {
  std::mt19937_64 random(rank());
  std::uniform_real_distribution<double> unit;
  std::vector<Vector> x(count);
  for (Vector &one : x) one = {{side * unit(random), side * unit(random), side * unit(random)}};
  const auto cell = [](const Vector &one) {
    return (int(one[0] / CUTOFF) * 1024 + int(one[1] / CUTOFF)) * 1024 + int(one[2] / CUTOFF);
  };
  std::stable_sort(x.begin(), x.end(),
                   [&](const Vector &one, const Vector &other) { return cell(one) < cell(other); });
  for (Vector &one : x)
    for (int a = 0; a < 3; a++)
      one[a] = dyadic(one[a] + 0.06 * side * (2 * unit(random) - 1)) + (a == cut ? rank() * side : 0);
  return x;
}

void race(Table &table, const hx_context *context, int count, int cut) {
  const double side = dyadic(std::cbrt(count / DENSITY));
  const std::vector<Vector> start = scene(count, side, cut);
  std::vector<hx_particles_axis> box(3, {0, side, nullptr, {}});
  box[cut].high *= ranks();
  halox::Particles particles(slabs(context, {{ranks(), ranks(), ranks()}}, cut, 7).get(), box);
  Atoms ours, theirs;
  for (Atoms *atoms : {&ours, &theirs}) atoms->resize(2 * count * std::pow(1 + 2 * CUTOFF / side, 3));
  Sweeps sweeps(theirs, side, cut);
  // The vectors keep their length, as the rival's do.
  const hx_positions x = {{&ours.x[0][0], &ours.x[0][1], &ours.x[0][2]}, HX_DOUBLE, 3};
  const hx_halo_array v = {ours.v.data(), nullptr, HX_DOUBLE, 3}, f = {ours.f.data(), nullptr, HX_DOUBLE, 3};
  const auto rebuild = [&] {
    int64_t owned, ghosts;
    halox::check(hx_particles_plan_migration(particles.handle(), count, &x, &owned));
    halox::check(hx_particles_migrate(particles.handle(), 1, &x, &v));
    halox::check(hx_particles_plan_ghosts(particles.handle(), ours.owned = owned, &x, CUTOFF, &ghosts));
    halox::check(hx_particles_exchange(particles.handle(), 0, &x, nullptr));
  };
  const auto step = [&] {
    halox::check(hx_particles_exchange(particles.handle(), 0, &x, nullptr));
    halox::check(hx_particles_exchange_reverse(particles.handle(), HX_SUM, 1, &f));
  };
  const auto load = [&](Atoms &atoms) {
    std::fill(std::copy(start.begin(), start.end(), atoms.x.begin()),
              atoms.x.begin() + sweeps.end + count * !sweeps.end, Vector());
    for (atoms.owned = 0; atoms.owned < start.size(); atoms.owned++)
      atoms.v[atoms.owned][0] = rank() * count + atoms.owned;
  };
  load(theirs), sweeps.rebuild();
  const size_t all = sweeps.end;
  const uint64_t expected = theirs.digest(all);
  const auto rebuilding = [&](const char *name, Atoms &atoms, std::function<void()> run) {
    return Method{name, [&](unsigned) { load(atoms); }, run,
                  [&](unsigned) { return atoms.digest(all) == expected; }};
  };
  const auto stepping = [&](const char *name, Atoms &atoms, std::function<void()> run) {
    const auto prepare = [&](unsigned stamp) {
      std::fill(atoms.x.begin() + atoms.owned, atoms.x.begin() + all, Vector());
      std::fill_n(atoms.f.begin(), all, Vector{{double(stamp), 1, 1}});
    };
    // No force is lost.
    return Method{name, prepare, run, [&](unsigned stamp) {
                    double missing = double(all) * stamp;
                    for (size_t at = 0; at < atoms.owned; at++) missing -= atoms.f[at][0];
                    MPI_Allreduce(MPI_IN_PLACE, &missing, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
                    return missing == 0 && atoms.digest(all) == expected;
                  }};
  };
  const std::string name = std::to_string(count) + " atoms, cut along " + "xyz"[cut];
  table.measure("migration and new ghosts", name,
                {rebuilding("halox", ours, rebuild), rebuilding("sweeps", theirs, [&] { sweeps.rebuild(); })},
                41);
  table.measure("positions out and forces back", name,
                {stepping("halox", ours, step), stepping("sweeps", theirs, [&] { sweeps.step(); })}, 41);
}

void run(Table &table) {
  table.compare({"halox/sweeps", "halox", {"sweeps"}});
  const auto context = halox::detail::make(hx_context_destroy, hx_context_create, MPI_COMM_WORLD, nullptr);
  for (int count = 500; count <= (table.quick() ? 500 : 500000); count *= 10)
    for (int cut : {0, 2}) race(table, context.get(), count, cut);
}

const Suite suite("particles", "particles by position, beside swaps axis by axis", run);

} // namespace
