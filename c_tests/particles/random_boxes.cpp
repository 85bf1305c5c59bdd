// Random particles in random boxes, against a search by brute force. Every rank models all ranks. Coordinates
// are multiples of 1/16, so that all arithmetic is exact, and many lie on faces and bounds.
#include <halox/element.hpp>
#include <tiles/trial.hpp>

namespace {

using Point = std::array<double, 3>;

struct Particle {
  Point x;
  int64_t id;
};
using Ranks = std::vector<std::vector<Particle>>;

struct Box {
  int axes;
  Index periodic, tiles;
  std::vector<double> faces[3];

  double length(int a) const { return faces[a].back() - faces[a][0]; }
  int tile_of(int rank, int a) const {
    return a == 2 ? rank % tiles[2] : a == 1 ? rank / tiles[2] % tiles[1] : rank / tiles[2] / tiles[1];
  }

  // Wraps it, and returns its owner or -1.
  int place(Point &x) const {
    int rank = 0;
    for (int a = 0; a < 3; a++) {
      if (periodic[a]) x[a] -= length(a) * std::floor((x[a] - faces[a][0]) / length(a));
      if (x[a] < faces[a][0] || x[a] > faces[a].back()) return -1;
      rank = rank * tiles[a] + int(std::count_if(faces[a].begin() + 1, faces[a].end() - 1,
                                                 [&](double face) { return face <= x[a]; }));
    }
    return rank;
  }

  std::vector<hx_particles_axis> as_axes() const {
    std::vector<hx_particles_axis> all;
    for (int a = 0; a < axes; a++) all.push_back({faces[a][0], faces[a].back(), &faces[a][1], {}});
    return all;
  }
};

Ranks migrated(const Box &box, Ranks before) {
  Ranks arrivals(before.size());
  std::vector<std::vector<bool>> is_hole(before.size());
  for (size_t rank = 0; rank < before.size(); rank++)
    for (Particle &particle : before[rank]) {
      const int owner = box.place(particle.x);
      is_hole[rank].push_back(owner != int(rank));
      if (owner != int(rank) && owner >= 0) arrivals[owner].push_back(particle);
    }
  for (size_t rank = 0; rank < before.size(); rank++) {
    std::vector<Particle> &own = before[rank];
    size_t next = 0;
    for (size_t at = 0; at < own.size(); at++) {
      if (!is_hole[rank][at]) continue;
      while (next == arrivals[rank].size() && own.size() > at && is_hole[rank][own.size() - 1])
        own.pop_back();
      if (next < arrivals[rank].size())
        own[at] = arrivals[rank][next++];
      else if (at < own.size())
        own[at] = own.back(), own.pop_back();
    }
    own.insert(own.end(), arrivals[rank].begin() + next, arrivals[rank].end());
  }
  return before;
}

struct Ghost {
  int owner;
  size_t index;
  Index shift;
};

std::vector<Ghost> ghosts_of(const Box &box, const Ranks &all, int rank, double cutoff) {
  std::vector<Ghost> ghosts;
  Index first, end;
  for (int a = 0; a < 3; a++)
    end[2 - a] = box.periodic[a] * int(cutoff / box.length(a) + 1) + 1, first[2 - a] = 1 - end[2 - a];
  for (int owner = 0; owner < int(all.size()); owner++)
    each_index(first, end, [&](const Index &reversed) {
      const Index shift = {{reversed[2], reversed[1], reversed[0]}};
      for (size_t index = 0; index < all[owner].size() && (owner != rank || shift != Index()); index++) {
        bool is_near = true;
        for (int a = 0; a < box.axes; a++) {
          const double x = all[owner][index].x[a] + shift[a] * box.length(a),
                       *faces = &box.faces[a][box.tile_of(rank, a)];
          is_near &= x >= faces[0] - cutoff && x < faces[1] + cutoff;
        }
        if (is_near) ghosts.push_back({owner, index, shift});
      }
    });
  return ghosts;
}

// One rank's arrays. The positions are interleaved, with gaps or without, or separate, and ranks differ in
// that.
template <class Real> class Arrays {
public:
  Arrays(int axes, int layout) : axes_(axes), stride_(layout == 2 ? 1 : axes + layout) {}

  void hold(const std::vector<Particle> &own, size_t room) {
    room_ = room, numbers_.assign(4 * room + 4, Real(GAP)), ids.assign(room, -1);
    for (size_t at = 0; at < own.size(); at++) {
      for (int a = 0; a < axes_; a++) x(at, a) = Real(own[at].x[a]);
      ids[at] = own[at].id;
    }
    positions = {{&x(0, 0), &x(0, 1 % axes_), &x(0, 2 % axes_)}, halox::Element<Real>::type, stride_};
    listed = {ids.data(), nullptr, HX_INT64, 1};
  }

  Real &x(size_t at, int a) { return numbers_[stride_ == 1 ? a * room_ + at : at * stride_ + a]; }

  void check(size_t at, const Particle &expected) {
    for (int a = 0; a < axes_; a++) CHECK(x(at, a) == expected.x[a]);
    CHECK(ids[at] == expected.id && (stride_ <= axes_ || numbers_[at * stride_ + axes_] == GAP));
  }

  hx_positions positions;
  hx_halo_array listed;
  std::vector<int64_t> ids;

private:
  static constexpr int GAP = -777;
  int axes_, stride_;
  size_t room_;
  std::vector<Real> numbers_;
};

template <class Real> class Run {
public:
  Run(const hx_context *context, int number)
      : dice_{test_random_seed(100 * number + test_size())}, box_(random_box()),
        arrays_(box_.axes, (number + test_rank()) % 3), all_(test_size()) {
    hx_axis axes[3] = {};
    for (int a = 0; a < 3; a++)
      axes[a].cells = 8, axes[a].periodic = box_.periodic[a], axes[a].tiles = box_.tiles[a];
    hx_grid *grid;
    const hx_particles_options options = {1, {}};
    CHECK_OK(hx_grid_create(context, box_.axes, axes, nullptr, &grid));
    CHECK_OK(hx_particles_create(grid, box_.as_axes().data(), &options, &particles_));
    CHECK_OK(hx_grid_destroy(grid));
    for (int rank = 0; rank < test_size(); rank++)
      for (int count = dice_.one_in(4) ? 0 : dice_(1, 200); count > 0; count--)
        all_[rank].push_back({{}, 1000 * rank + count});
    for (int step = 0; step < 3; step++) {
      for (auto &own : all_)
        for (Particle &particle : own)
          for (int a = 0; a < box_.axes; a++)
            particle.x[a] = step > 0 ? particle.x[a] + dice_(-4, 4) / 16.0
                                     : box_.faces[a][0] + dice_(0, box_.length(a) * 16) / 16.0 +
                                           dice_.one_in(9) * dice_(-3, 3) * box_.length(a);
      if (step == 2) balance();
      migrate();
      if (step < 2) exchange(dice_(0, dice_.one_in(5) ? 100 : 24) / 16.0);
    }
    CHECK_OK(hx_particles_destroy(particles_));
  }

private:
  Box random_box() {
    Box box = {dice_(1, 3), {}, {{1, 1, 1}}, {}};
    for (int rest = test_size(), factor = 2; rest > 1;)
      if (rest % factor)
        factor++;
      else
        box.tiles[dice_(0, box.axes - 1)] *= factor, rest /= factor;
    for (int a = 0; a < 3; a++) {
      const double low = a < box.axes ? dice_(-8, 8) / 2.0 : 0, length = dice_(4, 12) / 2.0;
      box.periodic[a] = a < box.axes && !dice_.one_in(3), box.faces[a] = {low, low + length};
      for (int face = 1; face < box.tiles[a]; face++)
        box.faces[a].push_back(low + dice_(0, length * 2) / 2.0);
      std::sort(box.faces[a].begin(), box.faces[a].end());
    }
    return box;
  }

  std::vector<Particle> &own() { return all_[test_rank()]; }

  void migrate() {
    const std::vector<Particle> before = own();
    int64_t owned;
    hx_particles_info info;
    all_ = migrated(box_, all_);
    arrays_.hold(before, std::max(before.size(), own().size()));
    CHECK_OK(hx_particles_plan_migration(particles_, before.size(), &arrays_.positions, &owned));
    CHECK_OK(hx_particles_migrate(particles_, 1, &arrays_.positions, &arrays_.listed));
    CHECK_OK(hx_particles_describe(particles_, &info));
    CHECK(owned == int64_t(own().size()) &&
          info.dropped == std::count_if(before.begin(), before.end(),
                                        [&](Particle one) { return box_.place(one.x) < 0; }));
    for (size_t at = 0; at < own().size(); at++) arrays_.check(at, own()[at]);
  }

  void exchange(double cutoff) {
    std::vector<std::vector<Ghost>> ghosts;
    for (int rank = 0; rank < test_size(); rank++) ghosts.push_back(ghosts_of(box_, all_, rank, cutoff));
    const std::vector<Ghost> &mine = ghosts[test_rank()];
    const size_t owned = own().size();
    int64_t count;
    hx_request *request;
    arrays_.hold(own(), owned + mine.size());
    CHECK_OK(hx_particles_plan_ghosts(particles_, owned, &arrays_.positions, cutoff, &count));
    CHECK(count == int64_t(mine.size()));
    // Ghosts follow a box that grows after they have been planned.
    Box now = box_;
    const double growth = dice_(1, 2);
    for (auto &faces : now.faces)
      for (double &face : faces) face *= growth;
    std::vector<hx_particles_axis> axes = now.as_axes();
    for (hx_particles_axis &axis : axes) axis.faces = nullptr;
    CHECK_OK(hx_particles_set_box(particles_, axes.data()));
    CHECK_OK(hx_particles_begin(particles_, 1, &arrays_.positions, &arrays_.listed, &request));
    CHECK_OK(hx_particles_set_box(particles_, box_.as_axes().data()));
    CHECK_OK(hx_request_wait(&request));
    for (size_t at = 0; at < mine.size(); at++) {
      Particle image = all_[mine[at].owner][mine[at].index];
      for (int a = 0; a < 3; a++) image.x[a] += mine[at].shift[a] * now.length(a);
      arrays_.check(owned + at, image);
    }
    reverse(ghosts, dice_(HX_SUM, HX_MAX));
  }

  void reverse(const std::vector<std::vector<Ghost>> &ghosts, hx_op op) {
    const auto value = [](int rank, size_t at) { return Real((rank * 131 + at * 37) % 101) - 50; };
    std::vector<Real> forces(own().size(), 3), expected = forces, apart;
    for (size_t at = 0; at < ghosts[test_rank()].size(); at++) apart.push_back(value(test_rank(), at));
    for (int rank = 0; rank < test_size(); rank++)
      for (size_t at = 0; at < ghosts[rank].size(); at++) {
        if (ghosts[rank][at].owner != test_rank()) continue;
        Real &sum = expected[ghosts[rank][at].index];
        sum = op == HX_SUM   ? sum + value(rank, at)
              : op == HX_MIN ? std::min(sum, value(rank, at))
                             : std::max(sum, value(rank, at));
      }
    const hx_halo_array array = {forces.data(), apart.data(), halox::Element<Real>::type, 1};
    hx_request *request;
    CHECK_OK(hx_particles_begin_reverse(particles_, op, 1, &array, &request));
    std::fill(apart.begin(), apart.end(), 999);
    CHECK_OK(hx_request_wait(&request));
    CHECK(forces == expected);
  }

  // No place for a face would come nearer to its share of the weight.
  void balance() {
    const auto weight = [](const Particle &particle) { return double(1 + particle.id % 3); };
    std::vector<double> weights;
    for (const Particle &particle : own()) weights.push_back(weight(particle));
    arrays_.hold(own(), own().size());
    CHECK_OK(hx_particles_balance(particles_, own().size(), &arrays_.positions, weights.data()));
    for (int a = 0; a < box_.axes; a++) {
      CHECK_OK(hx_particles_list_faces(particles_, a, box_.tiles[a] - 1, &box_.faces[a][1]));
      CHECK(std::is_sorted(box_.faces[a].begin(), box_.faces[a].end()));
      const auto below = [&](double face) {
        double sum = 0;
        for (const auto &some : all_)
          for (Particle particle : some)
            sum += box_.place(particle.x) >= 0 && particle.x[a] < face ? weight(particle) : 0;
        return sum;
      };
      for (int face = 1; face < box_.tiles[a]; face++) {
        const double share = below(INFINITY) * face / box_.tiles[a],
                     found = std::abs(below(box_.faces[a][face]) - share);
        for (double other = box_.faces[a][0]; other <= box_.faces[a].back(); other += 1 / 16.0)
          CHECK(found <= std::abs(below(other) - share) + 1e-9);
      }
    }
  }

  Dice dice_;
  Box box_;
  Arrays<Real> arrays_;
  Ranks all_;
  hx_particles *particles_;
};

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  hx_context *context;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  for (int number = 0; number < atoi(argv[2]); number++)
    number % 2 ? void(Run<float>(context, number)) : void(Run<double>(context, number));
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
