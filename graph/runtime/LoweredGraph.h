// A subgraph for given shapes and strides, as instructions on buffers. Views and what is known already take none.
#pragma once

#include "graph/runtime/Subgraph.h"
#include "libnd4j/PackedShape.h"

namespace sd::graph {

/// The memory of a source, a constant, or a computed value and its views.
struct Buffer {
  /// Only for a computed one.
  Long bytes = 0;
  int source = kNone;
  std::shared_ptr<const NDArray> constant = {};
  /// Only for a constant.
  std::shared_ptr<Weight> weight = {};
};

/// A window on a buffer. With none, it is only a shape.
struct Tensor {
  int buffer = kNone;
  Long offset = 0;
  PackedShape shape = {};

  /// Whether both are the same elements in the same order, give or take leading 1s.
  bool hasElementsOf(const Tensor& other) const;

  friend auto operator<=>(const Tensor& a, const Tensor& b) = default;
};

/// With no leading unit axes, and stride 0 on the others.
ShapeInfo normalized(const ShapeInfo& shape);
Extents domainOf(ListView<Long> extents);

/// An instruction's input or output. In an elementwise job it is normalized, so equal elements compare equal.
struct Access {
  Tensor tensor = {};
  /// As in JobArray.
  DataType via = DataType::INHERIT;

  int buffer() const { return tensor.buffer; }
  ListView<Long> extents() const { return tensor.shape.extents(); }
};

struct Instruction {
  enum class Kind {
    Copy,
    Call,      ///< of its node's op
    Elements,  ///< a Job
    Rows,      ///< a RowJob, whose weights follow its inputs
    Product,   ///< a ProductJob, whose attribute is alpha. Its followers' inputs and stored outputs follow its own
  };

  Kind kind = Kind::Copy;
  const Node* node = nullptr;
  std::vector<Access> inputs = {};
  std::vector<Access> outputs = {};

  /// The shape that it works on, without leading ones. Only fusion needs it, so it may be left empty without.
  Extents domain = {};

  /// The rest is a job's. Without a functor, an elementwise one copies.
  std::optional<FunctorId> functor = {};
  bool gradients = false;
  Attributes attributes = {};
  DataType computeType = DataType::INHERIT;
  DataType termType = DataType::INHERIT;
  double divisor = 1;
  /// In additions; 0 for a copy.
  int cost = 0;
  AxisSet rowAxes = {};
  std::vector<Instruction> followers = {};

  bool isElementwise() const { return kind == Kind::Elements; }
  /// Then each row gets the same bits, whichever others are taken with it.
  bool hasDenseLastRows() const {
    const ListView<Long> strides = inputs[0].tensor.shape.strides();
    return rowAxes == AxisSet().set(strides.size() - 1) && strides.back() == 1;
  }
  bool spansDomain(const Access& access) const {
    return significantExtents(access.extents()) == ListView<Long>(domain);
  }
  bool sums(const Access& output) const { return !spansDomain(output) || divisor != 1; }
};

struct LoweredGraph {
  /// With `fuse`, the nodes that can are taken apart into jobs.
  LoweredGraph(const Subgraph& graph, const Sources& sources, Device device, bool fuse);

  std::vector<Buffer> buffers;
  /// In an order in which they can run. All their outputs are needed, and each buffer has one writer.
  std::vector<Instruction> instructions;
  /// Each has a computed buffer to itself; or none, if it is a deferred node's output.
  std::vector<Tensor> results;

  /// The nodes whose shapes depend on data, and those that follow from them. They are interpreted after the rest.
  std::vector<const Node*> deferred;
  /// The values that they read from the rest.
  std::vector<std::pair<int, Tensor>> handedOver;

  /// On a new buffer.
  Tensor newTensor(const ShapeInfo& dense);

  /// The buffers that outlive the instructions.
  std::vector<bool> lasting() const;
};

}  // namespace sd::graph
