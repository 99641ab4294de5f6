#include "fitting/Update.h"

#include <cmath>

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "libnd4j/WriteGuard.h"
#include "loops/kernels/EagerLowering.h"
#include "ops/declarable/elementwise/UpdateSteps.h"

namespace sd::fitting {

void requireValid(const Rule& rule) {
  if (rule.kind != Rule::Kind::Sgd && rule.kind != Rule::Kind::Adam)
    refuse("there is no kind of rule ", static_cast<int>(rule.kind));
  const auto requireBelow = [](const char* what, double value, double limit) {
    if (!(value >= 0 && value < limit))
      refuse(what, " must be at least 0 and ", limit == 1 ? "below 1" : "finite", ", not ", value);
  };
  requireBelow("the rate", rule.rate, HUGE_VAL);
  requireBelow("the momentum", rule.momentum, 1);
  requireBelow("beta2", rule.beta2, 1);
  requireBelow("the weight decay", rule.weightDecay, HUGE_VAL);
  requireBelow("the norm to clip to", rule.clipNorm, HUGE_VAL);
  // A smaller one could vanish in float32, and a gradient of 0 would then give 0 / 0.
  constexpr double kLeastEpsilon = 1e-30;
  if (rule.kind == Rule::Kind::Adam && !(rule.epsilon >= kLeastEpsilon && rule.epsilon < HUGE_VAL))
    refuse("epsilon must be at least ", kLeastEpsilon, " and finite, not ", rule.epsilon);
}

size_t momentCount(const Rule& rule) { return rule.kind == Rule::Kind::Adam ? 2 : rule.momentum > 0 ? 1 : 0; }

UpdateRule updateRuleOf(const Rule& rule, const Memory& memory) {
  UpdateRule own{static_cast<int>(momentCount(rule)), rule.rate, rule.momentum, rule.beta2, rule.epsilon,
                 1 - rule.rate * rule.weightDecay};
  if (rule.kind != Rule::Kind::Adam) return own;
  const auto count = static_cast<double>(memory.steps + 1);
  own.rate = ops::correctedRate<ops::JobSteps>(rule.rate, rule.momentum, rule.beta2, count);
  // ND4J adds epsilon to the root before it corrects that for its bias, and an optimiser adds it after.
  own.epsilon *= std::sqrt(1 - std::pow(rule.beta2, count));
  return own;
}

double normLimitOf(const Rule& rule, DataType type) {
  return rule.kind != Rule::Kind::Adam ? HUGE_VAL : type == DataType::DOUBLE ? 1e154 : 1e19;
}

Update::Update(const Rule& rule, NDArray variable, NDArray gradient, bool ownsGradient, Memory& memory)
    : rule_(rule),
      variable_(std::move(variable)),
      target_(variable_),
      gradient_(std::move(gradient)),
      step_(gradient_),
      memory_(memory) {
  requireWritable(variable_);
  const Tensor written(variable_);
  requireDistinctElements({&written});
  const ShapeInfo shape(computeType(variable_.dataType()), variable_.extents(), variable_.ordering());
  const Device device = variable_.device();
  gradient_ = gradient_.to(device);
  if (rule.kind == Rule::Kind::Adam &&
      (!ownsGradient || step_.dataType() != shape.dataType() || step_.device() != device))
    step_ = NDArray::uninitialized(shape, device);
  std::vector<NDArray> moments;
  for (const NDArray& moment : memory.moments) moments.push_back(moment.to(device));
  while (moments.size() < momentCount(rule)) moments.push_back(NDArray::uninitialized(shape, device).assign(0));
  if (isNarrowFloat(variable_.dataType())) {
    target_ = variable_.cast(DataType::FLOAT32);
    if (memory.master.has_value()) {
      // An element that the program has set since the last step starts afresh.
      const NDArray master = memory.master->to(device);
      target_ = master.where(master.cast(variable_.dataType()) == variable_, target_);
    }
    memory.master = target_;
  }
  memory.moments = std::move(moments);
}

void Update::run(double share) {
  const std::vector<NDArray>& moments = memory_.moments;
  const Tensor gradient(gradient_);
  const Tensor step(step_);
  const Tensor mean = moments.empty() ? Tensor::absent() : Tensor(moments[0]);
  const Tensor square = moments.size() < 2 ? Tensor::absent() : Tensor(moments[1]);
  const Tensor target(target_);
  const Tensor variable(variable_);
  const std::array outputs{&step, &square, &mean, &target};
  ops::JobSteps steps(outputs);
  updateRuleOf(rule_, memory_).apply(steps, &gradient, &square, &mean, &target, share);
  if (memory_.master.has_value()) steps.jobs.emplace(copyJob(target, variable));
  const Device device = deviceForWork({&gradient_}, {&variable_});
  queueTogether(device, [&] { EagerLowering(device).runTogether(steps.jobs.items()); });
  ++memory_.steps;
}

}  // namespace sd::fitting
