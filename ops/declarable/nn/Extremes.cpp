#include "ops/declarable/nn/Extremes.h"

#include <cmath>

#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "loops/kernels/RangeCheck.h"
#include "loops/kernels/Rows.h"
#include "sd/NDArray.h"

namespace sd::ops {

void checkExtremes(Lowering& lowering, const Tensor& tensor, std::function<void(double, double)> refuseIfWrong) {
  if (tensor.isEmpty()) return;
  const auto inspect = [refuseIfWrong = std::move(refuseIfWrong)](ListView<Tensor> inputs,
                                                                  ListView<Tensor> /*outputs*/) {
    std::array<uint64_t, 2> bits{};
    readOnHost(inputs[0], bits.data());
    const NDArray extremes(bits.data(), inputs[0].shape);
    if (!std::isnan(extremes.e<double>(0))) return refuseIfWrong(extremes.e<double>(0), extremes.e<double>(1));
    const NDArray all = arrayOf(inputs[1]);
    const NDArray numbers = all.where(all.isNaN().logicalNot(), 0);
    refuseIfWrong(numbers.min().e<double>(0), numbers.max().e<double>(0));
  };
  const Tensor dense = lowering.suited(tensor, {addingType(tensor.dataType())});
  lowering.check({extremesOf(lowering, dense, dense.dataType()), dense}, inspect);
}

[[gnu::noinline]] void checkProbabilities(Lowering& lowering, const Tensor& targets) {
  constexpr double kRounding = 1e-6;
  requireWithin(lowering, targets, {-kRounding, 1 + kRounding}, [](const NDArray& outlier) {
    refuse("a target must be from 0 to 1, not ", outlier.e<double>(0), "; code the two classes as 0 and 1");
  });
}

}  // namespace sd::ops
