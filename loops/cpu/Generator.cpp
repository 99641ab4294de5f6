// The generator kernel on the CPU.

#include "loops/kernels/Generator.h"

#include "libnd4j/Types.h"
#include "loops/cpu/threads/Team.h"

namespace sd::cpu {
namespace {

class PreparedGenerator final : public PreparedKernel {
 public:
  PreparedGenerator(const Generator& kernel, const Operands& operands)
      : kernel_(kernel), type_(operands.outputs[0].dataType()), length_(operands.outputs[0].length()) {}

  void launch(const Bindings& bindings) const override {
    constexpr Long kBlockLength = 4096;
    const Long cost = kernel_.kind == Generator::Kind::Uniform ? 64 : 4;
    const uint64_t key = kernel_.keyForLaunch();
    shareTasks(divideUp(length_, kBlockLength), length_, cost, [&](Long block) {
      visitType(type_, [&]<class T>(std::type_identity<T>) {
        kernel_.visitKind([&](auto kind) {
          write<T, kind.value>(kernel_, key, bindings.at<T>(0), block * kBlockLength,
                               std::min((block + 1) * kBlockLength, length_));
        });
      });
    });
  }

 private:
  template <class T, Generator::Kind Which>
  static void write(const Generator kernel, uint64_t key, T* elements, Long first, Long end) {
#pragma omp simd
    for (Long index = first; index < end; ++index) elements[index] = kernel.element<T, Which>(index, key);
  }

  Generator kernel_;
  DataType type_;
  Long length_;
};

const Registration<Generator, PreparedGenerator> kGenerator;

}  // namespace
}  // namespace sd::cpu
