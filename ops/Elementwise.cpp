#include "ops/Elementwise.h"

#include "libnd4j/Placement.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Shapes.h"
#include "libnd4j/Types.h"

namespace sd {
namespace {

/// The inputs that are not a condition.
ListView<const NDArray*> operandsAmong(ListView<const NDArray*> inputs) { return inputs.subspan(inputs.size() / 3); }

/// A job with its inputs in place, each rounded to the type in which the op is defined. Returns that type.
DataType addInputs(Job& job, ListView<const NDArray*> inputs) {
  const ListView<const NDArray*> operands = operandsAmong(inputs);
  const DataType promoted = promoteOperands(operands.front()->shape(), operands.back()->shape());
  const ResultType rule = job.kernels->resultType;
  const DataType type = rule == ResultType::Logical ? DataType::BOOL
                        : rule == ResultType::Float ? floatType(promoted)
                                                    : promoted;
  // A 16-bit float's range is too small for a loss scale, so a scalar beside such an array is rounded only to float32.
  const bool widensScalar =
      isArithmetic(rule) && isNarrowFloat(type) && operands.front()->rankOf() + operands.back()->rankOf() > 0;
  for (const NDArray* input : inputs) {
    job.inputs[job.inputCount++] = {input, widensScalar && input->rankOf() == 0 ? DataType::FLOAT32 : type};
  }
  if (operands.size() < inputs.size()) job.inputs[0].via = DataType::BOOL;
  return type;
}

void requireKernel(const Job& job) {
  if (job.loop() == nullptr) {
    refuseWith(ND4J_STATUS_VALIDATION, "there is no ", job.gradients ? "gradient " : "", "kernel for ",
               job.computeType);
  }
}

/// Some functors have a variant for when an input has one element, and gets no gradient.
void preferScalarVariant(Job& job) {
  struct Variant {
    FunctorId id;
    FunctorId of;
    int input;
  };
  using enum FunctorId;
  static constexpr std::array<Variant, 3> kVariants{
      {{PowByScalar, Pow, 1}, {PowDerivativeByScalar, PowDerivative, 1}, {ReversePowByScalar, ReversePow, 0}}};
  for (const auto [id, of, input] : kVariants) {
    if (job.kernels->row != static_cast<int>(of) || !isFloat(job.computeType)) continue;
    if (job.inputs[input].array->lengthOf() != 1 || (job.gradients && job.outputs[input].array != nullptr)) continue;
    job.kernels = &kernelsOf(id);
    job.inputs[input].uniform = true;
  }
}

/// No type holds both int64 and uint64. A negative value is below every unsigned one; the others compare as unsigned.
[[gnu::noinline]] void compareAcrossSigns(const Kernels& kernels, const NDArray& x, const NDArray& y,
                                          const NDArray& z) {
  const bool xIsSigned = isSigned(x.dataType());
  const NDArray negative =
      evaluateBroadcast(kernelsOf(FunctorId::LessThan), xIsSigned ? x : y, NDArray::scalar<int8_t>(0));
  const NDArray whereNegative =
      evaluateBroadcast(kernels, NDArray::scalar(xIsSigned ? -1 : 0), NDArray::scalar(xIsSigned ? 0 : -1));
  const NDArray elsewhere = evaluateBroadcast(kernels, x.cast(DataType::UINT64), y.cast(DataType::UINT64));
  runForward(kernelsOf(FunctorId::Select), {&negative, &whereNegative, &elsewhere}, z);
}

}  // namespace

DataType resultTypeOf(DataType promoted, ResultType rule) {
  if (rule == ResultType::Comparison) return DataType::BOOL;
  return rule == ResultType::Float ? floatType(promoted) : promoted;
}

bool comparesAcrossSigns(const Kernels& kernels, ListView<const NDArray*> inputs) {
  if (kernels.resultType != ResultType::Comparison) return false;
  const DataType x = inputs[0]->dataType();
  const DataType y = inputs[1]->dataType();
  return isInteger(x) && isInteger(y) && isFloat(promote(x, y));
}

Job forwardJob(const Kernels& kernels, ListView<const NDArray*> inputs, const NDArray& z) {
  Job job(&kernels, z.shape());
  const DataType type = addInputs(job, inputs);
  const bool comparison = kernels.resultType == ResultType::Comparison;
  job.computeType = computeType(type);
  job.termType = comparison || kernels.resultType == ResultType::Logical ? DataType::BOOL : job.computeType;
  job.outputs[0] = {&z, comparison ? DataType::BOOL : type};
  preferScalarVariant(job);
  requireKernel(job);
  return job;
}

[[gnu::flatten]] void runForward(const Kernels& kernels, ListView<const NDArray*> inputs, const NDArray& z) {
  if (comparesAcrossSigns(kernels, inputs)) return compareAcrossSigns(kernels, *inputs[0], *inputs[1], z);
  run(forwardJob(kernels, inputs, z));
}

void requireFloatGradient(const NDArray& operand, const NDArray* gradient) {
  if (gradient == nullptr) return;
  for (const DataType type : {operand.dataType(), gradient->dataType()}) {
    if (!isFloat(type))
      refuseWith(ND4J_STATUS_VALIDATION, "a gradient has no meaning in ", type, ": it needs a float type");
  }
}

bool readsInput(const Job& job, int input) {
  if (!job.gradients || input == job.inputCount - 1) return true;
  int reads = 0;
  for (int i = 0; i < kMaxOutputs; ++i) {
    if (job.outputs[i].array != nullptr) reads |= job.kernels->gradientReads[i];
  }
  return (reads >> input & 1) != 0;
}

Job gradientJob(const Kernels& kernels, ListView<const NDArray*> inputs, const NDArray& g, const NDArray* dx,
                const NDArray* dy) {
  requireFloatGradient(*operandsAmong(inputs).front(), dx);
  requireFloatGradient(*operandsAmong(inputs).back(), dy);
  Job job(&kernels, g.shape());
  job.gradients = true;
  job.computeType = computeType(promote(addInputs(job, inputs), g.dataType()));
  job.termType = job.computeType;
  job.inputs[job.inputCount++] = {&g, job.computeType};
  if (dx != nullptr) job.outputs[0] = {dx, dx->dataType()};
  if (dy != nullptr) job.outputs[1] = {dy, dy->dataType()};
  // g stands in for an input that the loop ignores, which then needs no packing.
  for (int i = 0; i < job.inputCount; ++i) {
    if (!readsInput(job, i)) job.inputs[i] = job.inputs[inputs.size()];
  }
  preferScalarVariant(job);
  if (dx != nullptr || dy != nullptr) requireKernel(job);
  return job;
}

void runGradients(const Kernels& kernels, ListView<const NDArray*> inputs, const NDArray& g, const NDArray* dx,
                  const NDArray* dy) {
  run(gradientJob(kernels, inputs, g, dx, dy));
}

ShapeInfo broadcastResult(const ShapeInfo& x, const ShapeInfo& y, ResultType rule) {
  return broadcastShapes(x, y, resultTypeOf(promoteOperands(x, y), rule));
}

NDArray evaluateBroadcast(const Kernels& kernels, const NDArray& x, const NDArray& y) {
  NDArray z = NDArray::uninitialized(broadcastResult(x.shape(), y.shape(), kernels.resultType), deviceOf({&x, &y}));
  runForward(kernels, {&x, &y}, z);
  return z;
}

void applyBroadcast(const Kernels& kernels, const NDArray& x, const NDArray& y, NDArray& z) {
  requireShape(z.shape(), broadcastResult(x.shape(), y.shape(), kernels.resultType), "the output");
  runForward(kernels, {&x, &y}, z);
}

void applyBroadcastGradients(const Kernels& kernels, const NDArray& x, const NDArray& y, const NDArray& g, NDArray* dx,
                             NDArray* dy) {
  requireShape(g.shape(), broadcastResult(x.shape(), y.shape(), kernels.resultType), "the upstream gradient");
  if (dx != nullptr) requireShape(dx->shape(), x.shape(), "dx");
  if (dy != nullptr) requireShape(dy->shape(), y.shape(), "dy");
  runGradients(kernels, {&x, &y}, g, dx, dy);
}

}  // namespace sd
