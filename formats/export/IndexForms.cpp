// The forms of gathers, scatters and masks.
#include "formats/export/Form.h"
#include "formats/onnx/Choices.h"

namespace sd::exporters {
namespace {

Expression asIndices(const Expression& indices) {
  return indices.dataType() == DataType::INT32 ? indices : indices.as(kIndex);
}

Outputs gathering(const Node& n) {
  const auto& p = n.as<schema::Gather>();
  const Expression indices = n.has(1)                      ? asIndices(n[1])
                             : p.listedIndices.size() == 1 ? integerBeside(n[0], p.listedIndices[0])
                                                           : integersBeside(n[0], p.listedIndices);
  return n.write(n.form.onnxOp, {n[0], indices}, {{"axis", n.constantIntegers(2, {p.axis})[0]}});
}

Outputs gatheringOfTuples(const Node& n) {
  return n.write("GatherND", {n[0], n[1].as(kIndex)}, {{"batch_dims", n.as<schema::GatherNd>().batchAxes}});
}

/// Runtimes combine 16-bit floats only by assignment.
Expression scattered(const Node& n, const Expression& indices, const Expression& updates, Long combination,
                     Attributes attributes) {
  const DataType type = portableType(computeType(n.type()));
  attributes.push_back({"reduction", std::string(importers::onnx::kCombinations.at(combination))});
  return n.write(n.form.onnxOp, {n[0].as(type), indices, updates.as(type)}, std::move(attributes));
}

Outputs scatterOfElements(const Node& n) {
  const auto& p = n.as<schema::Scatter>();
  const Expression updates = n[2].shape().rank() > 0 ? n[2] : call(BuiltIn::broadcast_to, {n[2], n[1].shapeOf()});
  return scattered(n, asIndices(n[1]), updates, p.combination, {{"axis", n.constantIntegers(3, {p.axis})[0]}});
}

/// Each index is repeated for all the elements of its slice.
Outputs scatterOfSlices(const Node& n) {
  const auto& p = n.as<schema::Scatter>();
  const Expression& x = n[0];
  const Long axis = n.constantIntegers(3, {p.axis})[0];
  const Expression before = ops::extentsBetween(x, 0, axis);
  const Expression after = ops::extentsBetween(x, axis == -1 ? kMaxRank : axis + 1);
  const Expression list = n[1].reshape({-1});
  const Expression shape = before.concat(0, {list.shapeOf(), after});
  const Expression updates = call(BuiltIn::broadcast_to, {n[2], before.concat(0, {n[1].shapeOf(), after})});
  const Expression column = ops::reshapedTo(list, {list.shapeOf(), after.filledWith(1)});
  return call(BuiltIn::scatter_elements,
              {x, call(BuiltIn::broadcast_to, {column, shape}), call(BuiltIn::reshape, {updates, shape})},
              schema::Scatter{p.combination, axis});
}

Outputs scatterOfTuples(const Node& n) {
  const Expression updates =
      n[2].shape().rank() > 0 ? n[2] : call(BuiltIn::broadcast_to, {n[2], n[0].gatherNd(n[1]).shapeOf()});
  return scattered(n, n[1].as(kIndex), updates, n.as<schema::ScatterNd>().combination, {});
}

/// Runtimes disagree on an array of rank 0.
Outputs placesOfTruths(const Node& n) {
  if (n[0].shape().isScalar()) return n[0].reshape({1}).nonzero().block({0, 0}, {0, -1});
  return n.write("NonZero", {n[0].as(DataType::BOOL)}, {}, kIndex);
}

}  // namespace

Forms indexForms() {
  using enum BuiltIn;
  static constexpr auto kForms = std::to_array<Form>({
      {gather, &gathering, "Gather"},
      {gather_elements, &gathering, "GatherElements"},
      {gather_nd, &gatheringOfTuples},
      {scatter_elements, &scatterOfElements, "ScatterElements"},
      {scatter_slices, &scatterOfSlices},
      {scatter_add, &scatterOfSlices},
      {scatter_tuples, &scatterOfTuples, "ScatterND"},
      {segment_reduce, SD_FORM(rankNeededOf(n[1]), n.formula())},
      {segment_average, SD_FORM(n.formula())},
      {count_true, SD_FORM(n.formula())},
      {true_indices, &placesOfTruths},
  });
  return kForms;
}

}  // namespace sd::exporters
