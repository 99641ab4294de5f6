#include "loops/kernels/HostKernel.h"

#include <vector>

#include "libnd4j/InlineVector.h"

namespace sd {
namespace {

class HostCall final : public PreparedKernel {
 public:
  HostCall(HostFunction function, const Operands& operands)
      : function_(std::move(function)), inputCount_(operands.inputs.size()) {
    for (const ListView<Tensor> side : {operands.inputs, operands.outputs}) {
      for (const Tensor& tensor : side) operands_.emplace_back(tensor);
    }
  }

  void launch(const Bindings& bindings) const override {
    InlineVector<Tensor, 12> tensors(operands_.size());
    for (const PackedTensor& operand : operands_) {
      const auto address = reinterpret_cast<intptr_t>(bindings.operands[tensors.size()]);
      tensors.emplace(Tensor{operand.buffer == kNoBuffer ? kNoBuffer : kAddressSpace, address, operand.device,
                             operand.shape.unpacked()});
    }
    function_(tensors.items().first(inputCount_), tensors.items().subspan(inputCount_));
  }

 private:
  HostFunction function_;
  size_t inputCount_;
  std::vector<PackedTensor> operands_;
};

}  // namespace

std::unique_ptr<PreparedKernel> HostKernel::prepare(const Operands& operands) const {
  return std::make_unique<HostCall>(function_, operands);
}

}  // namespace sd
