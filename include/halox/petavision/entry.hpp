// The standalone publisher's checkpoint entry, for a checkpointer with PetaVision's interface of 2018.
#ifndef HALOX_PETAVISION_ENTRY_HPP
#define HALOX_PETAVISION_ENTRY_HPP

#include <halox/petavision/host.hpp>

namespace halox {
namespace petavision {

// Never called: its type names the class that a checkpointer's entries derive from.
template <class Result, class Checkpointer, class Base>
std::shared_ptr<Base> entryBaseOf(Result (Checkpointer::*)(std::shared_ptr<Base>, bool));
template <class Result, class Checkpointer, class Base>
std::shared_ptr<Base> entryBaseOf(Result (Checkpointer::*)(std::shared_ptr<Base> const &, bool));

// `cell` is the block of ranks that share the file. It is cut from the same grid as the publisher's block.
template <class Base, class Block> class Entry : public Base {
public:
  Entry(char const *object, char const *buffer, Block const *cell, hx_publisher *publisher, hx_triple shape,
        hx_layer layer, int levels)
      : Base(object, buffer, cell), cell_(cell), publisher_(publisher), layer_(layer), levels_(levels),
        isOurBlock_(cell->getNumRows() == shape.rows && cell->getNumColumns() == shape.columns &&
                    cell->getBatchDimension() == shape.batches) {}

  void write(std::string const &directory, double time, bool) const override {
    std::shared_ptr<hx_publisher> const copy = copyOnCell();
    check(hx_publisher_save(copy ? copy.get() : publisher_, pathIn(directory).c_str(),
                            HX_CHECKPOINT_BATCH_MAJOR, time));
  }

  void read(std::string const &directory, double *time) const override {
    std::shared_ptr<hx_publisher> const copy = copyOnCell();
    check(hx_publisher_load(copy ? copy.get() : publisher_, pathIn(directory).c_str(),
                            HX_CHECKPOINT_BATCH_MAJOR));
    // A full turn of the ring gives each level its time, and the borders that lie in other cells.
    for (int delay = levels_ - 1; copy && delay >= 0; delay--) {
      check(hx_publisher_increase_time_level(publisher_));
      check(hx_publisher_publish(publisher_, levelOf(copy.get(), delay).data, timeOf(copy.get(), delay)));
    }
    *time = timeOf(publisher_, 0);
  }

  void remove(std::string const &directory) const override { this->deleteFile(directory, "pvp"); }

private:
  static hx_cube levelOf(hx_publisher *publisher, int delay) {
    return detail::get<hx_cube>(hx_publisher_create_cube, publisher, delay);
  }
  static double timeOf(hx_publisher *publisher, int delay) {
    return detail::get<double>(hx_publisher_last_update_time, publisher, 0, delay);
  }

  std::string pathIn(std::string const &directory) const {
    std::string path = this->generatePath(directory, "pvp");
    takeFromRoot(path, cell_->getComm());
    return path;
  }

  // Null if the publisher itself lies on the cell.
  std::shared_ptr<hx_publisher> copyOnCell() const {
    if (isOurBlock_) return nullptr;
    std::shared_ptr<hx_publisher> const copy =
        detail::make(hx_publisher_destroy, hx_publisher_create, cell_->handle(), &layer_, levels_, nullptr);
    for (int delay = 0; delay < levels_; delay++) {
      hx_cube const level = levelOf(publisher_, delay);
      std::memcpy(detail::get<void *>(hx_publisher_edit, copy.get(), delay), level.data,
                  static_cast<std::size_t>(level.length) * sizeof(float));
    }
    return copy;
  }

  Block const *cell_;
  hx_publisher *publisher_;
  hx_layer layer_;
  int levels_;
  bool isOurBlock_;
};

} // namespace petavision
} // namespace halox

#endif
