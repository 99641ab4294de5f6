#include "support/Accuracy.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <sstream>

namespace sd::test {
namespace {

/// One array for each column of the rows.
Arrays columnsOf(const TestedCall& call, DataType type, const std::vector<Values>& rows) {
  Arrays columns;
  for (size_t column = 0; column < rows.front().size(); ++column) {
    Values values;
    for (const Values& row : rows) values.push_back(row[column]);
    columns.push_back(arrayOf(type, {static_cast<Long>(rows.size())}, values));
  }
  if (call.scalarInput >= 0) columns[call.scalarInput] = arrayOf(type, {}, {rows.front()[call.scalarInput]});
  return columns;
}

std::string describe(const Values& inputs, Value actual, Value exact) {
  std::ostringstream text;
  text << "at" << std::hexfloat;
  for (const Value input : inputs) text << ' ' << static_cast<double>(input);
  text << ": got " << static_cast<double>(actual) << ", exact " << static_cast<double>(exact);
  return text.str();
}

/// Mixes the elements with special values, which send whole vectors down other paths, and expects no bit to move.
void expectNeighboursDoNotMatter(const TestedCall& call, DataType type, const std::vector<Values>& inputs,
                                 const Arrays& outputs) {
  Random random(7);
  const Values specials = specialValues(type);
  std::vector<Values> mixed;
  std::vector<size_t> places;
  for (const Values& row : inputs) {
    const Long changed = random.between(0, static_cast<Long>(row.size()) - 1);
    if (random.chance(0.2) && changed != call.scalarInput) {
      mixed.push_back(row);
      mixed.back()[changed] = random.pick(specials);
    }
    places.push_back(mixed.size());
    mixed.push_back(row);
  }
  const Arrays again = evaluate(call.op, columnsOf(call, type, mixed), call.args);
  for (size_t output = 0; output < outputs.size(); ++output) {
    const Values before = valuesOf(outputs[output]);
    const Values after = valuesOf(again[output]);
    for (size_t i = 0; i < inputs.size(); ++i) {
      ASSERT_TRUE(sameBits(after[places[i]], before[i]))
          << "output " << output << " depends on its neighbours " << describe(inputs[i], after[places[i]], before[i]);
    }
  }
}

}  // namespace

void expectAccuracy(const TestedCall& call, DataType type, const Bound& bound, int samples, const Sampler& sample,
                    const Oracle& oracle) {
  SCOPED_TRACE(call.op + " in " + testing::PrintToString(type));
  const char* factor = std::getenv("SD_TEST_SAMPLES");
  Random random(1);
  std::vector<Values> inputs(samples * (factor == nullptr ? size_t{1} : std::stoul(factor)));
  std::vector<Values> exact;
  for (Values& row : inputs) {
    row = sample(random, type);
    for (Value& input : row) input = castTo(type, input);
    exact.push_back(oracle(row));
  }
  const Arrays columns = columnsOf(call, type, inputs);

  forEachInstructionSet([&] {
    Arrays outputs = evaluate(call.op, columns, call.args);
    // The oracle gives only the wanted ones.
    outputs.erase(outputs.begin() + std::ssize(exact.front()), outputs.end());
    for (size_t output = 0; output < outputs.size(); ++output) {
      const Values actual = valuesOf(outputs[output]);
      Value worst = 0;
      size_t worstAt = 0;
      for (size_t i = 0; i < inputs.size(); ++i) {
        const Value wanted = exact[i][output];
        const Value relative = std::isfinite(wanted) ? bound.relative * std::abs(wanted) / ulpAt(type, wanted) : 0;
        const Value share =
            ulpsBetween(type, actual[i], wanted, bound.least(inputs[i])) / std::max<Value>(bound.ulps, relative);
        if (share > worst) worstAt = i;
        worst = std::max(worst, share);
      }
      const std::string where = describe(inputs[worstAt], actual[worstAt], exact[worstAt][output]);
      EXPECT_LE(worst, 1) << "output " << output << " exceeds its bound " << where;
      std::cout << call.op << ' ' << type << ' ' << testedKernels() << " output " << output << ": worst error "
                << static_cast<double>(worst * (bound.relative > 0 ? bound.relative : bound.ulps))
                << (bound.relative > 0 ? " relative " : " ULP ") << where << '\n';
    }
    expectNeighboursDoNotMatter(call, type, inputs, outputs);
  });
}

Values specialValues(DataType type) {
  if (!isFloat(type)) {
    Values values{lowestOf(type), lowestOf(type) + 1, highestOf(type), highestOf(type) - 1};
    for (const int small : {-7, -2, -1, 0, 1, 2, 3, 63, 64}) values.push_back(wrapTo(type, small));
    return values;
  }
  const Value tiniest = ulpAt(type, 0);
  const Value wholeFrom = std::ldexp(1.0L, formatOf(type).digits - 1);
  Values values{kNaN};
  for (const Value size :
       {0.0L, tiniest, tiniest * wholeFrom, 0.25L, 0.5L, 1 - ulpAt(type, 0.5), 1.0L, 1 + ulpAt(type, 1), 1.5L, 2.0L,
        3.0L, 4.0L, wholeFrom - 0.5L, wholeFrom + 1, 2 * wholeFrom, highestOf(type), kInf}) {
    values.push_back(size);
    values.push_back(-size);
  }
  return values;
}

}  // namespace sd::test
