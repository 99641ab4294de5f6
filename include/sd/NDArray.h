#pragma once

#include <cstring>
#include <iosfwd>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "sd/Derivatives.h"
#include "sd/Device.h"
#include "sd/Methods.h"
#include "sd/ShapeInfo.h"

namespace sd {

class BroadcastOpsTuple;
class NDArray;
class Operand;
namespace detail {
class Track;
struct ArrayInternals;
/// An operand as an array, valid while the operand lives.
NDArray arrayFor(const Operand& operand, const Operand& other, bool forArithmetic);
}  // namespace detail

/// A parameter that takes an array or a C++ number. A number takes the type of the array beside it wherever that type
/// can stand for it, so `x * 2` and `x.pow(0.5)` keep x's type.
class SD_EXPORT Operand {
 public:
  Operand(const NDArray& array) : array_(&array) {}

  template <Element T>
  requires std::is_arithmetic_v<T> Operand(T number) : numberType_(kDataTypeOf<T>) {
    std::memcpy(&number_, &number, sizeof number);
  }

 private:
  friend NDArray detail::arrayFor(const Operand& operand, const Operand& other, bool forArithmetic);
  friend struct detail::Dispatch<NDArray>;

  const NDArray* array_ = nullptr;
  DataType numberType_ = DataType::INHERIT;
  mutable uint64_t number_ = 0;
};

/// A typed, strided view of memory. It is a handle: copies and views share the elements, and `dup()` makes new ones.
/// Whatever cannot be done throws sd::Error. Its ops are in sd/Methods.h.
class SD_EXPORT NDArray : public Methods<NDArray, Operand>, public Derivatives<NDArray> {
 public:
  /// A new array of zeros.
  NDArray(DataType type, ListView<Long> extents, char order = 'c');

  /// Borrows memory, with no copy. `first` is the element at index 0; `owner`, if given, lives as long as any view.
  NDArray(void* first, const ShapeInfo& shape, std::shared_ptr<void> owner = nullptr);
  NDArray(void* first, const Long* shapeInfo, std::shared_ptr<void> owner = nullptr);
  NDArray(void* first, const ShapeInfo& shape, Device device, std::shared_ptr<void> owner = nullptr);

  /// A new array with the given extents, type and order, whose elements are not yet written.
  static NDArray uninitialized(const ShapeInfo& like, Device device = Device::host());

  /// Stands for an array where only its shape matters, as in shape inference. Reaching for its elements is refused.
  static NDArray withoutData(const ShapeInfo& shape) { return NDArray(shape); }

  /// A new array from its values in C order.
  template <Element T>
  static NDArray create(ListView<Long> extents, ListView<T> values) {
    return fromValues(kDataTypeOf<T>, extents, values.data(), values.size());
  }

  /// A new array of rank 0.
  template <Element T>
  static NDArray scalar(T value) {
    return create<T>({}, {value});
  }

  static NDArray zeros(DataType type, ListView<Long> extents) { return {type, extents}; }
  static NDArray ones(DataType type, ListView<Long> extents);
  /// start, start + step, ... up to `limit`, which is left out.
  static NDArray arange(DataType type, double start, double limit, double step = 1);
  /// `count` evenly spaced numbers, with both ends exactly.
  static NDArray linspace(DataType type, double first, double last, Long count);
  /// The identity matrix.
  static NDArray eye(DataType type, Long size);

  const ShapeInfo& shape() const { return shape_; }
  const Long* shapeInfo() const { return shape_.data(); }
  DataType dataType() const { return shape_.dataType(); }
  int rankOf() const { return shape_.rank(); }
  Long lengthOf() const { return shape_.length(); }
  bool isEmpty() const { return lengthOf() == 0; }
  char ordering() const { return shape_.order(); }
  ListView<Long> extents() const { return shape_.extents(); }
  ListView<Long> strides() const { return shape_.strides(); }
  /// Here and below, negative axes count from the end.
  Long sizeAt(int axis) const;

  Device device() const { return device_; }
  /// This array if it is on `target` already, else a dense copy there.
  NDArray to(Device target) const;

  /// The address of the element at index 0, in the memory of the array's device.
  void* buffer() const {
    if (first_ == nullptr && !isEmpty()) refuseNullData();
    return first_;
  }

  /// Refuses another type, and an array that is not on the host.
  template <Element T>
  T* bufferAsT() const {
    requireOnHostAs(kDataTypeOf<T>);
    return static_cast<T*>(buffer());
  }

  /// Element `index` in C order, cast to T.
  template <Element T>
  T e(Long index) const {
    T value{};
    elementAt(index).copyTo(kDataTypeOf<T>, &value);
    return value;
  }

  /// Sets element `index` in C order.
  template <Element T>
  void p(Long index, T value) {
    setElement(index, NDArray(&value, ShapeInfo(kDataTypeOf<T>, {})));
  }

  /// All elements in C order, cast to T.
  template <Element T>
  std::vector<T> toVector() const {
    if constexpr (std::is_same_v<T, bool>) {
      const std::vector<uint8_t> bytes = detach().cast(DataType::BOOL).toVector<uint8_t>();
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<T> values(static_cast<size_t>(lengthOf()));
      copyTo(kDataTypeOf<T>, values.data());
      return values;
    }
  }

  /// Whether the extents are the same, and each element equals the other's or is within `absolute` + `relative` times
  /// its size. A NaN is close to nothing.
  bool allClose(const NDArray& other, double relative = 1e-5, double absolute = 1e-8) const;

  /// The elements as nested lists, with aligned columns. A long axis shows only its ends. Floats have at most that many
  /// significant digits, or with 0 as many as tell them from their neighbours.
  std::string toString(int digits = 0) const;

  // Views: they share this array's elements.

  /// `count` elements along `axis`, from index `first`, `step` apart. A negative step walks backwards.
  NDArray slice(int axis, Long first, Long count, Long step = 1) const;
  /// Any other view that starts at the same element. The caller answers for its bounds.
  NDArray view(ListView<Long> extents, ListView<Long> strides) const;

  NDArray dup(char order = 'c') const;
  /// Overwrites the elements with `values`, broadcast and cast to fit.
  NDArray& assign(const Operand& values);

  /// `pow` in place.
  NDArray& powi(const Operand& exponent);

  NDArray applyTrueBroadcast(const BroadcastOpsTuple& op, const Operand& other) const;
  void applyTrueBroadcast(const BroadcastOpsTuple& op, const Operand& other, NDArray& target) const;

  NDArray& operator+=(const Operand& other);
  NDArray& operator-=(const Operand& other);
  NDArray& operator*=(const Operand& other);
  NDArray& operator/=(const Operand& other);
  NDArray& operator%=(const Operand& other);
  NDArray operator-() const;

  // Eager gradients. What is computed from a tracked array is tracked, and recorded on a tape. An op refuses to write
  // to a tracked array, or to one that a tape still needs.

  /// Tracks this handle and its later copies, as an array whose gradient is wanted.
  NDArray& requireGradient();
  bool isTracked() const { return track_ != nullptr; }
  /// An untracked handle on the same elements.
  NDArray detach() const { return {*this, nullptr}; }
  /// Gives each array that requires a gradient, and went into this one, the gradient of this one's sum. It frees the
  /// tape.
  void backward() const;
  /// What the last `backward` gave this array.
  NDArray gradient() const;

 private:
  friend struct detail::ArrayInternals;

  NDArray(const NDArray& other, std::nullptr_t /*track*/)
      : first_(other.first_), owner_(other.owner_), device_(other.device_), shape_(other.shape_) {}
  explicit NDArray(const ShapeInfo& shape) : first_(nullptr), shape_(shape) {}
  static NDArray fromValues(DataType type, ListView<Long> extents, const void* values, size_t count);
  [[noreturn]] void refuseNullData() const;
  void requireOnHostAs(DataType type) const;
  NDArray elementAt(Long index) const;
  void setElement(Long index, const NDArray& value);
  void copyTo(DataType type, void* values) const;

  void* first_;
  std::shared_ptr<void> owner_;
  std::shared_ptr<detail::Track> track_;
  Device device_ = Device::host();
  ShapeInfo shape_;
};

// Elementwise, with broadcasting. `/` truncates for integers, `%` is the op `mod`, and comparisons give bool arrays.
SD_EXPORT NDArray operator+(const Operand& x, const Operand& y);
SD_EXPORT NDArray operator-(const Operand& x, const Operand& y);
SD_EXPORT NDArray operator*(const Operand& x, const Operand& y);
SD_EXPORT NDArray operator/(const Operand& x, const Operand& y);
SD_EXPORT NDArray operator%(const Operand& x, const Operand& y);
SD_EXPORT NDArray operator==(const Operand& x, const Operand& y);
SD_EXPORT NDArray operator!=(const Operand& x, const Operand& y);
SD_EXPORT NDArray operator<(const Operand& x, const Operand& y);
SD_EXPORT NDArray operator<=(const Operand& x, const Operand& y);
SD_EXPORT NDArray operator>(const Operand& x, const Operand& y);
SD_EXPORT NDArray operator>=(const Operand& x, const Operand& y);

/// Prints the type and the extents, and then `toString` with the stream's precision.
SD_EXPORT std::ostream& operator<<(std::ostream& out, const NDArray& array);

}  // namespace sd
