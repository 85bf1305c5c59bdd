// Part of <halox/lama.hpp>: arrays, and the accesses that lock them.
#ifndef HALOX_LAMA_ARRAY_HPP
#define HALOX_LAMA_ARRAY_HPP

#include <halox/lama/types.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdlib>

namespace lama {
namespace detail {
class Lock;
}

// What arrays of all types have in common. An array must outlive its accesses.
class _LAMAArray : public Printable {
public:
  ~_LAMAArray() override { std::free(mData); }

  IndexType size() const { return mSize; }

  // Keeps the capacity.
  void clear() {
    requireFree();
    mSize = 0;
  }

  void purge() {
    clear();
    std::free(mData);
    mData = nullptr;
    mCapacity = 0;
  }

  void writeAt(std::ostream &stream) const override { stream << "LAMAArray(" << mSize << ")"; }

protected:
  explicit _LAMAArray(size_t elementSize) : mElementSize(elementSize) {}
  _LAMAArray(const _LAMAArray &) = delete;
  _LAMAArray &operator=(const _LAMAArray &) = delete;

  void swapContents(_LAMAArray &other) {
    requireFree();
    other.requireFree();
    std::swap(mData, other.mData);
    std::swap(mSize, other.mSize);
    std::swap(mCapacity, other.mCapacity);
  }

private:
  friend class detail::Lock;

  void requireReadable() const {
    if (mWriting) detail::fail(HX_ERROR_STATE, "the array is locked by a write access or a pending token");
  }

  void requireFree() const {
    requireReadable();
    if (mReaders > 0) detail::fail(HX_ERROR_STATE, "the array is locked by a read access or a pending token");
  }

  void *mData = nullptr;
  size_t mElementSize;
  IndexType mSize = 0, mCapacity = 0;
  mutable int mReaders = 0;
  bool mWriting = false;
};

namespace detail {

// Many readers or one writer. Only a writer may reserve and resize.
class Lock {
public:
  static Lock toRead(const _LAMAArray &array) {
    array.requireReadable();
    array.mReaders++;
    return Lock(const_cast<_LAMAArray *>(&array));
  }

  static Lock toWrite(_LAMAArray &array) {
    array.requireFree();
    array.mWriting = true;
    return Lock(&array);
  }

  Lock(Lock &&other) noexcept : mArray(other.mArray) { other.mArray = nullptr; }
  ~Lock() { release(); }

  void release() noexcept {
    if (mArray && mArray->mWriting)
      mArray->mWriting = false;
    else if (mArray)
      mArray->mReaders--;
    mArray = nullptr;
  }

  void *data() const { return array().mData; }
  void *uncheckedData() const { return mArray->mData; }
  IndexType size() const { return array().mSize; }
  IndexType capacity() const { return array().mCapacity; }

  void reserve(IndexType capacity) {
    if (narrow(capacity, "the size of an array") <= array().mCapacity) return;
    void *data = std::realloc(mArray->mData, capacity * mArray->mElementSize);
    if (!data) fail(HX_ERROR_MEMORY, "there is no memory for an array of ", capacity, " elements");
    mArray->mData = data;
    mArray->mCapacity = capacity;
  }

  void resize(IndexType size) {
    reserve(size);
    mArray->mSize = size;
  }

private:
  explicit Lock(_LAMAArray *array) : mArray(array) {}

  _LAMAArray &array() const {
    if (!mArray) fail(HX_ERROR_STATE, "the access has been released");
    return *mArray;
  }

  _LAMAArray *mArray;
};

} // namespace detail

// T must be fit to be copied as bytes.
template <class T> class LAMAArray : public _LAMAArray {
  static_assert(std::is_trivially_destructible<T>::value && alignof(T) <= alignof(std::max_align_t),
                "a LAMAArray holds plain values");

public:
  typedef T ValueType;

  LAMAArray() : _LAMAArray(sizeof(T)) {}
  // The elements are not initialised.
  explicit LAMAArray(const IndexType n) : LAMAArray() { resized(n); }
  LAMAArray(const IndexType n, const T &value) : LAMAArray() { std::fill_n(resized(n), n, value); }
  template <class Other> LAMAArray(const IndexType n, const Other *const values) : LAMAArray() {
    if (!values && n > 0) detail::fail(HX_ERROR_ARGUMENT, "the pointer to ", n, " values is null");
    std::copy_n(values, n, resized(n));
  }
  LAMAArray(const LAMAArray &other) : LAMAArray() { *this = other; }

  // Assigning an array to itself is a conflict of locks.
  LAMAArray &operator=(const LAMAArray &other) {
    const detail::Lock source = detail::Lock::toRead(other);
    std::copy_n(static_cast<const T *>(source.data()), source.size(), resized(source.size()));
    return *this;
  }

  void swap(LAMAArray &other) { swapContents(other); }

private:
  T *resized(IndexType n) {
    detail::Lock lock = detail::Lock::toWrite(*this);
    lock.resize(n);
    return static_cast<T *>(lock.data());
  }
};

class BaseAccess : public Printable, private NonCopyable {
public:
  virtual void release() = 0;
  void writeAt(std::ostream &stream) const override { stream << "Access"; }
};

namespace detail {

class Access : public BaseAccess {
public:
  explicit Access(Lock lock) : mLock(std::move(lock)) {}
  void release() override { mLock.release(); }
  IndexType size() const { return mLock.size(); }

protected:
  Lock mLock;
};

} // namespace detail

template <class T> class ReadAccess : public detail::Access {
public:
  typedef T ValueType;

  explicit ReadAccess(const LAMAArray<T> &array, const ContextPtr & = nullptr)
      : Access(detail::Lock::toRead(array)) {}

  const T *get() const { return static_cast<const T *>(mLock.data()); }
};

template <class T> class WriteAccess : public detail::Access {
public:
  typedef T ValueType;

  explicit WriteAccess(LAMAArray<T> &array, const ContextPtr & = nullptr)
      : Access(detail::Lock::toWrite(array)) {}
  WriteAccess(LAMAArray<T> &array, const ContextPtr &, const IndexType size, const bool /*keep*/)
      : WriteAccess(array) {
    resize(size);
  }

  T *get() { return static_cast<T *>(mLock.data()); }
  void clear() { resize(0); }
  // Old values stay, and new ones are not initialised.
  void resize(const IndexType newSize) { mLock.resize(newSize); }
  void reserve(const IndexType capacity) { mLock.reserve(capacity); }
  IndexType capacity() const { return mLock.capacity(); }
};

template <class T> class HostReadAccess : public ReadAccess<T> {
public:
  HostReadAccess(const LAMAArray<T> &array) : ReadAccess<T>(array) {}

  const T &operator[](const IndexType i) const {
    return static_cast<const T *>(this->mLock.uncheckedData())[i];
  }
  operator const T *() const { return this->get(); }
};

template <class T> class HostWriteAccess : public WriteAccess<T> {
public:
  HostWriteAccess(LAMAArray<T> &array) : WriteAccess<T>(array) {}
  HostWriteAccess(LAMAArray<T> &array, const IndexType size, const bool keep)
      : WriteAccess<T>(array, nullptr, size, keep) {}

  T &operator[](const IndexType i) { return static_cast<T *>(this->mLock.uncheckedData())[i]; }
  operator T *() { return this->get(); }

  void push_back(const T value) {
    const IndexType last = this->size();
    if (last == this->capacity()) this->reserve(last < INT_MAX / 2 ? 2 * last + 1 : INT_MAX);
    this->resize(detail::narrow(int64_t(last) + 1, "the size of an array"));
    (*this)[last] = value;
  }
};

template <class T> class HostWriteOnlyAccess : public HostWriteAccess<T> {
public:
  HostWriteOnlyAccess(LAMAArray<T> &array) : HostWriteAccess<T>(array) {}
  HostWriteOnlyAccess(LAMAArray<T> &array, const IndexType size) : HostWriteAccess<T>(array, size, false) {}
};

} // namespace lama

#endif
