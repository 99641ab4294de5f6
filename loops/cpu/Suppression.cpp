// The suppression kernel on the CPU. Threads take whole lists.

#include "loops/kernels/Suppression.h"

#include "loops/cpu/threads/Team.h"

namespace sd::cpu {
namespace {

class PreparedSuppression final : public PreparedKernel {
 public:
  PreparedSuppression(const Suppression& kernel, const Operands& /*operands*/) : kernel_(kernel) {
    scratchBytes = kernel.scratchBytes();
  }

  void launch(const Bindings& bindings) const override {
    constexpr Long kCostOfBox = 32;
    shareTasks(kernel_.lists, kernel_.lists * kernel_.count, kCostOfBox, [&](Long list) {
      kernel_.type == DataType::FLOAT32
          ? kernel_.runList<float>(list, bindings.operands.data(), bindings.scratch, HostMemory())
          : kernel_.runList<double>(list, bindings.operands.data(), bindings.scratch, HostMemory());
    });
  }

 private:
  struct HostMemory {
    template <class T>
    T& at(std::byte* array, Long index) const {
      return reinterpret_cast<T*>(array)[index];
    }
  };

  Suppression kernel_;
};

const Registration<Suppression, PreparedSuppression> kSuppression;

}  // namespace
}  // namespace sd::cpu
