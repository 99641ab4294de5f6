// biasadd(x, bias).
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/nn/Channels.h"

namespace sd::ops {
namespace {

class BiasAdd final : public BuiltInDefinition {
 public:
  explicit BiasAdd(const OpRow& row) : BuiltInDefinition(row, {.inputs = 2}) { deriveGradientOp(2); }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const PartialShape& bias = call.inputs[1];
    if (bias.ranked && (bias.rank() != 1 || (x.ranked && x.rank() == 0)))
      refuse("it adds a vector to an array of rank 1 or more");
    if (x.ranked && bias.ranked) {
      const PartialShape aligned(x.type, Channels::extentsOf(x, bias, putsChannelsFirst(call.parameters)));
      requireShape(broadcastShapes(x, aligned, x.type), x, "the sum");
    }
    outputs.emplace(x.as(promote(x.type, bias.type)));
  }

  void lower(const BoundCall& call) const override {
    const AxisValues extents = Channels::extentsOf(call.inputs[0], call.inputs[1], putsChannelsFirst(call.parameters));
    call.lowering.run(binaryJob(functor_, call.input(0), call.input(1).reshaped(extents), call.output()));
  }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = backward.g();
    if (backward.wanted[1])
      backward.gradients[1] =
          Channels(backward.inputs[0], backward.inputs[1], putsChannelsFirst(backward.parameters)).total(backward.g());
  }

 private:
  static bool putsChannelsFirst(const Parameters& parameters) { return parameters.as<schema::BiasAdd>().channelsFirst; }

  FunctorId functor_ = functorNamed("Add");
};

}  // namespace

Definition defineBiasAdd(const OpRow& row) { return std::make_unique<BiasAdd>(row); }

}  // namespace sd::ops
