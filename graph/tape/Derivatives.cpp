#include "sd/Derivatives.h"

#include "graph/autodiff/Differentiate.h"
#include "graph/model/Internals.h"
#include "graph/tape/Tape.h"

namespace sd {
namespace {

using graph::Variable;

/// The backward pass is made in a copy, so that a refusal changes nothing, and only the needed nodes join the graph.
std::vector<Variable> gradientsOf(const Variable& y, ListView<Variable> xs) {
  const std::shared_ptr<graph::SharedModel>& shared = graph::Internals::modelOf(y);
  const std::vector<int> losses = graph::Internals::indicesIn(shared, {y});
  const std::vector<int> wanted = graph::Internals::indicesIn(shared, xs);
  const std::scoped_lock lock(shared->mutex);
  graph::Model longer = static_cast<const graph::Model&>(shared->model);
  const std::vector<int> gradients = graph::differentiate(longer, losses, wanted);
  for (graph::Value& value : std::span(longer.values).subspan(shared->model.values.size())) value.name.clear();
  std::vector<Variable> variables;
  for (const int index : shared->model.extendBy(std::move(longer), gradients, "gradient"))
    variables.push_back(graph::Internals::variableAt(shared, index));
  return variables;
}

std::vector<NDArray> gradientsOf(const NDArray& y, ListView<NDArray> xs) { return graph::trackedGradients(y, xs); }

PartialShape shapeOf(const NDArray& x) { return PartialShape(x); }

PartialShape shapeOf(const Variable& x) {
  const std::optional<std::vector<Long>> extents = x.extents();
  return extents.has_value() ? PartialShape(x.dataType(), *extents) : PartialShape::unranked(x.dataType());
}

}  // namespace

template <class Self>
Self Derivatives<Self>::differentiate(const Self& x) const {
  return differentiate(ListView<Self>{x})[0];
}

template <class Self>
std::vector<Self> Derivatives<Self>::differentiate(ListView<Self> xs) const {
  return gradientsOf(static_cast<const Self&>(*this), xs);
}

template <class Self>
Self Derivatives<Self>::hessianTimes(const Self& x, const Self& vector) const {
  requireShape(shapeOf(vector), shapeOf(x), "the vector");
  return (differentiate(x) * vector.stopGradient()).differentiate(x);
}

template <class Self>
Self Derivatives<Self>::hessian(const Self& x) const {
  const Long size = shapeOf(x).length();
  if (size < 1 || size > kMaxHessianSize) {
    refuse("a Hessian is over 1 to ", kMaxHessianSize, " elements, whose number is known, not over ", shapeOf(x),
           "; hessianTimes has no limit");
  }
  std::vector<Self> rows = differentiate(x).reshape({size}).unstack();
  for (Self& row : rows) row = row.differentiate(x).reshape({size});
  return rows[0].stack(0, std::span(rows).subspan(1));
}

template class Derivatives<NDArray>;
template class Derivatives<Variable>;

}  // namespace sd
