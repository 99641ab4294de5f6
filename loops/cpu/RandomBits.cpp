#include "loops/cpu/RandomBits.h"

#include <array>
#include <bit>

#include "loops/cpu/threads/Team.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/RandomBits.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Vector-inl.h"

SD_TARGET_BEGIN

/// It only adds, rotates and flips 32-bit words, so the compiler vectorises it on any target.
void randomWords(uint64_t* words, Long count, uint64_t key, uint64_t first, uint64_t kept, uint64_t set) {
  constexpr std::array kRotations{13, 15, 26, 6, 17, 29, 16, 24};
  constexpr uint32_t kParity = 0x1BD11BDA;
  const auto low = static_cast<uint32_t>(key);
  const auto high = static_cast<uint32_t>(key >> 32);
  const std::array keys{low, high, low ^ high ^ kParity};
  for (Long i = 0; i < count; ++i) {
    uint32_t a = static_cast<uint32_t>(first + i) + keys[0];
    uint32_t b = static_cast<uint32_t>((first + i) >> 32) + keys[1];
#pragma GCC unroll 20
    for (uint32_t round = 1; round <= 20; ++round) {
      a += b;
      b = std::rotl(b, kRotations[(round - 1) % 8]) ^ a;
      if (round % 4 != 0) continue;
      a += keys[round / 4 % 3];
      b += keys[(round / 4 + 1) % 3] + round / 4;
    }
    words[i] = ((uint64_t{b} << 32 | a) & kept) | set;
  }
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(randomWords);

uint64_t cpu::randomWord(uint64_t key, uint64_t number) {
  uint64_t word = 0;
  HWY_DYNAMIC_DISPATCH(randomWords)(&word, 1, key, number, ~uint64_t{0}, 0);
  return word;
}

void cpu::fillRandom(std::span<uint64_t> words, uint64_t key, uint64_t kept, uint64_t set) {
  constexpr Long kBlockLength = 2048;
  constexpr Long kCost = 20;
  const Long length = std::ssize(words);
  const auto fill = HWY_DYNAMIC_DISPATCH(randomWords);
  shareTasks(divideUp(length, kBlockLength), length, kCost, [&](Long block) {
    const Long first = block * kBlockLength;
    fill(&words[first], std::min(kBlockLength, length - first), key, first, kept, set);
  });
}

}  // namespace sd
#endif
