// ND4J's distributions. Those with numbers take an array like the result, and then their own inputs; their T arguments
// are ND4J's extra arguments. Those with names take a shape.

#include <numbers>

#include "libnd4j/Types.h"
#include "loops/kernels/Generator.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/nd4j/RandomStream.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

/// Fractions of the current stream, in float32 and in the shape that the input has as its elements. The I arguments are
/// the first place and the distance between places.
class StreamFractions final : public BuiltInDefinition {
 public:
  StreamFractions() : BuiltInDefinition("stream_fractions", schemaOf<Arguments>(), {1}) {}

  Role roleOf(int /*input*/, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const std::optional<AxisValues> shape = call.integers(0, {}, "the shape");
    outputs.emplace(shape.has_value() ? PartialShape(ShapeInfo(DataType::FLOAT32, *shape))
                                      : ofListedRank(DataType::FLOAT32, call.inputs[0]));
  }

  void lower(const BoundCall& call) const override {
    const ListView<Long> places = call.as<Arguments>().i;
    const RandomStream* stream = DrawingScope::current();
    call.lowering.run(stream == nullptr ? Generator{.kind = Generator::Kind::Uniform, .step = 0x1p-23}
                                        : Generator{.kind = Generator::Kind::Nd4j,
                                                    .first = places[0],
                                                    .stride = places[1],
                                                    .root = static_cast<uint32_t>(stream->root),
                                                    .node = static_cast<uint32_t>(stream->node)},
                      {}, {call.output()});
  }

  bool hasEffects() const override { return true; }
  Flow flow() const override { return Flow::Stopped; }
};

/// What a distribution draws from: a fraction for each element of a shape, in the type that it computes in.
struct Draws {
  Expression shape;
  DataType type;

  /// For an array like this one.
  static Draws like(const Expression& z) { return {z.shapeOf(), computeType(floatType(z.dataType()))}; }

  Expression fractions(Long first = 0, Long stride = 1) const {
    static const OpDefinition& op = formulaNamed("stream_fractions");
    return call(op, {shape}, Arguments{.i = {first, stride}}).as(type);
  }

  Expression uniform(double low, double high) const { return fractions() * (high - low) + low; }

  /// Half the count, rounded up.
  Expression pairCount() const { return (shape.prod() + 1).floorDiv(2); }

  /// Box and Muller's transform of runs of pairCount() fractions: run `first` gives the radii, and the next the angles.
  std::pair<Expression, Expression> polar(Long first) const {
    constexpr double kLeast = 1e-5;
    const Expression runs = integerBeside(shape, first + 2).stack(0, {pairCount()});
    const std::vector<Expression> u = Draws{runs, type}.uniform(kLeast, 1).split(first + 2);
    return {(u[first].log() * -2).sqrt(), u[first + 1] * (2 * std::numbers::pi)};
  }

  /// The two runs one after the other, less the last element if the count is odd.
  Expression joined(const Expression& first, const Expression& second) const {
    const Expression both = first.concat(0, {second}).reshape({-1});
    const Expression kept = call(BuiltIn::slice, {both, integersBeside(shape, {0}), shape.prod().reshape({1})});
    return call(BuiltIn::reshape, {kept, shape});
  }

  Expression normal() const {
    const auto [radii, angles] = polar(0);
    return joined(radii * angles.cos(), radii * angles.sin());
  }
};

Expression fractionsFor(const ListCall& c) { return Draws::like(c[0]).fractions(); }

/// Input 2 with the result's shape if the call has it, and else extra argument `argument`.
ExpressionOrNumber eachOr(const ListCall& c, size_t argument) {
  return c.size() > 2 ? ExpressionOrNumber(reshapedLike(c[2], c[0])) : c.t(argument);
}

Expression drawnNormal(const ListCall& c) { return Draws::like(c[0]).normal() * c.t(1) + eachOr(c, 0); }

/// Beyond two standard deviations, the second half draws once more. What is still beyond them becomes the mean.
Expression drawnTruncatedNormal(const ListCall& c) {
  const Draws draws = Draws::like(c[0]);
  const Expression first = draws.normal();
  const auto [radii, angles] = draws.polar(1);
  const Expression second = draws.joined(radii.filledWith(0), radii * angles.cos());
  return select(first.abs() <= 2, first, select(second.abs() <= 2, second, 0)) * c.t(1) + eachOr(c, 0);
}

/// The extra arguments are the two ends and the step. A step of 0 leads to the second end.
Expression evenSteps(const ListCall& c) {
  const Expression count = c[0].elementCount();
  const Expression numbers = c.tOr(2, 0) == 0 ? evenlySpaced(c.real(c.t(0)), c.real(c.t(1)), count)
                                              : countingTo(count).as(DataType::DOUBLE) * c.t(2) + c.t(0);
  return reshapedLike(numbers, c[0]);
}

/// Elements of input 1, with the probabilities in input 2.
Expression drawnChoice(const ListCall& c) {
  const Expression fractions = fractionsFor(c);
  const Expression ends = c[2].reshape({-1}).as(fractions.dataType()).cumsum(0);
  return c[1].reshape({-1}).gather(ends.searchsorted(fractions).minimum(ends.elementCount() - 1));
}

/// Adds the successes of the trial in I argument 0, counted from 1, to input 0. With `PerTrial`, input 2 has a
/// probability for each trial, and else one for each element.
template <bool PerTrial>
Expression afterTrial(const ListCall& c) {
  const Expression fractions = Draws::like(c[0]).fractions(c.i(0), c.i(0));
  const bool takesOne = PerTrial && c.size() > 2;
  return c[0] + (fractions < (takesOne ? c[2].reshape({-1}).gather(c.integer(c.i(0) - 1)) : eachOr(c, 1)));
}

/// The extra arguments are the share that is kept, a factor, a shift, and the value that takes the others' place.
Expression afterAlphaDropout(const ListCall& c) {
  return select(fractionsFor(c) < c.t(0), c[1], c.t(3)) * c.t(1) + c.t(2);
}

/// A distribution with a name. Its type is D argument 0.
template <Expression (*Draw)(const Draws& draws, const ListCall& c)>
Expression drawnForShape(const ListCall& c) {
  const DataType type = c.dOr(DataType::FLOAT32);
  return Draw({c[0].as(DataType::INT64).reshape({-1}), computeType(floatType(type))}, c).as(type);
}

Expression exponentialDraws(const Draws& draws, const ListCall& c) {
  if (!(c.t(0) > 0)) refuse("the rate must be positive, not ", c.t(0));
  return draws.fractions().maximum(std::numeric_limits<float>::min()).log() / -c.t(0);
}

Expression normalDraws(const Draws& draws, const ListCall& c) { return draws.normal() * c.t(1) + c.t(0); }

Expression bernoulliDraws(const Draws& draws, const ListCall& c) { return draws.fractions() <= c.t(0); }

/// The ends are further inputs or the T arguments, and I argument 0 is the type.
Expression uniformForShape(const ListCall& c) {
  const DataType type = c.typeOr(0, DataType::FLOAT32);
  const Draws draws{c[0].as(DataType::INT64).reshape({-1}), computeType(floatType(type))};
  const Expression drawn = c.size() > 1
                               ? draws.fractions() * (c[2] - c[1]).as(draws.type).sum() + c[1].as(draws.type).sum()
                               : draws.uniform(c.tOr(0, 0), c.tOr(1, 1));
  return (isFloat(type) ? drawn : drawn.floor()).as(type);
}

/// A block of x of the shape in input 1, at a random place.
Expression randomBlock(const ListCall& c) {
  const Expression size = c[1].as(DataType::INT64).reshape({-1});
  const Expression places = (c[0].shapeOf() - size + 1).as(DataType::DOUBLE);
  const Expression starts = (Draws::like(places).fractions() * places).as(DataType::INT64);
  Expression block = checked(c[0], places >= 1, "the block is larger than the array");
  for (int axis = 0; axis < knownRankOf(c[0], 1, "the array"); ++axis) {
    const Expression which = c.integer(axis);
    block = block.gather(countingTo(size.gather(which)) + starts.gather(which), axis);
  }
  return block;
}

}  // namespace

std::vector<FormulaOp> defineRandomFormulas() {
  const auto numbered = [](const char* name, ListFormula::Body body) {
    return unlistedFormula(name, {1, 2}, body, ListFormula::kRandom);
  };
  return {
      {new StreamFractions, false},
      numbered("draw_uniform", SD_OF(Draws::like(c[0]).uniform(c.t(0), c.t(1)))),
      numbered("draw_dropout", SD_OF(select(fractionsFor(c) < c.t(0), c[1], 0))),
      numbered("draw_scaled_dropout", SD_OF(select(fractionsFor(c) < c.t(0), c[1] / c.t(0), 0))),
      numbered("draw_alpha_dropout", afterAlphaDropout),
      numbered("draw_merge", SD_OF(select(fractionsFor(c) <= c.t(0), c[c.size() > 2 ? 2 : 0], c[1]))),
      numbered("draw_even_steps", evenSteps),
      numbered("draw_choice", drawnChoice),
      numbered("draw_normal", drawnNormal),
      numbered("draw_log_normal", SD_OF(drawnNormal(c).exp())),
      numbered("draw_truncated_normal", drawnTruncatedNormal),
      numbered("draw_bernoulli", SD_OF(fractionsFor(c) <= (c.size() > 1 ? ExpressionOrNumber(c[1]) : c.t(0)))),
      numbered("draw_trial", afterTrial<true>),
      numbered("draw_trial_of_each", afterTrial<false>),

      listedFormula("random_exponential", {1}, drawnForShape<exponentialDraws>, ListFormula::kRandom),
      listedFormula("random_normal", {1}, drawnForShape<normalDraws>, ListFormula::kRandom),
      listedFormula("random_bernoulli", {1}, drawnForShape<bernoulliDraws>, ListFormula::kRandom),
      listedFormula("randomuniform", {1, 2}, uniformForShape, ListFormula::kRandom),
      listedFormula("random_crop", {2}, randomBlock, ListFormula::kRandom),
  };
}

}  // namespace sd::ops::nd4j
