#include "sd/Optimizer.h"

#include <cmath>
#include <set>

#include "fitting/Checkpoint.h"
#include "fitting/GpuStep.h"
#include "fitting/Variables.h"
#include "graph/model/Internals.h"
#include "graph/model/Training.h"
#include "graph/model/TrainingMode.h"
#include "graph/tape/Tape.h"
#include "graph/tape/TapeEntry.h"
#include "libnd4j/PendingWork.h"
#include "libnd4j/Types.h"
#include "ops/BuiltIns.h"

namespace sd::fitting {
namespace {

using graph::Internals;

NDArray widened(const NDArray& array) {
  return isNarrowFloat(array.dataType()) ? array.cast(DataType::FLOAT32) : array;
}

double sumOf(const NDArray& loss) { return widened(loss.detach()).sum().e<double>(0); }

Norm normOf(const NDArray& gradient) {
  const NDArray elements = widened(gradient);
  if (const auto norm = elements.norm2().e<double>(0); !std::isinf(norm)) return {norm, norm * Norm::kShrink};
  // The array's own type cannot hold the norm, or an element is infinite.
  const auto largest = elements.abs().max().e<double>(0);
  const auto multiple = (elements / largest).norm2().e<double>(0);
  return {largest * multiple, largest * Norm::kShrink * multiple};
}

/// Takes the step variable by variable, unless the ruling objects. With `ownsGradients`, it may overwrite those.
Ruling stepOneByOne(const Rule& rule, const NDArray& loss, const std::vector<Moving>& variables, bool ownsGradients) {
  std::vector<GradientFacts> facts;
  for (const Moving& one : variables)
    facts.push_back({normOf(one.gradient), normLimitOf(rule, one.variable.dataType())});
  const auto fold = [&](auto state, auto termOf, auto merge) {
    for (int i = 0; i < std::ssize(facts); ++i) state = merge(state, termOf(i));
    return state;
  };
  const Ruling ruling = ruleOn(
      sumOf(loss), rule.clipNorm, [&](int i) { return facts[i]; }, fold);
  if (ruling.objection != Ruling::Objection::None) return ruling;
  std::vector<Update> updates;
  for (const auto& [variable, gradient, memory] : variables) {
    updates.emplace_back(rule, variable, ruling.root == 1 ? gradient : widened(gradient) * ruling.root * ruling.root,
                         ownsGradients, *memory);
  }
  for (Update& update : updates) update.run(ruling.share);
  return ruling;
}

}  // namespace

class Optimizer::Trainer {
 public:
  /// A graph's variable, or else a tracked array.
  struct Trained {
    std::optional<graph::Variable> variable;
    std::optional<NDArray> tracked;
    Memory memory = {};

    std::string name;
    bool isUndecided = false;
    /// Whether it is the mean or the variance of a batch norm in training, which a step moves towards the batch's.
    bool isStatistic = false;

    NDArray array() const { return variable.has_value() ? variable->value() : tracked->detach(); }
  };

  explicit Trainer(const Rule& given) : rule(given) { requireValid(rule); }

  double stepGraph(const graph::NamedArrays& feeds) {
    if (!loss.has_value()) refuse("this optimiser is over tracked arrays, so a step takes their loss, and no feeds");
    followGraph();
    const std::vector<Trained*> moving = unfrozen();
    if (!prepared.has_value()) {
      request = {.outputs = {loss->name()}, .losses = {loss->name()}};
      for (const Trained* one : moving) request.gradients.push_back(one->variable->name());
      for (const Trained& one : trained) {
        if (one.isStatistic) request.outputs.push_back(one.variable->name());
      }
      prepared = Internals::prepareStep(Internals::modelOf(*loss), request);
    }
    for (const std::string& name : request.gradients) {
      if (feeds.contains(name)) refuse("'", name, "' is fed, so it cannot be trained; freeze it");
    }
    // Once handed out, a variable is not packed, which would not pay for one step.
    Device device = Device::host();
    for (const Trained* one : moving) device = one->array().device();
    graph::NamedArrays counted;
    if (hasDropout_) (counted = feeds).emplace(graph::kStepName, NDArray::scalar(steps));
    const graph::NamedArrays& all = hasDropout_ ? counted : feeds;
    const graph::Results results =
        device.isHost() ? prepared->run(all) : prepared->runOnStream(deviceStreams().ownStream(), all);
    std::vector<std::optional<NDArray>> gradients;
    for (const std::string& name : request.gradients) gradients.emplace_back(results.gradients.at(name));
    requireFiniteStatistics(results.outputs);
    const double before = descend(results.outputs.at(request.outputs[0]), moving, gradients);
    auto name = request.outputs.begin();
    for (const Trained& one : trained) {
      if (one.isStatistic) one.array().assign(results.outputs.at(*++name));
    }
    return before;
  }

  /// A variance may overflow its type while the loss stays finite. A GPU is waited for once.
  void requireFiniteStatistics(const graph::NamedArrays& outputs) const {
    std::vector<NDArray> flags;
    for (const std::string& name : std::span(request.outputs).subspan(1))
      flags.push_back(outputs.at(name).isFinite().all());
    if (flags.empty()) return;
    const std::vector<bool> areFinite =
        flags[0].stack(0, std::span(flags).subspan(1)).to(Device::host()).toVector<bool>();
    if (const auto first = std::ranges::find(areFinite, false); first != areFinite.end())
      refuse("the statistic '", request.outputs[1 + (first - areFinite.begin())],
             "' would not be finite, so no step was taken; look for huge or missing values in the data");
  }

  double stepTape(const NDArray& result) {
    if (loss.has_value()) refuse("this optimiser is over a graph, so a step takes its feeds, and no loss");
    const std::vector<Trained*> moving = unfrozen();
    std::vector<NDArray> leaves;
    for (const Trained* one : moving) leaves.push_back(*one->tracked);
    const std::vector<std::optional<NDArray>> gradients = graph::backwardTo(result, leaves);
    if (std::ranges::none_of(gradients, [](const auto& gradient) { return gradient.has_value(); }))
      refuse("the loss was computed from none of the optimiser's unfrozen arrays");
    return descend(result.detach(), moving, gradients);
  }

  /// Takes on what Graph::setTrainable and setTrainingMode have said since the last call.
  void followGraph() {
    if (!loss.has_value()) return;
    const std::shared_ptr<graph::SharedModel>& shared = Internals::modelOf(*loss);
    const std::scoped_lock lock(shared->mutex);
    graph::NamedModel& model = shared->model;
    if (!trained.empty() && seenChanges_ == model.trainingChanges.size() && seenMode_ == model.trainingMode) return;
    seenMode_ = model.trainingMode;
    const int lossIndex = Internals::indicesIn(shared, {*loss})[0];
    const std::vector<int> statistics = graph::movingStatistics(model, lossIndex);
    for (const int index : statistics) {
      if (graph::trainingOf(model.values[index]) == graph::Training::Frozen &&
          model.values[index].kind == graph::VariableType::Variable)
        continue;
      if (model.values[index].kind != graph::VariableType::Variable) ++shared->freedStatistics;
      // Only a variable can change, and no gradient is to move this one.
      graph::setTrainable(model, index, true);
      graph::setTrainable(model, index, false);
    }
    hasDropout_ = std::ranges::count(model.nodes, &builtIn(ops::BuiltIn::dropout_layer), &graph::Node::op) > 0;
    const std::span unseen = std::span(model.trainingChanges).subspan(seenChanges_);
    const std::set<int> changed(unseen.begin(), unseen.end());
    for (const int index : variablesBehind(model, {lossIndex})) {
      const graph::Value& value = model.values[index];
      const auto [place, isNew] = places_.try_emplace(index, trained.size());
      if (isNew) trained.push_back({Internals::variableAt(shared, index), {}, {}, value.name});
      Trained& one = trained[place->second];
      one.isStatistic = std::ranges::count(statistics, index) > 0;
      if (!isNew && !changed.contains(index)) continue;
      one.memory.frozen = value.training == graph::Training::Frozen;
      one.isUndecided = value.training == graph::Training::Undecided;
    }
    seenChanges_ = model.trainingChanges.size();
    prepared.reset();
  }

  void requireAllDecided() const {
    std::vector<std::string> undecided;
    for (const Trained& one : trained) {
      if (one.isUndecided) undecided.push_back(one.name);
    }
    requireDecided(undecided);
  }

  Trained& find(std::string_view name) {
    const auto found = std::ranges::find(trained, name, &Trained::name);
    if (found == trained.end()) refuse("the optimiser has no variable '", name, "'");
    return *found;
  }

  void restore(Checkpoint checkpoint) {
    followGraph();
    if (checkpoint.version == 1 && loss.has_value()) migrateFromVersion1(checkpoint);
    requireAllKnown(checkpoint);
    for (const Trained& one : trained) {
      const auto stored = checkpoint.entries.find(one.name);
      if (stored == checkpoint.entries.end()) refuse("the checkpoint has no variable '", one.name, "'");
      const NDArray own = one.array();
      NDArray& value = stored->second.value;
      requireFits(one.name, own.shape(), value);
      requireWritable(own);
      value = value.to(own.device());
    }
    if (loss.has_value()) settleInGraph(checkpoint);
    followGraph();
    for (Trained& one : trained) {
      Checkpoint::Entry& entry = checkpoint.entries.at(one.name);
      // A constant that has only now become a variable still has its value on the host.
      NDArray own = one.array();
      own.assign(entry.value.to(own.device()));
      one.memory = std::move(entry.memory);
    }
    rule = checkpoint.rule;
    steps = checkpoint.steps;
    prepared.reset();
  }

  Mutex mutex;
  Rule rule;
  Long steps = 0;
  std::vector<Trained> trained;
  std::optional<graph::Variable> loss;
  /// For the unfrozen variables.
  std::optional<graph::PreparedGraph> prepared;
  graph::Request request;

 private:
  static void requireFits(const std::string& name, const ShapeInfo& own, const NDArray& stored) {
    if (stored.dataType() != own.dataType() || stored.extents() != own.extents())
      refuse("'", name, "' is ", own, ", but the checkpoint's is ", stored.shape());
  }

  /// The graph's arrays that the loss depends on and that a checkpoint may hold, by name.
  std::map<std::string, int> listedArrays() const {
    std::map<std::string, int> arrays;
    if (!loss.has_value()) return arrays;
    const std::shared_ptr<graph::SharedModel>& shared = Internals::modelOf(*loss);
    const std::scoped_lock lock(shared->mutex);
    for (const int index : arraysBehind(shared->model, Internals::indicesIn(shared, {*loss}))) {
      const graph::Value& value = shared->model.values[index];
      if (graph::isListed(value)) arrays.emplace(value.name, index);
    }
    return arrays;
  }

  /// Refuses a value that is for none of the arrays, or does not fit a constant.
  void requireAllKnown(const Checkpoint& checkpoint) {
    const std::map<std::string, int> arrays = listedArrays();
    for (const auto& [name, entry] : checkpoint.entries) {
      if (!arrays.contains(name)) {
        find(name);
        continue;
      }
      graph::SharedModel& shared = *Internals::modelOf(*loss);
      const std::scoped_lock lock(shared.mutex);
      requireFits(name, shared.model.values[arrays.at(name)].array->shape(), entry.value);
    }
  }

  /// The checkpoint decides for constants and for undecided arrays. A variable that the graph has frozen stays so.
  void settleInGraph(Checkpoint& checkpoint) const {
    graph::SharedModel& shared = *Internals::modelOf(*loss);
    for (const auto& [name, index] : listedArrays()) {
      const auto stored = checkpoint.entries.find(name);
      if (stored == checkpoint.entries.end()) continue;
      bool& frozen = stored->second.memory.frozen;
      const std::scoped_lock lock(shared.mutex);
      const graph::Training training = shared.model.values[index].training;
      if (places_.contains(index) && training != graph::Training::Undecided) {
        frozen = frozen || training == graph::Training::Frozen;
        continue;
      }
      // Only a variable can take the stored value.
      graph::setTrainable(shared.model, index, true);
      graph::setTrainable(shared.model, index, !frozen);
    }
  }

  /// Release 0.2 trained initializers that an exporter had merged as one variable. Each now goes on from that
  /// variable's value and state, and is frozen if it is a batch norm's statistic.
  void migrateFromVersion1(Checkpoint& checkpoint) const {
    const std::map<std::string, std::string>& mergedInto = Internals::modelOf(*loss)->model.mergedInto;
    const std::map<std::string, int> arrays = listedArrays();
    for (const auto& [name, kept] : mergedInto) {
      if (!arrays.contains(name) || !checkpoint.entries.contains(kept)) continue;
      Checkpoint::Entry copy = checkpoint.entries.at(kept);
      for (NDArray& moment : copy.memory.moments) moment = moment.dup();
      copy.memory.frozen = copy.memory.frozen || !places_.contains(arrays.at(name));
      checkpoint.entries.emplace(name, std::move(copy));
    }
    // The loss may have read a merged initializer only under its other names.
    for (const auto& [name, kept] : mergedInto) {
      if (!arrays.contains(kept)) checkpoint.entries.erase(kept);
    }
  }

  std::vector<Trained*> unfrozen() {
    requireAllDecided();
    std::vector<Trained*> moving;
    for (Trained& one : trained) {
      if (!one.memory.frozen) moving.push_back(&one);
    }
    if (moving.empty()) refuse("all the optimiser's variables are frozen");
    return moving;
  }

  double descend(const NDArray& result, const std::vector<Trained*>& all,
                 const std::vector<std::optional<NDArray>>& gradients) {
    std::vector<Moving> moving;
    std::vector<std::string_view> names;
    moving.reserve(all.size());
    for (size_t i = 0; i < all.size(); ++i) {
      if (!gradients[i].has_value()) continue;
      moving.push_back({all[i]->array(), *gradients[i], &all[i]->memory});
      names.push_back(all[i]->name);
    }
    const Ruling ruling = GpuStep::suits(result, moving) ? gpuStep_.run(rule, result, moving)
                                                         : stepOneByOne(rule, result, moving, loss.has_value());

    using enum Ruling::Objection;
    constexpr const char* kCure = ", so no step was taken; look for such values in the data, or lower the rate";
    // The run knows what its check has found.
    if (ruling.objection == FailedCheck) waitFor(result);
    if (ruling.objection == Loss) refuse("the loss is ", ruling.loss, kCure);
    if (ruling.objection == Gradient) refuse("the gradient of '", names[ruling.variable], "' is not finite", kCure);
    if (ruling.objection == TooLargeToSquare)
      refuse("the gradient of '", names[ruling.variable],
             "' is too large for Adam to square, so no step was taken; clip it");
    ++steps;
    return ruling.loss;
  }

  GpuStep gpuStep_;
  /// For a graph: the place in `trained` of each of its variables, and the count of changes at which they were found.
  std::map<int, size_t> places_;
  size_t seenChanges_ = 0;
  std::optional<bool> seenMode_;
  /// Whether the graph has any. Its masks then follow from the count of steps, and so go on after a checkpoint.
  bool hasDropout_ = false;
};

Optimizer::Optimizer(const graph::Variable& loss, const Rule& rule) : trainer_(std::make_shared<Trainer>(rule)) {
  trainer_->loss = loss;
  trainer_->followGraph();
}

Optimizer::Optimizer(const graph::NamedArrays& tracked, const Rule& rule) : trainer_(std::make_shared<Trainer>(rule)) {
  if (tracked.empty()) refuse("an optimiser needs at least one array");
  std::map<const void*, std::string_view> seen;
  for (const auto& [name, array] : tracked) {
    const std::shared_ptr<graph::TapeTrack> track = graph::TapeTrack::of(array);
    if (track == nullptr || track->entry != nullptr) refuse("'", name, "' needs requireGradient() first");
    if (const auto [twin, isNew] = seen.emplace(track.get(), name); !isNew)
      refuse("'", twin->second, "' and '", name, "' are one array");
    trainer_->trained.push_back({{}, array, {}, name});
  }
}

double Optimizer::step(const graph::NamedArrays& feeds) {
  const std::scoped_lock lock(trainer_->mutex);
  return trainer_->stepGraph(feeds);
}

double Optimizer::step(const NDArray& loss) {
  const std::scoped_lock lock(trainer_->mutex);
  return trainer_->stepTape(loss);
}

Long Optimizer::steps() const {
  const std::scoped_lock lock(trainer_->mutex);
  return trainer_->steps;
}

double Optimizer::rate() const {
  const std::scoped_lock lock(trainer_->mutex);
  return trainer_->rule.rate;
}

void Optimizer::setRate(double rate) {
  requireValid({.rate = rate});
  const std::scoped_lock lock(trainer_->mutex);
  trainer_->rule.rate = rate;
}

void Optimizer::setFrozen(std::string_view name, bool frozen) {
  const std::scoped_lock lock(trainer_->mutex);
  trainer_->followGraph();
  Trainer::Trained& one = trainer_->find(name);
  one.isUndecided = false;
  if (std::exchange(one.memory.frozen, frozen) != frozen) trainer_->prepared.reset();
}

void Optimizer::save(const std::filesystem::path& file) const {
  const std::scoped_lock lock(trainer_->mutex);
  trainer_->followGraph();
  trainer_->requireAllDecided();
  Checkpoint checkpoint{trainer_->rule, trainer_->steps, {}};
  for (const Trainer::Trained& one : trainer_->trained)
    checkpoint.entries.emplace(one.name, Checkpoint::Entry{one.array(), one.memory});
  checkpoint.save(file);
}

void Optimizer::load(const std::filesystem::path& file) {
  Checkpoint checkpoint = Checkpoint::load(file);
  const std::scoped_lock lock(trainer_->mutex);
  within([&] { trainer_->restore(std::move(checkpoint)); }, file.string());
}

}  // namespace sd::fitting
