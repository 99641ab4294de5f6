#pragma once

#include "libnd4j/StableList.h"
#include "loops/kernels/Lowering.h"

namespace sd {

/// Prepares and launches each kernel as it is handed over. All its tensors are in the address space.
class EagerLowering final : public Lowering {
 public:
  explicit EagerLowering(Device where) : Lowering(where) {}

  Tensor temporary(const ShapeInfo& shape) override;
  Tensor constant(const NDArray& array) override;
  void runTogether(ListView<Job> jobs) override;
  void accumulate(const Kernel& kernel, ListView<Tensor> inputs, const Tensor& initial, const Tensor& output) override;
  void check(ListView<Tensor> inputs, const HostFunction& refuseIfWrong) override { refuseIfWrong(inputs, {}); }
  void readVerdict(const Tensor& verdict, VerdictReader reader) override;
  bool isEager() const override { return true; }

 private:
  void submit(const Job& job) override;
  void submit(const Kernel& kernel, const Operands& operands) override { launch(kernel, operands, nullptr); }
  void launch(const Kernel& kernel, const Operands& operands, const Tensor* initial);
  void submitToGpu(const Job& job);

  /// The memory of the temporaries and constants.
  StableList<std::shared_ptr<void>, 4> owners_;
};

/// Where work on these arrays runs, outside any op. Refuses arrays on different devices, an input that is tracked, and
/// an output that must not be written. Null entries are passed over.
Device deviceForWork(ListView<const NDArray*> inputs, ListView<const NDArray*> outputs);

/// Copies and casts `source`, which broadcasts to the shape of `target`.
void copyArray(const NDArray& source, const NDArray& target);

/// A new dense array of the given type and order, with the same elements on the same device.
NDArray denseCopy(const NDArray& source, DataType type, char order);

}  // namespace sd
