// random_uniform(shape): new numbers at each run, from `low` up to `high`.

#include "loops/kernels/Generator.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class RandomUniform final : public BuiltInDefinition {
 public:
  explicit RandomUniform(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1}) {}

  Role roleOf(int /*input*/, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const auto& [low, high, asked] = call.as<schema::Uniform>();
    const DataType type = typeOr(asked, DataType::FLOAT32);
    if (!isFloat(type)) refuse("it draws floats, not ", type);
    if (!(low <= high) || !std::isfinite(high - low))
      refuse("it needs a low end up to the high one, at a finite distance, not ", low, " and ", high);
    const std::optional<AxisValues> shape = call.integers(0, {}, "the shape");
    outputs.emplace(shape.has_value() ? PartialShape(ShapeInfo(type, *shape)) : ofListedRank(type, call.inputs[0]));
  }

  /// The fractions have no more digits than the result's type, so none is rounded up to 1.
  void lower(const BoundCall& call) const override {
    static const FunctorId kBlend = functorNamed("Blend");
    const auto& [low, high, type] = call.as<schema::Uniform>();
    const double step = type == DataType::DOUBLE     ? 0x1p-53
                        : type == DataType::HALF     ? 0x1p-11
                        : type == DataType::BFLOAT16 ? 0x1p-8
                                                     : 0x1p-24;
    const Tensor fractions = call.lowering.temporary(ShapeInfo(DataType::DOUBLE, call.output().extents()));
    call.lowering.run(Generator{.kind = Generator::Kind::Uniform, .step = step}, {}, {fractions});
    const Tensor one = call.lowering.constant(NDArray::scalar(1.0));
    Job scaling = binaryJob(kBlend, fractions, one, call.output());
    scaling.attributes = {high - low, low};
    call.lowering.run(scaling);
  }

  bool hasEffects() const override { return true; }
  Flow flow() const override { return Flow::Stopped; }
};

}  // namespace

Definition defineRandomUniform(const OpRow& row) { return std::make_unique<RandomUniform>(row); }

}  // namespace sd::ops
