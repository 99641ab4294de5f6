// Every elementwise op through every type, layout and edge of length, in place, and against finite differences.
#include <NativeOps.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "ops/cases/Nd4jArrayCases.h"
#include "ops/cases/Nd4jFormulaCases.h"
#include "ops/cases/OpTable.h"
#include "ops/cases/ShapedOpTable.h"
#include "ops/cases/SlopeCases.h"
#include "support/Accuracy.h"

namespace sd::test {

void PrintTo(const OpRow& row, std::ostream* out) { *out << row.name; }

namespace {

/// Around the vectors (8 to 64 lanes) and the tiles (512 and 1024 elements, or half as many again).
constexpr std::array<Long, 20> kLengths{1,  2,  7,  8,  9,   15,  16,  17,   31,   32,
                                        33, 63, 64, 65, 511, 513, 769, 1024, 1537, 2049};

NDArray randomOperand(const OpRow& row, DataType type, const Extents& extents, Random& random) {
  const Values specials = specialValues(type);
  Values values(std::min<Long>(lengthOf(extents), 251));
  for (Value& value : values) {
    if (!row.anyFloat) {
      value = random.uniform(isFloat(type) ? 0.1 : 1, 8);
    } else if (random.chance(0.6)) {
      value = random.uniform(-8, 8);
    } else {
      value = random.chance(0.5) ? random.anyOf(type) : random.pick(specials);
    }
  }
  return arrayOf(type, extents, values);
}

Arrays inputsOf(const OpRow& row, const NDArray& x, const NDArray& y) {
  return row.inputs == 1 ? Arrays{x} : Arrays{x, y};
}

testing::AssertionResult agreesWithNaiveLoop(const OpRow& row, const NDArray& x, const NDArray& y, const NDArray& z) {
  // Rounding float32 to 16 bits can only land on a neighbour; sqrt and the four operations are provably spared that,
  // unless an operand has more digits.
  const bool hasWideScalar = y.rankOf() == 0 && y.dataType() != z.dataType() && isFloat(z.dataType());
  const bool roundsTwice = row.ulps > 0 || row.name.ends_with("div") || hasWideScalar;
  const double ulps = sizeOf(z.dataType()) == 2 && roundsTwice ? 1 : row.ulps;
  return matches(z, naiveResult(row, x, row.inputs == 1 ? x : y, extentsOf(z)), ulps, row.least() == 0, row.least())
         << " for " << x << " and " << y;
}

class EveryOp : public testing::TestWithParam<OpRow> {
 protected:
  const OpRow& row = GetParam();
  Random random{11};

  void expectRight(const NDArray& x, const NDArray& y) {
    EXPECT_TRUE(agreesWithNaiveLoop(row, x, y, evaluate(row.name, inputsOf(row, x, y))[0]));
  }
};

TEST_P(EveryOp, IsRightInEveryTypeAndAtEveryLength) {
  forEachInstructionSet([&] {
    for (const DataType type : kAllDataTypes) {
      for (const Long length : kLengths) {
        expectRight(randomOperand(row, type, {length}, random), randomOperand(row, type, {length}, random));
      }
    }
  });
}

TEST_P(EveryOp, IsRightAtEveryPairOfSpecialValues) {
  forEachInstructionSet([&] {
    for (const DataType type : kAllDataTypes) {
      const Values specials =
          row.anyFloat || (!isFloat(type) && row.onIntegers != nullptr) ? specialValues(type) : Values{1, 2, 3};
      const auto count = static_cast<Long>(specials.size());
      expectRight(arrayOf(type, {count, 1}, specials), arrayOf(type, {count}, specials));
    }
  });
}

TEST_P(EveryOp, PromotesEveryPairOfTypes) {
  for (const DataType xType : kAllDataTypes) {
    for (const DataType yType : kAllDataTypes) {
      for (const Extents& yShape : {Extents{70}, Extents{}}) {
        expectRight(randomOperand(row, xType, {70}, random), randomOperand(row, yType, yShape, random));
      }
    }
  }
}

TEST_P(EveryOp, IsRightInEveryLayoutAndInPlace) {
  const std::vector<std::pair<Extents, Extents>> shapes{{{19, 23}, {19, 23}}, {{50, 3}, {3}}, {{5, 7, 9}, {7, 1}},
                                                        {{21, 1}, {20}},      {{}, {5, 9}},   {{2, 0, 3}, {3}}};
  for (const DataType type : kAllDataTypes) {
    for (const auto& [xShape, yShape] : shapes) {
      const NDArray x = randomOperand(row, type, xShape, random);
      const NDArray y = randomOperand(row, type, yShape, random);
      const NDArray expected = evaluate(row.name, inputsOf(row, x, y))[0];
      ASSERT_TRUE(agreesWithNaiveLoop(row, x, y, expected));
      for (const Layout layout : kLayouts) {
        const Arrays inputs = inputsOf(row, inLayout(x, layout, random), inLayout(y, random.pick(kLayouts), random));
        const Arrays outputs = inLayout(outputsFor(row.name, inputs), random.pick(kLayouts), random);
        exec(row.name, inputs, outputs);
        ASSERT_TRUE(matches(outputs[0], expected));
        const NDArray target = random.pick(inputs);
        if (target.extents() != expected.extents() || target.dataType() != expected.dataType()) continue;
        exec(row.name, inputs, {target});
        ASSERT_TRUE(matches(target, expected)) << "in place";
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, EveryOp, testing::ValuesIn(opTable()), [](const auto& test) { return test.param.name; });

class EveryGradient : public EveryOp {
 protected:
  std::string op = row.name + "_bp";

  /// Operands on offset grids, so that no pair lies near a tie or a jump of a quotient, in any float type.
  Arrays smoothInputs(DataType type, const Extents& xShape, const Extents& yShape, const Extents& zShape) {
    const auto drawn = [&](const Extents& shape, const Values& choices) {
      Values values(lengthOf(shape));
      for (Value& value : values) value = random.pick(choices);
      return arrayOf(type, shape, values);
    };
    Arrays inputs = inputsOf(row, drawn(xShape, smoothPointsOf(row)), drawn(yShape, {0.375, 0.9375, 1.25, 2.5}));
    inputs.push_back(drawn(row.inputs == 1 ? xShape : zShape, {-1.5, -0.25, 0.5, 1, 2}));
    return inputs;
  }

  /// Expects the gradient for one operand to be the sum of g times the oracle's central differences.
  void expectSlopes(const Arrays& inputs, size_t operand, const NDArray& gradient) {
    const Extents shape = extentsOf(inputs.back());
    const NDArray& y = inputs[row.inputs - 1];
    const std::array values{valuesOf(inputs[0]), valuesOf(y)};
    const std::array indices{broadcastIndices(extentsOf(inputs[0]), shape), broadcastIndices(extentsOf(y), shape)};
    const Values g = valuesOf(inputs.back());
    Values sums(values[operand].size());
    Values sizes(sums.size());
    for (size_t i = 0; i < g.size(); ++i) {
      constexpr Value kStep = 0x1p-24;
      const auto at = [&](Value shift) {
        std::array point{values[0][indices[0][i]], values[1][indices[1][i]]};
        point[operand] += shift;
        return row.onFloats(point[0], point[1]);
      };
      const bool isOrder = operand == 0 && row.name == "polygamma";
      const Value term = isOrder ? 0 : g[i] * (at(kStep) - at(-kStep)) / (2 * kStep);
      sums[indices[operand][i]] += term;
      sizes[indices[operand][i]] += std::max(std::abs(term), row.zeros == OpRow::Zeros::None ? 0 : std::abs(g[i]));
    }
    const Values actual = valuesOf(gradient);
    ASSERT_EQ(gradient.extents(), inputs[operand].extents());
    ASSERT_EQ(gradient.dataType(), inputs[operand].dataType());
    for (size_t i = 0; i < sums.size(); ++i) {
      const Value tolerance = ulpAt(gradient.dataType(), sums[i]) + 1e-10 * (1 + sizes[i]) +
                              (gradient.dataType() == DataType::DOUBLE ? 0 : 4e-7 * sizes[i]);
      const bool overflowed = std::isinf(actual[i]) && actual[i] == castTo(gradient.dataType(), sums[i]);
      ASSERT_LE(overflowed ? 0 : std::abs(actual[i] - sums[i]), tolerance)
          << "operand " << operand << ", element " << i << " of " << gradient;
    }
  }
};

TEST_P(EveryGradient, MatchesFiniteDifferences) {
  const std::vector<std::array<Extents, 3>> shapes{{{{67}, {67}, {67}}},
                                                   {{{33, 3}, {3}, {33, 3}}},
                                                   {{{}, {2, 9}, {2, 9}}},
                                                   {{{5, 1}, {7}, {5, 7}}},
                                                   {{{1100}, {}, {1100}}}};
  forEachInstructionSet([&] {
    for (const DataType type : {ALL_FLOATS}) {
      for (const auto& [xShape, yShape, zShape] : shapes) {
        const Arrays inputs = inLayout(smoothInputs(type, xShape, yShape, zShape), random.pick(kLayouts), random);
        const Arrays gradients = inLayout(outputsFor(op, inputs), random.pick(kLayouts), random);
        exec(op, inputs, gradients);
        ASSERT_EQ(gradients.size(), row.inputs);
        for (size_t operand = 0; operand < gradients.size(); ++operand)
          expectSlopes(inputs, operand, gradients[operand]);
      }
    }
  });
}

TEST_P(EveryGradient, IsZeroWhereTheUpstreamGradientIs) {
  forEachInstructionSet([&] {
    for (const DataType type : {ALL_FLOATS}) {
      const Values specials = specialValues(type);
      const auto count = static_cast<Long>(specials.size());
      Arrays inputs = inputsOf(row, arrayOf(type, {count, count}, specials), arrayOf(type, {count, 1}, specials));
      inputs.push_back(arrayOf(type, {count, count}, {0, -0.0L}));
      for (const NDArray& gradient : evaluate(op, inputs)) {
        EXPECT_TRUE(matches(gradient, arrayOf(type, extentsOf(gradient), {0})));
      }
    }
  });
}

TEST_P(EveryGradient, RunsInPlaceAndWritesOnlyWhatIsWanted) {
  for (const DataType type : {ALL_FLOATS}) {
    const Arrays inputs = smoothInputs(type, {40, 3}, {3}, {40, 3});
    const Arrays expected = evaluate(op, inputs);
    const Arrays overwritten = inLayout(inputs, Layout::C, random);
    exec(op, overwritten, {}, {.inplace = true});
    for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(matches(overwritten[i], expected[i]));
    for (size_t wanted = 0; row.inputs == 2 && wanted < 2; ++wanted) {
      const Arrays outputs =
          evaluate(op, inputs, {.b = {static_cast<char>(wanted == 0), static_cast<char>(wanted == 1)}});
      EXPECT_TRUE(matches(outputs[wanted], expected[wanted]));
      EXPECT_TRUE(matches(outputs[1 - wanted], outputsFor(op, inputs)[1 - wanted]));
    }
  }
}

TEST_P(EveryGradient, IsRefusedInIntegers) {
  for (const DataType type : {DataType::BOOL, ALL_INTS}) {
    const Arrays inputs = smoothInputs(type, {4}, {4}, {4});
    EXPECT_EQ(tryExec(op, inputs, outputsFor(op, inputs)), ND4J_STATUS_VALIDATION);
    EXPECT_THAT(lastErrorMessage(), testing::HasSubstr("a gradient has no meaning in " + testing::PrintToString(type)));
  }
}

std::vector<OpRow> differentiableRows() {
  std::vector<OpRow> rows = opTable();
  std::erase_if(rows, [](const OpRow& row) { return !row.hasGradientOp(); });
  return rows;
}

INSTANTIATE_TEST_SUITE_P(All, EveryGradient, testing::ValuesIn(differentiableRows()),
                         [](const auto& test) { return test.param.name; });

TEST(OpTable, CoversEveryRegisteredOp) {
  std::set<std::string> covered;
  for (const OpRow& row : opTable()) covered.insert(row.name);
  for (const OpRow& row : differentiableRows()) covered.insert(row.name + "_bp");
  for (const ShapedOpRow& row : shapedOpTable()) {
    covered.insert(row.name);
    if (row.hasGradientOp()) covered.insert(row.name + "_bp");
  }
  for (const Nd4jFormulaCase& row : nd4jFormulaCases()) covered.insert(row.op);
  for (const auto& rows : {nd4jArrayCases(), nd4jMatrixCases()}) {
    for (const NamedCall& row : rows) covered.insert(row.op);
  }
  for (const auto& rows : {matrixSlopeCases(), scatterSlopeCases()}) {
    for (const SlopeCase& row : rows) covered.insert({row.op, row.hasGradientOp ? row.op + "_bp" : row.op});
  }
  const auto& registry = ops::OpRegistrator::getInstance();
  // A name that ends in * stands also for its _bp, and one in ~ for its _grad.
  std::istringstream inBackend(
#include "BackendOps.inc"
  );
  for (std::string word; inBackend >> word;) {
    const std::string name = word.substr(0, word.find_first_of("*~"));
    for (const char* ending : {"", word.ends_with('*') ? "_bp" : word.ends_with('~') ? "_grad" : ""})
      covered.insert(registry.getOperation(name + ending)->name());
  }
  std::set<std::string> registered;
  for (const std::string& name : registry.names()) registered.insert(registry.getOperation(name)->name());
  // The tests register ops of their own.
  for (const char* own : {"test_affine", "test_doubled"}) registered.erase(own);
  // The back end runs these for ND4J's prelu.
  covered.insert({"shared_prelu", "shared_prelu_bp"});
  EXPECT_EQ(registered, covered);
}

}  // namespace
}  // namespace sd::test
