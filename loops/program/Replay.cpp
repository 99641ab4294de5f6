#include "loops/program/Replay.h"

#include <algorithm>
#include <cstring>

#include "libnd4j/ArrayInternals.h"

namespace sd {
namespace {

constexpr Long kMostPatience = 64;
/// Launching captured work takes about as long as two steps do.
constexpr size_t kFewestCapturedSteps = 3;

uint64_t identityOf(const NDArray& array) {
  const void* first = ArrayInternals::firstOf(array);
  if (!array.device().isHost()) return reinterpret_cast<uintptr_t>(first);
  uint64_t bits = 0;
  if (first != nullptr && !array.isEmpty()) std::memcpy(&bits, first, sizeOf(array.dataType()));
  return bits;
}

/// Calls `visit` with the number of each source that the step uses. Block 0 has its scratch memory.
template <class Visit>
void forEachSource(const Step& step, const RunMemory& memory, Visit visit) {
  visit(0);
  for (const Place& place : step.main.operands) {
    if (place.kind == Place::Kind::Block) visit(place.index);
    if (place.kind == Place::Kind::Input) visit(memory.blocks.size() + place.index);
  }
}

}  // namespace

void Replay::run(const Program& program, const RunMemory& memory, Device device) {
  if (sources_.empty()) {
    sources_.resize(memory.blocks.size() + memory.inputs.size());
    for (const Step& step : program.steps())
      forEachSource(step, memory, [&](size_t source) { sources_[source].isUsed = true; });
    pieces_.push_back({program.steps().size()});
  }
  if (follow(memory)) capture(program, memory, device);
  size_t first = 0;
  for (const auto& [end, captured] : pieces_) {
    captured != nullptr ? captured->launch() : program.runSteps(first, end, memory);
    first = end;
  }
}

bool Replay::follow(const RunMemory& memory) {
  ++runs_;
  bool isSpoilt = false;
  for (size_t i = 0; i < sources_.size(); ++i) {
    Source& source = sources_[i];
    if (!source.isUsed) continue;
    const size_t blocks = memory.blocks.size();
    const uint64_t identity =
        i < blocks ? reinterpret_cast<uintptr_t>(memory.blocks[i]) : identityOf(*memory.inputs[i - blocks].array);
    // The first run loads the kernels and starts the libraries, which a capture could not do.
    if (std::exchange(source.identity, identity) == identity && runs_ > 1) continue;
    source.lastMoved = runs_;
    isSpoilt = isSpoilt || source.isFixed;
  }
  if (isSpoilt) patience_ = std::min(2 * patience_, kMostPatience);
  return isSpoilt || std::ranges::any_of(sources_, [&](const Source& source) {
           return source.isUsed && !source.isFixed && isStill(source);
         });
}

void Replay::capture(const Program& program, const RunMemory& memory, Device device) {
  const std::vector<Step>& steps = program.steps();
  pieces_.clear();
  // A failure below leaves pieces that are right for any memory.
  pieces_.push_back({steps.size()});
  for (Source& source : sources_) source.isFixed = source.lastMoved < runs_ && (source.isFixed || isStill(source));
  const auto isFixed = [&](const Step& step) {
    bool all = step.main.kernel->canBeCaptured;
    forEachSource(step, memory, [&](size_t source) { all = all && sources_[source].isFixed; });
    return all;
  };

  std::vector<Piece> pieces;
  for (size_t first = 0; first < steps.size(); first = pieces.back().end) {
    const bool isCaptured = isFixed(steps[first]);
    size_t end = first + 1;
    while (end < steps.size() && isFixed(steps[end]) == isCaptured) ++end;
    Piece& piece = pieces.emplace_back(Piece{end});
    if (isCaptured && end - first >= std::min(kFewestCapturedSteps, steps.size()))
      piece.captured = deviceStreams().capture(device, [&] { program.runSteps(first, end, memory); });
  }
  pieces_ = std::move(pieces);
}

}  // namespace sd
