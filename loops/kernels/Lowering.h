// What an op hands its kernels to. An eager call runs each at once, and a Recorder notes them down for a program.
#pragma once

#include "loops/kernels/HostKernel.h"
#include "loops/kernels/Job.h"
#include "loops/kernels/Verdict.h"

namespace sd {

class Weight;

/// Each call has the effect of reading all its inputs before it writes an output. A tensor is written once, whole or in
/// parts that do not overlap. Parts, and kernels that accumulate, may also follow a write of the whole. An element
/// that has been read is not written again.
class Lowering {
 public:
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;

  const Device device;
  /// Whether float32 products with a weight may round both factors to bfloat16.
  bool allowsBFloat16 = false;

  /// A tensor as `withoutGaps` lays it out, which lasts as long as the lowering's work.
  virtual Tensor temporary(const ShapeInfo& shape) = 0;
  /// A constant of one element stays on the host, from where it travels as a kernel's argument.
  virtual Tensor constant(const NDArray& array) = 0;
  /// A constant that a program's products take packed. The weight may be null.
  virtual Tensor weight(const std::shared_ptr<const NDArray>& array, std::shared_ptr<Weight> /*packed*/) {
    return constant(*array);
  }

  /// The shapes must have been checked.
  void run(const Job& job);
  /// As if one after another. Jobs over one shape may take turns on short blocks, which then stay in the cache.
  virtual void runTogether(ListView<Job> jobs);

  /// Copies each operand that does not meet the kernel's need. Nothing runs if all outputs are empty.
  void runKernel(const Kernel& kernel, ListView<Tensor> inputs, ListView<Tensor> outputs);
  template <class Description>
  void run(Description description, ListView<Tensor> inputs, ListView<Tensor> outputs) {
    runKernel(KernelOf<Description>(std::move(description)), inputs, outputs);
  }

  /// Copies `initial` to the one output, and runs a kernel that adds to that. The operands must meet its needs.
  virtual void accumulate(const Kernel& kernel, ListView<Tensor> inputs, const Tensor& initial, const Tensor& output);

  /// Calls `refuseIfWrong` on the inputs, which must be dense, before any later kernel of the op runs.
  virtual void check(ListView<Tensor> inputs, const HostFunction& refuseIfWrong) = 0;
  /// Hands a GPU's verdict to `reader`: at once in an eager call, and in a program when its run is waited for.
  virtual void readVerdict(const Tensor& verdict, VerdictReader reader) = 0;

  /// Broadcasts and casts. With `via`, the values are rounded to that type on the way.
  void copy(const Tensor& source, const Tensor& target, DataType via = DataType::INHERIT);
  void fill(const Tensor& target, double value);
  /// A new tensor in C order.
  Tensor copyOf(const Tensor& source, DataType type);
  /// The tensor itself if it meets the need, and else a copy.
  Tensor suited(const Tensor& tensor, const Need& need);
  /// For an op that writes before it has read all: the input, or a copy of it if an output may overlap it.
  Tensor apartFrom(ListView<const Tensor*> outputs, const Tensor& input);

  /// Whether each kernel runs as it is handed over.
  virtual bool isEager() const = 0;
  /// How a kernel gets the matrices packed, if they lie in a weight.
  virtual std::optional<WeightUse> weightUseOf(const Tensor& /*matrices*/, int /*operand*/,
                                               WeightFormat /*format*/) const {
    return std::nullopt;
  }
  /// If a dense tensor is all of a plain copy in a program: the same elements in the copy's source, in that one's
  /// shape.
  virtual std::optional<Tensor> sourceOfCopy(const Tensor& /*tensor*/) const { return std::nullopt; }

 protected:
  explicit Lowering(Device where) : device(where) {}
  ~Lowering() = default;

  // The operands meet the kernel's needs, and there is work to do.
  virtual void submit(const Job& job) = 0;
  virtual void submit(const Kernel& kernel, const Operands& operands) = 0;

  /// Whether an output would overwrite elements of the input before the job has read them.
  static bool isOverwrittenEarly(const Tensor& input, const Job& job);

 private:
  bool canWrite(const Tensor& output, const Need& need, ListView<Tensor> inputs) const;
  void runOnCopies(const Kernel& kernel, ListView<Tensor> inputs, ListView<Tensor> outputs);
  void writeEmptySums(const Job& job);
  void runOnSnapshot(Job job, int input);
};

}  // namespace sd
