// An array as text.
#include <algorithm>
#include <charconv>
#include <ostream>

#include "libnd4j/Types.h"
#include "sd/NDArray.h"

namespace sd {
namespace {

template <class T>
std::string textOfFloat(T number, int digits) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  std::array<char, 64> room{};
  const auto written = [&](auto... format) {
    return std::string(room.data(), std::to_chars(room.data(), room.data() + room.size(), number, format...).ptr);
  };
  if (digits > 0 && digits < std::numeric_limits<T>::max_digits10) {
    const std::string rounded = written(std::chars_format::scientific, digits - 1);
    std::from_chars(rounded.data(), rounded.data() + rounded.size(), number);
  }
  const bool isModerate = number == 0 || (std::abs(number) >= T(1e-4) && std::abs(number) < T(1e7));
  const std::string text = written(isModerate ? std::chars_format::fixed : std::chars_format::scientific);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

/// Writes nested lists. A first pass only measures the columns.
class ArrayPrinter {
 public:
  ArrayPrinter(const NDArray& array, int digits) : array_(array), digits_(digits) {}

  std::string text() {
    for (int pass = array_.rankOf() > 1 ? 0 : 1; pass < 2; ++pass) {
      text_.clear();
      printed_ = 0;
      append(0, 0, 0);
    }
    return text_;
  }

 private:
  /// A longer axis shows kEdge items at each end.
  static constexpr Long kWholeAxis = 10;
  static constexpr Long kEdge = 3;
  static constexpr Long kMostElements = 1000;

  /// The part whose indices before `axis` have that number in C order. An element stands in that column of the text.
  void append(int axis, Long number, int column) {
    if (axis == array_.rankOf()) {
      const std::string element = textOf(number);
      widths_[column] = std::max(widths_[column], element.size());
      text_.append(widths_[column] - element.size(), ' ') += element;
      ++printed_;
      return;
    }
    const Long extent = array_.sizeAt(axis);
    const std::string separator = axis == array_.rankOf() - 1 ? ", " : ",\n" + std::string(axis + 1, ' ');
    text_ += '[';
    for (Long i = 0, shown = 0; i < extent; ++i, ++shown) {
      if (i > 0) text_ += separator;
      if (printed_ >= kMostElements || (extent > kWholeAxis && i == kEdge)) {
        text_ += "...";
        i = printed_ >= kMostElements ? extent - 1 : extent - kEdge - 1;
      } else {
        append(axis + 1, number * extent + i, static_cast<int>(shown));
      }
    }
    text_ += ']';
  }

  std::string textOf(Long index) const {
    const DataType type = array_.dataType();
    if (type == DataType::DOUBLE) return textOfFloat(array_.e<double>(index), digits_);
    if (isFloat(type)) return textOfFloat(array_.e<float>(index), digits_);
    if (type == DataType::BOOL) return array_.e<bool>(index) ? "true" : "false";
    return isSigned(type) ? std::to_string(array_.e<int64_t>(index)) : std::to_string(array_.e<uint64_t>(index));
  }

  const NDArray& array_;
  int digits_;
  std::array<size_t, kWholeAxis> widths_{};
  std::string text_;
  Long printed_ = 0;
};

}  // namespace

std::string NDArray::toString(int digits) const { return isEmpty() ? "[]" : ArrayPrinter(*this, digits).text(); }

std::ostream& operator<<(std::ostream& out, const NDArray& array) {
  return out << array.shape() << (array.rankOf() > 1 && !array.isEmpty() ? '\n' : ' ')
             << array.toString(static_cast<int>(out.precision()));
}

}  // namespace sd
