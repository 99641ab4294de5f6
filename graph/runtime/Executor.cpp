#include "graph/runtime/Executor.h"

#include "graph/runtime/Interpreter.h"
#include "graph/runtime/SegmentForm.h"
#include "libnd4j/DeviceStreams.h"

namespace sd::graph {
namespace {

// These limits hold a plan for each length up to 128 of a small int8 text model, which has 156 steps of about 6 KB.
constexpr size_t kMostPlans = 128;
constexpr size_t kMostSteps = 20480;
constexpr size_t kFewestPlans = 4;

}  // namespace

Executor::Executor(Subgraph graph)
    : graph_(std::move(graph)), sources_(graph_.sources()), segments_(graph_, sources_), plans_(segments_.all.size()) {
  for (const Value& value : graph_.values) {
    if (value.array != nullptr && constantsDevice_.isHost()) constantsDevice_ = value.array->device();
  }
  std::map<std::vector<Long>, size_t> firsts;
  for (const Segment& segment : segments_.all) {
    std::vector<Long> form = segments_.all.size() > 1 ? formOf(graph_, segment) : std::vector<Long>();
    firstOfForm_.push_back(form.empty() ? firstOfForm_.size()
                                        : firsts.emplace(std::move(form), firstOfForm_.size()).first->second);
  }
}

RunArrays Executor::newArrays() const {
  RunArrays arrays;
  arrays.reserve(segments_.placeCount);
  return arrays;
}

std::vector<NDArray> Executor::run(RunArrays arrays, Device device, Report* report) {
  WorkspacePool::Lease lease(workspaces_);
  // The plans must outlast their work.
  Queued queued;
  const auto runAll = [&] {
    queued = runSegments(arrays, device, lease.workspace(), report);
    if (queued.checks.has_value()) queued.checks->verify();
  };
  report == nullptr ? queueTogether(device, runAll) : runAll();
  // On a caller's stream, the next run could otherwise take the workspace too early.
  if (!device.isHost() && StreamScope::current() != nullptr) deviceStreams().wait(device);
  return takeResults(arrays);
}

std::vector<NDArray> Executor::queue(RunArrays arrays, Device device, void* stream, std::shared_ptr<const void> owner) {
  if (device.isHost()) return run(std::move(arrays), device);
  const StreamScope scope(&stream);
  if (deviceStreams().isCapturing(device)) refuse("a graph cannot run on a stream that is being captured");
  WorkspacePool::Lease lease(workspaces_);
  Queued queued;
  std::shared_ptr<PendingWork> work;
  try {
    queued = runSegments(arrays, device, lease.workspace(), nullptr);
    const std::shared_ptr<const DeviceEvent> end = deviceStreams().mark(device);
    lease.workspace().leaveQueued(end);
    std::vector<NDArray> used;
    for (const RunArray& one : arrays) used.push_back(one.array);
    auto code = std::make_shared<std::pair<decltype(owner), decltype(queued.plans)>>(std::move(owner), queued.plans);
    work = std::make_shared<PendingWork>(end, std::move(used), std::move(code), std::move(queued.checks));
  } catch (...) {
    deviceStreams().wait(device);
    throw;
  }
  std::vector<NDArray> results = takeResults(arrays);
  for (NDArray& result : results) result = PendingWork::resultOf(work, result);
  return results;
}

std::vector<NDArray> Executor::takeResults(RunArrays& arrays) const {
  std::vector<NDArray> results;
  results.reserve(segments_.resultPlaces.size());
  for (const int place : segments_.resultPlaces) results.push_back(std::move(arrays[place].array));
  return results;
}

/// Constants follow the run to a GPU, and sources must be there already.
Device Executor::deviceOf(const RunArrays& arrays) const {
  const auto first = std::ranges::find_if(arrays, [](const RunArray& one) { return !one.array.device().isHost(); });
  if (first == arrays.end()) return constantsDevice_;
  const Device device = first->array.device();
  for (size_t i = 0; i < arrays.size(); ++i) {
    const NDArray& array = arrays[i].array;
    if (array.device() == device || (array.device().isHost() && array.lengthOf() <= 1)) continue;
    refuse("the arrays are on different devices: '", graph_.values[sources_[first - arrays.begin()]].name, "' is on ",
           device, ", and '", graph_.values[sources_[i]].name, "' on ", array.device());
  }
  return device;
}

std::shared_ptr<const Plan> Executor::planFor(size_t number, const RunArrays& arrays, Device device) {
  const Segment& segment = segments_.all[number];
  // A GPU replays a plan's launches with their addresses, so there each segment has its own.
  Plans& plans = plans_[device.isHost() ? firstOfForm_[number] : number];
  {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find_if(plans, [&](const auto& plan) { return plan->suits(segment, arrays, device); });
    if (found != plans.end()) {
      plans.splice(plans.begin(), plans, found);
      return *found;
    }
  }
  auto plan = std::make_shared<const Plan>(graph_, segment, arrays, device, deviceConstants_);
  const std::scoped_lock lock(mutex_);
  plans.push_front(plan);
  const size_t room = std::clamp(kMostSteps / plans_.size() / (plan->stepCount() + 1), kFewestPlans, kMostPlans);
  while (plans.size() > room) plans.pop_back();
  return plan;
}

Executor::Queued Executor::runSegments(RunArrays& arrays, Device device, Workspace& workspace, Report* report) {
  // Plans point into the list while it grows.
  arrays.reserve(segments_.placeCount);
  for (size_t i = 0; !device.isHost() && i < arrays.size(); ++i) prepareForUse(arrays[i].array);
  workspace.startRun(device);
  Queued queued;
  for (size_t number = 0; number < segments_.all.size(); ++number) {
    // This segment's shapes may depend on what was checked.
    if (queued.checks.has_value()) std::exchange(queued.checks, std::nullopt)->verify();
    const Segment& segment = segments_.all[number];
    const size_t firstStep = report == nullptr ? 0 : report->size();
    const std::shared_ptr<const Plan> plan = segment.isPlanned ? planFor(number, arrays, device) : nullptr;
    if (plan != nullptr && plan->hasProgram()) {
      queued.checks = plan->run(segment, arrays, workspace, report);
      if (!device.isHost()) queued.plans.push_back(plan);
    } else if (!segment.isPlanned && !device.isHost()) {
      // A user's op may hand its arrays to code of its own, on any stream.
      deviceStreams().wait(device);
      const StreamScope waiting = StreamScope::none();
      runNodeByNode(segment, arrays, device, report);
    } else {
      runNodeByNode(segment, arrays, device, report);
    }
    for (const int place : segment.released) arrays[place].array = NDArray::withoutData(arrays[place].array.shape());
    for (size_t step = firstStep; report != nullptr && step < report->size(); ++step)
      (*report)[step].segment = static_cast<int>(number);
  }
  return queued;
}

void Executor::runNodeByNode(const Segment& segment, RunArrays& arrays, Device device, Report* report) const {
  ArraysByValue given;
  for (const Segment::Input& input : segment.inputs) given.emplace(input.value, arrays[input.place].elements());
  std::vector<int> outputs;
  for (const Segment::Output& output : segment.outputs) outputs.push_back(output.value);
  const auto addReport = [&](const Node& node, Long nanoseconds) {
    if (report == nullptr) return;
    report->push_back({.kernels = "unplanned",
                       .ops = node.op->name(),
                       .node = std::string(graph_.nameOf(node)),
                       .seconds = static_cast<double>(nanoseconds) * 1e-9});
  };
  for (NDArray& array : interpret(graph_, segment.nodes, std::move(given), outputs, device, addReport))
    arrays.push_back({std::move(array)});
}

}  // namespace sd::graph
