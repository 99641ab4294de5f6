// ND4J's ops that are formulas, through execCustomOp. The expected values are worked out from ND4J's definitions.
#include "ops/cases/Nd4jArrayCases.h"
#include "ops/cases/Nd4jFormulaCases.h"

namespace sd::test {
namespace {

TEST(Nd4jFormulas, GiveTheirDefinitionsInCallsAndGraphs) {
  for (const Nd4jFormulaCase& row : nd4jFormulaCases()) expectOutputs({row.op, row.inputs, {row.expected}, row.args});
  for (const NamedCall& row : nd4jArrayCases()) expectOutputs(row);
}

/// A large call is planned and fused, and a small one runs op by op.
TEST(Nd4jFormulas, TakeLargeArraysInPlace) {
  const NDArray x = parse("float32[300,300] 1 2 3");
  exec("mergeadd", {x, x.transpose(), parse("float32[300,300] 10")}, {x});
  const Values sums = valuesOf(x);
  for (size_t i = 0; i < sums.size(); ++i) ASSERT_EQ(sums[i], i % 3 + i / 300 % 3 + 12) << i;
}

TEST(Nd4jFormulas, HaveGradientsOnTheTape) {
  const NDArray x = parse("float32[2] 3 -4").requireGradient();
  x.apply("l2_loss").backward();
  EXPECT_TRUE(matches(x.gradient(), "float32[2] 3 -4"));
}

}  // namespace
}  // namespace sd::test
