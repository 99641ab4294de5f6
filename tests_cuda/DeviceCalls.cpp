// Makes the suites of tests_cpu run on the GPU: each call's memory is mirrored there, with its overlaps and alignment.
#include <algorithm>
#include <cstring>

#include "support/Calls.h"

namespace sd::test {
namespace {

constexpr uintptr_t kWidestAccess = 16;

struct Range {
  std::byte* begin;
  std::byte* end;
};

Range rangeOf(const NDArray& array) {
  auto* first = static_cast<std::byte*>(array.buffer());
  Range range{first, first + sizeOf(array.dataType())};
  for (int axis = 0; axis < array.rankOf(); ++axis) {
    const Long reach = array.strides()[axis] * (array.sizeAt(axis) - 1) * sizeOf(array.dataType());
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

class Mirror {
 public:
  explicit Mirror(const Arrays& arrays) {
    std::vector<Range> ranges;
    for (const NDArray& array : arrays) {
      if (!array.isEmpty()) ranges.push_back(rangeOf(array));
    }
    std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return std::less<>()(a.begin, b.begin); });
    for (const Range range : ranges) {
      if (ranges_.empty() || !std::less<>()(range.begin, ranges_.back().end)) ranges_.push_back(range);
      ranges_.back().end = std::max(ranges_.back().end, range.end, std::less<>());
    }
    for (const Range range : ranges_) {
      const NDArray bytes(DataType::UINT8, {skewOf(range) + (range.end - range.begin)});
      std::copy(range.begin, range.end, static_cast<std::byte*>(bytes.buffer()) + skewOf(range));
      blocks_.push_back(bytes.to(Device::cuda()));
    }
  }

  NDArray onDevice(const NDArray& array) const {
    auto* first = static_cast<std::byte*>(array.buffer());
    for (size_t i = 0; i < ranges_.size() && !array.isEmpty(); ++i) {
      if (!std::less<>()(first, ranges_[i].end)) continue;
      auto* block = static_cast<std::byte*>(blocks_[i].buffer());
      return {block + skewOf(ranges_[i]) + (first - ranges_[i].begin), array.shape(), Device::cuda()};
    }
    return array;
  }

  /// Inputs too, so that a stray write shows.
  void copyBack() const {
    for (size_t i = 0; i < ranges_.size(); ++i) {
      const NDArray bytes = blocks_[i].to(Device::host());
      const Range range = ranges_[i];
      std::copy_n(static_cast<std::byte*>(bytes.buffer()) + skewOf(range), range.end - range.begin, range.begin);
    }
  }

 private:
  static Long skewOf(Range range) {
    return static_cast<Long>(reinterpret_cast<uintptr_t>(range.begin) % kWidestAccess);
  }

  std::vector<Range> ranges_;
  Arrays blocks_;
};

}  // namespace

int tryExec(const std::string& op, const Arrays& inputs, const Arrays& outputs, const Args& args) {
  Arrays all = inputs;
  all.insert(all.end(), outputs.begin(), outputs.end());
  const Mirror mirror(all);
  static thread_local Random random(5);
  Arrays deviceInputs;
  Arrays deviceOutputs;
  for (const NDArray& input : inputs) {
    const bool asArgument = input.lengthOf() == 1 && !args.inplace && random.chance(0.5);
    deviceInputs.push_back(asArgument ? input : mirror.onDevice(input));
  }
  for (const NDArray& output : outputs) deviceOutputs.push_back(mirror.onDevice(output));
  const int status = callWhereTheyAre(op, deviceInputs, deviceOutputs, args);
  mirror.copyBack();
  return status;
}

void forEachInstructionSet(const std::function<void()>& body) { body(); }

std::string testedKernels() { return "CUDA"; }

}  // namespace sd::test
