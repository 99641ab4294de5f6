#include "loops/kernels/RangeCheck.h"

#include <cmath>

#include "libnd4j/Types.h"
#include "loops/kernels/OrderKeys.h"
#include "loops/kernels/Rows.h"
#include "sd/NDArray.h"

namespace sd {
namespace {

/// Scans dense elements of an adding type.
template <class T>
void refuseOutliers(std::span<const T> elements, RangeCheck bounds, const OutlierRefusal& refusal) {
  using Wide = std::conditional_t<std::floating_point<T>, double, T>;
  T smallest = std::numeric_limits<T>::max();
  T largest = std::numeric_limits<T>::lowest();
  for (const T element : elements) {
    smallest = element < smallest ? element : smallest;
    largest = element > largest ? element : largest;
  }
  if (static_cast<double>(smallest) < bounds.low) refusal(NDArray::scalar(Wide{smallest}));
  if (static_cast<double>(largest) > bounds.high) refusal(NDArray::scalar(Wide{largest}));
}

void checkOnHost(Lowering& lowering, const Tensor& tensor, RangeCheck bounds, OutlierRefusal refusal) {
  // Reading this many takes less time than two more kernels.
  constexpr Long kMostRead = 1024;
  const Tensor all = lowering.suited(tensor, {addingType(tensor.dataType())});
  const auto inspect = [bounds, refusal = std::move(refusal)](ListView<Tensor> inputs, ListView<Tensor> /*outputs*/) {
    const auto scan = [&]<class T>(std::type_identity<T>) {
      const auto elementsOf = [](const Tensor& x) {
        return std::span(reinterpret_cast<const T*>(addressOf(x)), x.length());
      };
      // A NaN hides the extremes.
      refuseOutliers<T>(elementsOf(inputs[std::isnan(elementsOf(inputs[0])[0]) ? 1 : 0]), bounds, refusal);
    };
    const DataType type = inputs[0].dataType();
    if (isFloat(type))
      return sizeOf(type) == 4 ? scan(std::type_identity<float>()) : scan(std::type_identity<double>());
    isSigned(type) ? scan(std::type_identity<int64_t>()) : scan(std::type_identity<uint64_t>());
  };
  lowering.check({all.length() <= kMostRead ? all : extremesOf(lowering, all, all.dataType()), all}, inspect);
}

}  // namespace

QueuedCheck::QueuedCheck(Lowering& lowering, const Tensor& tensor, RangeCheck bounds, OutlierRefusal refusal)
    : lowering_(lowering) {
  if (tensor.isEmpty()) return;
  if (lowering.device.isHost()) {
    checkOnHost(lowering, tensor, bounds, std::move(refusal));
    return;
  }
  verdict = lowering.temporary(ShapeInfo(DataType::UINT64, {std::tuple_size_v<Verdict>}));
  lowering.run(bounds, {tensor}, {*verdict});
  const DataType wide = RangeCheck::wideTypeOf(tensor.dataType());
  reader_ = [wide, refusal = std::move(refusal)](const Verdict& found) {
    if (found == Verdict{}) return;
    uint64_t bits = OrderKeys(wide).elementOf(found[0] != 0 ? ~found[0] : found[1]);
    refusal(NDArray(&bits, ShapeInfo(wide, {})));
  };
}

void QueuedCheck::finish() {
  if (reader_ != nullptr) lowering_.readVerdict(*verdict, std::exchange(reader_, nullptr));
}

}  // namespace sd
