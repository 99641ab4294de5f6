#include "fitting/DirectionalFunction.h"

namespace sd::fitting {

std::optional<DirectionalFunction::Product> DirectionalFunction::Product::of(const graph::Model& model,
                                                                             const graph::Node& node,
                                                                             const std::vector<bool>& varies) {
  const ops::OpDefinition& matmul = ops::builtIn(ops::BuiltIn::matmul);
  const std::vector<int>& in = node.inputs;
  std::optional<Product> product;
  if (node.op == &matmul) {
    const bool left = !varies[in[0]];
    product = {in[left ? 0 : 1], in[left ? 1 : 0], node.outputs[0], left, false};
  } else if (node.op == matmul.gradientOp() && (node.outputs[0] == graph::kNone) != (node.outputs[1] == graph::kNone)) {
    // The gradient of one factor is the product of the other's transpose with g.
    const bool left = node.outputs[0] == graph::kNone;
    product = {in[left ? 0 : 1], in[2], node.outputs[left ? 1 : 0], left, true};
  }
  if (!product.has_value() || varies[product->matrix] || !varies[product->other]) return std::nullopt;
  const auto rankOf = [&](int value) { return model.values[value].extents.value_or(graph::Extents()).size(); };
  const size_t rank = rankOf(product->other);
  const auto& p = node.parameters.as<schema::MatMul>();
  const bool isPlain = !p.transposeX && !p.transposeY && !p.transposeResult && p.alpha == 1;
  const bool fits = rankOf(product->matrix) == 2 && (rank == 1 || rank == 2) && rankOf(product->output) == rank;
  return isPlain && fits ? product : std::nullopt;
}

NDArray DirectionalFunction::Product::run(const NDArray& fixed, const NDArray& others) const {
  // With the fixed matrix on the right, all the directions are rows of one left factor.
  const auto oriented = [&](const NDArray& all) {
    return matrixIsLeft && all.rankOf() == 3 ? all.permute({0, 2, 1}) : all;
  };
  return oriented(oriented(others).matmul(matrixIsLeft != transposesMatrix ? fixed.transpose() : fixed));
}

void DirectionalFunction::Stage::prepare(Formula formula, const std::vector<size_t>& nodes) {
  if (outputs.empty()) return;
  std::map<int, int> placeholders;
  std::vector<int> values;
  for (const auto& [value, name] : inputs) {
    const graph::Value like = formula.model.values[value];
    placeholders[value] =
        values.emplace_back(formula.model.add({"", graph::VariableType::Placeholder, like.type, like.extents}));
  }
  for (const size_t node : nodes) {
    for (int& input : formula.model.nodes[node].inputs) input = inputs.contains(input) ? placeholders[input] : input;
  }
  for (const auto& [value, name] : outputs) values.push_back(value);
  const auto [graph, names] = formula.toGraph(values);
  auto next = names.begin();
  arguments = *next++;
  for (auto& [value, name] : inputs) name = *next++;
  graph::Request request;
  for (auto& [value, name] : outputs) name = request.outputs.emplace_back(*next++);
  prepared = graph.prepare(request);
}

DirectionalFunction::DirectionalFunction(const Formula& formula, const graph::NamedArrays& data, Device device)
    : data_(data), device_(device), direction_(formula.direction), result_(formula.result), stages_(1) {
  const graph::Model& model = formula.model;
  const std::vector<bool> needed = model.neededFor({result_});
  const std::vector<bool> varies = dependentsOf(model, {direction_});
  // For each value that varies: the first stage that can read it, and whether that stage's nodes compute it.
  std::vector<size_t> stageOf(model.values.size());
  std::vector<bool> isFromNodes(model.values.size());
  std::vector<std::vector<size_t>> nodes(1);
  const auto provide = [&](int value) {
    if (isFromNodes[value]) stages_[stageOf[value]].outputs[value];
    if (!varies[value] && model.values[value].kind == graph::VariableType::Array) shared_.outputs[value];
  };
  for (size_t place = 0; place < model.nodes.size(); ++place) {
    const graph::Node& node = model.nodes[place];
    const auto isVarying = [&](int output) { return output != graph::kNone && output != direction_ && varies[output]; };
    if (!model.computesAny(node, needed) || std::ranges::none_of(node.outputs, isVarying)) continue;
    if (const std::optional<Product> product = Product::of(model, node, varies)) {
      const size_t stage = stageOf[product->other];
      stages_[stage].products.push_back(*product);
      provide(product->other);
      provide(product->matrix);
      if (const graph::Value& matrix = model.values[product->matrix]; matrix.kind != graph::VariableType::Array)
        fixed_.emplace(product->matrix, (matrix.array != nullptr ? *matrix.array : data.at(matrix.name)).to(device));
      stageOf[product->output] = stage + 1;
      stages_.resize(std::max(stages_.size(), stage + 2));
      nodes.resize(stages_.size());
      continue;
    }
    size_t stage = 0;
    for (const int input : node.inputs) stage = std::max(stage, stageOf[input]);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const int input = node.inputs[i];
      // Shapes are left to each stage's planner, which knows them without running anything.
      const bool isShape =
          node.roleOf(i) == ops::Role::Prototype || (node.roleOf(i) == ops::Role::Parameter && !varies[input]);
      const bool isOwn = isFromNodes[input] && stageOf[input] == stage;
      if (isShape || isOwn || model.values[input].kind != graph::VariableType::Array) continue;
      stages_[stage].inputs[input];
      provide(input);
    }
    nodes[stage].push_back(place);
    for (const int output : node.outputs) {
      if (output == graph::kNone) continue;
      stageOf[output] = stage;
      isFromNodes[output] = true;
    }
  }
  if (isFromNodes[result_] || !varies[result_]) stages_[stageOf[result_]].outputs[result_];
  shared_.prepare(formula, {});
  for (size_t stage = 0; stage < stages_.size(); ++stage) stages_[stage].prepare(formula, nodes[stage]);
}

void DirectionalFunction::moveTo(const Vector& point) {
  if (arguments_.has_value() && point == point_) return;
  Vector all = Vector::Zero(2 * point.size());
  all.head(point.size()) = point;
  const NDArray arguments = rowsOf(all).reshape({-1}).dup().to(device_);
  if (shared_.prepared.has_value()) {
    graph::NamedArrays feeds = data_;
    feeds.emplace(shared_.arguments, arguments);
    const graph::Results results = shared_.prepared->run(feeds);
    for (const auto& [value, name] : shared_.outputs) fixed_.insert_or_assign(value, results.outputs.at(name));
  }
  point_ = point;
  arguments_ = arguments;
}

DirectionalFunction::Arrays DirectionalFunction::runStages(const NDArray& directions) const {
  const Long count = directions.sizeAt(0);
  const auto oneOf = [](const NDArray& all, Long index) { return all.slice(0, index, 1).squeeze({0}); };
  Arrays stacks{{direction_, directions}};
  for (const Stage& stage : stages_) {
    graph::NamedArrays feeds = data_;
    feeds.emplace(stage.arguments, *arguments_);
    for (Long index = 0; index < count && stage.prepared.has_value(); ++index) {
      for (const auto& [value, name] : stage.inputs)
        feeds.insert_or_assign(name, stacks.contains(value) ? oneOf(stacks.at(value), index) : fixed_.at(value));
      const graph::Results results = stage.prepared->run(feeds);
      for (const auto& [value, name] : stage.outputs) {
        const NDArray& one = results.outputs.at(name);
        if (index == 0) {
          graph::Extents extents{count};
          extents.insert(extents.end(), one.extents().begin(), one.extents().end());
          stacks.emplace(value, NDArray::uninitialized(ShapeInfo(one.dataType(), extents), device_));
        }
        oneOf(stacks.at(value), index).assign(one);
      }
    }
    for (const Product& product : stage.products)
      stacks.emplace(product.output, product.run(fixed_.at(product.matrix), stacks.at(product.other)));
  }
  return stacks;
}

Matrix DirectionalFunction::operator()(const Vector& point, const Matrix& directions) {
  // A batch's stacks take about 16 MiB, or more if it takes that to keep a product busy.
  constexpr Long kStackedElements = 1 << 21;
  constexpr Long kMostStackedElements = 1 << 25;
  constexpr Long kBusyBatch = 64;
  moveTo(point);
  Matrix results;
  for (Long first = 0, count = 0; first < directions.cols(); first += count) {
    count = std::min<Long>(batch_, directions.cols() - first);
    const Arrays stacks = runStages(rowsOf(directions).slice(0, first, count).to(device_));
    const NDArray& rows = stacks.at(result_);
    if (first == 0) results.resize(rows.sizeAt(1), directions.cols());
    if (!rows.isEmpty()) rowsOf(results).slice(0, first, count).assign(rows.to(Device::host()));
    Long each = 1;
    for (const auto& [value, stack] : stacks) each += stack.lengthOf() / count;
    batch_ = std::max({Long{1}, kStackedElements / each, std::min(kBusyBatch, kMostStackedElements / each)});
  }
  return results;
}

}  // namespace sd::fitting
