#include <iomanip>
#include <set>
#include <sstream>

#include "graph/model/Feeds.h"
#include "graph/model/TrainingMode.h"
#include "graph/runtime/Executor.h"
#include "graph/runtime/Prepare.h"
#include "libnd4j/Printable.h"
#include "loops/program/Weight.h"
#include "ops/declarable/control/Control.h"

namespace sd::graph {
static_assert(kDefaultLoopLimit == ops::TurnLimit::kDefault);

namespace {

/// The outputs of the nodes that take their training form.
std::set<int> layersInTraining(SharedModel& shared, bool isStep) {
  const std::scoped_lock lock(shared.mutex);
  std::set<int> layers;
  for (const Node& node : shared.model.nodes) {
    if (isInTraining(shared.model, node, isStep)) layers.insert(node.outputs[0]);
  }
  return layers;
}

RunSettings settingsOf(SharedModel& shared) {
  const std::scoped_lock lock(shared.mutex);
  return shared.model.settings;
}

Subgraph copyFor(SharedModel& shared, const Request& request, const std::set<int>& inTraining,
                 const RunSettings& settings) {
  const std::scoped_lock lock(shared.mutex);
  const NamedModel& named = shared.model;
  Subgraph graph{static_cast<const Model&>(named), named.findAll(request.outputs), named.findAll(request.gradients)};
  if (!graph.wanted.empty()) graph.losses = request.losses.empty() ? named.losses : named.findAll(request.losses);
  graph.inTraining = inTraining;
  graph.fuses = request.fuse;
  graph.allowsBFloat16 = settings.allowsBFloat16;
  return graph;
}

std::string describeSteps(const Report& report) {
  size_t kernelsWidth = 0;
  for (const StepReport& step : report) kernelsWidth = std::max(kernelsWidth, step.kernels.size());
  std::ostringstream text;
  int segment = kNone;
  int segments = 0;
  int steps = 0;
  for (const StepReport& step : report) {
    if (std::exchange(segment, step.segment) != step.segment)
      text << "Segment " << ++segments << ", with " << step.arenaBytes << " bytes of working memory\n";
    text << std::right << std::setw(6) << ++steps << "  " << std::left << std::setw(static_cast<int>(kernelsWidth))
         << step.kernels << "  " << printable(step.ops);
    if (!step.domain.empty()) text << " over " << ListView<Long>(step.domain);
    if (!step.node.empty()) text << ", for '" << printable(step.node) << "'";
    text << '\n';
  }
  return text.str();
}

}  // namespace

class PreparedGraph::Runner : public std::enable_shared_from_this<Runner> {
 public:
  Runner(std::shared_ptr<SharedModel> shared, Request request, std::set<int> inTraining, RunSettings settings)
      : shared_(std::move(shared)),
        request_(std::move(request)),
        inTraining_(std::move(inTraining)),
        settings_(settings),
        freedStatistics_(shared_->freedStatistics),
        executor_(prepared(copyFor(*shared_, request_, inTraining_, settings_))) {
    for (const Value& value : executor_.graph().values) {
      if (value.kind == VariableType::Placeholder || value.kind == VariableType::Variable) feedable_.insert(value.name);
      if (value.kind == VariableType::Placeholder)
        inputsHint_ += (inputsHint_.empty() ? "; it takes '" : ", '") + value.name + "'";
    }
  }

  /// Constants are folded in. So once statistics that were constants have begun to move, a successor does the runs.
  Runner& current() {
    if (freedStatistics_ == shared_->freedStatistics) return *this;
    const std::scoped_lock lock(successorMutex_);
    if (successor_ == nullptr) successor_ = std::make_shared<Runner>(shared_, request_, inTraining_, settings_);
    return successor_->current();
  }

  Results run(const NamedArrays& feeds, Report* report = nullptr) {
    const ops::TurnLimit limit(settings_.loopLimit);
    auto [arrays, device] = sourcesFor(feeds);
    return named(executor_.run(std::move(arrays), device, report));
  }

  Results queue(void* stream, const NamedArrays& feeds) {
    const ops::TurnLimit limit(settings_.loopLimit);
    auto [arrays, device] = sourcesFor(feeds);
    return named(executor_.queue(std::move(arrays), device, stream, shared_from_this()));
  }

  Report report(const NamedArrays& feeds) {
    Report steps;
    run(feeds, &steps);
    return steps;
  }

 private:
  struct Sources {
    RunArrays arrays;
    Device device;
  };

  Results named(std::vector<NDArray> arrays) const {
    Results results;
    auto array = arrays.begin();
    for (const std::string& name : request_.outputs) results.outputs.emplace(name, std::move(*array++));
    for (const std::string& name : request_.gradients) results.gradients.emplace(name, std::move(*array++));
    return results;
  }

  /// A graph that has been moved to a GPU runs there, and takes its feeds along.
  Sources sourcesFor(const NamedArrays& feeds) const {
    Sources sources = givenSources(feeds);
    if (sources.device.isHost()) {
      sources.device = executor_.deviceOf(sources.arrays);
      return sources;
    }
    for (RunArray& source : sources.arrays) {
      const bool staysAsArgument = source.array.device().isHost() && source.array.lengthOf() <= 1;
      if (!staysAsArgument) source = {source.elements().to(sources.device)};
    }
    return sources;
  }

  /// With the device that the graph has been moved to.
  Sources givenSources(const NamedArrays& feeds) const {
    for (const auto& [name, array] : feeds) {
      if (!feedable_.contains(name))
        refuse("the graph has no placeholder or variable '", name, "' to feed", inputsHint_);
    }
    RunArrays arrays = executor_.newArrays();
    const std::scoped_lock lock(shared_->mutex);
    for (const int index : executor_.sources()) {
      const Value& source = executor_.graph().values[index];
      const auto fed = feeds.find(source.name);
      if (source.name == kStepName && source.kind == VariableType::Placeholder) {
        arrays.push_back({fed == feeds.end() ? NDArray::scalar(runs_++) : sourceArray(source, &fed->second, nullptr)});
        continue;
      }
      Value& current = shared_->model.values[index];
      if (fed == feeds.end()) keepAsWeight(current);
      arrays.push_back({sourceArray(source, fed == feeds.end() ? nullptr : &fed->second, current.array.get()),
                        fed == feeds.end() ? current.weight : nullptr});
    }
    return {std::move(arrays), shared_->model.device};
  }

  static void keepAsWeight(Value& value) {
    if (value.kind != VariableType::Variable || value.handedOut || value.weight != nullptr ||
        !Weight::suits(*value.array))
      return;
    value.weight = std::make_shared<Weight>(*value.array);
    value.array = std::make_shared<const NDArray>(NDArray::withoutData(value.array->shape()));
  }

  std::shared_ptr<SharedModel> shared_;
  Request request_;
  std::set<int> inTraining_;
  RunSettings settings_;
  int freedStatistics_;
  Executor executor_;
  Mutex successorMutex_;
  std::shared_ptr<Runner> successor_;
  std::set<std::string_view> feedable_;
  /// Lists the placeholders, for the refusal of a mistyped feed.
  std::string inputsHint_;
  /// Only runs with dropout count, under the model's lock.
  mutable Long runs_ = 0;
};

void Results::wait() const {
  for (const NamedArrays* arrays : {&outputs, &gradients}) {
    for (const auto& [name, array] : *arrays) waitFor(array);
  }
}

PreparedGraph::PreparedGraph(const std::shared_ptr<SharedModel>& model, const Request& request, bool isStep)
    : runner_(std::make_shared<Runner>(model, request, layersInTraining(*model, isStep), settingsOf(*model))) {}

Results PreparedGraph::run(const NamedArrays& feeds) const { return runner_->current().run(feeds); }

Results PreparedGraph::runOnStream(void* stream, const NamedArrays& feeds) const {
  return runner_->current().queue(stream, feeds);
}

std::map<std::string, double> PreparedGraph::profile(const NamedArrays& feeds) const {
  std::map<std::string, double> seconds;
  for (const StepReport& step : runner_->current().report(feeds)) seconds[step.ops] += step.seconds;
  return seconds;
}

std::string PreparedGraph::describePlan(const NamedArrays& feeds) const {
  return describeSteps(runner_->current().report(feeds));
}

}  // namespace sd::graph
