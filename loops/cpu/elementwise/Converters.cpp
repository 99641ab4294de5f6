#include "loops/cpu/elementwise/Converters.h"

#include "libnd4j/Cast.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/elementwise/Converters.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Vector-inl.h"

SD_TARGET_BEGIN

template <class From, class To>
void convert(const void* source, void* target, Long count) {
  Long done = 0;
#if SD_HAS_VECTORS
  // The compiler does not find the float16 instructions by itself.
  const hn::ScalableTag<float> floats;
  const hn::Rebind<hwy::float16_t, decltype(floats)> halves;
  constexpr Long kLanes = kRegisterLanes<float>;
  if constexpr (std::is_same_v<From, float16> && std::is_same_v<To, float>) {
    for (; done + kLanes <= count; done += kLanes) {
      const auto narrow = hn::LoadU(halves, static_cast<const hwy::float16_t*>(source) + done);
      hn::StoreU(hn::PromoteTo(floats, narrow), floats, static_cast<float*>(target) + done);
    }
  } else if constexpr (std::is_same_v<From, float> && std::is_same_v<To, float16>) {
    for (; done + kLanes <= count; done += kLanes) {
      const auto wide = hn::LoadU(floats, static_cast<const float*>(source) + done);
      hn::StoreU(hn::DemoteTo(halves, wide), halves, static_cast<hwy::float16_t*>(target) + done);
    }
  }
#endif
  for (; done < count; ++done) static_cast<To*>(target)[done] = castValue<To>(static_cast<const From*>(source)[done]);
}

cpu::Converter findConverter(DataType from, DataType to) {
  return visitType(from, [to]<class From>(std::type_identity<From>) {
    return visitType(to, []<class To>(std::type_identity<To>) -> cpu::Converter { return &convert<From, To>; });
  });
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(findConverter);

cpu::Converter cpu::converterFor(DataType from, DataType to) { return HWY_DYNAMIC_DISPATCH(findConverter)(from, to); }

}  // namespace sd
#endif
