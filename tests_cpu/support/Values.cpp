#include "support/Values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <iomanip>
#include <numeric>
#include <sstream>

namespace sd::test {
namespace {

template <class Visit>
auto withType(DataType type, Visit visit) {
  // clang-format off
  switch (type) {
    case DataType::INT8:     return visit(int8_t{});
    case DataType::INT16:    return visit(int16_t{});
    case DataType::INT32:    return visit(int32_t{});
    case DataType::INT64:    return visit(int64_t{});
    case DataType::UINT16:   return visit(uint16_t{});
    case DataType::UINT32:   return visit(uint32_t{});
    case DataType::UINT64:   return visit(uint64_t{});
    case DataType::HALF:     return visit(float16{});
    case DataType::BFLOAT16: return visit(bfloat16{});
    case DataType::FLOAT32:  return visit(float{});
    case DataType::DOUBLE:   return visit(double{});
    default:                 return visit(uint8_t{});
  }
  // clang-format on
}

/// The sum of index times stride for each element in C order.
std::vector<Long> offsetsOf(ListView<Long> extents, ListView<Long> strides) {
  std::vector<Long> offsets{0};
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    std::vector<Long> longer;
    longer.reserve(offsets.size() * extents[axis]);
    for (const Long offset : offsets) {
      for (Long i = 0; i < extents[axis]; ++i) longer.push_back(offset + i * strides[axis]);
    }
    offsets = std::move(longer);
  }
  return offsets;
}

template <class Visit>
void forEachAddress(const NDArray& array, Visit visit) {
  const Long size = sizeOf(array.dataType());
  for (const Long offset : offsetsOf(array.extents(), array.strides()))
    visit(static_cast<char*>(array.buffer()) + offset * size);
}

/// 2^exponent, from float64's least number to just past its greatest. std::ldexp would take much of the suites' time.
Value powerOfTwo(int exponent) {
  constexpr int kLeast = -1074;
  static constexpr auto kPowers = [] {
    std::array<Value, 1024 - kLeast + 1> powers{0x1p-1074L};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = 2 * powers[i - 1];
    return powers;
  }();
  return kPowers.at(exponent - kLeast);
}

}  // namespace

FloatFormat formatOf(DataType type) {
  if (type == DataType::HALF) return {11, 16};
  if (type == DataType::BFLOAT16) return {8, 128};
  return type == DataType::FLOAT32 ? FloatFormat{24, 128} : FloatFormat{53, 1024};
}

bool isSignedInteger(DataType type) { return type >= DataType::INT8 && type <= DataType::INT64; }

Value highestOf(DataType type) {
  if (type == DataType::BOOL) return 1;
  if (isInteger(type)) return powerOfTwo(8 * sizeOf(type) - (isSignedInteger(type) ? 1 : 0)) - 1;
  return (1 - powerOfTwo(-formatOf(type).digits)) * powerOfTwo(formatOf(type).maxExponent);
}

Value lowestOf(DataType type) {
  if (isFloat(type)) return -highestOf(type);
  return isSignedInteger(type) ? -highestOf(type) - 1 : 0;
}

Value ulpAt(DataType type, Value value) {
  const auto [digits, maxExponent] = formatOf(type);
  const int exponent = value == 0 ? -maxExponent : std::ilogb(value);
  return powerOfTwo(std::clamp(exponent, 2 - maxExponent, maxExponent - 1) + 1 - digits);
}

Value wrapTo(DataType type, __int128_t value) {
  if (type == DataType::BOOL) return value != 0 ? 1 : 0;
  const __int128_t range = __int128_t{1} << (8 * sizeOf(type));
  value &= range - 1;
  return static_cast<Value>(isSignedInteger(type) && value >= range / 2 ? value - range : value);
}

Value castTo(DataType type, Value value, bool fromInteger) {
  if (type == DataType::BOOL) return value != 0 ? 1 : 0;
  if (isInteger(type)) {
    if (fromInteger) return wrapTo(type, static_cast<__int128_t>(value));
    return std::isnan(value) ? 0 : std::clamp(std::trunc(value), lowestOf(type), highestOf(type)) + 0.0L;
  }
  if (!std::isfinite(value)) return value;
  const Value ulp = ulpAt(type, value);
  const Value rounded = std::rint(value / ulp) * ulp;
  return std::abs(rounded) > highestOf(type) ? std::copysign(kInf, value) : rounded;
}

Value ulpsBetween(DataType type, Value actual, Value exact, Value least) {
  if (std::isnan(actual) || std::isnan(exact)) return std::isnan(actual) && std::isnan(exact) ? 0 : kInf;
  if (actual == exact) return 0;
  if (!isFloat(type)) return kInf;
  const Value limit = powerOfTwo(formatOf(type).maxExponent);
  exact = std::clamp(exact, -limit, limit);
  return std::abs(std::clamp(actual, -limit, limit) - exact) / ulpAt(type, std::max(std::abs(exact), least));
}

bool sameBits(Value a, Value b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

Values valuesOf(const NDArray& array) {
  if (array.isEmpty()) return {};
  Values values(array.lengthOf());
  withType(array.dataType(), [&](auto element) {
    size_t next = 0;
    forEachAddress(array, [&](const char* address) {
      std::memcpy(&element, address, sizeof element);
      values[next++] = element;
    });
  });
  return values;
}

void setValues(const NDArray& array, const Values& values) {
  if (array.isEmpty()) return;
  withType(array.dataType(), [&]<class T>(T /*sample*/) {
    // A long array repeats a few values, each of which is converted once.
    std::vector<T> elements(std::min<size_t>(values.size(), array.lengthOf()));
    for (size_t i = 0; i < elements.size(); ++i) {
      if constexpr (std::is_floating_point_v<T>) {
        elements[i] = static_cast<T>(values[i]);
      } else {
        using Wide = std::conditional_t<std::is_integral_v<T>, T, float>;
        elements[i] = T(static_cast<Wide>(castTo(array.dataType(), values[i])));
      }
    }
    size_t next = 0;
    forEachAddress(array, [&](char* address) { std::memcpy(address, &elements[next++ % elements.size()], sizeof(T)); });
  });
}

NDArray arrayOf(DataType type, const Extents& extents, const Values& values) {
  NDArray array(type, extents);
  setValues(array, values);
  return array;
}

NDArray parse(const std::string& text) {
  const size_t open = text.find('[');
  const size_t close = text.find(']');
  const auto* type = std::find_if(kAllDataTypes.begin(), kAllDataTypes.end(), [&](DataType candidate) {
    return testing::PrintToString(candidate) == text.substr(0, open);
  });
  if (type == kAllDataTypes.end()) throw std::runtime_error("no type in " + text);
  Extents extents;
  std::istringstream shape(text.substr(open + 1, close - open - 1));
  for (std::string word; std::getline(shape, word, ',');) extents.push_back(std::stoll(word));
  Values values;
  std::istringstream words(text.substr(close + 1));
  for (std::string word; words >> word;) {
    values.push_back(isFloat(*type) ? std::strtod(word.c_str(), nullptr) : std::stold(word));
  }
  return arrayOf(*type, extents, values.empty() ? Values{0} : values);
}

Extents extentsOf(const NDArray& array) { return {array.extents().begin(), array.extents().end()}; }

Long lengthOf(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), Long{1}, std::multiplies<>());
}

std::vector<size_t> broadcastIndices(const Extents& part, const Extents& whole) {
  Extents strides(whole.size());
  Long stride = 1;
  for (size_t back = 1; back <= part.size(); ++back) {
    const Long extent = part[part.size() - back];
    strides[whole.size() - back] = extent == 1 ? 0 : stride;
    stride *= extent;
  }
  const std::vector<Long> offsets = offsetsOf(whole, strides);
  return {offsets.begin(), offsets.end()};
}

testing::AssertionResult matches(const NDArray& actual, const NDArray& expected, double ulps, bool signedZeros,
                                 Value least) {
  if (actual.dataType() != expected.dataType() || actual.extents() != expected.extents()) {
    return testing::AssertionFailure() << "got " << actual.shape() << ", expected " << expected.shape();
  }
  const Values got = valuesOf(actual);
  const Values wanted = valuesOf(expected);
  for (size_t i = 0; i < got.size(); ++i) {
    if (sameBits(got[i], wanted[i])) continue;
    const bool wrongZero = signedZeros && wanted[i] == 0 && got[i] == 0;
    if (wrongZero || ulpsBetween(actual.dataType(), got[i], wanted[i], least) > ulps) {
      return testing::AssertionFailure() << std::setprecision(20) << "element " << i << " of " << actual.shape()
                                         << " is " << got[i] << ", expected " << wanted[i];
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace sd::test
