// diagonal and diag_embed, each of which is the other's gradient.

#include "ops/declarable/LinearOp.h"

namespace sd::ops {
namespace {

/// The elements [i, i + offset] over two axes.
struct DiagonalPlace {
  DiagonalPlace(const schema::DiagonalOf& p, int rank) : offset(p.offset) {
    if (rank < 2) refuse("it takes an array of rank 2 or more");
    rowAxis = normalizeAxis(p.rowAxis, rank);
    columnAxis = normalizeAxis(p.columnAxis, rank);
    if (rowAxis == columnAxis) refuse("the two axes must differ");
  }

  Long offset;
  int rowAxis;
  int columnAxis;

  Long lengthIn(ListView<Long> extents) const {
    const Long rows = extents[rowAxis];
    const Long columns = extents[columnAxis];
    if (rows == kUnknown || columns == kUnknown) return kUnknown;
    return std::max<Long>(offset < 0 ? std::min(rows + offset, columns) : std::min(rows, columns - offset), 0);
  }

  /// The values of the other axes, and then `last`.
  AxisValues replacing(ListView<Long> values, Long last) const {
    AxisValues kept;
    for (int axis = 0; axis < std::ssize(values); ++axis) {
      if (axis != rowAxis && axis != columnAxis) kept.push_back(values[axis]);
    }
    kept.push_back(last);
    return kept;
  }

  /// The diagonal must not be empty.
  Tensor of(const Tensor& matrices) const {
    const Long down = matrices.strides()[rowAxis];
    const Long across = matrices.strides()[columnAxis];
    const ShapeInfo shape(matrices.dataType(), replacing(matrices.extents(), lengthIn(matrices.extents())),
                          replacing(matrices.strides(), down + across));
    return matrices.view({offset < 0 ? -offset * down : offset * across, shape});
  }

  void read(Lowering& lowering, const Tensor& matrices, const Tensor& vectors) const {
    lowering.copy(of(matrices), vectors);
  }

  void write(Lowering& lowering, const Tensor& vectors, const Tensor& matrices) const {
    const Tensor source = lowering.apartFrom({&matrices}, vectors);
    lowering.fill(matrices, 0);
    if (!source.isEmpty()) lowering.copy(source, of(matrices));
  }
};

class DiagonalOf final : public LinearOp {
 public:
  explicit DiagonalOf(const OpRow& row) : LinearOp(row) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    if (!x.ranked) {
      outputs.emplace(PartialShape::unranked(x.type));
      return;
    }
    const DiagonalPlace place = placeIn(call);
    outputs.emplace(PartialShape(x.type, place.replacing(x.extents, place.lengthIn(x.extents))));
  }

  void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const override {
    placeIn(call).read(call.lowering, x, z);
  }

  void lowerGradient(const BoundCall& call, const Tensor& /*x*/, const Tensor& g, const Tensor& dx) const override {
    placeIn(call).write(call.lowering, g, dx);
  }

 private:
  static DiagonalPlace placeIn(const Call& call) { return {call.as<schema::DiagonalOf>(), call.inputs[0].rank()}; }
};

class DiagonalMatrices final : public LinearOp {
 public:
  explicit DiagonalMatrices(const OpRow& row) : LinearOp(row) {}

  void infer(const Call& call, Shapes& outputs) const override {
    constexpr Long kFarthest = Long{1} << 32;
    const Long offset = call.as<schema::Diagonal>().diagonal;
    requireWithin(offset, -kFarthest, kFarthest, "the diagonal");
    PartialShape& shape = outputs.emplace(call.inputs[0].as(call.inputs[0].type));
    if (!shape.ranked) return;
    requireWithin(shape.rank(), 1, kMaxRank - 1, "the array's rank");
    Long& size = shape.extents[shape.rank() - 1];
    if (size != kUnknown) size += std::abs(offset);
    shape.extents.push_back(size);
  }

  void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const override {
    placeIn(call).write(call.lowering, x, z);
  }

  void lowerGradient(const BoundCall& call, const Tensor& /*x*/, const Tensor& g, const Tensor& dx) const override {
    placeIn(call).read(call.lowering, g, dx);
  }

 private:
  static DiagonalPlace placeIn(const Call& call) {
    return {{call.as<schema::Diagonal>().diagonal, -2, -1}, call.inputs[0].rank() + 1};
  }
};

}  // namespace

Definition defineDiagonalOf(const OpRow& row) { return std::make_unique<DiagonalOf>(row); }
Definition defineDiagonalMatrices(const OpRow& row) { return std::make_unique<DiagonalMatrices>(row); }

}  // namespace sd::ops
