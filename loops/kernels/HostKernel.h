#pragma once

#include <functional>

#include "loops/kernels/Kernel.h"

namespace sd {

/// A HostKernel's function, which gets the operands as tensors in the address space.
using HostFunction = std::function<void(ListView<Tensor> inputs, ListView<Tensor> outputs)>;

/// A kernel that calls a function on the host at each launch, for work that must read a few elements first.
class HostKernel final : public Kernel {
 public:
  HostKernel(std::string_view name, Layout layout, HostFunction function)
      : name_(name), layout_(layout), function_(std::move(function)) {}

  std::unique_ptr<Kernel> clone() const override { return std::make_unique<HostKernel>(*this); }
  std::string_view name() const override { return name_; }
  Need needOf(int /*operand*/) const override { return {.layout = layout_}; }
  std::unique_ptr<PreparedKernel> prepare(const Operands& operands) const override;

 private:
  std::string_view name_;
  Layout layout_;
  HostFunction function_;
};

}  // namespace sd
