// Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011). Each word follows from a key and its own number.
#pragma once

#include <cstdint>
#include <span>

namespace sd::cpu {

uint64_t randomWord(uint64_t key, uint64_t number);

/// Word i becomes randomWord(key, i), less the bits outside `kept` and with those of `set`.
void fillRandom(std::span<uint64_t> words, uint64_t key, uint64_t kept = ~uint64_t{0}, uint64_t set = 0);

}  // namespace sd::cpu
