#include "graph/tape/TapeEntry.h"

namespace sd::graph {

SavedArray::SavedArray(const NDArray& array, bool withElements)
    : first_(withElements ? array.buffer() : nullptr),
      owner_(withElements ? ArrayInternals::ownerOf(array) : nullptr),
      device_(array.device()),
      shape_(array.shape()),
      guard_(withElements ? WriteGuard(array) : WriteGuard()) {}

NDArray SavedArray::array() const {
  return hasElements() ? NDArray(first_, shape_.unpacked(), device_, owner_) : NDArray::withoutData(shape_.unpacked());
}

/// A long chain would overflow the stack if each entry freed the one before it.
TapeEntry::~TapeEntry() {
  static thread_local std::vector<std::shared_ptr<const RecordedCall>>* pending = nullptr;
  if (pending != nullptr) {
    pending->push_back(std::move(call));
    return;
  }
  std::vector<std::shared_ptr<const RecordedCall>> calls;
  for (pending = &calls, call = nullptr; !calls.empty();) {
    const std::shared_ptr<const RecordedCall> next = std::move(calls.back());
    calls.pop_back();
  }
  pending = nullptr;
}

std::shared_ptr<TapeTrack> TapeTrack::make(std::shared_ptr<TapeEntry> entry, int output, Device device) {
  auto track = std::make_shared<TapeTrack>();
  track->entry = std::move(entry);
  track->output = output;
  track->device = device;
  return track;
}

void TapeTrack::record(const ops::OpDefinition& op, ListView<const NDArray*> inputs, const ops::Parameters& parameters,
                       ListView<NDArray*> outputs) const {
  // Borrowed memory may be gone before the backward pass.
  const auto save = [](const NDArray& array, bool needed, bool copied) {
    copied = needed && (copied || ArrayInternals::ownerOf(array).use_count() == 0);
    return copied ? SavedArray(array.detach().dup(), true) : SavedArray(array, needed);
  };
  auto call = std::make_shared<RecordedCall>();
  call->op = &op;
  if (!parameters.isEmpty()) call->parameters = std::make_unique<const ops::Parameters>(parameters);
  const auto count = static_cast<int>(inputs.size());
  call->inputs.reserve(count);
  for (int i = 0; i < count; ++i) {
    const ops::Role role = op.roleOf(i, count, parameters);
    const bool isParameter = role == ops::Role::Parameter;
    const bool needed = isParameter || (role != ops::Role::Prototype && op.gradientReadsOperands());
    call->inputs.push_back({save(*inputs[i], needed, isParameter && !call->isSpentByBackward()), of(*inputs[i])});
  }
  for (size_t i = 0; i < outputs.size() && (outputs.size() > 1 || op.gradientReadsOutputs()); ++i) {
    const bool wanted = outputs[i] != nullptr;
    call->outputs.push_back(save(wanted ? *outputs[i] : *inputs[0], wanted && op.gradientReadsOutputs(), false));
  }
  const auto added = std::make_shared<TapeEntry>(std::move(call));
  for (int i = 0; i < std::ssize(outputs); ++i) {
    if (outputs[i] != nullptr && isFloat(outputs[i]->dataType())) attach(*outputs[i], added, i);
  }
}

}  // namespace sd::graph
