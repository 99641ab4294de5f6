// Branches and loops that are built in C++.
#include "support/Geometry.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::Variable;
using Variables = std::vector<Variable>;

class ControlFlow : public testing::Test {
 protected:
  Variable constant(const std::string& text) { return graph.constant("", parse(text)); }

  /// With and without fusion, and after a save.
  void expectResults(const Variables& results, const std::string& fed, const std::vector<std::string>& expected) const {
    graph::Request request;
    for (const Variable& result : results) request.outputs.push_back(result.name());
    for (const Graph& one : {graph, Graph::fromBytes(graph.toBytes())}) {
      for (const bool fuse : {true, false}) {
        request.fuse = fuse;
        const graph::NamedArrays outputs = one.prepare(request).run({{"x", parse(fed)}}).outputs;
        for (size_t i = 0; i < results.size(); ++i)
          EXPECT_TRUE(matches(outputs.at(results[i].name()), expected[i])) << "result " << i;
      }
    }
  }

  NDArray gradientOf(const Variable& loss, const std::string& name, const std::string& fed) const {
    return graph.prepare({{}, {name}, {loss.name()}}).run({{"x", parse(fed)}}).gradients.at(name);
  }

  NDArray run(const Variable& z, const std::string& fed) const {
    return graph.prepare({{z.name()}}).run({{"x", parse(fed)}}).outputs.at(z.name());
  }

  Graph graph;
  Variable x = graph.placeholder("x", kFloat, {{-1}});
  Variable w = graph.variable("w", parse("float32[] 2"));
  Variable yes = constant("bool[] 1");
  Variable forEver = graph.constant("", NDArray::scalar(std::numeric_limits<Long>::max()));
};

TEST_F(ControlFlow, AnIfRunsOneBranchAndHasItsGradient) {
  const Variable z = graph.ifElse(
      x.sum() > 0, {x}, [&](const Variables& a) { return Variables{w * a[0].square()}; },
      [&](const Variables& a) { return Variables{a[0].concat(0, {x})}; })[0];
  expectResults({z}, "float32[2] 1 3", {"float32[2] 2 18"});
  expectResults({z}, "float32[2] 1 -3", {"float32[4] 1 -3"});
  EXPECT_TRUE(matches(gradientOf(z, "x", "float32[2] 1 3"), "float32[2] 4 12"));
  EXPECT_TRUE(matches(gradientOf(z, "w", "float32[2] 1 3"), "float32[] 10"));
  EXPECT_TRUE(matches(gradientOf(z, "x", "float32[2] 1 -3"), "float32[2] 2"));
  EXPECT_TRUE(matches(gradientOf(z, "w", "float32[2] 1 -3"), "float32[] 0"));
  expectResults({z.differentiate(x)}, "float32[2] 1 3", {"float32[2] 4 12"});
}

TEST_F(ControlFlow, ABranchThatIsNotTakenAddsNoNaNToAGradient) {
  const Variable z = graph.ifElse(
      x.sum() > 0, {x}, [](const Variables& a) { return Variables{a[0].sqrt()}; },
      [](const Variables& a) { return a; })[0];
  EXPECT_TRUE(matches(gradientOf(z, "x", "float32[1] -4"), "float32[1] 1"));
}

TEST_F(ControlFlow, ALoopEndsByItsConditionOrItsCount) {
  const auto doubling = [&](const Variables& a) {
    const Variable next = a[1] * w;
    return Variables{next.max() < 20, next, a[0]};
  };
  const Variables open = graph.loop(forEver, x.max() < 20, {x}, doubling);
  expectResults(open, "float32[2] 1 3", {"float32[2] 8 24", "int64[3] 0 1 2"});
  expectResults(open, "float32[1] 20", {"float32[1] 20", "int64[0]"});
  expectResults(graph.loop(constant("int32[] 2"), yes, {x}, doubling), "float32[2] 1 3",
                {"float32[2] 4 12", "int64[2] 0 1"});
}

TEST_F(ControlFlow, ALoopsStateMayGrow) {
  const Variables grown = graph.loop(constant("int64[] 3"), yes, {x}, [&](const Variables& a) {
    return Variables{yes, a[1].concat(0, {a[1].sum({}, true)})};
  });
  expectResults(grown, "float32[2] 1 2", {"float32[5] 1 2 3 6 12"});
}

TEST_F(ControlFlow, AScanCarriesItsStateAndHasAGradient) {
  const Variables sums = graph.scan({constant("float32[] 0")}, {x}, [&](const Variables& a) {
    const Variable next = a[0] * w + a[1];
    return Variables{next, -next};
  });
  expectResults(sums, "float32[3] 1 2 3", {"float32[] 11", "float32[3] -1 -4 -11"});
  expectResults(sums, "float32[0]", {"float32[] 0", "float32[0]"});
  EXPECT_TRUE(matches(gradientOf(sums[0], "x", "float32[3] 1 2 3"), "float32[3] 4 2 1"));
  EXPECT_TRUE(matches(gradientOf(sums[1], "w", "float32[3] 1 2 3"), "float32[] -7"));
  EXPECT_TRUE(matches(gradientOf(graph.scan({}, {x}, [&](const Variables& a) { return Variables{a[0] * w}; })[0], "w",
                                 "float32[2100] 1"),
                      "float32[] 2100"));
  EXPECT_TRUE(matches(gradientOf(sums[0], "w", "float32[0]"), "float32[] 0"));
}

TEST_F(ControlFlow, NestsAndReadsEachOuterScope) {
  const Variables steps = graph.scan({}, {x}, [&](const Variables& outer) {
    // Collatz's steps down to 1.
    const Variables counted =
        graph.loop(forEver, outer[0] > 1, {outer[0], constant("float32[] 0")}, [&](const Variables& a) {
          const Variable next = graph.ifElse(
              a[1].apply("floormod", w) > 0, {a[1]}, [](const Variables& n) { return Variables{n[0] * 3 + 1}; },
              [&](const Variables& n) { return Variables{n[0] / w}; })[0];
          return Variables{next > 1, next, a[2] + 1};
        });
    return Variables{counted[1]};
  });
  expectResults(steps, "float32[4] 1 6 7 27", {"float32[4] 0 8 16 111"});
}

TEST_F(ControlFlow, ABodySeesANewValueOfAVariable) {
  const Variable z = graph.scan({}, {x}, [&](const Variables& a) { return Variables{a[0] * w}; })[0];
  const auto prepared = graph.prepare({{z.name()}});
  for (const double value : {2, 5}) {
    w.value().assign(value);
    EXPECT_TRUE(
        matches(prepared.run({{"x", parse("float32[2] 1")}}).outputs.at(z.name()), arrayOf(kFloat, {2}, {value})));
  }
}

TEST_F(ControlFlow, AllLoopsOfARunShareOneLimit) {
  const auto idle = [&](const Variables& a) { return Variables{yes, a[1]}; };
  const Variable turns = x.sum().cast(DataType::INT64);
  const Variable nested = graph.loop(turns, yes, {x}, [&](const Variables& a) {
    return Variables{yes, graph.loop(turns, yes, {a[1]}, idle)[0]};
  })[0];
  const Variable endless = graph.loop(forEver, yes, {x}, idle)[0];
  graph.setLoopLimit(110);
  const auto prepared = graph.prepare({{nested.name()}});
  for (int again = 0; again < 2; ++again) {
    EXPECT_THAT([&] { prepared.run({{"x", parse("float32[1] 11")}}); }, refusesWith("may take 110 turns together"));
    EXPECT_TRUE(matches(prepared.run({{"x", parse("float32[1] 10")}}).outputs.at(nested.name()), "float32[1] 10"));
  }
  EXPECT_THAT([&] { run(endless, "float32[1] 1"); }, refusesWith("may take 110 turns together"));
}

TEST_F(ControlFlow, NamesWhatIsWrong) {
  const auto same = [](const Variables& a) { return a; };
  const auto looping = [&](const graph::Body& body) { return graph.loop(constant("int64[] 2"), yes, {x}, body); };
  Graph other;
  std::optional<Variable> leaked;
  graph.scan({}, {x}, [&](const Variables& a) { return Variables{leaked.emplace(a[0])}; });
  expectRefusals({
      {[&] { graph.ifElse(x.sum() > 0, {x}, same, [](const Variables& a) { return Variables{a[0] > 0}; }); },
       "one branch gives float32 where the other gives bool"},
      {[&] { graph.ifElse(yes, {x}, same, [](const Variables& /*a*/) { return Variables(); }); },
       "a body must give a result"},
      {[&] { run(graph.ifElse(x > 0, {x}, same, same)[0], "float32[2] 1"); }, "one element"},
      {[&] { looping([&](const Variables& /*a*/) { return Variables{yes}; }); }, "at least 2 results"},
      {[&] { looping([&](const Variables& a) {
               return Variables{yes, a[1].sum()};
             }); }, "of a state that is float32"},
      {[&] { looping([&](const Variables& /*a*/) {
               return Variables{yes, other.placeholder("y", kFloat)};
             }); },
       "belongs to another graph"},
      {[&] { looping([&](const Variables& /*a*/) {
               return Variables{yes, *leaked};
             }); }, "belongs to another graph"},
      {[&] {
         run(looping([&](const Variables& a) { return Variables{yes, a[1].tile({2}), a[1]}; })[1], "float32[1] 1");
       },
       "to stack, and another"},
      {[&] {
         gradientOf(looping([&](const Variables& a) { return Variables{yes, a[1]}; })[0], "x", "float32[1] 1");
       },
       "loop has no gradient"},
      {[&] {
         run(graph.scan({}, {x, constant("float32[3] 1")}, same)[0], "float32[2] 1");
       },
       "one sequence has 2 steps, and another 3"},
      {[&] { graph.scan({x}, {}, same); }, "the number of sequences"},
      {[&] { graph.scan({}, {w}, same); }, "a sequence must have an axis"},
      {[&] { graph.setLoopLimit(-1); }, "cannot be -1"},
  });
}

}  // namespace
}  // namespace sd::test
