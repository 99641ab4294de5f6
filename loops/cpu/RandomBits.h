#pragma once

#include <cstdint>
#include <span>

namespace sd::cpu {

/// Word i becomes threefry(key, i), less the bits outside `kept` and with those of `set`.
void fillRandom(std::span<uint64_t> words, uint64_t key, uint64_t kept = ~uint64_t{0}, uint64_t set = 0);

}  // namespace sd::cpu
