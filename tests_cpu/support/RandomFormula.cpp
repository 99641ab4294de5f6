#include "support/RandomFormula.h"

#include <algorithm>

#include "ops/cases/OpTable.h"

namespace sd::test {
namespace {

using Call = RandomFormula::Call;

NDArray resultOf(const Call& call, const Arrays& values) {
  std::vector<const NDArray*> operands;
  operands.reserve(call.operands.size());
  for (const int operand : call.operands) operands.push_back(&values[operand]);
  const ops::DeclarableOp& op = *ops::OpRegistrator::getInstance().getOperation(call.op);
  if (!call.op.starts_with("reduce")) return *op.evaluate(operands, {}, call.integers).at(0);
  return *op.evaluate(operands, {}, call.integers, {call.keepDims}).at(0);
}

std::vector<Long> someAxes(const NDArray& array, Random& random) {
  std::vector<Long> axes;
  for (Long axis = 0; axis < array.rankOf(); ++axis) {
    if (random.chance(0.5)) axes.push_back(axis);
  }
  return axes;
}

}  // namespace

RandomFormula::RandomFormula(Random& random, Style style, Long longestExtent) {
  const bool wild = style == Style::Wild;
  Extents whole{random.between(1, 4), random.between(1, 7), random.between(2, longestExtent)};
  std::swap(whole[2], whole[random.between(0, 2)]);
  for (int i = 0; i < 4; ++i) {
    Extents extents = whole;
    for (Long& extent : extents) extent = i > 0 && random.chance(0.4) ? 1 : extent;
    while (!extents.empty() && extents[0] == 1 && random.chance(0.7)) extents.erase(extents.begin());
    const DataType type = !wild                ? DataType::DOUBLE
                          : random.chance(0.7) ? random.pick({ALL_FLOATS})
                                               : random.pick(kAllDataTypes);
    Values numbers(std::min<Long>(lengthOf(extents), 997));
    for (Value& number : numbers) number = wild ? random.uniform(-2, 5) : random.uniform(-1, 1);
    inputs.push_back(
        inLayout(arrayOf(type, extents, numbers), random.chance(0.6) ? Layout::C : random.pick(kLayouts), random));
  }

  Arrays values = inputs;
  const auto pick = [&] {
    const auto last = static_cast<Long>(values.size()) - 1;
    return static_cast<int>(random.between(random.chance(0.6) ? last - 2 : 0, last));
  };
  const auto add = [&](const Call& call) {
    values.push_back(resultOf(call, values));
    calls.push_back(call);
    return static_cast<int>(values.size()) - 1;
  };
  const auto wanted = static_cast<size_t>(random.between(3, 25));
  while (calls.size() < wanted) {
    try {
      const OpRow row = random.pick(opTable());
      const Long kind = random.between(0, 9);
      if (kind < 2) {
        const int x = wild ? add({"cast", {pick()}, {static_cast<Long>(DataType::INT8)}}) : pick();
        add({random.pick({"reduce_sum", "reduce_mean"}), {x}, someAxes(values[x], random), random.chance(0.7)});
      } else if (!wild && kind < 4) {
        add({"Pow", {add({"exp", {add({"sigmoid", {pick()}})}}), add({"sigmoid", {pick()}})}});
      } else if (!wild && kind < 5) {
        add({random.pick({"divide", "igamma"}),
             {add({"sigmoid", {pick()}}), add({"exp", {add({"sigmoid", {pick()}})}})}});
      } else if (!wild) {
        const std::string op =
            random.pick({"add", "subtract", "reversesubtract", "multiply", "assign", "neg", "identity"});
        add({op, op == "neg" || op == "identity" ? std::vector{pick()} : std::vector{pick(), pick()}});
      } else if (kind == 2) {
        add({"cast", {pick()}, {static_cast<Long>(random.pick(kAllDataTypes))}});
      } else if (kind == 3) {
        add({"select", {pick(), pick(), pick()}});
      } else {
        add({row.name, row.inputs == 1 ? std::vector{pick()} : std::vector{pick(), pick()}});
      }
    } catch (const Error& error) {
      // A reduction may have left shapes that do not broadcast.
      if (error.status() != ND4J_STATUS_KERNEL_FAILURE) throw;
    }
    if (values.back().lengthOf() <= 4 * lengthOf(whole)) continue;
    values.pop_back();
    calls.pop_back();
  }
}

Arrays RandomFormula::evaluate(Arrays values) const {
  for (const Call& call : calls) values.push_back(resultOf(call, values));
  return values;
}

graph::Graph RandomFormula::build() const {
  graph::Graph built;
  std::vector<graph::Variable> values;
  for (const NDArray& input : inputs) {
    // Every other one leaves its extents open.
    values.push_back(built.placeholder(nameOf(values.size()), input.dataType(),
                                       values.size() % 2 == 0 ? extentsOf(input) : Extents(input.rankOf(), -1)));
  }
  for (const Call& call : calls) {
    std::vector<graph::Variable> operands;
    for (const int operand : call.operands) operands.push_back(values[operand]);
    const Arguments arguments{.i = call.integers,
                              .b = std::span(&call.keepDims, call.op.starts_with("reduce") ? 1 : 0)};
    values.push_back(built.apply(call.op, operands, arguments)[0].rename(nameOf(values.size())));
  }
  return built;
}

graph::NamedArrays RandomFormula::feeds(Device device) const {
  graph::NamedArrays named;
  for (const NDArray& input : inputs) named.emplace(nameOf(named.size()), input.to(device));
  return named;
}

std::ostream& operator<<(std::ostream& out, const RandomFormula& formula) {
  size_t value = 0;
  for (const NDArray& input : formula.inputs) out << 'v' << value++ << " = " << input.shape() << '\n';
  for (const Call& call : formula.calls) {
    out << 'v' << value++ << " = " << call.op << testing::PrintToString(call.operands)
        << testing::PrintToString(call.integers) << '\n';
  }
  return out;
}

}  // namespace sd::test
