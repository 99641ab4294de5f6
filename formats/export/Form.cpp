#include "formats/export/Form.h"

#include <unordered_map>

namespace sd::exporters {
namespace {

const NDArray& constantInput(const Node& n, size_t input) {
  const NDArray* elements = n[input].shape().elements();
  if (elements == nullptr) throw NoForm{concatenate(" unless input ", input, " of ", n.op.name(), " is a constant")};
  return *elements;
}

/// assign_bp(x, y, g) gives zeros, and g summed over the axes along which y broadcasts. Many formulas end in it.
Outputs sumOverBroadcast(const Node& n) {
  const Expression& g = n[2];
  const Expression own = n[1].shapeOf();
  const Expression ones = ops::countingTo(importers::rankOf(g) - importers::rankOf(n[1])).filledWith(1);
  const Expression axes = ops::placesOf(ones.concat(0, {own}) == 1);
  const Expression sums = n.exporter().addNode("ReduceSum", {portable(g), axes}, {{"noop_with_empty_axes", Long{1}}},
                                               {PartialShape::unranked(portableType(g.dataType()))})[0];
  return {n[0].filledWith(0), call(BuiltIn::reshape, {sums, own})};
}

}  // namespace

Expression Node::integers(size_t input, ListView<Long> otherwise) const {
  if (!has(input)) return integersBeside(inputs[0], otherwise);
  const Expression given = inputs[input].as(kIndex);
  return given.shape().rank() == 1 ? given : given.reshape({-1});
}

std::vector<Long> Node::constantIntegers(size_t input, ListView<Long> otherwise) const {
  return has(input) ? constantInput(*this, input).toVector<Long>() : std::vector(otherwise.begin(), otherwise.end());
}

double Node::constantNumber(size_t input, double otherwise) const {
  return has(input) ? constantInput(*this, input).e<double>(0) : otherwise;
}

Expression Node::write(std::string_view onnxOp, const Inputs& onnxInputs, Attributes attributes,
                       DataType resultType) const {
  const PartialShape result = results[0].as(resultType == DataType::INHERIT ? onnxInputs[0]->dataType() : resultType);
  return exporter().addNode(onnxOp, onnxInputs, std::move(attributes), {result})[0];
}

const Form* formOf(const ops::OpDefinition& op) {
  static constexpr Form kSumOverBroadcast{BuiltIn::assign, &sumOverBroadcast};
  static const auto& all = *[] {
    auto* forms = new std::unordered_map<const ops::OpDefinition*, const Form*>();
    for (const Forms group : {elementForms(), reductionForms(), shapeForms(), indexForms(), productForms(),
                              windowForms(), imageForms(), sequenceForms(), controlForms()}) {
      for (const Form& form : group) forms->emplace(&builtIn(form.op), &form);
    }
    forms->emplace(builtIn(BuiltIn::assign).gradientOp(), &kSumOverBroadcast);
    return forms;
  }();
  const auto found = all.find(&op);
  return found == all.end() ? nullptr : found->second;
}

DataType portableType(DataType type) {
  if (isFloat(type)) return type == DataType::BFLOAT16 ? DataType::FLOAT32 : type;
  return sizeOf(type) < 4 ? DataType::INT32 : type == DataType::UINT32 ? DataType::INT64 : type;
}

Expression numberOfTypeOf(const Expression& x, double number) {
  return x.builder->constant(NDArray::scalar(number).cast(x.dataType()));
}

bool isAlways(const Expression& x, double number) {
  const NDArray* elements = x.shape().elements();
  return elements != nullptr && (*elements == number).all().e<bool>(0);
}

int rankNeededOf(const Expression& x) {
  if (!x.shape().ranked) throw NoForm{" for an array whose rank is unknown"};
  return x.shape().rank();
}

}  // namespace sd::exporters
