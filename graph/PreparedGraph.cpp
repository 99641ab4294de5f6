#include <algorithm>
#include <list>
#include <set>

#include "graph/Differentiate.h"
#include "graph/Executable.h"
#include "graph/Feeds.h"

namespace sd::graph {
namespace {

Subgraph subgraphFor(SharedModel& shared, const Request& request) {
  const std::scoped_lock lock(shared.mutex);
  const NamedModel& named = shared.model;
  Model model = static_cast<const Model&>(named);
  std::vector<int> results = named.findAll(request.outputs);
  if (!request.gradients.empty()) {
    const std::vector<int> losses = request.losses.empty() ? named.losses : named.findAll(request.losses);
    if (losses.empty()) refuse("gradients need a loss, but neither the request nor the graph names one");
    for (const int gradient : differentiate(model, losses, named.findAll(request.gradients)))
      results.push_back(gradient);
  }
  return {std::move(model), std::move(results)};
}

}  // namespace

class PreparedGraph::Runner {
 public:
  Runner(std::shared_ptr<SharedModel> shared, Request request)
      : shared_(std::move(shared)), request_(std::move(request)), graph_(subgraphFor(*shared_, request_)) {
    graph_.foldConstants();
    for (const Value& value : graph_.values) {
      if (value.kind == VariableType::Placeholder || value.kind == VariableType::Variable) feedable_.insert(value.name);
    }
  }

  Results run(const NamedArrays& feeds) {
    const std::vector<NDArray> sources = sourcesFor(feeds);
    Lease lease(*this, sources);
    const std::vector<NDArray> arrays = lease.executable->run(sources);
    Results results;
    auto array = arrays.begin();
    for (const std::string& name : request_.outputs) results.outputs.emplace(name, *array++);
    for (const std::string& name : request_.gradients) results.gradients.emplace(name, *array++);
    return results;
  }

 private:
  /// Beside one for each thread, for the odd shapes: a last batch, say.
  static constexpr size_t kSpareExecutables = 3;

  /// An executable that no other thread has.
  class Lease {
   public:
    Lease(Runner& runner, const std::vector<NDArray>& sources) : runner_(runner) {
      {
        const std::scoped_lock lock(runner.mutex_);
        const auto found = std::find_if(runner.idle_.begin(), runner.idle_.end(),
                                        [&](const auto& idle) { return idle->suits(sources); });
        if (found != runner.idle_.end()) held_.splice(held_.end(), runner.idle_, found);
      }
      if (held_.empty()) held_.push_back(std::make_unique<Executable>(runner.graph_, sources, runner.request_.fuse));
      executable = held_.front().get();
      const std::scoped_lock lock(runner.mutex_);
      runner.mostRuns_ = std::max(runner.mostRuns_, ++runner.runs_);
    }

    ~Lease() {
      const std::scoped_lock lock(runner_.mutex_);
      --runner_.runs_;
      auto& idle = runner_.idle_;
      idle.splice(idle.begin(), held_);
      if (idle.size() > runner_.mostRuns_ + kSpareExecutables) held_.splice(held_.end(), idle, std::prev(idle.end()));
    }

    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    Executable* executable;

   private:
    Runner& runner_;
    std::list<std::unique_ptr<Executable>> held_;
  };

  std::vector<NDArray> sourcesFor(const NamedArrays& feeds) const {
    for (const auto& [name, array] : feeds) {
      if (!feedable_.contains(name)) refuse("the graph has no placeholder or variable '", name, "' to feed");
    }
    std::vector<NDArray> sources;
    sources.reserve(graph_.sources.size());
    const std::scoped_lock lock(shared_->mutex);
    for (const int index : graph_.sources) {
      const Value& source = graph_.values[index];
      const auto fed = feeds.find(source.name);
      const Value& current = shared_->model.values[index];
      sources.push_back(sourceArray(source, fed == feeds.end() ? nullptr : &fed->second, current.array.get()));
    }
    return sources;
  }

  std::shared_ptr<SharedModel> shared_;
  Request request_;
  Subgraph graph_;
  std::set<std::string_view> feedable_;

  Mutex mutex_;
  /// The last used comes first.
  std::list<std::unique_ptr<Executable>> idle_;
  size_t runs_ = 0;
  size_t mostRuns_ = 0;
};

PreparedGraph::PreparedGraph(std::shared_ptr<SharedModel> model, const Request& request)
    : runner_(std::make_shared<Runner>(std::move(model), request)) {}

std::map<std::string, double> PreparedGraph::profile(const NamedArrays& feeds) const { run(feeds); return {}; }

Results PreparedGraph::run(const NamedArrays& feeds) const { return runner_->run(feeds); }

}  // namespace sd::graph
