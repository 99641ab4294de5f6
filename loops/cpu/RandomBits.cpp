#include "loops/cpu/RandomBits.h"

#include "loops/cpu/threads/Team.h"
#include "loops/kernels/Threefry.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/RandomBits.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Vector-inl.h"

SD_TARGET_BEGIN

void randomWords(uint64_t* words, Long count, uint64_t key, uint64_t first, uint64_t kept, uint64_t set) {
  for (Long i = 0; i < count; ++i) words[i] = (threefry(key, first + i) & kept) | set;
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(randomWords);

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
