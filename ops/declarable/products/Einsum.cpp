// einsum and tensordot. Each states an equation, and `contract` computes it.

#include "libnd4j/Types.h"
#include "ops/declarable/ShapedFormula.h"
#include "ops/declarable/products/Contraction.h"

namespace sd::ops {
namespace {

class EquationOp : public ShapedFormula {
 public:
  void infer(const Call& call, Shapes& outputs) const final {
    constexpr Long kMostOperands = 64;
    requireWithin(call.size(), 1, kMostOperands, "the number of operands");
    if (!std::ranges::all_of(call.inputs, &PartialShape::ranked)) {
      outputs.emplace(PartialShape::unranked(resultTypeOf(call.inputs)));
      return;
    }
    const Equation equation = equationOf(call);
    outputs.emplace(PartialShape(resultTypeOf(call.inputs), LabelExtents(equation, call.inputs).of(equation.result)));
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const final {
    const std::vector<PartialShape> shapes = shapesOf(inputs);
    const DataType type = resultTypeOf(shapes);
    std::vector<Expression> operands;
    for (const Expression& input : inputs) {
      knownExtents(input);
      operands.push_back(input.as(computeType(type)));
    }
    return {contract(equationOf({shapes, parameters}), operands).as(type)};
  }

 protected:
  using ShapedFormula::ShapedFormula;

  /// The inputs are ranked.
  virtual Equation equationOf(const Call& call) const = 0;

 private:
  static DataType resultTypeOf(ListView<PartialShape> operands) {
    const DataType type = promoteAll(operands);
    return typeOr(widenedType(type, type), type);
  }
};

class Einsum final : public EquationOp {
 public:
  explicit Einsum(const OpRow& row) : EquationOp(row, {.inputs = -1}) {}

 private:
  Equation equationOf(const Call& call) const override {
    return Equation::parse(textOf(call.as<schema::Einsum>().equation), call.inputs);
  }
};

class TensorDot final : public EquationOp {
 public:
  explicit TensorDot(const OpRow& row) : EquationOp(row, {.inputs = 2}) {}

 private:
  Equation equationOf(const Call& call) const override {
    const auto& p = call.as<schema::TensorDot>();
    const PartialShape& x = call.inputs[0];
    const PartialShape& y = call.inputs[1];
    if (p.axesOfX.size() != p.axesOfY.size()) refuse("it takes as many axes of x as of y");
    const bool isListed = !p.axesOfX.empty();
    const Long count = isListed ? std::ssize(p.axesOfX) : p.count;
    requireWithin(count, 0, std::min(x.rank(), y.rank()), "the number of summed axes");

    Labels left;
    Labels right;
    for (int axis = 0; axis < x.rank() + y.rank(); ++axis) (axis < x.rank() ? left : right) += static_cast<char>(axis);
    Labels result = left + right;
    for (Long pair = 0; pair < count; ++pair) {
      const int own = normalizeAxis(isListed ? p.axesOfX[pair] : pair - count, x.rank());
      const int other = normalizeAxis(isListed ? p.axesOfY[pair] : pair, y.rank());
      if (!mayBeEqual(x.extents[own], y.extents[other]))
        refuse("axis ", own, " of x and axis ", other, " of y differ in extent");
      if (std::erase(result, left[own]) + std::erase(result, right[other]) < 2) refuse("an axis is named twice");
      right[other] = left[own];
    }
    return {{left, right}, result};
  }
};

}  // namespace

Definition defineEinsum(const OpRow& row) { return std::make_unique<Einsum>(row); }
Definition defineTensorDot(const OpRow& row) { return std::make_unique<TensorDot>(row); }

}  // namespace sd::ops
