// All that the library knows of an op. Eager calls, the tape, graphs, fusion and files read nothing else.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libnd4j/StableList.h"
#include "libnd4j/Views.h"
#include "loops/kernels/Job.h"
#include "loops/kernels/ProductJob.h"
#include "loops/kernels/RowJob.h"
#include "ops/PartialShape.h"
#include "sd/OpDescriptor.h"

namespace sd::ops {

class Expression;
struct Backward;

/// What an op does with an input. Gradients flow only into operands.
enum class Role {
  Operand,
  Condition,  ///< it is read as truth values or indices
  Prototype,  ///< only its shape and type count
  Parameter,  ///< a few numbers, such as axes, which the host reads
};

/// How a gradient gets through an op.
enum class Flow {
  Refused,
  Stopped,     ///< nothing flows, as through a comparison
  Gradient,    ///< by `gradient`
  Decomposed,  ///< through the ops that `decompose` gives
};

/// An op's inputs and arguments. Outside inference, each input has its array.
struct Call {
  ListView<PartialShape> inputs;
  const Arguments& arguments;

  int size() const { return static_cast<int>(inputs.size()); }
  const NDArray& array(int input) const { return *inputs[input].array; }

  /// The integers in an input if the call has it, and else `otherwise`. Empty while that input's elements are unknown.
  std::optional<AxisValues> integers(int input, ListView<Long> otherwise, const char* what) const;
  /// Likewise, but it refuses an input without elements.
  AxisValues knownIntegers(int input, ListView<Long> otherwise, const char* what) const;
  /// Each attribute is the single element of an input from `firstInput` on, or else a T argument, or else its default.
  Attributes attributes(int firstInput, int count, const Attributes& defaults) const;
};

using Shapes = StableList<PartialShape, 2>;

/// An output that is a window on an input.
struct InputView {
  int input;
  View window;
};

/// Takes the work that a call comes to. This class does it at once; a graph's planner notes it down instead.
class Lowering {
 public:
  /// An unwanted output is null.
  Lowering(const Call& given, ListView<NDArray*> targets, Device where)
      : call(given), outputs(targets), device(where) {}
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;
  virtual ~Lowering() = default;

  const Call& call;
  const ListView<NDArray*> outputs;
  const Device device;

  // The arrays that these give live as long as the lowering.
  virtual const NDArray& view(const NDArray& base, const View& window) { return arrays_.emplace(viewOf(base, window)); }
  virtual const NDArray& temporary(const ShapeInfo& shape) {
    return arrays_.emplace(NDArray::uninitialized(shape, device));
  }
  virtual void run(const Job& job) { sd::run(job); }
  virtual void runInTurn(ListView<Job> jobs) { sd::runInTurn(jobs); }
  virtual void run(const RowJob& job) { sd::run(job); }
  virtual void run(const ProductJob& job) { sd::run(job); }

  /// A view under extents that add or drop unit axes, or split axes. Strides must be able to express it.
  const NDArray& withUnitAxes(const NDArray& base, ListView<Long> extents);
  /// For an op that writes before it has read all: the input, or a copy of it if an output may overlap it.
  const NDArray& apartFromOutputs(int input);

 private:
  StableList<NDArray, 2> arrays_;
};

/// SameDiff's families of ops that have a number in place of a name.
enum class LegacyFamily {
  None,
  TransformSame,
  TransformStrict,
  TransformFloat,
  TransformBool,
  ReduceSame,
  ReduceFloat,
  ReduceBool,
  Scalar,
  Variance
};

/// How a SameDiff file holds an op.
struct FileForm {
  LegacyFamily family = LegacyFamily::None;
  int number = 0;
  /// The field from which SameDiff's gradient of a scalar op takes the scalar, if it has one.
  const char* scalarField = nullptr;
  double defaultScalar = 0;
};

/// A field that SameDiff's class for an op needs, beside the arguments.
struct Property {
  const char* name;
  std::string text;
};

using Expressions = std::vector<std::optional<Expression>>;

class OpDefinition {
 public:
  OpDefinition() = default;
  OpDefinition(const OpDefinition&) = delete;
  OpDefinition& operator=(const OpDefinition&) = delete;
  virtual ~OpDefinition() = default;

  /// Its names, and the counts and types that it takes.
  virtual const OpDescriptor& descriptor() const = 0;
  const std::string& name() const { return descriptor().name(); }
  bool wantsOutput(const Arguments& arguments, int index) const;

  /// Unless overridden, optional inputs are parameters and the others operands.
  virtual Role roleOf(int input, int inputCount, const Arguments& arguments) const;

  /// Adds each output's type, and its extents as far as they follow. It refuses only what could never run.
  virtual void infer(const Call& call, Shapes& outputs) const = 0;

  /// Writes the outputs, whose shapes have been checked. It refuses before it writes.
  virtual void lower(Lowering& lowering) const = 0;

  /// Whether `lower` reads no elements but its parameters', and only gives the lowering jobs that each write a whole
  /// array.
  virtual bool fuses(const Call& /*call*/) const { return false; }

  /// Whether it adds to what its outputs hold, which only arrays that the caller gives can.
  virtual bool readsOutputs(const Arguments& /*arguments*/) const { return false; }

  /// One for each output, if they need no work but a cast; and otherwise none.
  virtual std::vector<InputView> views(const Call& /*call*/) const { return {}; }

  /// If it only reorders the axes of input 0, and that order is known: the order. Otherwise it is empty.
  virtual AxisValues permutation(const Call& /*call*/) const { return {}; }
  /// Whether the order of its outputs' leading axes in memory costs it nothing.
  virtual bool writesAnyLayout() const { return false; }

  /// The input of which an output is just the sum over broadcast axes, if there is one. With none, it is a copy.
  virtual std::optional<int> inputSummedTo(int /*output*/) const { return std::nullopt; }

  virtual Flow flow() const { return gradientOp() == nullptr ? Flow::Refused : Flow::Gradient; }
  /// Its `_bp`, or null.
  virtual const OpDefinition* gradientOp() const { return nullptr; }
  /// Emits the ops that give its operands' gradients. Unless overridden, that is its `_bp`.
  virtual void gradient(Backward& backward) const;
  /// Its wanted outputs in terms of other ops, which are slower but can be differentiated.
  virtual Expressions decompose(ListView<Expression> inputs, const Arguments& arguments) const;

  /// What the tape must keep for `gradient`.
  virtual bool gradientReadsOperands() const { return true; }
  virtual bool gradientReadsOutputs() const { return false; }

  /// Whether a number beside a 16-bit float reaches it as float32.
  virtual bool isArithmetic() const { return false; }

  /// A user's op may have effects, and its shapes may depend on any elements.
  virtual bool isBuiltIn() const { return true; }
  /// The same op in an instance that outlives any call. Refuses if there is none.
  virtual const OpDefinition& lasting() const { return *this; }

  virtual FileForm fileForm() const { return {}; }
  virtual std::vector<Property> properties(const Arguments& /*arguments*/) const { return {}; }
};

/// What a descriptor demands of a call.
struct DescriptorChecks {
  static constexpr int kMaxOptionalOutputs = OpDescriptor::kMaxOptionalOutputs;

  static int optionalInputsOf(const OpDescriptor& op) { return op.optionalInputs_; }
  static void checkInputs(const OpDescriptor& op, const Call& call);
  static void checkOutputType(const OpDescriptor& op, const Call& call, int index, DataType type);
  static bool wantsOutput(const OpDescriptor& op, const Arguments& arguments, int index) {
    return op.wantsOutput(arguments, index);
  }
};

inline bool OpDefinition::wantsOutput(const Arguments& arguments, int index) const {
  return DescriptorChecks::wantsOutput(descriptor(), arguments, index);
}

/// Refuses a call that would read outputs which nobody has written.
void requireNewOutputs(const OpDefinition& op, const Arguments& arguments);

/// Checks the call and infers its outputs. A refusal names the call: "Pow(float32[2], float32[3]): ...".
void inferChecked(const OpDefinition& op, const Call& call, Shapes& outputs);

/// "Pow(float32[2], float32[3])", and " -> float32[2]" if there are outputs.
std::string describeCall(const OpDefinition& op, ListView<PartialShape> inputs, ListView<NDArray*> outputs = {});

}  // namespace sd::ops
