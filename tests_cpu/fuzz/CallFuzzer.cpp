// libFuzzer's target for the C API: any op, shapes, strides, types and arguments, over buffers of just the size that
// those describe. A call succeeds, or else has a message and has written nothing.
#include <NativeOps.h>
#include <sd/sdops.h>

#include <bit>
#include <cstdlib>
#include <memory>
#include <span>
#include <sstream>

namespace {

using sd::DataType;
using sd::Long;

/// The fuzzer's bytes as choices. Past their end, each choice is the first.
class Choices {
 public:
  explicit Choices(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  Long below(Long count) { return next_ < bytes_.size() ? bytes_[next_++] % count : 0; }
  bool rarely() { return below(16) == 15; }

  /// Near zero, and rarely any 64 bits.
  Long number() {
    if (!rarely()) return below(16) - 5;
    uint64_t bits = 0;
    for (int byte = 0; byte < 8; ++byte) bits = bits << 8 | below(256);
    return static_cast<Long>(bits);
  }

 private:
  std::span<const uint8_t> bytes_;
  size_t next_ = 0;
};

using Bytes = std::vector<uint8_t>;

struct Array {
  std::vector<Long> shapeInfo;
  std::shared_ptr<Bytes> storage;
  Long offset = 0;
};

constexpr Long kMostElements = 20000;
constexpr std::array kTypes{DataType::FLOAT32, DataType::DOUBLE, DataType::HALF,  DataType::BFLOAT16, DataType::BOOL,
                            DataType::INT8,    DataType::INT16,  DataType::INT32, DataType::INT64,    DataType::UINT8,
                            DataType::UINT16,  DataType::UINT32, DataType::UINT64};

sd::ShapeInfo anyShape(Choices& choose, Long rank = 0) {
  std::vector<Long> extents(rank > 0 ? rank : choose.rarely() ? choose.below(33) : choose.below(4));
  Long length = 1;
  for (Long& extent : extents) {
    extent = std::min(choose.rarely() ? choose.below(256) : 1 + choose.below(4), kMostElements / length);
    length *= std::max(extent, Long{1});
  }
  return {kTypes[choose.below(kTypes.size())], extents, choose.rarely() ? 'f' : 'c'};
}

/// It may have any strides, lie at any byte, and share the storage of an earlier array that is large enough.
Array arrayOf(const sd::ShapeInfo& shape, const std::vector<Array>& earlier, Choices& choose) {
  const Long rank = shape.rank();
  const Long size = sizeOf(shape.dataType());
  Array array{{shape.data(), shape.data() + 2 * rank + 4}, nullptr, choose.rarely() ? choose.below(8) : 0};
  Long end = array.offset + (shape.length() == 0 ? 0 : size);
  const bool strided = choose.below(4) == 3;
  for (Long axis = 0; axis < rank && shape.length() > 0; ++axis) {
    Long& stride = array.shapeInfo[1 + rank + axis];
    if (strided) stride = choose.below(64) - 16;
    const Long reach = (shape.extents()[axis] - 1) * stride * size;
    array.offset += std::max(-reach, Long{0});
    end += std::abs(reach);
  }
  if (!earlier.empty() && choose.rarely()) array.storage = earlier[choose.below(Long(earlier.size()))].storage;
  if (array.storage != nullptr && std::ssize(*array.storage) >= end) return array;
  array.storage = std::make_shared<Bytes>(end);
  std::array<uint8_t, 11> pattern{};
  for (uint8_t& byte : pattern) byte = choose.below(256);
  for (Long i = 0; i < end; ++i) (*array.storage)[i] = pattern[i % pattern.size()];
  return array;
}

std::vector<Long> opHashes() {
  std::vector<Long> hashes;
  std::istringstream records(getAllCustomOps());
  for (std::string record; std::getline(records, record, ';');)
    hashes.push_back(std::stoll(record.substr(record.find(':') + 1)));
  return hashes;
}

class Call {
 public:
  explicit Call(Choices& choose) : choose_(choose) {
    static const std::vector<Long> kHashes = opHashes();
    hash_ = kHashes[choose.below(std::ssize(kHashes))];
    while (choose.below(4) == 3)
      t_.push_back(choose.rarely() ? std::bit_cast<double>(choose.number()) : double(choose.below(102)));
    // An op on windows takes about ten small numbers, and arrays of four or six axes.
    const bool onWindows = choose.below(4) == 3;
    for (Long i = onWindows ? 8 + choose.below(4) : 0; i > 0; --i)
      i_.push_back(choose.rarely() ? choose.number() : (1 + choose.below(4)) % 4);
    while (choose.below(4) == 3) i_.push_back(choose.number());
    bCount_ = static_cast<int>(choose.below(4) == 3 ? choose.below(std::ssize(b_) + 1) : 0);
    for (bool& flag : b_) flag = choose.below(2) == 1;

    inputs_ = static_cast<int>(choose.below(6));
    const auto shape = [&] { return anyShape(choose, onWindows ? 4 + 2 * choose.below(2) : 0); };
    const sd::ShapeInfo common = shape();
    for (int i = 0; i < inputs_; ++i) add(choose.below(2) == 0 ? common : shape());
    addOutputs();
  }

  void run() {
    std::vector<Bytes> before;
    for (const Array& array : arrays_) before.push_back(*array.storage);
    lastErrorMessage();
    choose_.below(4) == 3 && arrays_.size() >= 3 ? runByNumber() : runByHash();
    if (lastErrorCode() == 0) return;
    if (*lastErrorMessage() == 0) std::abort();
    for (size_t i = 0; i < arrays_.size(); ++i) {
      if (before[i] != *arrays_[i].storage) std::abort();
    }
  }

 private:
  void add(const sd::ShapeInfo& shape) {
    Array& array = arrays_.emplace_back(arrayOf(shape, arrays_, choose_));
    buffers_.push_back(array.storage->data() + array.offset);
    shapes_.push_back(array.shapeInfo.data());
    // The element-wise stride and the order promise nothing about memory.
    if (choose_.rarely()) *(array.shapeInfo.end() - 1 - choose_.below(2)) = choose_.number();
  }

  void addOutputs() {
    OpaqueShapeList* list =
        calculateOutputShapes2(nullptr, hash_, buffers_.data(), shapes_.data(), inputs_, t_.data(), int(t_.size()),
                               i_.data(), int(i_.size()), b_.data(), bCount_, nullptr, 0);
    for (Long i = 0; list != nullptr && i < getShapeListSize(list); ++i) {
      const sd::ShapeInfo shape(getShape(list, i));
      if (shape.length() > 10 * kMostElements) break;
      add(choose_.rarely() ? shape.denseAs(kTypes[choose_.below(kTypes.size())]) : shape);
    }
    deleteShapeList(list);
    while (arrays_.size() < 8 && choose_.rarely()) add(anyShape(choose_));
  }

  void runByHash() {
    const bool inPlace = choose_.rarely();
    const int status = execCustomOp(nullptr, hash_, buffers_.data(), shapes_.data(), inputs_, buffers_.data() + inputs_,
                                    shapes_.data() + inputs_, inPlace ? 0 : int(arrays_.size()) - inputs_, t_.data(),
                                    int(t_.size()), i_.data(), int(i_.size()), b_.data(), bCount_, inPlace);
    if ((status == 0) != (lastErrorCode() == 0)) std::abort();
  }

  void runByNumber() {
    using Buffer = std::unique_ptr<OpaqueDataBuffer, decltype(&deleteDataBuffer)>;
    std::vector<Buffer> views;
    for (const Array& array : arrays_) {
      const Long bytes = std::ssize(*array.storage);
      const Buffer whole(dbCreateExternalDataBuffer(bytes, int(DataType::UINT8), array.storage->data(), nullptr),
                         deleteDataBuffer);
      views.emplace_back(dbCreateView(whole.get(), bytes - array.offset, array.offset), deleteDataBuffer);
    }
    const auto with = [&](size_t i) { return std::tuple(views[i].get(), arrays_[i].shapeInfo.data(), nullptr); };
    const auto call = [&](auto function, auto... arguments) {
      std::apply(function, std::tuple_cat(std::tuple(nullptr, int(choose_.below(64))), arguments...));
    };
    const std::tuple none(nullptr);
    const auto axes = with(arrays_.size() - 1);
    lastErrorMessage();
    switch (choose_.below(6)) {
      case 0:
        return call(execScalar, with(0), with(2), with(1), none);
      case 1:
        return call(execScalarBool, with(0), with(2), with(1), none);
      case 2:
        return call(execPairwiseTransform, with(0), with(1), with(2), none);
      case 3:
        return call(execPairwiseTransformBool, with(0), with(1), with(2), none);
      case 4:
        return call(execBroadcast, with(0), with(1), with(2), axes);
      default:
        return call(execBroadcastBool, with(0), with(1), with(2), none, axes);
    }
  }

  Choices& choose_;
  Long hash_;
  std::vector<double> t_;
  std::vector<Long> i_;
  std::array<bool, 3> b_{};
  int bCount_;
  int inputs_;
  std::vector<Array> arrays_;
  std::vector<Nd4jPointer> buffers_;
  std::vector<Nd4jPointer> shapes_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  Choices choose({bytes, size});
  Call(choose).run();
  return 0;
}
