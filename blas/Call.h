// What execCustomOp and execCustomOp2 share: finding the op and gathering its arrays.
#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>
#include <utility>
#include <vector>

#include "blas/Boundary.h"
#include "sd/OpRegistrator.h"

namespace sd::capi {

/// Refuses a hash that no op has.
const ops::DeclarableOp& findOp(Long hash);

/// One call of an op. With up to six arrays it stays off the heap.
class Call {
 public:
  /// The counts are upper bounds. The arguments must outlive the call.
  Call(Long hash, const Arguments& arguments, size_t inputs, size_t outputs)
      : op_(findOp(hash)), arguments_(arguments) {
    arrays_.reserve(inputs + outputs);
    inputs_.reserve(inputs);
    outputs_.reserve(outputs);
  }

  /// `make` passes the arguments of one of NDArray's constructors to the function that it is given.
  template <class Make>
  void addInput(Make make) {
    inputs_.push_back(add(make, "input ", inputs_.size()));
  }

  /// An output that the op does not want is not looked at.
  template <class Make>
  void addOutput(Make make) {
    const bool wanted = op_.wantsOutput(arguments_, static_cast<int>(outputs_.size()));
    outputs_.push_back(wanted ? add(make, "output ", outputs_.size()) : nullptr);
  }

  const ops::DeclarableOp& op() const { return op_; }

  void skipOutput() { outputs_.push_back(nullptr); }

  /// Makes each missing output i the same array as input i.
  void reuseInputs();

  /// Makes each missing output a new array, which nobody sees.
  void allocateOutputs();

  /// Whether the op writes to input `index`, as an output in place.
  bool overwritesInput(size_t index) const {
    return index < outputs_.size() && outputs_[index] == inputs_[index] &&
           op_.wantsOutput(arguments_, static_cast<int>(index));
  }

  ShapeList outputShapes() const { return op_.outputShapes(inputs_, arguments_); }

  void execute() const { op_.execute(inputs_, outputs_, arguments_.t, arguments_.i, arguments_.b, arguments_.d); }

 private:
  template <class Make>
  NDArray* add(Make make, const char* role, size_t index) {
    const auto emplace = [this](auto&&... parts) { arrays_.emplace_back(std::forward<decltype(parts)>(parts)...); };
    within([&] { make(emplace); }, op_.name(), ": ", role, index);
    return &arrays_.back();
  }

  const ops::DeclarableOp& op_;
  const Arguments& arguments_;
  alignas(NDArray) std::array<std::byte, 6 * (sizeof(NDArray) + sizeof(void*))> stack_;
  std::pmr::monotonic_buffer_resource memory_{stack_.data(), stack_.size(), std::pmr::new_delete_resource()};
  std::pmr::vector<NDArray> arrays_{&memory_};
  std::pmr::vector<const NDArray*> inputs_{&memory_};
  std::pmr::vector<NDArray*> outputs_{&memory_};
  std::vector<NDArray> allocated_;
};

}  // namespace sd::capi
