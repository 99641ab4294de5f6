// reverse_sequence(x, lengths).
#include "ops/declarable/ShapedFormula.h"
#include "ops/declarable/sequences/Lengths.h"

namespace sd::ops {
namespace {

class ReverseSequence final : public ShapedFormula {
 public:
  explicit ReverseSequence(const OpRow& row) : ShapedFormula(row, {.inputs = 2}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Operand : Role::Condition;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    requireLengthsFor(x.ranked ? x.extents[Axes(call.parameters, x.rank()).batch] : kUnknown, call.inputs[1]);
    outputs.emplace(x.as(x.type));
  }

  void lower(const BoundCall& call) const override {
    requireLengthsWithin(call.input(0).extent(Axes(call.parameters, call.input(0).rank()).time), call.lowering,
                         call.input(1));
    ShapedFormula::lower(call);
  }

  /// With the time and the batch as one axis, each step of each sequence is a slice to gather.
  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const AxisValues extents = knownExtents(inputs[0]);
    const Axes axes(parameters, extents.size());
    const int outer = std::min(axes.time, axes.batch);
    const int inner = std::max(axes.time, axes.batch);
    const auto positions = [&](int axis) {
      return call(BuiltIn::range, {integerBeside(inputs[0], extents[axis])})
          .reshape(axis == outer ? std::vector<Long>{extents[axis], 1} : std::vector<Long>{1, extents[axis]});
    };
    const Expression times = positions(axes.time);
    const Expression sequences = positions(axes.batch);
    const Expression lengths =
        inputs[1].as(DataType::INT64).reshape({-1}).broadcastTo({extents[axes.batch]}).reshape(knownExtents(sequences));
    const Expression sources =
        select(times < lengths, (lengths - 1 - times).minimum(static_cast<double>(extents[axes.time] - 1)), times);
    const Expression stride = integerBeside(times, extents[inner]);
    const Expression places = axes.time == outer ? sources * stride + sequences : sequences * stride + sources;
    std::vector<int> order{outer, inner};
    std::vector<Long> merged{extents[outer] * extents[inner]};
    for (int axis = 0; axis < extents.size(); ++axis) {
      if (axis != outer && axis != inner) merged.push_back(extents[order.emplace_back(axis)]);
    }
    const schema::Axes permutation{std::vector<Long>(order.begin(), order.end())};
    return {call(BuiltIn::inverse_permute, {inputs[0].permute(order).reshape(merged).gather(places)}, permutation)};
  }

 private:
  struct Axes {
    Axes(const Parameters& parameters, int rank)
        : time(normalizeAxis(parameters.as<schema::ReverseSequence>().timeAxis, rank)),
          batch(normalizeAxis(parameters.as<schema::ReverseSequence>().batchAxis, rank)) {
      if (time == batch) refuse("the time and the batch must have different axes, not both ", time);
    }

    int time;
    int batch;
  };
};

}  // namespace

Definition defineReverseSequence(const OpRow& row) { return std::make_unique<ReverseSequence>(row); }

}  // namespace sd::ops
