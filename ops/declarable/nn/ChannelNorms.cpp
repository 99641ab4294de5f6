// The norms of images: over the batch, over groups of channels, and over nearby channels.

#include "ops/declarable/nn/ChannelNorms.h"

#include "libnd4j/Types.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

DataType resultTypeOf(ListView<Expression> inputs) {
  DataType type = inputs[0].dataType();
  for (const Expression& input : inputs) type = promote(type, input.dataType());
  return floatType(type);
}

/// A vector with an element for each index along an axis of x, so that it broadcasts to x, and in x's type.
Expression perChannel(const Expression& vector, const Expression& x, Long axis) {
  const PartialShape shape = x.shape();
  if (shape.ranked) {
    const Long channels = shape.extents[normalizeAxis(axis, shape.rank())];
    const Long given = vector.shape().length();
    if (channels != kUnknown && given != kUnknown && given != channels)
      refuse("there are ", channels, " channels, which ", vector.shape(), " does not suit");
  }
  // The reshape refuses, in a run, what is not known yet.
  const Expression exact = call(BuiltIn::reshape, {vector, extentOf(x, axis).reshape({1})});
  return alongAxis(exact.as(x.dataType()), x, axis);
}

class BatchNorm final : public CompositeDefinition {
 public:
  explicit BatchNorm(const OpRow& row) : CompositeDefinition(row, {.inputs = 3, .optionalInputs = 2}) {}

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::BatchNorm>();
    const size_t count = 3 + (p.hasGain ? 1 : 0) + (p.hasBias ? 1 : 0);
    if (inputs.size() != count) refuse("with these arguments it takes ", count, " inputs");
    const DataType type = resultTypeOf(inputs);
    if (p.trains) return {normalizeByBatch(inputs, p)[0].as(type)};
    const Expression x = inputs[0].as(computeType(type));
    // Along several axes, the other inputs have x's rank.
    const auto aligned = [&](const Expression& own) {
      return p.axes.size() > 1 ? own.as(x.dataType()) : perChannel(own, x, p.axes.empty() ? -1 : p.axes[0]);
    };
    const Expression inverse = (aligned(inputs[2]) + p.epsilon).rsqrt();
    const Expression z = (x - aligned(inputs[1])) * (p.hasGain ? inverse * aligned(inputs[3]) : inverse);
    return {(p.hasBias ? z + aligned(inputs.back()) : z).as(type)};
  }
};

/// The op takes x, the gain and the bias. Its outputs are the result, and the batch's mean and uncorrected variance.
class BatchNormTraining final : public BuiltInDefinition {
 public:
  explicit BatchNormTraining(const OpRow& row) : BuiltInDefinition(row, {.inputs = 3, .outputs = 3}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const DataType type = floatType(promoteAll(call.inputs));
    const Long channels = x.ranked ? x.extents[normalizeAxis(call.as<schema::ChannelNorm>().axis, x.rank())] : kUnknown;
    const PartialShape statistic(computeType(type), {channels});
    for (const PartialShape& weight : call.inputs.last(2)) requireShape(weight, statistic, "a gain or a bias");
    outputs.emplace(x.as(type));
    for (int i = 0; i < 2; ++i) outputs.emplace(statistic);
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::ChannelNorm>();
    const Expression x = inputs[0].as(computeType(resultTypeOf(inputs)));
    const int rank = x.shape().rank();
    std::vector<Long> others;
    for (int axis = 0; axis < rank; ++axis) {
      if (axis != normalizeAxis(p.axis, rank)) others.push_back(axis);
    }
    const auto meanOf = [&](const Expression& terms) { return others.empty() ? terms : terms.mean(others, true); };
    const Expression mean = meanOf(x);
    const Expression distance = x - mean;
    const Expression variance = meanOf(distance.square());
    const Expression scale = (variance + p.epsilon).rsqrt() * perChannel(inputs[1], x, p.axis);
    return {distance * scale + perChannel(inputs[2], x, p.axis), mean.reshape({-1}), variance.reshape({-1})};
  }

  Flow flow() const override { return Flow::Gradient; }
  bool gradientReadsOutputs() const override { return true; }

  /// One pass takes both sums, and a second gives x its gradient.
  void gradient(Backward& backward) const override {
    const auto& p = backward.parameters.as<schema::ChannelNorm>();
    const Expression x = backward.inputs[0].as(backward.outputs[1]->dataType());
    const auto aligned = [&](const Expression& vector) { return alongAxis(vector.as(x.dataType()), x, p.axis); };
    const Expression g = backward.g().as(x.dataType());
    const Expression mean = aligned(*backward.outputs[1]);
    const Expression inverse = (aligned(*backward.outputs[2]) + p.epsilon).rsqrt();
    const Expression distance = x - mean;
    const Expression ofBias = sumTo(g, mean);
    const Expression ofGain = sumTo(g * distance, mean) * inverse;
    const Expression scale = aligned(backward.inputs[1]) * inverse;
    const Expression count = samplesOf(x, mean, x.dataType());
    const Expression slope = (aligned(*backward.upstream[2]) * 2 - scale * ofGain * inverse) / count;
    const Expression shift = (aligned(*backward.upstream[1]) - scale * ofBias) / count;
    backward.gradients = {g * scale + (distance * slope + shift), reshapedLike(ofGain, backward.inputs[1]),
                          reshapedLike(ofBias, backward.inputs[2])};
  }
};

/// The op takes x, the gain and the bias.
class GroupNorm final : public CompositeDefinition {
 public:
  explicit GroupNorm(const OpRow& row) : CompositeDefinition(row, {.inputs = 3}) {}

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::GroupNorm>();
    const DataType type = resultTypeOf(inputs);
    const Expression x = inputs[0].as(computeType(type));
    const Long axis = p.channelsLast ? -1 : 1;
    if (p.groups < 1 && p.groups != -1) refuse("there must be at least one group, not ", p.groups);
    if (const PartialShape shape = x.shape(); shape.ranked) {
      const Long channels = shape.extents[normalizeAxis(axis, knownRankOf(x, 2, "the images"))];
      if (channels != kUnknown && channels % p.groups != 0)
        refuse(channels, " channels do not make ", p.groups, " groups");
    }
    const Expression channels = extentOf(x, axis).reshape({1});
    const Expression groups = p.groups == -1 ? channels : integersBeside(x, {p.groups});
    const Expression inGroup = channels / groups.maximum(1);
    const Expression batch = extentsBetween(x, 0, 1);
    const Expression grouped = p.channelsLast ? reshapedTo(x, {batch, lengthBetween(x, 1, -1), groups, inGroup})
                                              : reshapedTo(x, {batch, groups, inGroup, lengthBetween(x, 2)});
    const schema::Norm overGroups{.axes = {p.channelsLast ? 1 : 2, 3}, .epsilon = p.epsilon};
    const Expression plain = reshapedLike(call(BuiltIn::standardize, {grouped}, overGroups), x);
    return {(plain * perChannel(inputs[1], x, axis) + perChannel(inputs[2], x, axis)).as(type)};
  }
};

/// A window of an even size has one more channel after its own than before.
class ResponseNorm final : public CompositeDefinition {
 public:
  explicit ResponseNorm(const OpRow& row) : CompositeDefinition(row, {.inputs = 1}) {}

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::ResponseNorm>();
    const DataType type = floatType(inputs[0].dataType());
    const Expression x = inputs[0].as(computeType(type));
    if (x.shape().ranked) knownRankOf(x, 2, "the images");
    // The channels are the pixels of 1-D images, whose own channels are all that comes after them.
    const Expression lines =
        p.channelsLast ? reshapedTo(x, {lengthBetween(x, 0, -1), extentsBetween(x, -1), integersBeside(x, {1})})
                       : reshapedTo(x, {extentsBetween(x, 0, 2), lengthBetween(x, 2)});
    const schema::Pool nearby{.kernel = {p.size},
                              .strides = {1},
                              .padding = {(std::max(p.size, Long{1}) - 1) / 2, p.size / 2},
                              .countsPadding = true,
                              .channelsLast = true};
    const Expression means = call(BuiltIn::avg_pool, {lines.square()}, nearby);
    return {reshapedLike(lines * (means * p.alpha + p.bias).pow(-p.beta), x).as(type)};
  }
};

}  // namespace

std::vector<Expression> normalizeByBatch(ListView<Expression> inputs, const schema::BatchNorm& p) {
  if (p.axes.size() > 1) refuse("a batch norm trains only along one axis, not along ", p.axes);
  const Expression gain = p.hasGain ? inputs[3] : inputs[1].filledWith(1);
  const Expression bias = p.hasBias ? inputs.back() : inputs[1].filledWith(0);
  return inputs[0].batchNormTraining(gain.reshape({-1}), bias.reshape({-1}), p.epsilon,
                                     p.axes.empty() ? -1 : p.axes[0]);
}

Expression samplesOf(const Expression& x, const Expression& statistic, DataType type) {
  return (x.elementCount() / statistic.elementCount().maximum(1)).as(type);
}

Expression correctedVariance(const Expression& variance, const Expression& count) {
  return variance * count / (count - 1).maximum(1);
}

Expression responseNormByRadius(const Expression& x, Long radius, double alpha, double beta, double bias) {
  const Long size = 2 * std::clamp<Long>(radius, -1, 1 << 30) + 1;
  return x.localResponseNorm(size, alpha * static_cast<double>(size), beta, bias, true);
}

Definition defineBatchNorm(const OpRow& row) { return std::make_unique<BatchNorm>(row); }
Definition defineBatchNormTraining(const OpRow& row) { return std::make_unique<BatchNormTraining>(row); }
Definition defineGroupNorm(const OpRow& row) { return std::make_unique<GroupNorm>(row); }
Definition defineResponseNorm(const OpRow& row) { return std::make_unique<ResponseNorm>(row); }

}  // namespace sd::ops
