// The generator kernel on the CPU.

#include "loops/kernels/Generator.h"

#include "libnd4j/Types.h"
#include "loops/cpu/threads/Team.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/Generator.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Target.h"

SD_TARGET_BEGIN

template <class T, Generator::Kind Which>
void generateAs(const Generator kernel, uint64_t key, T* elements, Long first, Long end) {
  for (Long index = first; index < end; ++index) elements[index] = kernel.element<T, Which>(index, key);
}

void generateBlock(const Generator& kernel, uint64_t key, DataType type, std::byte* elements, Long first, Long end) {
  visitType(type, [&]<class T>(std::type_identity<T>) {
    kernel.visitKind(
        [&](auto kind) { generateAs<T, kind.value>(kernel, key, reinterpret_cast<T*>(elements), first, end); });
  });
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(generateBlock);

namespace {

class PreparedGenerator final : public PreparedKernel {
 public:
  PreparedGenerator(const Generator& kernel, const Operands& operands)
      : kernel_(kernel), type_(operands.outputs[0].dataType()), length_(operands.outputs[0].length()) {}

  void launch(const Bindings& bindings) const override {
    constexpr Long kBlockLength = 4096;
    const Long cost = kernel_.kind >= Generator::Kind::Uniform ? 64 : 1;
    const uint64_t key =
        kernel_.kind == Generator::Kind::Seeded ? kernel_.keyFor(*bindings.at<int64_t>(0)) : kernel_.keyForLaunch();
    cpu::shareTasks(divideUp(length_, kBlockLength), length_, cost, [&](Long block) {
      HWY_DYNAMIC_DISPATCH(generateBlock)
      (kernel_, key, type_, bindings.operands[kernel_.output()], block * kBlockLength,
       std::min((block + 1) * kBlockLength, length_));
    });
  }

 private:
  Generator kernel_;
  DataType type_;
  Long length_;
};

const Registration<Generator, PreparedGenerator> kGenerator;

}  // namespace
}  // namespace sd
#endif
