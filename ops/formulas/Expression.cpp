#include "ops/formulas/Expression.h"

#include <algorithm>
#include <cmath>

#include "libnd4j/Types.h"
#include "loops/kernels/EagerLowering.h"
#include "ops/MethodBodies.h"

namespace sd {

template <>
struct detail::Dispatch<ops::Expression> {
  using Self = ops::Expression;

  static Self apply(const ops::OpDefinition& op, ListView<const Self*> inputs, const ops::Parameters& parameters) {
    return applyForAll(op, inputs, parameters).front();
  }

  static std::vector<Self> applyForAll(const ops::OpDefinition& op, ListView<const Self*> inputs,
                                       const ops::Parameters& parameters) {
    std::vector<Self> copies;
    for (const Self* input : inputs) copies.push_back(*input);
    return ops::callForAll(op, copies, parameters);
  }

  static Self combine(const ops::OpDefinition& op, const ops::ExpressionOrNumber& x, const ops::ExpressionOrNumber& y,
                      const ops::Parameters& parameters = {}) {
    return ops::call(op, {x.beside(y), y.beside(x)}, parameters);
  }
};

template class Methods<ops::Expression, ops::ExpressionOrNumber>;

namespace ops {

Expression Builder::weight(const std::shared_ptr<const NDArray>& array, const std::shared_ptr<Weight>& /*packed*/) {
  return constant(*array);
}

Expression Expression::as(DataType type) const { return type == dataType() ? *this : cast(type); }

Expression Expression::operator-() const { return neg(); }

Expression ExpressionOrNumber::beside(const ExpressionOrNumber& other) const {
  if (expression_.has_value()) return *expression_;
  const Expression& neighbour = other.expression_.value();
  const DataType type = number_ == std::trunc(number_) ? neighbour.dataType() : floatType(neighbour.dataType());
  return neighbour.builder->constant(denseCopy(NDArray::scalar(number_), type, 'c'));
}

Expression call(const OpDefinition& op, ListView<Expression> inputs, const Parameters& parameters) {
  const Expressions outputs = inputs.front().builder->apply(op, inputs, parameters, {});
  return **std::find_if(outputs.begin(), outputs.end(), [](const auto& output) { return output.has_value(); });
}

Expression call(BuiltIn op, ListView<Expression> inputs, const Parameters& parameters) {
  return call(builtIn(op), inputs, parameters);
}

std::vector<Expression> callForAll(const OpDefinition& op, ListView<Expression> inputs, const Parameters& parameters) {
  std::vector<Expression> all;
  for (const std::optional<Expression>& output : inputs[0].builder->apply(op, inputs, parameters, {})) {
    if (output.has_value()) all.push_back(*output);
  }
  return all;
}

std::vector<PartialShape> shapesOf(ListView<Expression> expressions) {
  std::vector<PartialShape> shapes;
  shapes.reserve(expressions.size());
  for (const Expression& expression : expressions) shapes.push_back(expression.shape());
  return shapes;
}

Expression integersBeside(const Expression& beside, ListView<Long> values) {
  return beside.builder->constant(NDArray::create<Long>({std::ssize(values)}, values));
}

Expression integerBeside(const Expression& beside, Long value) {
  return beside.builder->constant(NDArray::scalar(value));
}

Expression select(const Expression& condition, const ExpressionOrNumber& yes, const ExpressionOrNumber& no) {
  return call(BuiltIn::select, {condition, yes.beside(no), no.beside(yes)});
}

Expression checked(const Expression& x, const Expression& condition, std::string_view message) {
  return call(BuiltIn::checked, {x, condition}, schema::Checked{codesOf(message)});
}

Expression extentOf(const Expression& x, Long axis) {
  return call(BuiltIn::gather, {x.shapeOf()}, schema::Gather{.listedIndices = {axis}});
}

Expression withRankOf(const Expression& x, const Expression& like) {
  const bool differs = x.shape().ranked && like.shape().ranked && x.shape().rank() != like.shape().rank();
  return differs && !like.shape().shapeless ? call(BuiltIn::reshape, {x, call(BuiltIn::shape_of, {like})}) : x;
}

Expression sumTo(const Expression& terms, const Expression& like) {
  return call(*builtIn(BuiltIn::assign).gradientOp(), {terms, like, terms},
              Parameters().withWantedOutputs({false, true}));
}

Expression weighted(const Expression& g, const Expression& slope) {
  return call(*builtIn(BuiltIn::multiply).gradientOp(), {g, slope, g}, Parameters().withWantedOutputs({true, false}));
}

std::vector<Expression> Backward::withParameters(std::vector<Expression> leading) const {
  const auto count = static_cast<int>(inputs.size());
  for (int i = 0; i < count; ++i) {
    if (op.roleOf(i, count, parameters) == Role::Parameter) leading.push_back(inputs[i]);
  }
  return leading;
}

void Backward::applyGradientOp(const OpDefinition& gradientOp) {
  const size_t operands = inputs.size() - withParameters({}).size();
  const size_t count = std::min(operands, static_cast<size_t>(gradientOp.descriptor().getNumberOfOutputs()));
  const auto first = static_cast<Long>(operands - count);
  if (std::none_of(wanted.begin() + first, wanted.end(), std::identity())) return;

  std::vector<Expression> leading(inputs.begin(), inputs.begin() + static_cast<Long>(operands));
  for (const std::optional<Expression>& gradient : upstream) {
    if (!gradient.has_value()) refuse("the op ", op.name(), " has no gradient while an output is left out");
    leading.push_back(*gradient);
  }
  std::array<bool, Parameters::kMaxOptionalOutputs> wishes{};
  const size_t wishCount = gradientOp.descriptor().hasOptionalOutputs() ? count : 0;
  std::copy_n(wanted.begin() + first, wishCount, wishes.begin());
  const ListView<bool> wantedOutputs = std::span(wishes).first(wishCount);
  Parameters own = parameters.withWantedOutputs(wantedOutputs);
  if (!gradientOp.isBuiltIn()) {
    Arguments lists = nd4j::encode(op, parameters, static_cast<int>(inputs.size()));
    if (wishCount > 0) lists.b = wantedOutputs;
    own = nd4j::decodeNamed(gradientOp, lists, 0);
  }
  // A user's shape function may not bear the stand-ins of a partial shape.
  const auto likes = ListView<Expression>(inputs).subspan(first, gradientOp.isBuiltIn() ? 0 : count);
  const Expressions results = g().builder->apply(gradientOp, withParameters(std::move(leading)), own, likes);
  std::copy_n(results.begin(), count, gradients.begin() + first);
}

}  // namespace ops
}  // namespace sd
