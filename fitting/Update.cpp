#include "fitting/Update.h"

#include <cmath>

#include "libnd4j/InlineVector.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "libnd4j/WriteGuard.h"
#include "ops/ElementJobs.h"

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

Update::Update(const Rule& rule, NDArray variable, NDArray gradient, bool ownsGradient, Memory& memory)
    : rule_(rule),
      variable_(std::move(variable)),
      target_(variable_),
      gradient_(std::move(gradient)),
      step_(gradient_),
      memory_(memory) {
  requireWritable(variable_);
  requireDistinctElements({&variable_});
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
  static const FunctorId kBlend = functorNamed("Blend");
  static const FunctorId kBlendWithSquare = functorNamed("BlendWithSquare");
  static const FunctorId kOverRoot = functorNamed("OverRoot");
  InlineVector<Job, 6> jobs(6);
  const auto add = [&](FunctorId functor, const NDArray& z, const NDArray& x, const NDArray& y, Attributes numbers) {
    const std::array operands{PartialShape(x), PartialShape(y)};
    jobs.emplace(forwardJob(kernelsOf(functor), {operands}, z)).attributes = numbers;
  };
  const std::vector<NDArray>& moments = memory_.moments;
  const double kept = 1 - rule_.rate * rule_.weightDecay;
  if (rule_.kind == Rule::Kind::Adam) {
    const auto steps = static_cast<double>(memory_.steps + 1);
    const double root = std::sqrt(1 - std::pow(rule_.beta2, steps));
    const double rate = rule_.rate * root / (1 - std::pow(rule_.momentum, steps));
    // The share's square could vanish, and the gradient's overflow.
    if (share != 1) add(kBlend, step_, gradient_, gradient_, {share, 0});
    const NDArray& clipped = share != 1 ? step_ : gradient_;
    add(kBlend, moments[0], moments[0], clipped, {rule_.momentum, 1 - rule_.momentum});
    add(kBlendWithSquare, moments[1], moments[1], clipped, {rule_.beta2, 1 - rule_.beta2});
    add(kOverRoot, step_, moments[0], moments[1], {rate, rule_.epsilon * root});
    add(kBlend, target_, target_, step_, {kept, -1});
  } else if (moments.empty()) {
    add(kBlend, target_, target_, gradient_, {kept, -rule_.rate * share});
  } else {
    add(kBlend, moments[0], moments[0], gradient_, {rule_.momentum, share});
    add(kBlend, target_, target_, moments[0], {kept, -rule_.rate});
  }
  if (memory_.master.has_value()) jobs.emplace(copyJob(target_, variable_));
  runInTurn(jobs.items());
  ++memory_.steps;
}

}  // namespace sd::fitting
