// rotary_embedding(x, cosines, sines). The tables' last axis has an angle for each pair, and their others broadcast.
#include "ops/declarable/ShapedFormula.h"

namespace sd::ops {
namespace {

class RotaryEmbedding final : public ShapedFormula {
 public:
  explicit RotaryEmbedding(const OpRow& row) : ShapedFormula(row, {.inputs = 3}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const PartialShape& angles = call.inputs[1];
    requireShape(call.inputs[2], angles, "the table of sines");
    outputs.emplace(x.as(floatType(x.type)));
    if (!x.ranked || !angles.ranked) return;
    if (angles.rank() == 0 || angles.rank() > x.rank()) refuse("the tables must have from 1 to ", x.rank(), " axes");
    const Long width = x.extents[x.rank() - 1];
    const Long pairs = angles.extents[angles.rank() - 1];
    if (width != kUnknown && pairs > width / 2) refuse("a row of ", width, " elements has no ", pairs, " pairs");
    PartialShape rows = angles;
    rows.extents[rows.rank() - 1] = 1;
    requireShape(broadcastShapes(x, rows, x.type), x, "the rotated array");
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const bool interleaved = parameters.as<schema::Rotary>().interleaved;
    const DataType result = floatType(inputs[0].dataType());
    const DataType type = computeType(result);
    AxisValues extents = knownExtents(inputs[0]);
    const int last = extents.size() - 1;
    const Long width = extents[last];
    const Long pairs = ListView<Long>(knownExtents(inputs[1])).back();
    const auto part = [&](Long begin, Long end, Long step) {
      const schema::StridedSlice slice{.ellipsisMask = 1, .begin = {0, begin}, .end = {0, end}, .steps = {1, step}};
      return call(BuiltIn::strided_slice, {inputs[0]}, slice).as(type);
    };
    const Expression real = interleaved ? part(0, 2 * pairs, 2) : part(0, pairs, 1);
    const Expression imaginary = interleaved ? part(1, 2 * pairs, 2) : part(pairs, 2 * pairs, 1);
    const Expression cosines = inputs[1].as(type);
    const Expression sines = inputs[2].as(type);
    extents[last] = 2 * pairs;
    const Expression turned = (real * cosines - imaginary * sines)
                                  .stack(interleaved ? -1 : -2, {real * sines + imaginary * cosines})
                                  .reshape(extents);
    return {(width == 2 * pairs ? turned : turned.concat(-1, {part(2 * pairs, width, 1)})).as(result)};
  }
};

}  // namespace

Definition defineRotaryEmbedding(const OpRow& row) { return std::make_unique<RotaryEmbedding>(row); }

}  // namespace sd::ops
