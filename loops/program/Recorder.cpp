#include "loops/program/Recorder.h"

#include "loops/kernels/ProductJob.h"
#include "loops/kernels/RowJob.h"

namespace sd::graph {
namespace {

Access accessOf(const NDArray& array, const ShapeInfo& shape, DataType via = DataType::INHERIT) {
  const auto& symbol = static_cast<const Symbol&>(array);
  return {{symbol.bufferNumber, symbol.offset, PackedShape(shape)}, via};
}

Access accessOf(const NDArray* array) { return accessOf(*array, array->shape()); }

Access accessOf(const JobArray& given) {
  return given.array == nullptr ? Access() : accessOf(*given.array, normalized(given.array->shape()), given.via);
}

}  // namespace

const NDArray& Recorder::view(const NDArray& base, const View& window) {
  const auto& symbol = static_cast<const Symbol&>(base);
  return symbols_.emplace(symbol.bufferNumber, View{symbol.offset + window.offset, window.shape});
}

const NDArray& Recorder::temporary(const ShapeInfo& shape) { return symbols_.emplace(graph_.newTensor(shape.dense())); }

Instruction& Recorder::add(Instruction::Kind kind, ListView<Long> extents, DataType computeType) {
  return graph_.instructions.emplace_back(
      Instruction{.kind = kind, .node = node_, .domain = domainOf(extents), .computeType = computeType});
}

void Recorder::run(const Job& job) {
  Instruction& added = add(Instruction::Kind::Elements, job.shape->extents(), job.computeType);
  added.gradients = job.gradients;
  added.attributes = job.attributes;
  added.termType = job.termType;
  added.divisor = job.divisor;
  if (job.kernels != nullptr) {
    added.functor = FunctorId{job.kernels->row};
    added.cost = static_cast<int>(costOf(job));
  }
  added.outputs = {accessOf(job.outputs[0]), accessOf(job.outputs[1])};
  added.inputs.reserve(job.inputCount);
  for (int i = 0; i < job.inputCount; ++i)
    added.inputs.push_back(readsInput(job, i) ? accessOf(job.inputs[i]) : Access());
}

void Recorder::runInTurn(ListView<Job> jobs) {
  for (const Job& job : jobs) run(job);
}

void Recorder::run(const RowJob& job) {
  Instruction& added = add(Instruction::Kind::Rows, job.inputs[0]->extents(), job.computeType);
  added.functor = job.functor;
  added.attributes = job.attributes;
  added.rowAxes = job.axes;
  added.outputs = {accessOf(job.output)};
  for (const ListView<const NDArray*> arrays : {job.inputs, job.weights}) {
    for (const NDArray* array : arrays) added.inputs.push_back(accessOf(array));
  }
}

void Recorder::run(const ProductJob& job) {
  Instruction& added = add(Instruction::Kind::Product, job.c->extents(), job.computeType);
  added.attributes = {job.alpha};
  added.inputs = {accessOf(job.a), accessOf(job.b)};
  added.outputs = {accessOf(job.c)};
}

}  // namespace sd::graph
