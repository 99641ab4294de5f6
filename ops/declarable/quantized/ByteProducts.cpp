// matmul_integer and conv_integer. A CPU has a kernel for their usual forms. The formulas multiply in floats that are
// wide enough to be exact.
#include "loops/kernels/ByteConvolution.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/images/ConvolutionShapes.h"
#include "ops/declarable/quantized/Scales.h"

namespace sd::ops {
namespace {

enum ByteInput { kLeftBytes, kRightBytes, kLeftZero, kRightZero, kLeftScale };

class ByteOp : public BuiltInDefinition {
 public:
  Role roleOf(int /*input*/, int /*inputCount*/, const Parameters& /*parameters*/) const final { return Role::Operand; }
  Flow flow() const final { return Flow::Stopped; }

 protected:
  using BuiltInDefinition::BuiltInDefinition;

  static void requireTypes(const Call& call) {
    const bool quantizes = call.size() > kLeftScale;
    requireBytes(call.inputs.subspan(kRightBytes, 3));
    for (const int factor : {kLeftBytes, kRightBytes}) {
      const DataType type = call.inputs[factor].type;
      const DataType zero = call.inputs[kLeftZero + factor].type;
      if (quantizes && factor == kLeftBytes ? type != DataType::FLOAT32 || call.inputs[kLeftScale].type != type
                                            : type != zero)
        refuseWith(ND4J_STATUS_VALIDATION, "a factor and its zero point are both int8 or both uint8, not ", type,
                   " and ", zero);
    }
  }

  static bool suitsKernel(const BoundCall& call) {
    return call.lowering.device.isHost() && !call.input(kLeftBytes).isEmpty() && !call.input(kRightBytes).isEmpty() &&
           call.input(kLeftZero).length() == 1;
  }

  /// Sums wrap, as the kernel's do.
  static Expression inInt32(const Expression& sums) { return sums.cast(DataType::INT64).cast(DataType::INT32); }
};

class IntegerMatMul final : public ByteOp {
 public:
  explicit IntegerMatMul(const OpRow& row) : ByteOp(row, {.inputs = 4, .optionalInputs = 1}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    requireTypes(call);
    builtIn(BuiltIn::matmul).infer({call.inputs.first(2), productOf(call.parameters)}, outputs);
    outputs[0].type = DataType::INT32;
    requireZeroPoint(call.inputs[kLeftZero], call.inputs[kLeftBytes], -1, "the left zero point");
    requireZeroPoint(call.inputs[kRightZero], call.inputs[kRightBytes], transposes(call.parameters) ? -1 : -2,
                     "the right zero point");
    if (call.size() > kLeftScale)
      requireShape(call.inputs[kLeftScale], PartialShape(DataType::FLOAT32, {}), "the scale");
  }

  void lower(const BoundCall& call) const override {
    const Tensor& x = call.input(kLeftBytes);
    const Tensor& zeros = call.input(kRightZero);
    if (call.output().isEmpty()) return;
    if (!suitsKernel(call) || call.input(kRightBytes).rank() < 2) return BuiltInDefinition::lower(call);
    const Tensor y =
        transposes(call.parameters) ? call.input(kRightBytes).transposedMatrices() : call.input(kRightBytes);
    const Long terms = y.extent(-2);
    const Long columns = y.extent(-1);
    const bool isOneMatrix = y.length() == terms * columns;
    if (zeros.length() > 1 && (!isOneMatrix || zeros.length() != columns)) return BuiltInDefinition::lower(call);
    ByteOperands operands{call.input(kLeftZero), zeros};
    if (call.size() > kLeftScale) operands.scale = call.input(kLeftScale);
    if (!isOneMatrix) return x.rank() < 2 ? BuiltInDefinition::lower(call) : lowerBatch(call, y, operands);
    runByteConvolution(call.lowering, {x.dataType(), x.length() / terms, 1, terms, columns, {}, -1}, x,
                       y.reshaped({1, terms, columns}), operands, call.output());
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const Expression x = inputs.size() > kLeftScale ? inputs[kLeftBytes].quantize(inputs[kLeftScale], inputs[kLeftZero])
                                                    : inputs[kLeftBytes];
    const Expression left = x - alignedToFactor(inputs[kLeftZero], true).cast(DataType::DOUBLE);
    const Expression right =
        inputs[kRightBytes] - alignedToFactor(inputs[kRightZero], transposes(parameters)).cast(DataType::DOUBLE);
    return {inInt32(call(BuiltIn::matmul, {left, right}, productOf(parameters)))};
  }

 private:
  static bool transposes(const Parameters& parameters) { return parameters.as<schema::IntegerMatMul>().transposeY; }
  static schema::MatMul productOf(const Parameters& parameters) { return {.transposeY = transposes(parameters)}; }

  /// It is one number, or a vector for the rows or the columns, or the factor with extent 1 along the summed axis.
  static void requireZeroPoint(const PartialShape& zero, const PartialShape& factor, int summed, const char* what) {
    if (!zero.ranked || !factor.ranked || zero.length() == 1) return;
    PartialShape expected = factor;
    expected.extents[std::max(factor.rank() + summed, 0)] = 1;
    if (zero.rank() == 1 && factor.rank() > 1)
      expected = PartialShape(factor.type, {factor.extents[factor.rank() - 3 - summed]});
    requireShape(zero, expected, what);
  }

  /// The matrices of a batch become a convolution's groups, which lie side by side.
  static void lowerBatch(const BoundCall& call, const Tensor& y, const ByteOperands& operands) {
    Lowering& lowering = call.lowering;
    const Tensor& z = call.output();
    const auto inBatch = [&](const Tensor& factor) {
      AxisValues extents(z.extents());
      for (const int axis : {-2, -1}) extents[z.rank() + axis] = factor.extent(axis);
      return factor.broadcastTo(extents);
    };
    const Long rows = z.extent(-2);
    const Long groups = z.length() / rows / z.extent(-1);
    const Tensor x = lowering.suited(inBatch(call.input(kLeftBytes)).movedAxis(-2, 0), {});
    const Tensor sums = lowering.temporary(ShapeInfo(DataType::INT32, z.movedAxis(-2, 0).extents()));
    runByteConvolution(lowering, {x.dataType(), rows, groups, y.extent(-2), y.extent(-1), {}, -1},
                       x.reshaped({rows, x.length() / rows}),
                       lowering.suited(inBatch(y), {}).reshaped({groups, y.extent(-2), y.extent(-1)}), operands,
                       sums.reshaped({rows, z.length() / rows}));
    lowering.copy(sums, z.movedAxis(-2, 0));
  }
};

class IntegerConvolution final : public ByteOp {
 public:
  explicit IntegerConvolution(const OpRow& row) : ByteOp(row, {.inputs = 4}) {}

  bool wantsChannelsLast(const Parameters& parameters) const override {
    return !parameters.as<schema::Convolution>().channelsLast;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireTypes(call);
    builtIn(BuiltIn::conv).infer({call.inputs.first(2), call.parameters}, outputs);
    outputs[0].type = DataType::INT32;
    const PartialShape& weights = call.inputs[kRightBytes];
    requireShape(call.inputs[kLeftZero], PartialShape(weights.type, {}), "the images' zero point");
    if (call.inputs[kRightZero].length() != 1 && weights.ranked)
      requireShape(call.inputs[kRightZero], PartialShape(weights.type, {weights.extents[0]}),
                   "the weights' zero point");
  }

  void lower(const BoundCall& call) const override {
    if (call.output().isEmpty()) return;
    const Tensor& images = call.input(kLeftBytes);
    const ConvolutionJob job =
        ConvolutionShapes(call.as<schema::Convolution>(), call.inputs[kLeftBytes], call.inputs[kRightBytes])
            .jobOn(images.dataType(), {images, call.input(kRightBytes), call.output()});
    if (!suitsKernel(call) || (job.groups > 1 && job.weights.extent(1) == 1)) return BuiltInDefinition::lower(call);
    runByteConvolution(call.lowering, job.shape(), images, asMatrices(job.groupedWeights(), false),
                       {call.input(kLeftZero), call.input(kRightZero)}, job.results);
  }

  /// A depthwise convolution adds its terms plainly, and float32 holds the sum of 256.
  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const PartialShape shape = inputs[kRightBytes].shape();
    const bool isShort = shape.isComplete() && shape.extents[1] == 1 && shape.length() <= 256 * shape.extents[0];
    const DataType type = isShort ? DataType::FLOAT32 : DataType::DOUBLE;
    const Expression images = inputs[kLeftBytes] - inputs[kLeftZero].reshape({}).cast(type);
    const Expression weights = inputs[kRightBytes] - alongAxis(inputs[kRightZero], inputs[kRightBytes], 0).cast(type);
    const Expression sums = call(BuiltIn::conv, {images, weights}, parameters);
    return {isShort ? sums.cast(DataType::INT32) : inInt32(sums)};
  }
};

}  // namespace

Definition defineIntegerMatMul(const OpRow& row) { return std::make_unique<IntegerMatMul>(row); }
Definition defineIntegerConvolution(const OpRow& row) { return std::make_unique<IntegerConvolution>(row); }

}  // namespace sd::ops
