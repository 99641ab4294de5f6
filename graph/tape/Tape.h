#pragma once

#include <optional>
#include <vector>

#include "sd/NDArray.h"

namespace sd::graph {

/// The gradients of y's sum, tracked in turn. The tape stays.
std::vector<NDArray> trackedGradients(const NDArray& y, ListView<NDArray> xs);

/// Runs `loss.backward()`, and returns what that gave each array. One that the loss did not come from has nothing.
std::vector<std::optional<NDArray>> backwardTo(const NDArray& loss, ListView<NDArray> leaves);

}  // namespace sd::graph
