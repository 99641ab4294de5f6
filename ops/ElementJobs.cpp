#include "ops/ElementJobs.h"

#include <bit>

#include "libnd4j/InlineVector.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "loops/kernels/EagerLowering.h"
#include "sd/Kernels.h"

namespace sd {
namespace {

/// Puts a job's inputs in place, each rounded to the type in which the op is defined. Returns that type.
template <class TensorAt>
DataType addInputs(Job& job, const ElementInputs& inputs, TensorAt tensorAt) {
  const DataType promoted = promoteOperands(inputs.x(), inputs.y());
  const ResultType rule = job.loops->resultType;
  const DataType type = rule == ResultType::Logical ? DataType::BOOL
                        : rule == ResultType::Float ? floatType(promoted)
                                                    : promoted;
  // A 16-bit float's range is too small for a loss scale, so a scalar beside such an array is rounded only to float32.
  const bool widensScalar = isArithmetic(rule) && isNarrowFloat(type) && inputs.x().isScalar() != inputs.y().isScalar();
  for (const PartialShape& input : inputs.all) {
    const bool isCondition = job.inputCount < inputs.conditions;
    job.addInput(tensorAt(job.inputCount), isCondition                        ? DataType::BOOL
                                           : widensScalar && input.isScalar() ? DataType::FLOAT32
                                                                              : type);
  }
  return type;
}

void requireLoop(const Job& job) {
  if (job.loop() == nullptr)
    refuseWith(ND4J_STATUS_VALIDATION, "there is no ", job.gradients ? "gradient " : "", "kernel for ",
               job.computeType);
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
    if (job.loops->row != static_cast<int>(of) || !isFloat(job.computeType)) continue;
    if (job.inputs[input]->length() != 1 || (job.gradients && job.outputs[input] != nullptr)) continue;
    job.loops = &kernelsOf(id);
    job.uniformInput = input;
  }
}

template <class TensorAt>
Job forwardJob(const Kernels& loops, const ElementInputs& inputs, TensorAt tensorAt, const Tensor& z) {
  Job job(&loops, z.shape);
  const DataType type = addInputs(job, inputs, tensorAt);
  job.computeType = computeType(type);
  job.termType = isArithmetic(loops.resultType) ? job.computeType : DataType::BOOL;
  job.setOutput(0, z, loops.resultType == ResultType::Comparison ? DataType::BOOL : type);
  preferScalarVariant(job);
  requireLoop(job);
  return job;
}

bool comparesAcrossSigns(ResultType rule, const ElementInputs& inputs) {
  const DataType x = inputs.x().type;
  const DataType y = inputs.y().type;
  return rule == ResultType::Comparison && isInteger(x) && isInteger(y) && isFloat(promote(x, y));
}

/// No type holds both int64 and uint64. A negative value is below every unsigned one; the others compare as unsigned.
[[gnu::noinline]] void compareAcrossSigns(Lowering& lowering, const Kernels& loops, const Tensor& x, const Tensor& y,
                                          const Tensor& z) {
  const auto compare = [&](const Kernels& test, const Tensor& a, const Tensor& b) {
    Tensor truth = lowering.temporary(broadcastResult(a.shape, b.shape, test.resultType));
    lowerElementwise(lowering, test, {{PartialShape(a.shape), PartialShape(b.shape)}}, {a, b}, truth);
    return truth;
  };
  const auto number = [&](int value) { return lowering.constant(NDArray::scalar(static_cast<int8_t>(value))); };
  const bool xIsSigned = isSigned(x.dataType());
  const Tensor negative = compare(kernelsOf(functorNamed("LessThan")), xIsSigned ? x : y, number(0));
  const Tensor whereNegative = compare(loops, number(xIsSigned ? -1 : 0), number(xIsSigned ? 0 : -1));
  const Tensor elsewhere = compare(loops, lowering.copyOf(x, DataType::UINT64), lowering.copyOf(y, DataType::UINT64));
  lowerElementwise(lowering, functorNamed("Select"), {negative, whereNegative, elsewhere}, z);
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

void lowerElementwise(Lowering& lowering, const Kernels& loops, const ElementInputs& inputs, ListView<Tensor> tensors,
                      const Tensor& z, const Attributes& attributes) {
  if (comparesAcrossSigns(loops.resultType, inputs))
    return compareAcrossSigns(lowering, loops, tensors[0], tensors[1], z);
  Job job = forwardJob(
      loops, inputs, [&](int input) -> const Tensor& { return tensors[input]; }, z);
  job.attributes = attributes;
  lowering.run(job);
}

[[gnu::noinline]] void lowerElementwise(Lowering& lowering, FunctorId functor, ListView<Tensor> tensors,
                                        const Tensor& z) {
  InlineVector<PartialShape, kMaxInputs> shapes(tensors.size());
  for (const Tensor& tensor : tensors) shapes.emplace(tensor.shape);
  lowerElementwise(lowering, kernelsOf(functor), {shapes.items(), traitsOf(functor).conditions}, tensors, z);
}

Job binaryJob(FunctorId functor, const Tensor& x, const Tensor& y, const Tensor& z) {
  const std::array shapes{PartialShape(x.shape), PartialShape(y.shape)};
  return forwardJob(
      kernelsOf(functor), {shapes}, [&](int input) -> const Tensor& { return input == 0 ? x : y; }, z);
}

void requireFloatGradient(DataType type) {
  if (!isFloat(type))
    refuseWith(ND4J_STATUS_VALIDATION, "a gradient has no meaning in ", type, ": it needs a float type");
}

void requireFloatGradient(DataType operand, const Tensor* gradient) {
  if (gradient == nullptr) return;
  requireFloatGradient(operand);
  requireFloatGradient(gradient->dataType());
}

Job gradientJob(const Kernels& loops, const ElementInputs& inputs, ListView<Tensor> tensors, const Tensor& g,
                const Tensor* dx, const Tensor* dy) {
  requireFloatGradient(inputs.x().type, dx);
  requireFloatGradient(inputs.y().type, dy);
  Job job(&loops, g.shape);
  job.gradients = true;
  const DataType type = addInputs(job, inputs, [&](int input) -> const Tensor& { return tensors[input]; });
  job.termType = job.computeType = computeType(promote(type, g.dataType()));
  if (dx != nullptr) job.setOutput(0, *dx, dx->dataType());
  if (dy != nullptr) job.setOutput(1, *dy, dy->dataType());
  // g stands in for an input that the loop ignores, which then needs no packing.
  const int reads = (dx == nullptr ? 0 : loops.gradientReads[0]) | (dy == nullptr ? 0 : loops.gradientReads[1]);
  for (int i = 0; i < job.inputCount; ++i) {
    if ((reads >> i & 1) != 0) continue;
    job.inputs[i] = &g;
    job.inputVia[i] = job.computeType;
  }
  job.addInput(g, job.computeType);
  preferScalarVariant(job);
  if (dx != nullptr || dy != nullptr) requireLoop(job);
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

[[gnu::flatten]] void applyBroadcast(const Kernels& kernels, const NDArray& x, const NDArray& y, NDArray& z) {
  const std::array inputs{PartialShape(x), PartialShape(y)};
  requireShape(PartialShape(z), resultShape({inputs}, kernels.resultType), "the output");
  EagerLowering lowering(deviceForWork({&x, &y}, {&z}));
  lowerElementwise(lowering, kernels, {inputs}, {Tensor(x), Tensor(y)}, Tensor(z));
}

void applyBroadcastGradients(const Kernels& kernels, const NDArray& x, const NDArray& y, const NDArray& g, NDArray* dx,
                             NDArray* dy) {
  const std::array inputs{PartialShape(x), PartialShape(y)};
  requireShape(PartialShape(g), resultShape({inputs}, kernels.resultType), "the upstream gradient");
  if (dx != nullptr) requireShape(PartialShape(*dx), inputs[0], "dx");
  if (dy != nullptr) requireShape(PartialShape(*dy), inputs[1], "dy");
  const std::array tensors{Tensor(x), Tensor(y), Tensor(g), Tensor(dx == nullptr ? g : *dx),
                           Tensor(dy == nullptr ? g : *dy)};
  EagerLowering(deviceForWork({&x, &y, &g}, {dx, dy}))
      .run(gradientJob(kernels, {inputs}, tensors, tensors[2], dx == nullptr ? nullptr : &tensors[3],
                       dy == nullptr ? nullptr : &tensors[4]));
}

}  // namespace sd
