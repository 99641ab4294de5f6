#include "ops/declarable/control/Control.h"

namespace sd::ops {

std::vector<PartialShape> regionInputsOf(const OpDefinition& op, const Call& call) {
  const auto& p = call.as<schema::Control>();
  const bool isScan = &op == &builtIn(BuiltIn::scan);
  const int first = isScan ? 0 : 1;
  const int firstState = isScan ? 0 : op.isLoop() ? 2 : 1;
  if (call.size() < firstState) refuse("it takes at least ", firstState, " inputs");
  requireWithin(p.states, 0, op.isLoop() ? call.size() - firstState : 0, "the number of states");
  requireWithin(p.sequences, isScan ? 1 : 0, isScan ? call.size() - p.states : 0, "the number of sequences");
  std::vector<PartialShape> inputs(call.inputs.begin() + first, call.inputs.end());
  if (!op.isLoop()) return inputs;
  if (!isScan) inputs[0] = PartialShape(DataType::INT64, {});
  for (int i = first; i < first + p.states; ++i) {
    PartialShape& state = inputs[i] = inputs[i].as(inputs[i].type);
    if (!isScan) state.extents = AxisValues(std::vector(state.rank(), kUnknown));
    if (!isScan && !p.regions.empty() && p.regions[0]->takesAnyRank(i)) state = PartialShape::unranked(state.type);
  }
  for (PartialShape& sequence : std::span(inputs).subspan(p.states, p.sequences)) {
    if (sequence.ranked && sequence.rank() == 0) refuse("a sequence must have an axis, unlike ", sequence);
    sequence = sequence.ranked ? PartialShape(sequence.type, ListView<Long>(sequence.extents).subspan(1))
                               : sequence.as(sequence.type);
  }
  return inputs;
}

const schema::Regions& regionsOf(const Parameters& parameters, size_t count) {
  const schema::Regions& regions = parameters.as<schema::Control>().regions;
  if (regions.size() != count) refuse("it takes ", count == 1 ? "one body" : "two branches");
  return regions;
}

void requireOneElement(const PartialShape& shape, const char* what) {
  if (shape.isComplete() && shape.length() != 1) refuse(what, " must be one element, not ", shape);
}

}  // namespace sd::ops
