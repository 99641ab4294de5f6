// Eager gradients. backward() makes graphs of the tape's entries, a section at a time, and runs their backward passes.
#include "graph/tape/Tape.h"

#include <algorithm>
#include <map>

#include "graph/autodiff/Differentiate.h"
#include "graph/passes/Passes.h"
#include "graph/runtime/Executor.h"
#include "graph/runtime/Interpreter.h"
#include "graph/tape/TapeEntry.h"
#include "ops/ElementJobs.h"

namespace sd::graph {
namespace {

/// This mutex guards what threads that share a tracked array can both reach: its gradient, and whether its entry is
/// spent.
constinit Mutex tapeMutex;
constinit uint64_t backwardPasses = 0;

/// Long enough that fusion loses nothing, and short enough that the graph takes little room beside the tape.
constexpr size_t kSectionLength = 2048;

/// A tracked array: an entry and one of its outputs, or the track of an array that requires a gradient.
using Key = std::pair<const void*, int>;

void requireTracked(const NDArray& array) {
  if (!array.isTracked())
    refuse(array.shape(),
           " was not computed from any array that requires a gradient; call requireGradient() on one first");
}

Key keyOf(const TapeTrack& track) {
  return {track.entry == nullptr ? static_cast<const void*>(&track) : track.entry.get(), track.output};
}

/// A gradient on its way from one section to an earlier one. Without one, nothing has flowed yet.
struct Pending {
  NDArray like;
  std::optional<NDArray> gradient = {};
  /// Set for an array that requires a gradient.
  std::shared_ptr<TapeTrack> leaf = {};
  bool isLoss = false;
};

struct Visit {
  std::shared_ptr<TapeEntry> entry;
  /// Shared, so that another thread's pass cannot free it.
  std::shared_ptr<const RecordedCall> call;
};

/// Some entries as a model in which every forward value is a constant.
class Section {
 public:
  /// With `wanted` arrays, the constants are tracked, for `record`.
  Section(std::span<const Visit> steps, std::map<Key, Pending>& pending, ListView<NDArray> wanted = {})
      : pending_(pending) {
    for (const NDArray& array : wanted) {
      const Tracked own{constant(array), nullptr};
      wanted_.push_back(values_.emplace(keyOf(*TapeTrack::of(array)), own).first->second.value);
    }
    for (const Visit& step : steps) addInputs(*step.call);
    for (size_t i = 0; i < steps.size(); ++i) addOutputs(steps[i], model_.nodes[i]);
  }

  /// What the section does not compute itself gets its share of the gradients.
  void run() {
    std::vector<int> wanted;
    for (const auto& [key, tracked] : values_) {
      wanted.push_back(tracked.value);
      seed(tracked.value, key);
    }
    const std::vector<int> gradients = propagate(model_, seeds_, wanted);
    std::vector<int> results;
    std::copy_if(gradients.begin(), gradients.end(), std::back_inserter(results), [](int one) { return one != kNone; });
    std::vector<Pending*> receivers;
    for (size_t i = 0; const auto& [key, tracked] : values_) {
      const NDArray like = NDArray::withoutData(model_.values[tracked.value].array->shape());
      Pending& own = pending_.try_emplace(key, Pending{like, {}, tracked.leaf}).first->second;
      if (gradients[i++] != kNone) receivers.push_back(&own);
    }
    Executor executor(neededFor(std::move(results)));
    const std::vector<NDArray> arrays = executor.run({}, executor.deviceOf({}));
    for (size_t i = 0; i < arrays.size(); ++i) receivers[i]->gradient = arrays[i];
  }

  /// Runs the backward pass op by op, which puts it on the tape. A wanted array that nothing flows into has none.
  std::vector<std::optional<NDArray>> record(Device device) {
    for (const auto& [key, tracked] : values_) seed(tracked.value, key);
    const std::vector<int> gradients = propagate(model_, seeds_, wanted_);
    std::vector<int> results;
    std::copy_if(gradients.begin(), gradients.end(), std::back_inserter(results), [](int one) { return one != kNone; });
    const Subgraph graph = neededFor(results);
    std::vector<const Node*> nodes;
    for (const Node& node : graph.nodes) nodes.push_back(&node);
    const std::vector<NDArray> arrays = interpret(graph, nodes, {}, results, device);
    std::vector<std::optional<NDArray>> all;
    for (auto array = arrays.begin(); const int gradient : gradients)
      all.push_back(gradient == kNone ? std::nullopt : std::optional(*array++));
    return all;
  }

 private:
  struct Tracked {
    int value;
    std::shared_ptr<TapeTrack> leaf;
  };

  Subgraph neededFor(std::vector<int> results) {
    Subgraph graph{std::move(model_), std::move(results)};
    removeDeadNodes(graph);
    return graph;
  }

  int constant(const NDArray& array) { return model_.add(Value::holding("", VariableType::Constant, array)); }

  /// Some of those who saved an array may have saved only its shape.
  void learn(int value, const SavedArray& saved, std::shared_ptr<TapeTrack> track) {
    if (!saved.hasElements()) return;
    NDArray array = saved.array();
    if (!wanted_.empty()) ArrayInternals::setTrack(array, std::move(track));
    model_.values[value].array = std::make_shared<const NDArray>(array);
  }

  void addInputs(const RecordedCall& call) {
    Node node{call.op, {}, {}, call.parameters == nullptr ? ops::Parameters() : *call.parameters};
    for (const auto& [saved, track] : call.inputs) {
      const auto known = track == nullptr ? values_.end() : values_.find(keyOf(*track));
      const int value =
          node.inputs.emplace_back(known == values_.end() ? constant(saved.array()) : known->second.value);
      if (track == nullptr) continue;
      values_.emplace(keyOf(*track), Tracked{value, track->entry == nullptr ? track : nullptr});
      if (known != values_.end() || !wanted_.empty()) learn(value, saved, track);
    }
    model_.nodes.push_back(std::move(node));
  }

  void addOutputs(const Visit& step, Node& node) {
    const std::vector<SavedArray>& saved = step.call->outputs;
    for (int i = 0; i < std::max<int>(1, static_cast<int>(saved.size())); ++i) {
      if (!node.op->wantsOutput(node.parameters, i)) {
        node.outputs.push_back(kNone);
        continue;
      }
      const Key key{step.entry.get(), i};
      const auto inside = values_.extract(key);
      const auto outside = pending_.find(key);
      const int value = inside                      ? inside.mapped().value
                        : outside != pending_.end() ? constant(outside->second.like)
                                                    : constant(saved.at(i).array());
      if (!saved.empty()) learn(value, saved[i], TapeTrack::make(step.entry, i, saved[i].device()));
      node.outputs.push_back(value);
      seed(value, key);
      pending_.erase(key);
    }
  }

  void seed(int value, const Key& key) {
    const auto found = pending_.find(key);
    if (found == pending_.end()) return;
    const Pending& own = found->second;
    if (own.gradient.has_value() || own.isLoss) seeds_.push_back({value, own.isLoss ? kNone : constant(*own.gradient)});
  }

  std::map<Key, Pending>& pending_;
  Model model_;
  /// Once the outputs are added, only those that come from outside.
  std::map<Key, Tracked> values_;
  std::vector<Seed> seeds_;
  std::vector<int> wanted_;
};

/// The entries that a loss came from, each after those that it reads. Unless it finishes, they stay on the tape.
class Unwinding {
 public:
  enum class Calls { Spend, Keep };

  Unwinding(const NDArray& loss, Calls calls) : mustRestore_(calls == Calls::Spend) {
    requireTracked(loss);
    const std::shared_ptr<TapeTrack> track = TapeTrack::of(loss);
    pending_.emplace(keyOf(*track), Pending{loss.detach(), {}, track->entry == nullptr ? track : nullptr, true});
    const std::scoped_lock lock(tapeMutex);
    collect(track->entry);
    for (const Visit& step : steps_) {
      if (calls == Calls::Spend && step.call->isSpentByBackward()) step.entry->call = nullptr;
    }
  }
  Unwinding(const Unwinding&) = delete;
  Unwinding& operator=(const Unwinding&) = delete;

  ~Unwinding() {
    if (!mustRestore_) return;
    const std::scoped_lock lock(tapeMutex);
    for (const Visit& step : steps_) step.entry->call = step.call;
  }

  void run() {
    for (size_t end = steps_.size(); end > 0; end -= std::min(end, kSectionLength))
      Section(std::span(steps_).first(end).last(std::min(end, kSectionLength)), pending_).run();
    for (auto& [key, own] : pending_) own.gradient = finalGradient(own);
    const std::scoped_lock lock(tapeMutex);
    for (const auto& [key, own] : pending_) own.leaf->gradient = std::make_unique<NDArray>(*own.gradient);
    mustRestore_ = false;
  }

  /// What `run` gave an array.
  std::optional<NDArray> gradientOf(const NDArray& leaf) const {
    const auto found = pending_.find(keyOf(*TapeTrack::of(leaf)));
    return found == pending_.end() ? std::nullopt : found->second.gradient;
  }

  std::vector<std::optional<NDArray>> record(ListView<NDArray> wanted, Device device) {
    return Section(steps_, pending_, wanted).record(device);
  }

 private:
  /// An entry is added when it is met for the second time, by which time those that it reads are there.
  void collect(const std::shared_ptr<TapeEntry>& last) {
    const uint64_t visit = ++backwardPasses;
    std::vector<std::pair<const std::shared_ptr<TapeEntry>*, bool>> stack{{&last, false}};
    while (!stack.empty()) {
      const std::shared_ptr<TapeEntry>& entry = *stack.back().first;
      const bool again = stack.back().second;
      stack.pop_back();
      if (again) steps_.push_back({entry, entry->call});
      if (entry == nullptr || std::exchange(entry->visit, visit) == visit) continue;
      if (entry->call == nullptr) refuse("an earlier backward() has freed the tape that this array came from");
      stack.emplace_back(&entry, true);
      for (const RecordedCall::Input& input : entry->call->inputs) {
        if (input.track != nullptr) stack.emplace_back(&input.track->entry, false);
      }
    }
  }

  /// A host scalar may have gone into a call on a GPU.
  static NDArray finalGradient(const Pending& leaf) {
    const DataType type = leaf.like.dataType();
    if (!leaf.gradient.has_value())
      return NDArray::uninitialized(leaf.like.shape(), leaf.leaf->device).assign(leaf.isLoss);
    return (leaf.gradient->dataType() == type ? *leaf.gradient : leaf.gradient->cast(type)).to(leaf.leaf->device);
  }

  std::vector<Visit> steps_;
  std::map<Key, Pending> pending_;
  bool mustRestore_;
};

}  // namespace

std::vector<NDArray> trackedGradients(const NDArray& y, ListView<NDArray> xs) {
  std::ranges::for_each(xs, requireTracked);
  if (xs.empty()) return {};
  std::vector<NDArray> gradients;
  for (const std::optional<NDArray>& sum : Unwinding(y, Unwinding::Calls::Keep).record(xs, y.device())) {
    const NDArray& x = xs[gradients.size()];
    const NDArray gradient = !sum.has_value()                  ? NDArray(x.dataType(), {})
                             : sum->dataType() == x.dataType() ? *sum
                                                               : sum->cast(x.dataType());
    // A constant gradient is tracked too, so that it can be differentiated.
    gradients.push_back(gradient.isTracked() ? gradient : x.filledWith(gradient.to(x.device())));
  }
  return gradients;
}

std::vector<std::optional<NDArray>> backwardTo(const NDArray& loss, ListView<NDArray> leaves) {
  Unwinding unwinding(loss, Unwinding::Calls::Spend);
  unwinding.run();
  std::vector<std::optional<NDArray>> gradients;
  for (const NDArray& leaf : leaves) gradients.push_back(unwinding.gradientOf(leaf));
  return gradients;
}

}  // namespace sd::graph

namespace sd {

NDArray& NDArray::requireGradient() {
  requireFloatGradient(dataType());
  if (!isTracked()) graph::TapeTrack::attach(*this, nullptr, 0);
  if (graph::TapeTrack::of(*this)->entry != nullptr)
    refuse(shape_, " was computed from a tracked array; detach() it first");
  return *this;
}

void NDArray::backward() const { graph::backwardTo(*this, {}); }

NDArray NDArray::gradient() const {
  const std::scoped_lock lock(graph::tapeMutex);
  if (!isTracked() || graph::TapeTrack::of(*this)->entry != nullptr) {
    refuse(shape_,
           " has no gradient: only an array on which requireGradient() was called gets one. For a result, "
           "there is loss.differentiate(result)");
  }
  if (graph::TapeTrack::of(*this)->gradient == nullptr)
    refuse(shape_, " has no gradient yet: call backward() on a result that was computed from it");
  return *graph::TapeTrack::of(*this)->gradient;
}

}  // namespace sd
