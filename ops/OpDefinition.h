// All that the library knows of an op. Eager calls, the tape, graphs and files read nothing else.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libnd4j/StableList.h"
#include "loops/kernels/Lowering.h"
#include "ops/Parameters.h"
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
  Parameter,  ///< a few numbers, such as axes, which the host reads in place of one of the op's parameters
};

/// How a gradient gets through an op.
enum class Flow {
  Refused,
  Stopped,   ///< nothing flows, as through a comparison
  Gradient,  ///< by `gradient`
  Formula,   ///< through the ops that `formula` gives
};

/// What is known of an op's inputs, and its parameters.
struct Call {
  ListView<PartialShape> inputs;
  const Parameters& parameters;

  int size() const { return static_cast<int>(inputs.size()); }
  template <class S>
  const S& as() const {
    return parameters.as<S>();
  }

  /// The integers in an input if the call has it, and else `otherwise`. Empty while that input's elements are unknown.
  std::optional<AxisValues> integers(int input, ListView<Long> otherwise, const char* what) const;
  /// As `integers`, but it refuses an input without elements.
  AxisValues knownIntegers(int input, ListView<Long> otherwise, const char* what) const;
  /// The single element of an input if the call has it, and else `otherwise`.
  double knownNumber(int input, double otherwise) const;
};

/// A call whose shapes have been checked, with a tensor for each input and output. An input that is a parameter has its
/// elements in `inputs`.
struct BoundCall : Call {
  Lowering& lowering;
  ListView<Tensor> tensors;
  /// Each has the inferred extents, in any type and with any strides. An unwanted one is null.
  ListView<const Tensor*> outputs;

  const Tensor& input(int index) const { return tensors[index]; }
  const Tensor& output() const { return *outputs[0]; }
  /// For an op that writes before it has read all: the input, or a copy of it if an output may overlap it.
  Tensor inputApart(int index) const { return lowering.apartFrom(outputs, tensors[index]); }
  /// The first `count` inputs, each as `inputApart` gives it.
  std::vector<Tensor> inputsApart(Long count) const;
};

using Shapes = StableList<PartialShape, 2>;
/// An unwanted output is empty.
using Expressions = std::vector<std::optional<Expression>>;

/// An op needs a formula in other ops, or else `infer` and `lower`. With a formula, those two are optimisations.
class OpDefinition {
 public:
  OpDefinition() = default;
  OpDefinition(const OpDefinition&) = delete;
  OpDefinition& operator=(const OpDefinition&) = delete;
  virtual ~OpDefinition() = default;

  // Its signature

  /// Its name, and the counts and types of arrays that it takes.
  virtual const OpDescriptor& descriptor() const = 0;
  virtual const Schema& schema() const = 0;
  const std::string& name() const { return descriptor().name(); }
  bool wantsOutput(const Parameters& parameters, int index) const {
    return parameters.wantsOutput(index) || !descriptor().hasOptionalOutputs();
  }
  /// Unless overridden, optional inputs are parameters and the others operands.
  virtual Role roleOf(int input, int inputCount, const Parameters& parameters) const;

  // What it computes

  /// Its wanted outputs in terms of other ops.
  virtual Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const;
  /// Whether the formula is all that there is to it, so that graphs put the formula in its place.
  virtual bool isComposite() const { return false; }
  /// Whether it is a composite whose shapes follow from its operands' elements, so that a call just runs the formula.
  virtual bool countsElements() const { return false; }
  /// Adds each output's type, and its extents as far as they follow. It refuses only what could never run.
  virtual void infer(const Call& call, Shapes& outputs) const;
  /// Hands the lowering the kernels that write the outputs. It refuses before it writes.
  virtual void lower(const BoundCall& call) const;

  /// The input of which the outputs may be views, or -1.
  virtual int viewedInput(const Call& /*call*/) const { return -1; }
  /// A view of that input for each output, if they need no work but a cast; and otherwise none.
  virtual std::vector<View> views(const Call& /*call*/, const ShapeInfo& /*base*/) const { return {}; }

  /// Whether it would rather write its output with axis 1 fastest in memory. The ops that follow then do so too.
  virtual bool wantsChannelsLast(const Parameters& /*parameters*/) const { return false; }
  /// Whether no shape depends on its parameter inputs, so that a graph can leave them unread until the op runs.
  virtual bool readsParametersAtLaunch() const { return false; }
  /// Whether it adds to what its outputs hold, which only arrays that the caller gives can.
  virtual bool readsOutputs(const Parameters& /*parameters*/) const { return false; }
  /// Whether equal inputs may give other results, as with a random op. Then it is never worked out ahead of a run.
  virtual bool hasEffects() const { return false; }
  /// The op that a user's graph gets in its place: for dropout, the layer that waits for training mode.
  virtual const OpDefinition& inGraphs(int /*inputCount*/) const { return *this; }
  /// Whether a number beside a 16-bit float reaches it as float32.
  virtual bool isArithmetic() const { return false; }
  /// The loops of its functor, if it is elementwise.
  virtual const Kernels* elementLoops() const { return nullptr; }

  // For an op that runs its regions again and again. No plan can hold that, so it works on arrays.

  virtual bool isLoop() const { return false; }
  virtual std::vector<NDArray> runLoop(ListView<NDArray> inputs, const Parameters& parameters, Device device) const;

  // Its gradient

  virtual Flow flow() const { return gradientOp() == nullptr ? Flow::Refused : Flow::Gradient; }
  /// Its `_bp`, or null.
  virtual const OpDefinition* gradientOp() const { return nullptr; }
  /// Emits the ops that give its operands' gradients. Unless overridden, that is its `_bp`.
  virtual void gradient(Backward& backward) const;
  /// What the tape must keep for `gradient`.
  virtual bool gradientReadsOperands() const { return true; }
  virtual bool gradientReadsOutputs() const { return false; }

  // For a user's op, which is a body that works on arrays, and whose shapes may depend on any elements

  virtual bool isBuiltIn() const { return true; }
  virtual void runBody(ListView<const NDArray*> inputs, ListView<NDArray*> outputs, const Parameters& parameters) const;
  /// The same op in an instance that outlives any call. Refuses if there is none.
  virtual const OpDefinition& lasting() const { return *this; }
};

/// What a descriptor demands of a call.
struct DescriptorChecks {
  static_assert(OpDescriptor::kMaxOptionalOutputs == Parameters::kMaxOptionalOutputs);

  static int optionalInputsOf(const OpDescriptor& op) { return op.optionalInputs_; }
  static OpDescriptor withArgumentCounts(OpDescriptor op, int tArguments, int iArguments);
  static void checkInputs(const OpDescriptor& op, ListView<PartialShape> inputs);
  static void checkArguments(const OpDescriptor& op, const Arguments& arguments);
  static void checkOutputType(const OpDescriptor& op, const Call& call, int index, DataType type);
};

/// Refuses a call that would read outputs which nobody has written.
void requireNewOutputs(const OpDefinition& op, const Parameters& parameters);

/// Checks the call and infers its outputs. A refusal names the call: "Pow(float32[2], float32[3]): ...".
void inferChecked(const OpDefinition& op, const Call& call, Shapes& outputs);

/// "Pow(float32[2], float32[3])", and " -> float32[2]" if there are outputs.
std::string describeCall(const OpDefinition& op, ListView<PartialShape> inputs, ListView<NDArray*> outputs = {});

}  // namespace sd::ops
