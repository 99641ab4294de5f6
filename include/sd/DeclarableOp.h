#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "sd/Error.h"
#include "sd/OpDescriptor.h"
#include "sd/ShapeList.h"

namespace sd {

/// The new arrays that `evaluate` returns.
class SD_EXPORT ResultSet {
 public:
  explicit ResultSet(std::vector<std::optional<NDArray>> arrays) : arrays_(std::move(arrays)) {}

  int size() const { return static_cast<int>(arrays_.size()); }
  /// Null for an output that was not wanted.
  NDArray* at(int index);
  /// Always OK, since a refused call throws. It is here for code written against libnd4j.
  static Nd4jStatus status() { return Status::OK(); }

 private:
  std::vector<std::optional<NDArray>> arrays_;
};

namespace ops {

class OpDefinition;
namespace nd4j {
struct Rule;
}

/// An op that checks its arrays and arguments, infers its output shapes and runs. Instances hold no state of a call,
/// so threads may share one. A refused call throws sd::Error, which names the op and its arrays, and writes nothing.
class SD_EXPORT DeclarableOp {
 public:
  DeclarableOp(const DeclarableOp&) = delete;
  DeclarableOp& operator=(const DeclarableOp&) = delete;
  virtual ~DeclarableOp() = default;

  const std::string& name() const { return descriptor_.name(); }
  Long getOpHash() const { return descriptor_.getHash(); }
  const OpDescriptor* getOpDescriptor() const { return &descriptor_; }
  OpDescriptor* getOpDescriptor() { return &descriptor_; }

  /// Runs into new arrays.
  ResultSet evaluate(ListView<const NDArray*> inputs, ListView<double> tArguments = {}, ListView<Long> iArguments = {},
                     ListView<bool> bArguments = {}, ListView<DataType> dArguments = {}) const {
    return evaluateWith(inputs, {tArguments, iArguments, bArguments, dArguments});
  }

  /// Runs into the caller's arrays, which may be or overlap the inputs. Returns Status::OK().
  Nd4jStatus execute(ListView<const NDArray*> inputs, ListView<NDArray*> outputs, ListView<double> tArguments = {},
                     ListView<Long> iArguments = {}, ListView<bool> bArguments = {},
                     ListView<DataType> dArguments = {}) const {
    executeWith(inputs, outputs, {tArguments, iArguments, bArguments, dArguments});
    return Status::OK();
  }

  /// The same two, with the arguments in one piece.
  ResultSet evaluateWith(ListView<const NDArray*> inputs, const Arguments& arguments) const;
  void executeWith(ListView<const NDArray*> inputs, ListView<NDArray*> outputs, const Arguments& arguments) const;

  /// The dense shapes and types that `evaluate` would return.
  ShapeList outputShapes(ListView<const NDArray*> inputs, const Arguments& arguments = {}) const;

  /// Whether a call with these arguments writes output `index`.
  bool wantsOutput(const Arguments& arguments, int index) const { return descriptor_.wantsOutput(arguments, index); }

 protected:
  explicit DeclarableOp(OpDescriptor descriptor);

  /// Your own op overrides both.
  virtual ShapeList calculateOutputShape(const ShapeList* inputShape, graph::Context& block) const;
  virtual Nd4jStatus validateAndExecute(graph::Context& block) const;

  /// Not for users: the library's own classes name their definition.
  struct BuiltInName {
    std::string_view name;
  };
  explicit DeclarableOp(BuiltInName builtIn);

 private:
  friend class UserDefinition;
  friend const nd4j::Rule* ruleOf(const DeclarableOp& op);
  friend const OpDefinition& definitionOf(const DeclarableOp& op);

  /// Null for a user's op.
  const nd4j::Rule* rule_ = nullptr;
  std::shared_ptr<const OpDefinition> definition_;
  OpDescriptor descriptor_;
};

/// An op with inputs x and y and one output of their broadcast shape.
class SD_EXPORT BroadcastableOp : public DeclarableOp {
 protected:
  BroadcastableOp(std::string_view name, int tArguments, int iArguments, ResultType resultType);
  explicit BroadcastableOp(BuiltInName builtIn) : DeclarableOp(builtIn) {}

  ShapeList calculateOutputShape(const ShapeList* inputShape, graph::Context& block) const override;
};

}  // namespace ops
}  // namespace sd
