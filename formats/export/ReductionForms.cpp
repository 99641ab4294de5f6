// The forms of the ops that run along axes: reductions, norms, running sums and sorting.
#include <numeric>

#include "formats/export/Form.h"

namespace sd::exporters {
namespace {

/// The axes in input 1, or else those listed. None stand for all, as in ONNX, and so does ND4J's largest int.
Expression axesOf(const Node& n, ListView<Long> listed, size_t input = 1) {
  const Expression axes = n.integers(input, listed);
  return knownIntegers(axes) == std::vector<Long>{std::numeric_limits<int>::max()} ? integersBeside(axes, {}) : axes;
}

Expression axesOfReduction(const Node& n) { return axesOf(n, n.as<schema::Reduction>().axes); }

Expression reducedBy(const Node& n, const Expression& x) {
  Expression axes = axesOfReduction(n);
  // ONNX Runtime ignores a negative axis of an empty array.
  if (x.shape().rank() > 0) axes = axes.floorMod(x.shape().rank());
  return n.write(n.form.onnxOp, {x, axes.shape().length() == 0 ? std::nullopt : std::optional(axes)},
                 {{"keepdims", Long{n.as<schema::Reduction>().keepDims}}});
}

Outputs reduction(const Node& n) { return reducedBy(n, portable(n[0].as(n.type()))); }

/// Bytes and bools keep their type, which an empty slice takes its result from.
Outputs extreme(const Node& n) { return sizeOf(n.type()) == 1 ? reducedBy(n, n[0].as(n.type())) : reduction(n); }

Expression meanOver(const Expression& x, const Expression& axes, bool keepDims = true) {
  return call(BuiltIn::reduce_mean, {x, axes}, schema::Reduction{.keepDims = keepDims});
}

Expression varianceOf(const Node& n) {
  const auto& p = n.as<schema::Reduction>();
  const Expression x = n[0].as(computeType(n.type()));
  const Expression axes = axesOfReduction(n);
  const Expression variance = meanOver((x - meanOver(x, axes)).square(), axes, p.keepDims);
  if (!p.corrected) return variance;
  const Expression count = (x.elementCount() / variance.elementCount().maximum(1)).as(x.dataType());
  return variance * (count / (count - 1));
}

/// x with some axes moved to the end and merged there, for ONNX's ops that take one axis.
struct MergedAxes {
  MergedAxes(const Expression& x, const std::vector<Long>& axes) : moved(x), merged(x) {
    const int rank = rankNeededOf(x);
    const AxisSet named = axisSetOf(axes, rank);
    order.resize(rank);
    std::iota(order.begin(), order.end(), 0);
    const auto others = std::stable_partition(order.begin(), order.end(), [&](int axis) { return !named[axis]; });
    last.assign(others, order.end());
    moved = x.permute(order);
    const Long kept = others - order.begin();
    merged = ops::reshapedTo(moved, {ops::extentsBetween(moved, 0, kept), ops::lengthBetween(moved, kept)});
  }

  std::vector<int> order;
  /// The axes that were moved.
  std::vector<Long> last;
  Expression moved;
  Expression merged;
};

std::vector<Long> constantAxes(const Node& n, const Expression& axes) {
  return n.has(1) && !knownIntegers(axes).has_value() ? n.constantIntegers(1, {}) : *knownIntegers(axes);
}

Outputs positionOfExtreme(const Node& n) {
  const bool keepDims = n.as<schema::Reduction>().keepDims;
  const std::vector<Long> axes = constantAxes(n, axesOfReduction(n));
  if (axes.size() == 1)
    return n.write(n.form.onnxOp, {portable(n[0])}, {{"axis", axes[0]}, {"keepdims", Long{keepDims}}}, kIndex);
  const MergedAxes rows(n[0], axes);
  const Expression places = call(n.op, {rows.merged}, schema::Reduction{.axes = {-1}});
  return keepDims ? call(BuiltIn::expand_dims, {places, integersBeside(places, rows.last)}) : places;
}

Outputs runningTotals(const Node& n) {
  const auto& p = n.as<schema::Scan>();
  const Expression axes = axesOf(n, p.axes);
  if (n.form.op == BuiltIn::cumprod) n.exporter().requireOpset(26);
  if (axes.shape().length() == 1) {
    return n.write(n.form.onnxOp, {portable(n[0].as(n.type())), axes.reshape({})},
                   {{"exclusive", Long{p.exclusive}}, {"reverse", Long{p.fromEnd}}});
  }
  const MergedAxes rows(n[0], constantAxes(n, axes));
  const Expression totals = call(n.op, {rows.merged}, schema::Scan{p.exclusive, p.fromEnd, {-1}, p.resultType});
  const std::vector<Long> order(rows.order.begin(), rows.order.end());
  return call(BuiltIn::inverse_permute,
              {call(BuiltIn::reshape, {totals, rows.moved.shapeOf()}), integersBeside(totals, order)});
}

Outputs mapOfRows(const Node& n) {
  return n.write(n.form.onnxOp, {portable(n[0].as(n.type()))}, {{"axis", n.as<schema::Softmax>().axis}});
}

/// Whether the norm runs over the last axes, and each weight has just those.
bool suitsLayerNormalization(const Node& n) {
  const auto& p = n.as<schema::Norm>();
  const PartialShape x = n[0].shape();
  const Long count = std::ssize(p.axes);
  bool suits = n.type() != DataType::DOUBLE && p.epsilon > 0 && count > 0 && (!p.channelsFirst || x.rank() == 2);
  for (Long i = 0; i < count; ++i) suits = suits && p.axes[i] - (p.axes[i] >= 0 ? x.rank() : 0) == i - count;
  for (const Expression& weight : n.inputs.subspan(1)) {
    const PartialShape own = weight.shape();
    suits = suits && own.isComplete() && own.rank() == count && std::ranges::count(own.extents, 1) == 0;
  }
  return suits;
}

Outputs normalization(const Node& n) {
  const auto& p = n.as<schema::Norm>();
  if (n.form.op == BuiltIn::layer_norm && suitsLayerNormalization(n)) {
    Inputs inputs;
    for (const Expression& input : n.inputs) inputs.emplace_back(input.as(portableType(n.type())));
    return n.write("LayerNormalization", inputs, {{"axis", -std::ssize(p.axes)}, {"epsilon", p.epsilon}});
  }
  const bool hasWeights = n.form.op != BuiltIn::standardize;
  const Expression axes = axesOf(n, p.axes, hasWeights ? n.inputs.size() : 1);
  const Expression x = n[0].as(computeType(n.type()));
  const Expression distance = n.form.op == BuiltIn::rms_norm ? x : x - meanOver(x, axes);
  const Expression root = (meanOver(distance.square(), axes) + p.epsilon).sqrt();
  Expression z = p.epsilon > 0 ? distance / root : distance.divNoNan(root);
  for (size_t i = 1; hasWeights && n.has(i); ++i) {
    const bool isAlongChannels = p.channelsFirst && rankNeededOf(n[i]) == 1 && rankNeededOf(x) > 1;
    const Expression weight = (isAlongChannels ? ops::alongAxis(n[i], x, 1) : n[i]).as(x.dataType());
    z = i == 1 ? z * weight : z + weight;
  }
  return z;
}

/// The elements and their indices, in order. Of equal elements, the earlier comes first.
std::vector<Expression> firstInOrder(const Node& n, const Expression& count, Long axis, bool largest) {
  const Expression x = portable(n[0]);
  return n.exporter().addNode("TopK", {x, count}, {{"axis", axis}, {"largest", Long{largest}}},
                              {n.results[0].as(x.dataType()), n.results[0].as(kIndex)});
}

Outputs largestElements(const Node& n) {
  const auto& p = n.as<schema::TopK>();
  const std::vector<Expression> found = firstInOrder(n, n.integers(1, {p.k}), p.axis, p.largest);
  if (p.sorted) return found;
  const Expression indices = found[1].sort(p.axis);
  return {n[0].gatherElements(indices, p.axis), indices};
}

Outputs sorting(const Node& n) {
  const auto& p = n.as<schema::Sort>();
  return firstInOrder(n, extentOf(n[0], p.axis).reshape({1}), p.axis, p.descending)[n.form.op == BuiltIn::sort ? 0 : 1];
}

Outputs orderStatistic(const Node& n) {
  const auto& p = n.as<schema::OrderStatistic>();
  const MergedAxes rows(n[0], {p.axes.begin(), p.axes.end()});
  const Expression picked = rows.merged.sort().gather(n.integers(1, {p.rank}).reshape({}), -1);
  return call(BuiltIn::expand_dims, {picked, integersBeside(picked, rows.last)});
}

Outputs quantileOfKnownExtents(const Node& n) {
  if (!n[0].shape().isComplete()) throw NoForm{" for an array with an open extent"};
  return n.formula();
}

Outputs distinctElements(const Node& n) {
  const auto& p = n.as<schema::Unique>();
  if (!p.mergesNans && isFloat(n.type())) throw NoForm{" for floats whose NaNs stay apart"};
  Attributes attributes{{"sorted", Long{p.sorted}}};
  if (!p.axes.empty()) attributes.push_back({"axis", p.axes[0]});
  const Expression x = isFloat(n.type()) ? n[0].as(computeType(n.type())) : n[0].as(kIndex);
  const PartialShape list(kIndex, {kUnknown});
  std::vector<Expression> all =
      n.exporter().addNode("Unique", {x}, attributes, {n.results[0].as(x.dataType()), list, list, list});
  if (p.axes.empty()) all[2] = call(BuiltIn::reshape, {all[2], x.shapeOf()});
  return all;
}

Outputs distinctWithCounts(const Node& n) {
  const std::vector<Expression> all = callForAll(builtIn(BuiltIn::unique_all), n.inputs);
  return {all[0], all[3]};
}

}  // namespace

Forms reductionForms() {
  using enum BuiltIn;
  static constexpr auto kForms = std::to_array<Form>({
      {reduce_sum, &reduction, "ReduceSum"},
      {reduce_mean, &reduction, "ReduceMean"},
      {reduce_prod, &reduction, "ReduceProd"},
      {reduce_norm1, &reduction, "ReduceL1"},
      {reduce_norm2, &reduction, "ReduceL2"},
      {reduce_sqnorm, &reduction, "ReduceSumSquare"},
      {reduce_logsumexp, &reduction, "ReduceLogSumExp"},
      {reduce_max, &extreme, "ReduceMax"},
      {reduce_min, &extreme, "ReduceMin"},
      {any, &extreme, "ReduceMax"},
      {all, &extreme, "ReduceMin"},
      {reduce_variance, SD_FORM(varianceOf(n))},
      {reduce_stdev, SD_FORM(varianceOf(n).sqrt())},
      {argmax, &positionOfExtreme, "ArgMax"},
      {argmin, &positionOfExtreme, "ArgMin"},
      {cumsum, &runningTotals, "CumSum"},
      {cumprod, &runningTotals, "CumProd"},
      {softmax, &mapOfRows, "Softmax"},
      {log_softmax, &mapOfRows, "LogSoftmax"},
      {standardize, &normalization},
      {layer_norm, &normalization},
      {rms_norm, &normalization},
      {top_k, &largestElements},
      {sort, &sorting},
      {argsort, &sorting},
      {order_statistic, &orderStatistic},
      {quantile, &quantileOfKnownExtents},
      {unique_all, &distinctElements},
      {unique_values, &distinctWithCounts},
      {unique_counts, &distinctWithCounts},
  });
  return kForms;
}

}  // namespace sd::exporters
