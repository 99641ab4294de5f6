#pragma once

#include <map>

#include "ops/formulas/Expression.h"

namespace sd::ops {

/// Thrown where a shape depends on elements that only a run will compute.
struct NeedsElements {};

/// Puts an op's `lower` off until each launch, when it can see its inputs' elements. That is for kernels that depend on
/// numbers which change from run to run, such as a learning rate. The shapes must have been checked.
void lowerAtLaunch(const OpDefinition& op, const BoundCall& call);

/// Lowers each op as it is emitted, on tensors whose shapes are complete. It is how both a graph's nodes and an op's
/// formula become kernels. A view takes no kernel, and a few elements that follow from known ones are worked out at
/// once.
class LoweringBuilder final : public Builder {
 public:
  explicit LoweringBuilder(Lowering& lowering) : lowering_(lowering) {}

  /// `elements`, if they are known, must outlive the builder.
  Expression add(const Tensor& tensor, const NDArray* elements = nullptr);
  Expression add(std::shared_ptr<const NDArray> elements);
  Expression constant(const NDArray& array) override { return add(std::make_shared<const NDArray>(array)); }
  Expression weight(const std::shared_ptr<const NDArray>& array, const std::shared_ptr<Weight>& packed) override;
  /// A tensor that counts as having its channels last, if it lies so.
  Expression addImages(const Tensor& tensor);
  /// The same value, as PartialShape::typedAsArray.
  Expression typedAsArray(const Expression& value);

  Expressions apply(const OpDefinition& op, ListView<Expression> inputs, const Parameters& parameters,
                    ListView<Expression> /*likes*/) override {
    return apply(op, inputs, parameters, false);
  }
  /// With `mustFold`, the outputs are worked out now, whatever their size, if they can be.
  Expressions apply(const OpDefinition& op, ListView<Expression> inputs, const Parameters& parameters, bool mustFold);

  PartialShape shapeOf(int value) const override;
  Tensor tensorOf(const Expression& value);

 private:
  struct Value {
    /// Known elements get a buffer only when a kernel reads them.
    PackedTensor tensor;
    std::shared_ptr<const NDArray> elements = {};
    bool typedAsArray = false;
    /// Whether it is images with their channels last in memory, for a convolution's sake.
    bool hasChannelsLast = false;
  };

  Expression add(Value value);
  Expressions twinsOf(Expressions values);
  static std::vector<Long> foldingKey(const OpDefinition& op, const Call& call);
  Expressions folded(const OpDefinition& op, const Call& call);
  Expressions lowered(const OpDefinition& op, const Call& call, ListView<Expression> inputs, const Shapes& shapes);

  Lowering& lowering_;
  std::vector<Value> values_;
  /// The layers of a network repeat one another's shape arithmetic, so each distinct step is worked out once.
  std::map<std::vector<Long>, Expressions> foldings_;
};

}  // namespace sd::ops
