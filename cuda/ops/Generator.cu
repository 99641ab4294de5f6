// The generator kernel on a GPU.

#include "loops/kernels/Generator.h"

#include "cuda/kernels/ForEachIndex.h"
#include "cuda/kernels/GlobalMemory.h"
#include "cuda/runtime/GpuKernel.h"

namespace sd::cuda {
namespace {

template <class T>
struct GenerateElement {
  Generator kernel;
  uint64_t launchKey;
  const void* input;
  void* elements;

  SD_HOST_DEVICE void operator()(Long index) const {
    const uint64_t key =
        kernel.kind == Generator::Kind::Seeded ? kernel.keyFor(elementOf<int64_t>(input, 0)) : launchKey;
    kernel.visitKind([&](auto kind) { elementOf<T>(elements, index) = kernel.element<T, kind.value>(index, key); });
  }
};

class GpuGenerator final : public GpuKernel {
 public:
  GpuGenerator(const Generator& kernel, const Operands& operands)
      : GpuKernel(operands), kernel_(kernel), length_(operands.outputs[0].length()) {
    visitType(operands.outputs[0].dataType(), Choose{&queue_});
    // Each launch has a key of its own.
    canBeCaptured = kernel.kind != Generator::Kind::Uniform;
  }

 private:
  using Queue = void (*)(const Generator& kernel, Long length, const void* input, void* elements);

  template <class T>
  static void queueFor(const Generator& kernel, Long length, const void* input, void* elements) {
    launchForEachIndex(length, GenerateElement<T>{kernel, kernel.keyForLaunch(), input, elements});
  }

  /// visitType is compiled for the device too, where it could not call a lambda of the host's.
  struct Choose {
    Queue* chosen;

    template <class T>
    SD_HOST_DEVICE void operator()(std::type_identity<T> /*type*/) const {
      *chosen = &queueFor<T>;
    }
  };

  void queue(const Bindings& bindings) const override {
    queue_(kernel_, length_, bindings.operands[0], bindings.operands[kernel_.output()]);
  }

  Generator kernel_;
  Long length_;
  Queue queue_ = nullptr;
};

const GpuRegistration<Generator, GpuGenerator> kGenerator;

}  // namespace
}  // namespace sd::cuda
