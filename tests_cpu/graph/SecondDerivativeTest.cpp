// Gradients of the `_bp` ops, against differences of their own results.
#include <cmath>

#include "ops/cases/OpTable.h"
#include "ops/cases/ShapedOpTable.h"
#include "ops/cases/SlopeCases.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

NDArray drawn(const Extents& shape, const Values& choices, Random& random) {
  Values values(lengthOf(shape));
  for (Value& value : values) value = random.pick(choices);
  return arrayOf(DataType::DOUBLE, shape, values);
}

/// The loss is a weighted sum of all the op's outputs. Each float input from `first` on gets its gradient checked.
void expectSlopes(const std::string& op, const Arrays& inputs, const Args& args, size_t first, Random& random) {
  SCOPED_TRACE(op);
  graph::Graph graph;
  graph::Request request;
  std::vector<graph::Variable> variables;
  for (const NDArray& input : inputs) {
    variables.push_back(graph.variable("", input));
    if (variables.size() > first && isFloat(input.dataType())) request.gradients.push_back(variables.back().name());
  }
  const auto outputs = graph.apply(op, variables, argumentsOf(args));
  Arrays weights;
  for (const NDArray& output : evaluate(op, inputs, args)) {
    const graph::Variable& own = outputs[weights.size()];
    weights.push_back(drawn(extentsOf(output), {-1, 0.5, 2}, random));
    request.losses.push_back((own * graph.constant("", weights.back())).name());
  }
  const graph::NamedArrays gradients = graph.prepare(request).run().gradients;
  for (size_t i = first; i < inputs.size(); ++i) {
    if (!isFloat(inputs[i].dataType())) continue;
    const NDArray direction = drawn(extentsOf(inputs[i]), {-1, 0.25, 0.75}, random);
    const auto at = [&](double shift) {
      Arrays moved = inputs;
      moved[i] = inputs[i] + direction * shift;
      const Arrays results = evaluate(op, moved, args);
      double loss = 0;
      for (size_t k = 0; k < results.size(); ++k) loss += (results[k] * weights[k]).sum().e<double>(0);
      return loss;
    };
    const double slope = (at(1e-6) - at(-1e-6)) / 2e-6;
    const NDArray& gradient = gradients.at(variables[i].name());
    ASSERT_EQ(gradient.extents(), inputs[i].extents());
    ASSERT_NEAR((gradient * direction).sum().e<double>(0), slope, 1e-5 * (1 + std::abs(slope))) << "input " << i;
  }
}

TEST(SecondDerivatives, OfElementwiseOpsAreRightAlsoWhereGIsZero) {
  Random random(19);
  for (const OpRow& row : opTable()) {
    if (row.gives == OpRow::Gives::Bool || row.gives == OpRow::Gives::Truth || row.name.starts_with("igamma")) continue;
    for (const auto& [xShape, yShape] : {std::pair<Extents, Extents>{{4, 5}, {4, 5}}, {{4, 1}, {5}}, {{4, 5}, {}}}) {
      Arrays inputs{drawn(xShape, smoothPointsOf(row), random)};
      if (row.inputs == 2) inputs.push_back(drawn(yShape, {0.375, 0.9375, 1.25, 2.5}, random));
      if (row.name != "PowDerivative")
        inputs.push_back(drawn(row.inputs == 1 ? xShape : Extents{4, 5}, {-1.5, 0, 2}, random));
      expectSlopes(row.name == "PowDerivative" ? row.name : row.name + "_bp", inputs, {},
                   row.name == "polygamma" ? 1 : 0, random);
    }
  }
}

TEST(SecondDerivatives, OfTheOtherOpsAreRight) {
  Random random(20);
  for (const ShapedOpRow& row : shapedOpTable()) {
    for (int round = 0; round < 12 && row.hasGradientOp(); ++round) {
      ShapedCall call = row.draw(DataType::DOUBLE, random);
      if (call.inputs[0].lengthOf() > 300) continue;
      const size_t first = row.firstOperand();
      auto input = call.inputs.begin() + static_cast<Long>(first);
      for (; input != call.inputs.end() && isFloat(input->dataType()); ++input) {
        Values values(input->lengthOf());
        for (Value& value : values) value = random.uniform(-2, 2);
        *input = arrayOf(DataType::DOUBLE, extentsOf(*input), values);
      }
      if (row.takesProbabilities()) call.inputs[1] = call.inputs[1].sigmoid();
      call.inputs.insert(row.takesGLast ? call.inputs.end() : input,
                         drawn(extentsOf(call.expected[0]), {-1.5, 0, 2}, random));
      expectSlopes(row.name + "_bp", call.inputs, call.args, first, random);
    }
  }
}

TEST(SecondDerivatives, OfAProductAreRightAtItsZeros) {
  Random random(22);
  expectSlopes("reduce_prod_bp", {parse("float64[3,3] 0 2 3  0 0 5  0 0 0"), parse("float64[3] 1 2 3")}, {.i = {1}}, 0,
               random);
}

TEST(SecondDerivatives, OfFactorisationsAndScattersAreRightLikeTheirGradients) {
  Random random(24);
  for (const auto& rows : {matrixSlopeCases(), scatterSlopeCases()}) {
    for (const SlopeCase& row : rows) {
      expectSlopes(row.op, row.inputs, row.args, 0, random);
      if (!row.hasGradientOp) continue;
      Arrays inputs = row.inputs;
      for (const NDArray& output : evaluate(row.op, row.inputs, row.args))
        inputs.push_back(drawn(extentsOf(output), {-1.5, 0, 2}, random));
      expectSlopes(row.op + "_bp", inputs, row.args, 0, random);
    }
  }
}

TEST(Gradients, HoldAtZerosAndAtSingularMatrices) {
  Random random(25);
  for (const Extents& flags : {Extents{0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}})
    expectSlopes("cumprod", {parse("float64[3,4] 2 0 3 4  0 2 0 3  1 2 3 0")}, {.i = flags}, 0, random);
  expectSlopes("matrix_determinant", {parse("float64[3,3,3] 1 2 3 4 5 6 7 8 9  0 1 0 0 0 1 0 0 0  0 0 0 0 0 0 0 0 0")},
               {}, 0, random);
  expectSlopes("matrix_determinant_bp", {NDArray::eye(DataType::DOUBLE, 3), parse("float64[] 2")}, {}, 0, random);
}

TEST(Updaters, CanBeDifferentiated) {
  Random random(23);
  for (const auto& [op, count] : {std::pair{"sgd_updater", 1},
                                  {"nesterovs_updater", 2},
                                  {"rms_prop_updater", 2},
                                  {"ada_grad_updater", 2},
                                  {"adam_updater", 3}}) {
    Arrays inputs;
    while (std::ssize(inputs) < count) inputs.push_back(drawn({7}, {0.5, 1.25, 2}, random));
    expectSlopes(op, inputs, {.t = {0.1, 0.9, 0.99, 0.01}, .i = {3}}, 0, random);
  }
}

TEST(SecondDerivatives, BearLeadingOnesScalarsAndMasks) {
  Random random(21);
  const NDArray x = parse("float64[2,2] 0.5 -1 2 0.25");
  expectSlopes("softmax_bp", {x, parse("float64[1,2,2] 1 2 -3 0")}, {.i = {0}}, 0, random);
  expectSlopes("softmax_bp", {parse("float64[] 3"), parse("float64[] 2")}, {}, 0, random);
  expectSlopes("reduce_sum_bp", {x, parse("float64[1,2] 1 2")}, {.i = {0}}, 0, random);
  const NDArray masked = parse("float64[2] 0 -inf").requireGradient();
  const NDArray g = parse("float64[2] 1 inf");
  ops::OpRegistrator::getInstance().getOperation("softmax_bp")->evaluate({&masked, &g}).at(0)->backward();
  EXPECT_TRUE(matches(masked.gradient(), parse("float64[2] 0"), 0, false));
}

TEST(SecondDerivatives, WorkOnTheTapeAndAtAZeroResidual) {
  const NDArray x = parse("float64[3] 0 -2 3").requireGradient();
  const NDArray two = parse("float64[] 2");
  const NDArray g = parse("float64[3] 1");
  ops::Pow_bp().evaluate({&x, &two, &g}, {}, {}, {true, false}).at(0)->backward();
  EXPECT_TRUE(matches(x.gradient(), "float64[3] 2"));
  EXPECT_THAT(
      [&] {
        ops::igamma_bp().evaluate({&two, &x, &g}).at(1)->backward();
      },
      refusesWith("igamma_bp has no gradient"));
}

}  // namespace
}  // namespace sd::test
