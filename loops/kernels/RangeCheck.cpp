#include "loops/kernels/RangeCheck.h"

#include "sd/NDArray.h"

namespace sd {

QueuedCheck::QueuedCheck(Lowering& lowering, const Tensor& tensor, RangeCheck bounds, OutlierRefusal refusal)
    : lowering_(lowering) {
  if (tensor.isEmpty()) return;
  const bool isOnHost = lowering.device.isHost();
  const Tensor found = lowering.temporary(ShapeInfo(DataType::UINT64, {std::tuple_size_v<Verdict>}));
  lowering.run(bounds, {isOnHost ? lowering.suited(tensor, {addingType(tensor.dataType())}) : tensor}, {found});
  const DataType wide = RangeCheck::wideTypeOf(tensor.dataType());
  auto reader = [wide, refusal = std::move(refusal)](const Verdict& words) {
    if (words == Verdict{}) return;
    uint64_t bits = OrderKeys(wide).elementOf(words[0] != 0 ? ~words[0] : words[1]);
    refusal(NDArray(&bits, ShapeInfo(wide, {})));
  };
  if (!isOnHost) {
    verdict = found;
    reader_ = std::move(reader);
    return;
  }
  lowering.check({found}, [reader = std::move(reader)](ListView<Tensor> inputs, ListView<Tensor> /*outputs*/) {
    reader(*reinterpret_cast<const Verdict*>(addressOf(inputs[0])));
  });
}

void QueuedCheck::finish() {
  if (reader_ != nullptr) lowering_.readVerdict(*verdict, std::exchange(reader_, nullptr));
}

}  // namespace sd
