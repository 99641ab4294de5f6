#include "loops/cpu/elementwise/TiledPass.h"

#include <hwy/cache_control.h>

#include "loops/kernels/Scratch.h"

namespace sd::cpu {

void TiledPass::run(std::byte* const* operands, std::byte* scratch) const {
  Team team(team_);
  Tasks chunks(team, pass_.chunkCount());
  const auto workerFor = [&](int member) {
    return Pass::Worker(pass_, operands, scratch, scratch + pass_.sharedBytes() + member * workerSpacing());
  };
  team.run([&](int member) {
    Pass::Worker worker = workerFor(member);
    chunks.share(member, [&](Long chunk) { worker.runChunk(chunk); });
    if (streams_) hwy::FlushStream();
  });
  if (pass_.mergeCount() == 0) return;
  Tasks merges(team, pass_.mergeCount());
  team.run([&](int member) {
    Pass::Worker worker = workerFor(member);
    merges.share(member, [&](Long task) { worker.merge(task); });
  });
}

[[gnu::noinline]] void TiledPass::run(std::byte* const* operands) const {
  Scratch scratch(scratchBytes());
  run(operands, scratch.data());
}

}  // namespace sd::cpu
