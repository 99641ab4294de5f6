#include <vector>

#include "libnd4j/Shapes.h"
#include "loops/Job.h"
#include "sd/Ops.h"

#if NOT_EXCLUDED(OP_meshgrid)
namespace sd::ops {
namespace {

/// The axis along which output `index` varies. Cartesian order, the default, swaps the first two; so this is its own
/// inverse.
int axisOf(int index, const graph::Context& block) {
  const bool cartesian = block.getIArguments()->empty() || I_ARG(0) != 0;
  return cartesian && block.width() > 1 && index < 2 ? 1 - index : index;
}

}  // namespace

CUSTOM_OP_IMPL(meshgrid, -1, -1, false, 0, 0) {
  // Any output may overlap any input, so all the vectors are copied first.
  std::vector<NDArray> vectors;
  std::vector<const NDArray*> outputs;
  for (int i = 0; i < block.width(); ++i) {
    std::vector<Long> extents(block.width(), 1);
    extents[axisOf(i, block)] = INPUT_VARIABLE(i)->lengthOf();
    vectors.push_back(INPUT_VARIABLE(i)->dup().reshape(extents));
    outputs.push_back(OUTPUT_VARIABLE(i));
  }
  requireDistinctElements(outputs);
  for (int i = 0; i < block.width(); ++i) copyArray(vectors[i], *outputs[i]);
  return Status::OK();
}

DECLARE_SHAPE_FN(meshgrid) {
  REQUIRE_TRUE(block.width() <= kMaxRank, 0, "takes at most %d inputs, but got %d", kMaxRank, block.width());
  AxisValues extents;
  for (int axis = 0; axis < block.width(); ++axis) extents.push_back(inputShape->shape(axisOf(axis, block)).length());
  ShapeList shapes;
  for (int i = 0; i < block.width(); ++i) {
    shapes.push_back(ShapeInfo(inputShape->shape(i).dataType(), extents, inputShape->shape(0).order()));
  }
  return shapes;
}

DECLARE_TYPES(meshgrid) {}

}  // namespace sd::ops
#endif
