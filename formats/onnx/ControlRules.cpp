// The rules of ONNX's If, Loop and Scan.

#include <limits>

#include "formats/import/Draft.h"
#include "formats/import/Idioms.h"
#include "formats/import/Translate.h"
#include "formats/onnx/Onnx.h"
#include "ops/declarable/control/Control.h"

namespace sd::importers::onnx {
namespace {

RegionParts translatedGraph(const Node& n, const char* attribute, ListView<PartialShape> inputs, BranchShapes inside) {
  return within([&] { return translateBranch(n.get<Branch>(attribute), inputs, n.opset, inside, rules()); }, "its ",
                attribute);
}

/// With a constant condition, the chosen branch takes the node's place.
Outputs branchWith(const Node& n, BranchShapes shapes) {
  const std::vector<Expression> inputs = n.inputs();
  const ListView<Expression> captured = std::span(inputs).subspan(1);
  std::vector<PartialShape> known = shapesOf(captured);
  for (PartialShape& shape : known) {
    if (shapes == BranchShapes::Hidden && shape.elements() == nullptr) shape = PartialShape::unranked(shape.type);
  }
  const auto region = [&](bool chosen) {
    return translatedGraph(n, chosen ? "then_branch" : "else_branch", known, shapes).region();
  };
  const NDArray* condition = n[0].shape().elements();
  if (condition == nullptr || condition->lengthOf() != 1)
    return callForAll(builtIn(n.op), inputs, schema::Control{{region(true), region(false)}});
  Outputs outputs;
  for (const std::optional<Expression>& output : region(condition->e<bool>(0))->emit(*n[0].builder, captured))
    outputs.push_back(*output);
  return outputs;
}

Outputs branch(const Node& n) {
  if (n.branchShapes() != BranchShapes::HiddenAtFirst) return branchWith(n, n.branchShapes());
  try {
    return branchWith(n, BranchShapes::Hidden);
  } catch (const Error&) {
    return branchWith(n, BranchShapes::Shown);
  }
}

/// ONNX's body also takes the condition, which is true whenever it runs. Without one to start with, it counts for
/// nothing.
std::shared_ptr<const ops::Region> loopBody(const Node& n, std::vector<PartialShape> shapes, BranchShapes inside) {
  const NDArray yes = NDArray::scalar(true);
  shapes.insert(shapes.begin() + 1, PartialShape(yes));
  RegionParts body = translatedGraph(n, "body", shapes, inside);
  if (!n.has(1) && !body.results.empty()) body.results[0] = body.inputs[1];
  body.inputs.erase(body.inputs.begin() + 1);
  return std::move(body).region();
}

/// If the body gives a state another rank, no state's rank is known. Says whether that is so.
bool forgetChangingRanks(const ops::Region& body, Long states, std::vector<PartialShape>& inputs) {
  const std::vector<PartialShape> results = body.infer(inputs);
  bool changes = false;
  for (Long i = 1; i <= states && i < std::ssize(results); ++i)
    changes = changes || (inputs[i].ranked && results[i].ranked && inputs[i].rank() != results[i].rank());
  for (Long i = 1; i <= states && changes; ++i) inputs[i] = PartialShape::unranked(inputs[i].type);
  return changes;
}

Outputs loop(const Node& n) {
  std::vector inputs{n.has(0) ? n[0] : n.constant(NDArray::scalar(std::numeric_limits<Long>::max())),
                     n.has(1) ? n[1] : n.constant(NDArray::scalar(true))};
  for (size_t i = 2; i < n.inputCount(); ++i) inputs.push_back(n[i]);
  schema::Control p{.states = std::ssize(inputs) - 2 - std::ssize(n.get<Branch>("body").captures)};
  std::vector<PartialShape> shapes = ops::regionInputsOf(builtIn(n.op), {shapesOf(inputs), p});
  p.regions = {loopBody(n, shapes, n.branchShapes())};
  // A sum that starts as a scalar takes the rank of its first term.
  if (n.branchShapes() == BranchShapes::HiddenAtFirst && forgetChangingRanks(*p.regions[0], p.states, shapes))
    p.regions = {loopBody(n, shapes, BranchShapes::Hidden)};
  return callForAll(builtIn(n.op), inputs, p);
}

/// The axis `from` becomes the axis `to`.
Expression withAxisMoved(const Expression& x, Long from, Long to) {
  if (from == to) return x;
  const PartialShape shape = x.shape();
  if (!shape.ranked) refuse("it cannot move an axis of an array whose rank is unknown");
  std::vector<int> axes;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axis != normalizeAxis(from, shape.rank())) axes.push_back(axis);
  }
  axes.insert(axes.begin() + normalizeAxis(to, shape.rank()), normalizeAxis(from, shape.rank()));
  return x.permute(axes);
}

schema::Control scanCountsOf(const Node& n, Long inputCount) {
  const Long own = inputCount - std::ssize(n.get<Branch>("body").captures);
  requireWithin(n.integer("num_scan_inputs"), 1, own, "num_scan_inputs");
  return {.states = own - n.integer("num_scan_inputs"), .sequences = n.integer("num_scan_inputs")};
}

Outputs scanOf(const Node& n, std::vector<Expression> inputs) {
  schema::Control p = scanCountsOf(n, std::ssize(inputs));
  const auto entry = [&](const char* attribute, Long index, Long count) {
    const std::vector<Long> list = n.list(attribute);
    if (!list.empty() && std::ssize(list) != count)
      refuse(attribute, " must have ", count, " numbers, not ", list.size());
    return list.empty() ? 0 : list[index];
  };
  for (Long i = 0; i < p.sequences; ++i) {
    Expression& sequence = inputs[p.states + i];
    sequence = withAxisMoved(sequence, entry("scan_input_axes", i, p.sequences), 0);
    if (entry(n.opset < 9 ? "directions" : "scan_input_directions", i, p.sequences) != 0)
      sequence = sequence.reverse({0});
  }
  p.regions = {
      translatedGraph(n, "body", ops::regionInputsOf(builtIn(n.op), {shapesOf(inputs), p}), n.branchShapes()).region()};
  Outputs outputs = callForAll(builtIn(n.op), inputs, p);
  for (Long i = 0, count = std::ssize(outputs) - p.states; i < count; ++i) {
    Expression& stack = outputs[p.states + i];
    if (entry("scan_output_directions", i, count) != 0) stack = stack.reverse({0});
    stack = withAxisMoved(stack, 0, entry("scan_output_axes", i, count));
  }
  return outputs;
}

/// In opset 8, the states and the sequences have a batch in front. So that is a scan of scans.
Outputs scan(const Node& n) {
  if (n.opset > 8) return scanOf(n, n.inputs());
  if (n.has(0)) throw Lack{"the sequence_lens of Scan"};
  std::vector<Expression> inputs;
  for (size_t i = 1; i < n.inputCount(); ++i) inputs.push_back(n[i]);
  const schema::Control inner = scanCountsOf(n, std::ssize(inputs));
  schema::Control p{.sequences = inner.states + inner.sequences};
  Draft draft;
  RegionParts body;
  std::vector<Expression> arguments;
  for (const PartialShape& shape : ops::regionInputsOf(builtIn(n.op), {shapesOf(inputs), p})) {
    graph::Value argument = graph::Value::computed(shape);
    argument.kind = graph::VariableType::Placeholder;
    argument.name = body.inputs.emplace_back(concatenate("argument ", arguments.size()));
    arguments.push_back(draft.add(argument));
  }
  for (const Expression& result : scanOf(n, arguments))
    draft.named(result, body.results.emplace_back(concatenate("result ", body.results.size())));
  body.model = std::move(draft).finish({});
  p.regions = {std::move(body).region()};
  return callForAll(builtIn(n.op), inputs, p);
}

// clang-format off
constexpr auto kControlRules = std::to_array<Rule>({
    {"If", BuiltIn::if_else, "1-", "then_branch else_branch", &branch},
    {"Loop", BuiltIn::loop, "0-", "body", &loop},
    {"Scan", BuiltIn::scan, "1-@8-", "body num_scan_inputs directions@8 scan_input_axes@9- scan_input_directions@9- "
     "scan_output_axes@9- scan_output_directions@9-", &scan},
});
// clang-format on

}  // namespace

Rules controlRules() { return kControlRules; }

}  // namespace sd::importers::onnx
