// What execCustomOp and execCustomOp2 share: finding the op and gathering its arrays.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "blas/Boundary.h"
#include "libnd4j/InlineVector.h"
#include "ops/nd4j/RandomStream.h"
#include "sd/OpRegistrator.h"

namespace sd::capi {

/// Refuses a hash that no op has.
const ops::DeclarableOp& findOp(Long hash);

/// One call of an op. With up to six arrays it stays off the heap.
class Call {
 public:
  /// The counts are upper bounds. The arguments must outlive the call.
  Call(Long hash, const Arguments& arguments, size_t inputs, size_t outputs)
      : op_(findOp(hash)),
        arguments_(arguments),
        arrays_(inputs + outputs),
        inputs_(inputs),
        outputs_(std::max(inputs, outputs)) {}

  /// `make` passes the arguments of one of NDArray's constructors to the function that it is given.
  template <class Make>
  void addInput(Make make) {
    inputs_.emplace(add(make, "input ", inputs_.size()));
  }

  /// An output that the op does not want is not looked at.
  template <class Make>
  void addOutput(Make make) {
    const bool wanted = op_.wantsOutput(arguments_, static_cast<int>(outputs_.size()));
    outputs_.emplace(wanted ? add(make, "output ", outputs_.size()) : nullptr);
  }

  const ops::DeclarableOp& op() const { return op_; }

  void skipOutput() { outputs_.emplace(nullptr); }

  /// Makes each missing output i the same array as input i.
  void reuseInputs();

  /// Whether the op writes to input `index`, as an output in place.
  bool overwritesInput(size_t index) const {
    return index < outputs_.size() && outputs_[index] == inputs_[index] &&
           op_.wantsOutput(arguments_, static_cast<int>(index));
  }

  ShapeList outputShapes() const { return op_.outputShapes(inputs_.items(), arguments_); }

  void execute() const { op_.executeWith(inputs_.items(), outputs_.items(), arguments_); }

  /// As `execute`, but each missing output is a new array, which nobody sees.
  void executeDroppingMissing() const;

  /// As `executeDroppingMissing`. One of ND4J's random ops draws from the stream and advances it, unless its root is 0.
  void executeDrawingFrom(ops::nd4j::RandomStream& stream) const;

 private:
  template <class Make>
  NDArray* add(Make make, const char* role, size_t index) {
    const auto emplace = [this](auto&&... parts) { arrays_.emplace(std::forward<decltype(parts)>(parts)...); };
    within([&] { make(emplace); }, op_.name(), ": ", role, index);
    return &arrays_.items().back();
  }

  const ops::DeclarableOp& op_;
  const Arguments& arguments_;
  InlineVector<NDArray, 6> arrays_;
  InlineVector<const NDArray*, 6> inputs_;
  InlineVector<NDArray*, 6> outputs_;
};

}  // namespace sd::capi
