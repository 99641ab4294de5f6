// ND4J's scatters, segments and selections.

#include "libnd4j/Types.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/formulas/TensorFlowWords.h"
#include "ops/nd4j/formulas/Conditions.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

Expression scatteredSlices(const ListCall& c, Combination how, const Expression& updates) {
  return call(BuiltIn::scatter_slices, {c[0], c[1], updates}, schema::Scatter{static_cast<Long>(how)});
}

Expression negatedUpdates(const ListCall& c) { return -c[2].as(promote(c[0].dataType(), c[2].dataType())); }

/// Sorted segments count up to their last id.
Expression segmentCount(const ListCall& c, bool isSorted) {
  return isSorted ? (c[1].as(DataType::INT64).max() + 1).maximum(0) : c.integerOf(2, 0);
}

template <Combination How, bool IsSorted>
Expression segments(const ListCall& c) {
  return finiteSegments(How, c[0], c[1], segmentCount(c, IsSorted), IsSorted);
}

template <bool IsSorted>
Expression segmentMeans(const ListCall& c) {
  return call(BuiltIn::segment_average, {c[0], c[1], segmentCount(c, IsSorted)});
}

Expression sumsOverRoots(const ListCall& c) {
  const Expression count = segmentCount(c, false);
  const Expression sums = call(BuiltIn::segment_reduce, {c[0].as(floatType(c[0].dataType())), c[1], count});
  const Expression sizes = call(BuiltIn::segment_reduce, {c[1].as(DataType::INT64).filledWith(1), c[1], count});
  return sums / alongAxis(sizes.maximum(1).sqrt().as(sums.dataType()), sums, 0);
}

/// With only a condition, the indices at which that holds. A vector of conditions chooses whole rows, which it meets
/// once the axes are reversed.
Expression where(const ListCall& c) {
  if (c.inputs.size() == 1) return c[0].nonzero().transpose();
  if (c[0].shape().rank() > 1) return select(c[0], c[1], c[2]);
  return select(c[0].transpose(), c[1].transpose(), c[2].transpose()).transpose();
}

/// The gradient of the segment op that has this op's name, less "_bp". The second output has no use: ND4J gives the ids
/// again for sorted segments other than sums, and else zeros.
Expressions segmentGradients(const ListCall& c) {
  const std::string_view name = c.name.substr(0, c.name.rfind("_bp"));
  const bool isSorted = name.starts_with("segment");
  std::vector inputs{c[0], c[1]};
  // SameDiff may pass no number of segments.
  if (!isSorted) inputs.push_back(extentOf(c[2], 0));
  return {gradientsOf(name, inputs, Arguments{}, {c[2]})[0],
          isSorted && name != "segment_sum" ? c[1] : c[1].filledWith(0)};
}

/// Divides by each update in turn, which for floats is by their product.
Expression scatteredQuotients(const ListCall& c) {
  return c[0] / call(BuiltIn::scatter_slices, {c[0].filledWith(1), c[1], c[2]},
                     schema::Scatter{static_cast<Long>(Combination::Multiply)});
}

/// An array as a matrix with a row for each of its slices along some axes.
class SlicesAsRows {
 public:
  SlicesAsRows(const Expression& x, ListView<Long> axes)
      : order_(axesLast(axes, knownRankOf(x, 1, "an array of slices"))),
        permuted_(call(BuiltIn::permute, {x}, schema::Axes{order_})) {
    const Long first = order_.size() - std::ssize(axes);
    rows = reshapedTo(permuted_, {lengthBetween(permuted_, 0, first), lengthBetween(permuted_, first)});
  }

  /// Other rows in the array's shape.
  Expression restored(const Expression& others) const {
    return call(BuiltIn::inverse_permute, {reshapedLike(others, permuted_)}, schema::Axes{order_});
  }

 private:
  AxisValues order_;
  Expression permuted_;

 public:
  Expression rows = permuted_;
};

/// Combines slices of x with those of the updates. The I arguments are ScatterUpdate.UpdateOp's number, and a count and
/// that many axes, along which the slices lie. The indices are the second of three inputs, or else a further count and
/// that many I arguments. With no I arguments it is scatter_upd.
Expression updatedSlices(const ListCall& c) {
  enum : Long { kAdd, kSubtract, kMultiply, kDivide, kSubtractFrom, kDivideInto, kAssign };
  if (c.arguments.i.empty()) return scatteredSlices(c, Combination::Assign, c[2]);
  requireWithin(c.i(0), kAdd, kAssign, "the kind of update");
  requireWithin(c.i(1), 1, kMaxRank, "the number of axes");
  const ListView<Long> axes = c.integers(2, c.i(1));
  if (c.size() == 2) requireWithin(c.i(axes.size() + 2), 0, std::ssize(c.arguments.i), "the number of indices");
  const Expression indices =
      c.size() > 2 ? c[1].reshape({-1}) : integersBeside(c[0], c.integers(axes.size() + 3, c.i(axes.size() + 2)));
  const SlicesAsRows x(c[0], axes);
  const Expression updates = SlicesAsRows(c.inputs.back(), axes).rows;
  const auto scattered = [&](const char* op, const Expression& values) {
    return x.restored(call(formulaNamed(op), {x.rows, indices, values}, Arguments{}));
  };
  if (c.i(0) == kAdd) return x.restored(x.rows.scatterAdd(indices, updates));
  if (c.i(0) == kSubtractFrom) return scattered("scatter_upd", updates - x.rows.gather(indices));
  if (c.i(0) == kDivideInto) return scattered("scatter_upd", updates / x.rows.gather(indices));
  return scattered(c.i(0) == kSubtract   ? "scatter_sub"
                   : c.i(0) == kMultiply ? "scatter_mul"
                   : c.i(0) == kDivide   ? "scatter_div"
                                         : "scatter_upd",
                   updates);
}

/// With only a condition, a vector of indices for each axis. A condition of x's shape puts y's elements, one after
/// another, where it holds. A vector of conditions chooses rows.
Expressions whereLikeNumpy(const ListCall& c) {
  if (c.size() == 1) {
    const std::vector<Expression> indices = c[0].nonzero().unstack();
    return {indices.begin(), indices.end()};
  }
  if (ListView<Long>(c.extents(0)) != ListView<Long>(c.extents(1))) return {where(c)};
  const Expression holds = c[0].as(DataType::BOOL);
  const Expression values = c[2].as(c[1].dataType()).reshape({-1});
  if (values.shape().length() == 1) return {select(holds, values.reshape({}), c[1])};
  const Expression places = (holds.reshape({-1}).as(DataType::INT64).cumsum(0) - 1).maximum(0);
  return {select(holds, reshapedLike(values.gather(places), c[1]), c[1])};
}

/// The elements of x that meet the condition in I argument 0, and their count. The bound is an input, or T argument 0.
Expressions chosen(const ListCall& c) {
  constexpr double kTolerance = 1e-5;
  const bool isReversed = c.size() > 1 && c[0].shape().length() == 1;
  const Expression x = c[isReversed ? 1 : 0].reshape({-1});
  const auto condition = static_cast<double>(c.i(0));
  const Expression holds = c.size() > 1 ? meets(x, condition, c[isReversed ? 0 : 1].reshape({-1}), kTolerance)
                                        : meets(x, condition, c.t(0), kTolerance);
  return {x.pick(holds), holds.sum()};
}

/// The elements of x that y lacks, and their places.
Expressions listDifference(const ListCall& c) {
  const Expression x = c[0].reshape({-1});
  const Expression sorted = c[1].reshape({-1}).sort();
  const Expression places = placesOf(sorted.searchsorted(x, false) == sorted.searchsorted(x, true));
  return {x.gather(places), places};
}

Expression invertedPermutation(const ListCall& c) {
  const Expression x = c[0].as(DataType::INT64).reshape({-1});
  const Expression inverse = x.argsort();
  const Expression isPermutation = x.gather(inverse) == countingTo(x.elementCount());
  return reshapedLike(checked(inverse, isPermutation, "it is no permutation"), c[0]).as(c[0].dataType());
}

/// x with one axis in place of those that the ids have.
Expression sliceForEachId(const Expression& x, const Expression& ids) {
  const int rank = knownRankOf(ids, 0, "the ids");
  return reshapedTo(x, {ids.elementCount().reshape({1}), extentsBetween(x, rank)});
}

/// For each partition, whose number is I argument 0, the places of its ids in input 1.
std::vector<Expression> placesOfPartitions(const ListCall& c) {
  requireWithin(c.i(0), 1, 1024, "the number of partitions");
  std::vector<Expression> places;
  for (Long k = 0; k < c.i(0); ++k) places.push_back(placesOf(c[1].reshape({-1}) == c.integer(k)));
  return places;
}

Expressions partitioned(const ListCall& c) {
  const Expression slices = sliceForEachId(c[0], c[1]);
  Expressions parts;
  for (const Expression& places : placesOfPartitions(c)) parts.emplace_back(slices.gather(places));
  return parts;
}

/// The inputs are x, the ids, and a gradient for each partition. It gives x's gradient, and the ids again.
Expressions partitionGradients(const ListCall& c) {
  const Expression places = call(BuiltIn::concat, placesOfPartitions(c));
  const Expression zeros = sliceForEachId(c[0], c[1]).filledWith(0);
  return {reshapedLike(zeros.scatter(places, call(BuiltIn::concat, c.inputs.subspan(2))), c[0]), c[1]};
}

/// The first half of the inputs are indices, and the second half the slices that go there.
Expression stitched(const ListCall& c) {
  if (c.size() % 2 != 0) refuse("it takes as many arrays of indices as of values");
  std::vector<Expression> indices;
  std::vector<Expression> slices;
  for (size_t k = 0; k < c.size() / 2; ++k) {
    indices.push_back(c[k].as(DataType::INT64).reshape({-1}));
    slices.push_back(sliceForEachId(c[c.size() / 2 + k], c[k]));
  }
  const Expression places = call(BuiltIn::concat, indices);
  const Expression values = call(BuiltIn::concat, slices);
  const Expression shape = (places.max() + 1).reshape({1}).concat(0, {extentsBetween(values, 1)});
  return shape.fill(numberLike(0, values)).scatter(places, values);
}

/// The last input has the indices. Several tables count as the rows of one.
Expression lookedUp(const ListCall& c) {
  return (c.size() == 2 ? c[0] : call(BuiltIn::stack, c.inputs.first(c.size() - 1))).gather(c.inputs.back());
}

/// For each length, that many trues and then falses, up to the longest length or the one in input 1 or I argument 0.
Expression sequenceMask(const ListCall& c) {
  const Expression lengths = c[0].as(DataType::INT64);
  const Expression asked = c.size() > 1 ? c.integerOf(1, 0) : c.integer(c.iOr(0, 0));
  const DataType type = c.typeOr(c.size() > 1 ? 0 : 1, DataType::BOOL);
  return (countingTo(lengths.max().maximum(asked)) < lengths.expandDims(-1)).as(type);
}

/// The inputs are the labels, the predictions and perhaps weights. I argument 0 is the number of classes.
Expression confusionMatrix(const ListCall& c) {
  const Expression pairs = c[0].as(DataType::INT64).stack(-1, {c[1].as(DataType::INT64)}).reshape({-1, 2});
  const Expression classes = c.arguments.i.empty() ? pairs.max() + 1 : c.integer(c.i(0));
  const Expression weights = (c.size() > 2 ? c[2] : c[0].as(DataType::INT64).filledWith(1)).reshape({-1});
  const Expression zeros = classes.stack(0, {classes}).fill(numberLike(0, weights));
  return zeros.scatterNdAdd(checked(pairs, pairs >= 0, "a class is negative"), weights)
      .as(c.typeOr(1, DataType::INT64));
}

}  // namespace

std::vector<FormulaOp> defineIndexFormulas() {
  return {
      listedFormula("scatter_upd", {3}, SD_OF(scatteredSlices(c, Combination::Assign, c[2]))),
      listedFormula("scatter_sub", {3}, SD_OF(scatteredSlices(c, Combination::Add, negatedUpdates(c)))),
      listedFormula("scatter_mul", {3}, SD_OF(scatteredSlices(c, Combination::Multiply, c[2]))),
      listedFormula("scatter_div", {3}, scatteredQuotients),
      listedFormula("scatter_update", {2, 1}, updatedSlices),
      listedFormula("scatter_min", {3}, SD_OF(scatteredSlices(c, Combination::Min, c[2]))),
      listedFormula("scatter_max", {3}, SD_OF(scatteredSlices(c, Combination::Max, c[2]))),
      listedFormula("scatter_nd", {3}, SD_OF(c[2].fill(numberLike(0, c[1])).scatterNdAdd(c[0], c[1]))),
      listedFormula("scatter_nd_update", {3}, SD_OF(c[0].scatterNd(c[1], c[2]))),
      listedFormula("scatter_nd_add", {3}, SD_OF(c[0].scatterNdAdd(c[1], c[2]))),
      listedFormula("scatter_nd_sub", {3}, SD_OF(c[0].scatterNdAdd(c[1], negatedUpdates(c)))),

      listedFormula("segment_sum", {2}, segments<Combination::Add, true>),
      listedFormula("segment_prod", {2}, segments<Combination::Multiply, true>),
      listedFormula("segment_min", {2}, segments<Combination::Min, true>),
      listedFormula("segment_max", {2}, segments<Combination::Max, true>),
      listedFormula("segment_mean", {2}, segmentMeans<true>),
      listedFormula("unsorted_segment_sum", {2, 1}, segments<Combination::Add, false>),
      listedFormula("unsorted_segment_prod", {2, 1}, segments<Combination::Multiply, false>),
      listedFormula("unsorted_segment_min", {2, 1}, segments<Combination::Min, false>),
      listedFormula("unsorted_segment_max", {2, 1}, segments<Combination::Max, false>),
      listedFormula("unsorted_segment_mean", {2, 1}, segmentMeans<false>),
      listedFormula("unsorted_segment_sqrt_n", {2, 1}, sumsOverRoots),

      listedFormula("segment_sum_bp", {3, 0, 2}, segmentGradients),
      listedFormula("segment_prod_bp", {3, 0, 2}, segmentGradients),
      listedFormula("segment_min_bp", {3, 0, 2}, segmentGradients),
      listedFormula("segment_max_bp", {3, 0, 2}, segmentGradients),
      listedFormula("segment_mean_bp", {3, 0, 2}, segmentGradients),
      listedFormula("unsorted_segment_sum_bp", {3, 0, 2}, segmentGradients),
      listedFormula("unsorted_segment_prod_bp", {3, 0, 2}, segmentGradients),
      listedFormula("unsorted_segment_min_bp", {3, 0, 2}, segmentGradients),
      listedFormula("unsorted_segment_max_bp", {3, 0, 2}, segmentGradients),
      listedFormula("unsorted_segment_mean_bp", {3, 0, 2}, segmentGradients),
      listedFormula("unsorted_segment_sqrt_n_bp", {3, 0, 2}, segmentGradients),

      listedFormula("Where", {1, 2}, where),
      listedFormula("where_np", {1, 2, -1}, whereLikeNumpy),
      listedFormula("choose", {1, 1, 2}, chosen),
      listedFormula("listdiff", {2, 0, 2}, listDifference),
      listedFormula("invert_permutation", {1}, invertedPermutation),
      listedFormula("dynamic_partition", {2, 0, -1}, partitioned),
      listedFormula("dynamic_partition_bp", {3, kAnyMore, 2}, partitionGradients),
      listedFormula("dynamic_stitch", {2, kAnyMore}, stitched),
      listedFormula("embedding_lookup", {2, kAnyMore}, lookedUp),
      listedFormula("sequence_mask", {1, 1}, sequenceMask),
      listedFormula("confusion_matrix", {2, 1}, confusionMatrix),
  };
}

}  // namespace sd::ops::nd4j
