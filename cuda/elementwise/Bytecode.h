// Translates steps of a fused job into the general kernel's instructions, and gives each value a slot.
#pragma once

#include <unordered_map>
#include <vector>

#include "cuda/elementwise/GeneralLaunch.h"
#include "loops/kernels/FusedJob.h"

namespace sd::cuda {

/// A tensor that a register is loaded from, or stored to.
struct Port {
  /// The register's number.
  int number;
  Tensor tensor;
  FusedJob::Conversion conversion;
};

/// Some of a job's steps, with their tensors. A written tensor that is smaller than the domain receives sums.
struct Stretch {
  ShapeInfo domain;
  ListView<FusedJob::Step> steps;
  std::vector<Port> reads;
  std::vector<Port> writes;
};

class Bytecode {
 public:
  /// The code leaves out the steps and the reads that no write needs. The stretch must outlive it.
  Bytecode(ListView<FusedJob::Register> registers, const Stretch& stretch);

  const ShapeInfo& domain;
  /// The ports of the launch's operands, the inputs first, and those of its uniforms.
  std::vector<const Port*> operands;
  std::vector<const Port*> uniforms;
  int inputCount = 0;

  /// Whether one launch has room for it.
  bool fits() const;
  /// The most groups that a thread should take at once.
  int mostBatch() const;
  /// Fills in all that follows from the code, for the launch's `batch`.
  void writeTo(GeneralLaunch& launch) const;

 private:
  static constexpr int kNone = FusedJob::kUnused;

  struct Value {
    DataType type;
    /// The uniforms' and the sums' slots are fixed. The others' offsets are for a batch of one group, past the sums.
    Slot slot = {};
    bool isFixed = false;
    int lastUse = kNone;
  };

  /// An instruction on values that may have no slots yet.
  struct Operation {
    Instruction instruction;
    std::array<int, kMaxInputs> inputs = {kNone, kNone, kNone, kNone};
    std::array<int, kMaxOutputs> outputs = {kNone, kNone};
  };

  int newValue(const Value& value);
  int valueOf(int number);
  int emit(Instruction::Kind kind, int input, DataType result, int detail, int index);
  int cast(int value, DataType type);
  void addStep(FusedJob::Step step, ListView<FusedJob::Register> registers);
  void addWrite(const Port& port);
  void addStore(int value, const Port& port, DataType via);
  void assignSlots();
  int recordBytes(int batch) const;

  std::vector<Value> values_;
  /// By the job's registers. A register that is needed has an entry, which is kNone until it is computed.
  std::unordered_map<int, int> valueOfRegister_;
  std::unordered_map<int, const Port*> reads_;
  /// The values into which the inputs are loaded.
  std::vector<int> loaded_;
  std::vector<const Port*> outputs_;
  std::vector<Operation> code_;
  int batchInstructions_ = 0;
  std::vector<std::pair<int, const Port*>> sums_;
  std::vector<double> attributes_;
  /// Of all slots, for one group.
  int groupBytes_ = 0;
};

}  // namespace sd::cuda
