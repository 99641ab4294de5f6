#pragma once

#include <array>
#include <cstdint>
#include <functional>

namespace sd {

/// What a range check has found: the highest of the inverted OrderKeys of the elements below its bounds, and the
/// highest key of those above. Both are 0 if all is well.
using Verdict = std::array<uint64_t, 2>;

/// Refuses unless the verdict is that.
using VerdictReader = std::function<void(const Verdict&)>;

}  // namespace sd
