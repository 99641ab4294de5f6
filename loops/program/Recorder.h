#pragma once

#include <map>
#include <set>

#include "loops/kernels/Lowering.h"
#include "loops/program/Recording.h"

namespace sd {

/// Notes kernels down as instructions. The tensors that it hands out name storage, and it works out which writers each
/// reader must wait for.
class Recorder final : public Lowering {
 public:
  explicit Recorder(Device where) : Lowering(where), recording_{where} {}

  /// The program's next input, for arrays with this one's shape, strides, device and `startOf`. A weight's array may be
  /// only a shape.
  Tensor input(const NDArray& like, bool isWeight = false);
  Tensor constant(const NDArray& array) override;
  Tensor weight(const std::shared_ptr<const NDArray>& array, std::shared_ptr<Weight> packed) override;
  Tensor temporary(const ShapeInfo& shape) override;

  /// The instructions from here on belong to another op, and wait for no earlier check.
  void startOp(int origin);
  void check(ListView<Tensor> inputs, const HostFunction& refuseIfWrong) override;
  void readVerdict(const Tensor& verdict, VerdictReader reader) override;
  void addResult(const Tensor& tensor);
  Recording finish() && { return std::move(recording_); }

  bool isEager() const override { return false; }
  std::optional<WeightUse> weightUseOf(const Tensor& matrices, int operand, WeightFormat format) const override;
  std::optional<Tensor> sourceOfCopy(const Tensor& tensor) const override;

  /// As much of an array's address as the choice of kernels depends on.
  static Long startOf(const NDArray& array);

 private:
  /// What has been written to one storage.
  struct Writes {
    /// The buffer that stands for all that was written before `parts`.
    int whole = kNone;
    std::vector<int> parts = {};
    /// The last instruction that wrote to it.
    int writer = kNone;
  };

  void submit(const Job& job) override;
  void submit(const Kernel& kernel, const Operands& operands) override;

  int addBuffer(Buffer buffer);
  int aliasOf(int storage);
  int latest(int storage);
  PackedTensor read(const Tensor& tensor);
  PackedTensor written(const Tensor& tensor, Instruction& writer);
  void add(Instruction instruction, ListView<Long> domain);

  Recording recording_;
  /// For each buffer.
  std::vector<Writes> writes_;
  /// The length of each buffer that is a weight.
  std::map<int, Long> weights_;
  std::set<int> resultStorage_;
  int inputCount_ = 0;
  int origin_ = kNone;
  /// The buffer that stands for the op's latest check, which waits for its earlier ones.
  int lastCheck_ = kNone;
};

}  // namespace sd
