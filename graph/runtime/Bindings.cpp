#include "graph/runtime/Bindings.h"

#include "loops/program/Weight.h"

namespace sd::graph {

NDArray Bindings::arrayOf(int buffer, const View& window, bool owning) const {
  if (buffer == kNone) return NDArray::withoutData(window.shape);
  const Buffer& own = buffers[buffer];
  if (own.constant != nullptr) return viewOf(*own.constant, window);
  if (own.source != kNone) {
    const Source& source = sources[own.source];
    return source.weight == nullptr ? viewOf(source.array, window) : viewOf(source.weight->plain(), window);
  }
  const auto [block, offset] = places[buffer];
  const std::shared_ptr<std::byte>& memory = workspace.block(block);
  return {memory.get() + (offset + window.offset * sizeOf(window.shape.dataType())), window.shape, device,
          owning ? memory : nullptr};
}

}  // namespace sd::graph
