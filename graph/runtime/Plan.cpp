#include "graph/runtime/Plan.h"

#include <cstring>
#include <unordered_map>

#include "libnd4j/InlineArray.h"
#include "loops/kernels/EagerLowering.h"
#include "loops/program/Recorder.h"
#include "loops/program/Weight.h"
#include "ops/formulas/LoweringBuilder.h"

namespace sd::graph {
namespace {

using ops::Expression;

/// A dense array on the host, which may be the array itself.
NDArray onHost(const RunArray& given) {
  const NDArray array = given.elements().to(Device::host());
  return array.shape().isDense() && array.ordering() == 'c' ? array : denseCopy(array, array.dataType(), 'c');
}

bool haveSameBytes(const NDArray& a, const NDArray& b) {
  return a.isEmpty() || std::memcmp(a.buffer(), b.buffer(), a.lengthOf() * sizeOf(a.dataType())) == 0;
}

/// Lowers a segment's nodes into a recorder.
class SegmentLowering {
 public:
  SegmentLowering(const Subgraph& graph, Recorder& recorder, DeviceConstants& constants)
      : graph_(graph), recorder_(recorder), constants_(constants), builder_(recorder) {}

  void addInput(int value, const RunArray& given, const NDArray* elements) {
    define(value, builder_.add(recorder_.input(given.array, given.weight != nullptr), elements));
  }

  void lower(const Node& node, bool mustFold) {
    operands_.clear();
    for (const int input : node.inputs) operands_.push_back(expressionOf(input));
    const ops::Expressions outputs = builder_.apply(*node.op, operands_, node.parameters, mustFold);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] == kNone) continue;
      if (i >= outputs.size()) refuse("the op gives ", outputs.size(), " outputs");
      const Expression& output = *outputs[i];
      const schema::Cast declared{graph_.values[node.outputs[i]].type};
      define(node.outputs[i], output.dataType() == declared.type
                                  ? output
                                  : *builder_.apply(builtIn(ops::BuiltIn::cast), {output}, declared, mustFold)[0]);
    }
  }

  Tensor tensorOf(int value) { return builder_.tensorOf(expressionOf(value)); }

 private:
  Expression define(int value, const Expression& expression) {
    const bool wasTypedAsArray = !graph_.values[value].extents.has_value();
    return expressions_.emplace(value, wasTypedAsArray ? builder_.typedAsArray(expression) : expression).first->second;
  }

  Expression expressionOf(int value) {
    if (const auto found = expressions_.find(value); found != expressions_.end()) return found->second;
    const Value& constant = graph_.values[value];
    const Device device = recorder_.device;
    // A short list may be only a parameter, which no kernel reads.
    if (device.isHost() || constant.array->lengthOf() <= kMaxRank)
      return define(value, builder_.weight(constant.array, constant.weight));
    const Tensor tensor = recorder_.weight(constants_.copyOf(*constant.array, device), nullptr);
    return define(value, builder_.add(tensor, constant.array.get()));
  }

  const Subgraph& graph_;
  Recorder& recorder_;
  DeviceConstants& constants_;
  ops::LoweringBuilder builder_;
  /// By the graph's values.
  std::unordered_map<int, Expression> expressions_;
  std::vector<Expression> operands_;
};

void appendOnce(std::vector<std::string_view>& seen, std::string_view name, std::string& text) {
  if (!name.empty() && std::ranges::count(seen, name) == 0)
    (text += text.empty() ? "" : " + ") += seen.emplace_back(name);
}

}  // namespace

NDArray RunArray::elements() const { return weight == nullptr ? array : weight->plain(); }

Plan::Plan(const Subgraph& graph, const Segment& segment, const RunArrays& arrays, Device device,
           DeviceConstants& constants)
    : graph_(graph), device_(device) {
  inputs_.reserve(segment.inputs.size());
  for (const Segment::Input& input : segment.inputs) {
    const auto& [array, weight] = arrays[input.place];
    inputs_.push_back({PackedShape(array.shape()), array.device(), Recorder::startOf(array), weight != nullptr});
    if (input.isParameter) inputs_.back().elements = std::make_unique<const NDArray>(onHost(arrays[input.place]).dup());
  }
  try {
    program_.emplace(record(segment, arrays, constants), graph.fuses);
  } catch (const ops::NeedsElements&) {
    // The plan stays without a program, and remembers that for these inputs.
  }
}

Recording Plan::record(const Segment& segment, const RunArrays& arrays, DeviceConstants& constants) const {
  Recorder recorder(device_);
  recorder.allowsBFloat16 = graph_.allowsBFloat16;
  SegmentLowering lowering(graph_, recorder, constants);
  for (size_t i = 0; i < inputs_.size(); ++i)
    lowering.addInput(segment.inputs[i].value, arrays[segment.inputs[i].place], inputs_[i].elements.get());
  for (int index = 0; index < std::ssize(segment.nodes); ++index) {
    const Node& node = *segment.nodes[index];
    recorder.startOp(index);
    graph_.naming(node, [&] { lowering.lower(node, segment.mustFold[index]); });
  }
  recorder.startOp(kNone);
  for (const Segment::Output& output : segment.outputs) recorder.addResult(lowering.tensorOf(output.value));
  return std::move(recorder).finish();
}

bool Plan::suits(const Segment& segment, const RunArrays& arrays, Device device) const {
  for (size_t turn = 0; turn < inputs_.size(); ++turn) {
    const size_t i = turn == 0 ? lastUnsuited_ : turn == lastUnsuited_ ? 0 : turn;
    const Signature& own = inputs_[i];
    const RunArray& given = arrays[segment.inputs[i].place];
    const NDArray& array = given.array;
    if (!own.shape.describes(array.shape()) || array.device() != own.device || Recorder::startOf(array) != own.start ||
        (given.weight != nullptr) != own.isWeight ||
        (own.elements != nullptr && !haveSameBytes(*own.elements, onHost(given)))) {
      lastUnsuited_ = i;
      return false;
    }
  }
  return device == device_ && usableThreads() == threads_;
}

template <class Work>
void Plan::namingSteps(const Segment& segment, Work work) const {
  try {
    work();
  } catch (const StepError& error) {
    if (error.origin == kNone) throw Error(error);
    const Node& node = *segment.nodes[error.origin];
    graph_.naming(node, [&] { refuseWith(error.status(), node.op->name(), ": ", error.what()); });
  }
}

std::optional<PendingWork::Checks> Plan::run(const Segment& segment, RunArrays& arrays, Workspace& workspace,
                                             Report* report) const {
  InlineArray<ProgramInput, 256> inputs(inputs_.size());
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const RunArray& given = arrays[segment.inputs[i].place];
    inputs[i] = {&given.array, given.weight.get()};
  }
  const std::vector<Long>& sizes = program_->blockSizes();
  InlineArray<std::byte*, 256> blocks(sizes.size());
  blocks[0] = workspace.take(0, sizes[0]).get();
  const auto takeArray = [&](size_t number, int block, const ShapeInfo& shape) {
    const std::shared_ptr<std::byte>& memory = workspace.take(block, sizes[number]);
    return NDArray(blocks[number] = memory.get(), shape, device_, memory);
  };
  for (size_t i = 0; i < segment.outputs.size(); ++i)
    arrays.push_back({takeArray(i + 1, segment.outputs[i].block, program_->resultShapes()[i].unpacked())});
  std::optional<PendingWork::Checks> checks;
  if (program_->verdictCount() > 0) {
    const NDArray verdicts =
        takeArray(sizes.size() - 1, Workspace::kVerdictBlock, ShapeInfo(DataType::UINT8, {sizes.back()}));
    checks = {verdicts, [plan = shared_from_this(), &segment, verdicts] {
                std::vector<Verdict> found(plan->program_->verdictCount());
                readOnHost(Tensor(verdicts), found.data());
                plan->namingSteps(segment, [&] { plan->program_->verify(found); });
              }};
  }

  const RunMemory memory{{inputs.data(), inputs_.size()}, {blocks.data(), sizes.size()}};
  std::vector<double> seconds;
  namingSteps(segment, [&] {
    if (report != nullptr || device_.isHost()) return program_->run(memory, report == nullptr ? nullptr : &seconds);
    workspace.replayOf(shared_from_this()).run(*program_, memory, device_);
  });
  if (report != nullptr) addReports(segment, seconds, *report);
  return checks;
}

void Plan::addReports(const Segment& segment, ListView<double> seconds, Report& report) const {
  for (size_t i = 0; i < seconds.size(); ++i) {
    const Step& step = program_->steps()[i];
    StepReport& own = report.emplace_back(
        StepReport{.arenaBytes = program_->blockSizes()[0], .domain = step.domain, .seconds = seconds[i]});
    std::vector<std::string_view> kernels;
    for (const PlacedKernel* part : {&step.main, &step.elements, &step.rows})
      appendOnce(kernels, part->name, own.kernels);
    std::vector<std::string_view> ops;
    for (const int origin : step.origins) {
      appendOnce(ops, origin == kNone ? std::string_view("copy") : segment.nodes[origin]->op->name(), own.ops);
      if (origin != kNone) own.node = graph_.nameOf(*segment.nodes[origin]);
    }
  }
}

}  // namespace sd::graph
