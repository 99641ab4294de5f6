#include "ops/ElementJobs.h"

#include <bit>

#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"

namespace sd {
namespace {

/// Puts a job's inputs in place, each rounded to the type in which the op is defined. Returns that type.
DataType addInputs(Job& job, const ElementInputs& inputs) {
  const DataType promoted = promoteOperands(inputs.x(), inputs.y());
  const ResultType rule = job.kernels->resultType;
  const DataType type = rule == ResultType::Logical ? DataType::BOOL
                        : rule == ResultType::Float ? floatType(promoted)
                                                    : promoted;
  // A 16-bit float's range is too small for a loss scale, so a scalar beside such an array is rounded only to float32.
  const bool widensScalar = isArithmetic(rule) && isNarrowFloat(type) && inputs.x().isScalar() != inputs.y().isScalar();
  for (const PartialShape& input : inputs.all) {
    const bool isCondition = job.inputCount < inputs.conditions;
    job.inputs[job.inputCount++] = {input.array, isCondition                        ? DataType::BOOL
                                                 : widensScalar && input.isScalar() ? DataType::FLOAT32
                                                                                    : type};
  }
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
  static const std::array<Variant, 3> kVariants{
      {{functorNamed("PowByScalar"), functorNamed("Pow"), 1},
       {functorNamed("PowDerivativeByScalar"), functorNamed("PowDerivative"), 1},
       {functorNamed("ReversePowByScalar"), functorNamed("ReversePow"), 0}}};
  for (const auto [id, of, input] : kVariants) {
    if (job.kernels->row != static_cast<int>(of) || !isFloat(job.computeType)) continue;
    if (job.inputs[input].array->lengthOf() != 1 || (job.gradients && job.outputs[input].array != nullptr)) continue;
    job.kernels = &kernelsOf(id);
    job.inputs[input].uniform = true;
  }
}

/// Whether an integer type can hold a whole number.
bool holds(DataType type, const NDArray& number) {
  const bool negative = isSigned(number.dataType()) && number.e<int64_t>(0) < 0;
  if (negative && !isSigned(type)) return false;
  const uint64_t digits = negative ? ~number.e<uint64_t>(0) : number.e<uint64_t>(0);
  return static_cast<int>(std::bit_width(digits)) <= 8 * sizeOf(type) - static_cast<int>(isSigned(type));
}

}  // namespace

PartialShape resultShape(const ElementInputs& inputs, ResultType rule) {
  const DataType promoted = promoteOperands(inputs.x(), inputs.y());
  const DataType type = rule == ResultType::Comparison ? DataType::BOOL
                        : rule == ResultType::Float    ? floatType(promoted)
                                                       : promoted;
  PartialShape shape = broadcastShapes(inputs.x(), inputs.y(), type);
  for (const PartialShape& condition : inputs.all.first(inputs.conditions))
    shape = broadcastShapes(shape, condition, type);
  return shape;
}

bool comparesAcrossSigns(ResultType rule, const ElementInputs& inputs) {
  const DataType x = inputs.x().type;
  const DataType y = inputs.y().type;
  return rule == ResultType::Comparison && isInteger(x) && isInteger(y) && isFloat(promote(x, y));
}

Job forwardJob(const Kernels& kernels, const ElementInputs& inputs, const NDArray& z) {
  Job job(&kernels, z.shape());
  const DataType type = addInputs(job, inputs);
  job.computeType = computeType(type);
  job.termType = isArithmetic(kernels.resultType) ? job.computeType : DataType::BOOL;
  job.outputs[0] = {&z, kernels.resultType == ResultType::Comparison ? DataType::BOOL : type};
  preferScalarVariant(job);
  requireKernel(job);
  return job;
}

/// No type holds both int64 and uint64. A negative value is below every unsigned one; the others compare as unsigned.
[[gnu::noinline]] void compareAcrossSigns(const Kernels& kernels, const ElementInputs& operands, const NDArray& z) {
  const NDArray& x = *operands.x().array;
  const NDArray& y = *operands.y().array;
  const auto compare = [&](const Kernels& test, const NDArray& a, const NDArray& b) {
    const Device device = a.device().isHost() ? b.device() : a.device();
    NDArray truth = NDArray::uninitialized(broadcastResult(a.shape(), b.shape(), test.resultType), device);
    applyBroadcast(test, a, b, truth);
    return truth;
  };
  const bool xIsSigned = isSigned(x.dataType());
  const NDArray negative = compare(kernelsOf(functorNamed("LessThan")), xIsSigned ? x : y, NDArray::scalar<int8_t>(0));
  const NDArray whereNegative =
      compare(kernels, NDArray::scalar(xIsSigned ? -1 : 0), NDArray::scalar(xIsSigned ? 0 : -1));
  const NDArray elsewhere =
      compare(kernels, denseCopy(x, DataType::UINT64, x.ordering()), denseCopy(y, DataType::UINT64, y.ordering()));
  const std::array inputs{PartialShape(negative), PartialShape(whereNegative), PartialShape(elsewhere)};
  run(forwardJob(kernelsOf(functorNamed("Select")), {inputs, 1}, z));
}

void requireFloatGradient(DataType operand, const NDArray* gradient) {
  if (gradient == nullptr) return;
  for (const DataType type : {operand, gradient->dataType()}) {
    if (!isFloat(type))
      refuseWith(ND4J_STATUS_VALIDATION, "a gradient has no meaning in ", type, ": it needs a float type");
  }
}

Job gradientJob(const Kernels& kernels, const ElementInputs& inputs, const NDArray& g, const NDArray* dx,
                const NDArray* dy) {
  requireFloatGradient(inputs.x().type, dx);
  requireFloatGradient(inputs.y().type, dy);
  Job job(&kernels, g.shape());
  job.gradients = true;
  job.computeType = computeType(promote(addInputs(job, inputs), g.dataType()));
  job.termType = job.computeType;
  job.inputs[job.inputCount++] = {&g, job.computeType};
  if (dx != nullptr) job.outputs[0] = {dx, dx->dataType()};
  if (dy != nullptr) job.outputs[1] = {dy, dy->dataType()};
  // g stands in for an input that the loop ignores, which then needs no packing.
  for (int i = 0; i < job.inputCount; ++i) {
    if (!readsInput(job, i)) job.inputs[i] = job.inputs[inputs.all.size()];
  }
  preferScalarVariant(job);
  if (dx != nullptr || dy != nullptr) requireKernel(job);
  return job;
}

DataType typeOfNumber(const NDArray& number, DataType beside, bool forArithmetic) {
  if (forArithmetic && isNarrowFloat(beside) && denseCopy(number, beside, 'c').e<float>(0) != number.e<float>(0))
    return DataType::FLOAT32;
  const bool fits = isFloat(beside) || (isInteger(beside) && !isFloat(number.dataType()) && holds(beside, number));
  return fits ? beside : number.dataType();
}

ShapeInfo broadcastResult(const ShapeInfo& x, const ShapeInfo& y, ResultType rule) {
  return resultShape({{PartialShape(x), PartialShape(y)}}, rule).dense();
}

void applyBroadcast(const Kernels& kernels, const NDArray& x, const NDArray& y, NDArray& z) {
  const std::array inputs{PartialShape(x), PartialShape(y)};
  requireShape(PartialShape(z), resultShape({inputs}, kernels.resultType), "the output");
  if (comparesAcrossSigns(kernels.resultType, {inputs})) return compareAcrossSigns(kernels, {inputs}, z);
  run(forwardJob(kernels, {inputs}, z));
}

void applyBroadcastGradients(const Kernels& kernels, const NDArray& x, const NDArray& y, const NDArray& g, NDArray* dx,
                             NDArray* dy) {
  const std::array inputs{PartialShape(x), PartialShape(y)};
  requireShape(PartialShape(g), resultShape({inputs}, kernels.resultType), "the upstream gradient");
  if (dx != nullptr) requireShape(PartialShape(*dx), inputs[0], "dx");
  if (dy != nullptr) requireShape(PartialShape(*dy), inputs[1], "dy");
  run(gradientJob(kernels, {inputs}, g, dx, dy));
}

}  // namespace sd
