#include <algorithm>
#include <list>
#include <set>

#include "graph/autodiff/Differentiate.h"
#include "graph/model/Feeds.h"
#include "graph/passes/Simplify.h"
#include "graph/runtime/Executable.h"
#include "libnd4j/DeviceMemory.h"
#include "loops/program/Weight.h"

namespace sd::graph {
namespace {

// A plan takes about 2 KB for each stage. So these hold one for each usual length of a sentence, in 16 MiB.
constexpr size_t kMostPlans = 128;
constexpr size_t kMostStages = 8192;
constexpr size_t kFewestPlans = 4;

Subgraph subgraphFor(SharedModel& shared, const Request& request) {
  const std::scoped_lock lock(shared.mutex);
  const NamedModel& named = shared.model;
  Model model = static_cast<const Model&>(named);
  std::vector<int> results = named.findAll(request.outputs);
  const std::vector<int> wanted = named.findAll(request.gradients);
  simplify(model, wanted);
  if (!wanted.empty()) {
    const std::vector<int> losses = request.losses.empty() ? named.losses : named.findAll(request.losses);
    if (losses.empty()) refuse("gradients need a loss, but neither the request nor the graph names one");
    for (const int gradient : differentiate(model, losses, wanted)) results.push_back(gradient);
  }
  return {std::move(model), std::move(results)};
}

}  // namespace

class PreparedGraph::Runner {
 public:
  Runner(std::shared_ptr<SharedModel> shared, Request request)
      : shared_(std::move(shared)), request_(std::move(request)), graph_(subgraphFor(*shared_, request_)) {
    graph_.optimize();
    for (const Value& value : graph_.values) {
      if (value.kind == VariableType::Placeholder || value.kind == VariableType::Variable) feedable_.insert(value.name);
    }
  }

  /// With a profile, each op waits for its own work.
  Results run(const NamedArrays& feeds, void* stream, Executable::Seconds* profile) {
    const Sources sources = sourcesFor(feeds);
    const std::shared_ptr<const Executable> plan = planFor(sources);
    WorkspacePool::Lease lease(workspaces_);
    std::vector<NDArray> arrays;
    const auto runPlan = [&] { arrays = plan->run(sources, lease.workspace(), profile); };
    profile == nullptr ? queueTogether(plan->device(), stream, runPlan) : runPlan();
    Results results;
    auto array = arrays.begin();
    for (const std::string& name : request_.outputs) results.outputs.emplace(name, *array++);
    for (const std::string& name : request_.gradients) results.gradients.emplace(name, *array++);
    return results;
  }

 private:
  std::shared_ptr<const Executable> planFor(const Sources& sources) {
    {
      const std::scoped_lock lock(mutex_);
      const auto found = std::ranges::find_if(plans_, [&](const auto& plan) { return plan->suits(sources); });
      if (found != plans_.end()) {
        plans_.splice(plans_.begin(), plans_, found);
        return *found;
      }
    }
    auto plan = std::make_shared<const Executable>(graph_, sources, request_.fuse);
    const std::scoped_lock lock(mutex_);
    plans_.push_front(plan);
    const size_t room = std::clamp(kMostStages / (plan->stageCount() + 1), kFewestPlans, kMostPlans);
    while (plans_.size() > room) plans_.pop_back();
    return plan;
  }

  Sources sourcesFor(const NamedArrays& feeds) const {
    for (const auto& [name, array] : feeds) {
      if (!feedable_.contains(name)) refuse("the graph has no placeholder or variable '", name, "' to feed");
    }
    Sources sources;
    sources.reserve(graph_.sources.size());
    const std::scoped_lock lock(shared_->mutex);
    for (const int index : graph_.sources) {
      const Value& source = graph_.values[index];
      const auto fed = feeds.find(source.name);
      Value& current = shared_->model.values[index];
      if (fed == feeds.end()) keepAsWeight(current);
      sources.push_back({sourceArray(source, fed == feeds.end() ? nullptr : &fed->second, current.array.get()),
                         fed == feeds.end() ? current.weight : nullptr});
    }
    return sources;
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
  Subgraph graph_;
  std::set<std::string_view> feedable_;

  Mutex mutex_;
  /// The last used comes first.
  std::list<std::shared_ptr<const Executable>> plans_;
  WorkspacePool workspaces_;
};

PreparedGraph::PreparedGraph(std::shared_ptr<SharedModel> model, const Request& request)
    : runner_(std::make_shared<Runner>(std::move(model), request)) {}

Results PreparedGraph::run(const NamedArrays& feeds) const { return runOnStream(nullptr, feeds); }

Results PreparedGraph::runOnStream(void* stream, const NamedArrays& feeds) const {
  return runner_->run(feeds, stream, nullptr);
}

std::map<std::string, double> PreparedGraph::profile(const NamedArrays& feeds) const {
  Executable::Seconds seconds;
  runner_->run(feeds, nullptr, &seconds);
  return seconds;
}

}  // namespace sd::graph
