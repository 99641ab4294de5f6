#include "fitting/Parameters.h"

#include "fitting/Widening.h"

namespace sd::fitting {

void Parameters::add(const graph::Variable& variable, const NDArray& value) {
  variables_.push_back(variable);
  names.push_back(variable.name());
  starts.push_back(value.dup());
  offsets_.push_back(std::exchange(size, size + value.lengthOf()));
}

Vector Parameters::start() const {
  Vector point(size);
  for (size_t i = 0; i < starts.size(); ++i) partOf(point, i).assign(starts[i].to(Device::host()));
  return point;
}

void Parameters::set(const Vector& point) const {
  std::vector<NDArray> values;
  for (const NDArray& start : starts)
    values.push_back(partOf(point, values.size()).cast(start.dataType()).to(start.device()));
  assign(values);
}

/// In place, so that an array that `value()` gave stays the variable's.
void Parameters::assign(const std::vector<NDArray>& values) const {
  for (size_t i = 0; i < values.size(); ++i) variables_[i].value().assign(values[i]);
}

NDArray Parameters::partOf(const Vector& all, size_t index) const {
  return {const_cast<double*>(all.data()) + offsets_[index], ShapeInfo(DataType::DOUBLE, starts[index].extents())};
}

Vector Parameters::rounded(const Vector& point) const {
  Vector held(size);
  for (size_t i = 0; i < starts.size(); ++i) {
    const NDArray part = partOf(point, i).cast(starts[i].dataType());
    if (!part.isFinite().all().e<bool>(0)) {
      refuse("the fit takes '", names[i], "' to a magnitude of ", partOf(point, i).abs().max().e<double>(0), ", which ",
             part.dataType(), " cannot hold; make that variable float64");
    }
    partOf(held, i).assign(part);
  }
  return held;
}

double Parameters::epsilon() const {
  double coarsest = 0;
  for (const NDArray& start : starts) coarsest = std::max(coarsest, epsilonOf(start.dataType()));
  return coarsest;
}

}  // namespace sd::fitting
