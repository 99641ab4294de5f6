// The forms of the ops that move elements, or lay out a pattern.
#include "formats/export/Form.h"
#include "formats/onnx/Proto.h"

namespace sd::exporters {
namespace {

/// Beyond either end of any axis. ONNX Runtime gives the largest integer a meaning of its own.
constexpr double kFar = 0x1p62;

/// An ONNX node that only moves elements. Runtimes do that for any type but bfloat16.
Expression moved(const Node& n, std::string_view op, Inputs inputs, Attributes attributes = {}) {
  if (inputs[0]->dataType() == DataType::BFLOAT16) inputs[0] = portable(*inputs[0]);
  return n.write(op, inputs, std::move(attributes));
}

/// The node's own result is left unranked, for a form that goes on from it.
Expression step(std::string_view op, const Inputs& inputs) {
  return Exporter::of(*inputs[0]).addNode(op, inputs, {}, {PartialShape::unranked(inputs[0]->dataType())})[0];
}

Outputs reshaping(const Node& n) {
  const auto& p = n.as<schema::Reshape>();
  Expression shape = n.integers(1, p.shape);
  if (p.ignoresZeros && !isAlways(shape != 0, 1)) {
    const Expression open = n[0].shapeOf().maximum(1).prod() / shape.maximum(1).prod();
    shape = ops::select(shape == -1 && (shape == 0).any(), open, shape);
  }
  if (p.fortranOrder) return call(n.op, {n[0].transpose(), shape.reverse()}).transpose();
  const std::optional<std::vector<Long>> known = knownIntegers(shape);
  const bool mayBeEmpty = !p.zeroCopies && (!known.has_value() || std::ranges::count(*known, 0) > 0);
  if (n[0].shape().isComplete() && n.results[0].isComplete() &&
      ListView<Long>(n[0].shape().extents) == ListView<Long>(n.results[0].extents))
    return n[0];
  return n.write("Reshape", {n[0], shape}, mayBeEmpty ? Attributes{{"allowzero", Long{1}}} : Attributes());
}

Outputs permutation(const Node& n) {
  const std::vector<Long> given = n.constantIntegers(1, n.as<schema::Axes>().axes);
  if (given.empty()) return n[0].shape().ranked && n[0].shape().rank() < 2 ? n[0] : moved(n, "Transpose", {n[0]});
  std::vector<Long> order(given.size());
  for (int place = 0; place < std::ssize(given); ++place) {
    const int axis = normalizeAxis(given[place], static_cast<int>(given.size()));
    n.form.op == BuiltIn::inverse_permute ? order[axis] = place : order[place] = axis;
  }
  return std::ranges::is_sorted(order) ? n[0] : moved(n, "Transpose", {n[0]}, {{"perm", order}});
}

/// An import spells ONNX's Expand as a broadcast to the shape of another Expand, which is then the result already.
Outputs broadcasting(const Node& n) {
  const Expression shape = n.integers(1, n.as<schema::Shape>().shape);
  for (const Expression& whole : n.exporter().inputsOfMaker(shape, "Shape")) {
    const std::vector<Expression> expanded = n.exporter().inputsOfMaker(whole, "Expand");
    if (!expanded.empty() && expanded[0].value == n[0].value) return whole;
  }
  const bool isSame = n[0].shape().isComplete() && knownIntegers(shape) == knownIntegers(n[0].shapeOf());
  return isSame ? n[0] : moved(n, "Expand", {n[0], shape});
}

Outputs shapeOfArray(const Node& n) {
  const std::vector<Expression> expanded = n.exporter().inputsOfMaker(n[0], "Expand");
  if (!expanded.empty() && expanded[0].shape().isScalar()) return expanded[1];
  return n.write("Shape", {n[0]}, {}, kIndex);
}

Outputs addedAxes(const Node& n) {
  const Expression axes = n.integers(1, n.as<schema::NewAxes>().axes);
  return axes.shape().length() == 0 ? n[0] : n.write("Unsqueeze", {n[0], axes});
}

Outputs droppedAxes(const Node& n) {
  const PartialShape x = n[0].shape();
  const Expression axes = n.integers(1, n.as<schema::Axes>().axes);
  if (x.isComplete() && n.results[0].isComplete()) return n[0].reshape(n.results[0].extents);
  return n.write("Squeeze", {n[0], axes.shape().length() == 0 ? std::nullopt : std::optional(axes)});
}

/// Where a begin, an end and a step of TensorFlow's kind apply.
struct SliceEntries {
  SliceEntries(const schema::StridedSlice& p, Long count) {
    for (Long i = 0, offset = 0; i < count; ++i) {
      if (has(p.ellipsisMask, i)) {
        offset = -count;
        continue;
      }
      if (has(p.newAxisMask, i)) {
        added.push_back(i + offset);
        continue;
      }
      if (has(p.shrinkMask, i)) dropped.push_back(i + offset);
      entries.push_back(i);
      axes.push_back(i + offset);
    }
  }

  static bool has(Long mask, Long entry) { return (mask >> entry & 1) != 0; }

  /// The entries that cut an axis, and those axes once the new ones have been added.
  std::vector<Long> entries;
  std::vector<Long> axes;
  std::vector<Long> added;
  std::vector<Long> dropped;
};

/// Backwards, TensorFlow takes nothing from a begin before the first element, where ONNX takes that element.
Expression slicedLikeTensorFlow(const Expression& x, Expression begin, Expression end, const Expression& axes,
                                const Expression& steps) {
  if (!isAlways(steps > 0, 1)) {
    end = end.minimum(kFar);
    if (!isAlways(begin >= -1, 1)) end = ops::select(steps < 0 && begin < -x.shapeOf().gather(axes), 0, end);
  }
  const Expression isWhole = begin == 0 && end >= kFar && steps == 1;
  if (!knownIntegers(isWhole).has_value()) return step("Slice", {x, begin, end, axes, steps});
  if (isAlways(isWhole, 1)) return x;
  const NDArray cut = isWhole.shape().array->logicalNot();
  const auto kept = [&](const Expression& list) {
    return list.gather(x.builder->constant(cut.nonzero().reshape({-1})));
  };
  return step("Slice", {x, kept(begin), kept(end), kept(axes), kept(steps)});
}

Outputs stridedSlicing(const Node& n) {
  const auto& p = n.as<schema::StridedSlice>();
  const std::array lists{n.integers(1, p.begin), n.integers(2, p.end), n.integers(3, p.steps)};
  if ((p.beginMask | p.endMask | p.ellipsisMask | p.newAxisMask | p.shrinkMask) == 0)
    return slicedLikeTensorFlow(n[0], lists[0], lists[1], ops::countingTo(lists[0].elementCount()), lists[2]);
  if (lists[0].shape().length() == kUnknown) throw NoForm{" for lists whose length is unknown"};

  const SliceEntries slice(p, lists[0].shape().length());
  const auto list = [&](const std::vector<Long>& values) { return integersBeside(n[0], values); };
  const auto isIn = [&](Long mask) {
    std::vector<Long> bits;
    for (const Long entry : slice.entries) bits.push_back(SliceEntries::has(mask, entry) ? 1 : 0);
    return list(bits);
  };
  const Expression begin = lists[0].gather(list(slice.entries));
  const Expression steps = ops::select(isIn(p.shrinkMask), 1, lists[2].gather(list(slice.entries)));
  const Expression start = ops::select(isIn(p.beginMask & ~p.shrinkMask), -(steps < 0).as(kIndex), begin);
  const Expression end = ops::select(isIn(p.endMask), steps.sign() * kFar, lists[1].gather(list(slice.entries)));
  const Expression stop = ops::select(isIn(p.shrinkMask), ops::select(begin == -1, kFar, begin + 1), end);
  const Expression z =
      slicedLikeTensorFlow(call(BuiltIn::expand_dims, {n[0], list(slice.added)}), start, stop, list(slice.axes), steps);
  return slice.dropped.empty() ? z : step("Squeeze", {z, list(slice.dropped)});
}

Outputs block(const Node& n) {
  const auto& p = n.as<schema::Slice>();
  const Expression starts = n.integers(1, p.starts);
  const Expression sizes = n.integers(2, p.sizes);
  const Expression ends = ops::select(sizes < 0 || (starts < 0 && starts + sizes == 0), kFar, starts + sizes);
  return call(BuiltIn::strided_slice, {n[0], starts, ends, starts.filledWith(1)});
}

Outputs reversal(const Node& n) {
  const Expression axes =
      importers::unlessEmpty(n.integers(1, n.as<schema::Axes>().axes), ops::countingTo(importers::rankOf(n[0])));
  const Expression back = axes.filledWith(-1);
  return slicedLikeTensorFlow(n[0], back, back * kFar, axes, back);
}

std::vector<Expression> partsOf(const Node& n, Expression sizes, Long axis, bool keepsAxis = true) {
  if (!isAlways(sizes >= 0, 1)) sizes = ops::select(sizes < 0, extentOf(n[0], axis) - sizes.sum() - 1, sizes);
  std::vector<PartialShape> shapes(n.results.begin(), n.results.end());
  if (!keepsAxis) shapes.assign(shapes.size(), PartialShape::unranked(n.type()));
  return n.exporter().addNode("Split", {n[0], sizes}, {{"axis", axis}}, shapes);
}

Outputs equalParts(const Node& n) {
  const auto& p = n.as<schema::Split>();
  const Long axis = n.constantIntegers(1, {p.axis})[0];
  return partsOf(n, (extentOf(n[0], axis) / static_cast<double>(p.count)).broadcastTo({p.count}), axis);
}

Outputs slicesAlongAxis(const Node& n) {
  if (n.results.empty()) return {};
  const Long axis = n.as<schema::Unstack>().axis;
  std::vector<Expression> parts = partsOf(n, integersBeside(n[0], std::vector<Long>(n.results.size(), 1)), axis, false);
  for (Expression& part : parts) part = part.squeeze({axis});
  return parts;
}

Outputs joining(const Node& n) {
  const auto& p = n.as<schema::Concat>();
  const size_t count = n.inputs.size() - (p.axisIsInput ? 1 : 0);
  const DataType type = n.type() == DataType::BFLOAT16 ? DataType::FLOAT32 : n.type();
  Inputs parts;
  for (const Expression& part : n.inputs.first(count)) {
    if (!part.shape().shapeless) parts.emplace_back((part.shape().isScalar() ? part.reshape({1}) : part).as(type));
  }
  if (parts.size() < 2) return parts.empty() ? n[0] : *parts[0];
  return n.write("Concat", parts, {{"axis", n.constantIntegers(count, {p.axis})[0]}});
}

Outputs stacking(const Node& n) {
  const Long axis = n.as<schema::Axis>().axis;
  std::vector<Expression> parts;
  for (const Expression& part : n.inputs) parts.push_back(part.expandDims(axis));
  return call(BuiltIn::concat, parts, schema::Concat{axis});
}

Outputs upperTriangle(const Node& n) {
  const Expression x = isFloat(n.type()) ? n[0].as(computeType(n.type())) : n[0].as(kIndex);
  return n.write("Trilu", {x, n.integers(1, {n.as<schema::Diagonal>().diagonal}).reshape({})});
}

Outputs rolling(const Node& n) {
  const auto& p = n.as<schema::Roll>();
  const Expression shifts = n.integers(1, p.shifts);
  const std::vector<Long> axes = n.constantIntegers(2, p.axes);
  const auto rolled = [&](const Expression& x, Long axis, Long entry) {
    const Expression extent = extentOf(x, axis);
    const Expression shift = shifts.gather(integerBeside(x, entry) % shifts.elementCount());
    return x.gather((ops::countingTo(extent) - shift).floorMod(extent.maximum(1)), axis);
  };
  if (axes.empty()) return call(BuiltIn::reshape, {rolled(n[0].reshape({-1}), 0, 0), n[0].shapeOf()});
  Expression z = n[0];
  for (Long entry = 0; entry < std::ssize(axes); ++entry) z = rolled(z, axes[entry], entry);
  return z;
}

Outputs diagonalOf(const Node& n) {
  const auto& p = n.as<schema::DiagonalOf>();
  const int rank = rankNeededOf(n[0]);
  const std::array last{normalizeAxis(p.rowAxis, rank), normalizeAxis(p.columnAxis, rank)};
  std::vector<int> order;
  for (int axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(last, axis) == 0) order.push_back(axis);
  }
  order.insert(order.end(), last.begin(), last.end());
  const Expression x = n[0].permute(order);
  const Expression places = ops::placesOf((ops::distancesFromDiagonal(x) == integerBeside(x, p.offset)).reshape({-1}));
  return ops::reshapedTo(x, {ops::extentsBetween(x, 0, -2), ops::lengthBetween(x, -2)}).gather(places, -1);
}

/// Row i has element i of the padded vector, where the diagonal crosses it.
Outputs diagonalMatrices(const Node& n) {
  const Long offset = n.as<schema::Diagonal>().diagonal;
  const Expression rows = n[0].pad({std::max(-offset, Long{0}), std::max(offset, Long{0})});
  const Expression places = ops::countingTo(extentOf(rows, -1));
  return ops::select(places - places.expandDims(-1) == integerBeside(rows, offset), rows.expandDims(-1), 0);
}

Outputs steppedRange(const Node& n) {
  const bool isWhole = std::ranges::none_of(n.inputs, [](const Expression& x) { return isFloat(x.dataType()); });
  Inputs bounds;
  for (const Expression& bound : n.inputs)
    bounds.emplace_back(bound.reshape({}).as(isWhole ? kIndex : DataType::DOUBLE));
  if (bounds.size() == 1) bounds.insert(bounds.begin(), numberOfTypeOf(*bounds[0], 0));
  if (bounds.size() == 2) bounds.emplace_back(numberOfTypeOf(*bounds[0], 1));
  if (isWhole) return n.write("Range", bounds);
  // ONNX's op adds each step to the last element, which lets errors grow. TensorFlow counts in the floats' own type.
  const DataType counted = n.as<schema::Range>().strict && isFloat(n.type()) ? n.type() : DataType::DOUBLE;
  const Expression count = ((*bounds[1] - *bounds[0]).as(counted) / bounds[2]->as(counted)).ceil().maximum(0);
  return ops::countingTo(count.as(kIndex)).as(DataType::DOUBLE) * *bounds[2] + *bounds[0];
}

Outputs filling(const Node& n) {
  const Expression value =
      n.has(1) ? n[1].reshape({}) : n[0].builder->constant(NDArray::scalar(n.as<schema::Fill>().value));
  return call(BuiltIn::broadcast_to, {value.as(n.type()), n[0]});
}

/// ONNX's own op would count a negative index from the end.
Outputs oneHotRows(const Node& n) {
  const auto& p = n.as<schema::OneHot>();
  const auto value = [&](size_t input, double otherwise) {
    return (n.has(input) ? n[input].reshape({}) : n[0].builder->constant(NDArray::scalar(otherwise))).as(n.type());
  };
  const Expression indices = n[0].expandDims(p.axis);
  const Expression hits = indices == ops::alongAxis(ops::countingTo(n.integers(1, {p.depth})), indices, p.axis);
  const bool isPlain = isAlways(value(2, p.on), 1) && isAlways(value(3, p.off), 0);
  return isPlain ? hits : ops::select(hits, value(2, p.on), value(3, p.off));
}

Outputs grids(const Node& n) {
  const auto placeOf = [&](size_t input) {
    return n.as<schema::Meshgrid>().cartesian && n.has(1) && input < 2 ? 1 - input : input;
  };
  std::vector<Expression> lengths;
  for (size_t axis = 0; n.has(axis); ++axis) lengths.push_back(n[placeOf(axis)].elementCount());
  Outputs all;
  for (size_t input = 0; n.has(input); ++input) {
    std::vector<Long> extents(n.inputs.size(), 1);
    extents[placeOf(input)] = -1;
    all.emplace_back(call(BuiltIn::broadcast_to, {n[input].reshape(extents), call(BuiltIn::stack, lengths)}));
  }
  return all;
}

Outputs uniformNumbers(const Node& n) {
  const auto& p = n.as<schema::Uniform>();
  const DataType type = computeType(n.type());
  const Attributes attributes{{"shape", n.constantIntegers(0, {})},
                              {"low", p.low},
                              {"high", p.high},
                              {"dtype", importers::onnx::numberOfType(type)}};
  return n.write("RandomUniform", {}, attributes, type);
}

}  // namespace

Forms shapeForms() {
  using enum BuiltIn;
  static constexpr auto kForms = std::to_array<Form>({
      {reshape, &reshaping},
      {permute, &permutation},
      {transpose, &permutation},
      {inverse_permute, &permutation},
      {broadcast_to, &broadcasting},
      {shape_of, &shapeOfArray},
      {size, SD_FORM(n.write("Size", {n[0]}, {}, kIndex))},
      {expand_dims, &addedAxes},
      {squeeze, &droppedAxes},
      {strided_slice, &stridedSlicing},
      {slice, &block},
      {reverse, &reversal},
      {stop_gradient, SD_FORM(n[0])},
      {checked, SD_FORM(n[0])},
      {split, &equalParts},
      {split_v, SD_FORM(partsOf(n, n.integers(1, {}), n.constantIntegers(2, {n.as<schema::Axis>().axis})[0]))},
      {unstack, &slicesAlongAxis},
      {concat, &joining},
      {stack, &stacking},
      {tile, SD_FORM(moved(n, "Tile", {n[0], n.integers(1, n.as<schema::Tile>().repeats)}))},
      {triu, &upperTriangle},
      {roll_along, &rolling},
      {diagonal, &diagonalOf},
      {diag_embed, &diagonalMatrices},
      {BuiltIn::range, &steppedRange},
      {fill, &filling},
      {onehot, &oneHotRows},
      {meshgrid, &grids},
      {random_uniform, &uniformNumbers},
  });
  return kForms;
}

}  // namespace sd::exporters
