#include "sd/Context.h"

#include <utility>

#include "libnd4j/Refuse.h"
#include "sd/ShapeList.h"

namespace sd {
namespace graph {

NDArray* Context::zeroedOutput(int index) const {
  NDArray* array = output(index);
  if (array != nullptr) array->assign(false);
  return array;
}

int Context::intArgument(int index) const {
  const Long value = iArgument(index);
  if (!std::in_range<int>(value)) refuse("I argument ", index, " is ", value, ", which does not fit in 32 bits");
  return static_cast<int>(value);
}

Long* Context::copyShape(const Long* shapeInfo) {
  const ShapeInfo shape(shapeInfo);
  return copiedShapes_.emplace_front(shape.data(), shape.strides().data() + shape.rank() + 3).data();
}

void Context::refuseIndex(const char* what, int index, size_t count) {
  refuse("there is no ", what, " ", index, ": the call has ", count);
}

}  // namespace graph

const ShapeInfo& ShapeList::shape(int index) const {
  if (index < 0 || index >= size()) refuse("there is no shape ", index, " in a list of ", size());
  if (static_cast<size_t>(index) < arrays_.size()) return arrays_[index]->shape();
  index -= static_cast<int>(arrays_.size());
  return index < kInline ? first_[index].shape : rest_[index - kInline];
}

}  // namespace sd
