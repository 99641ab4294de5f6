// The rules for losses over classes. Their inputs are [rows, classes, ...] scores, the targets, and perhaps a weight
// for each class.

#include "formats/import/Idioms.h"
#include "formats/onnx/Onnx.h"

namespace sd::importers::onnx {
namespace {

Expression likelihoodLoss(const Node& n, const Expression& logShares) {
  const Expression targets = n[1].as(kIndex);
  const std::optional<Long> ignored = n.find<Long>("ignore_index");
  const Expression counts =
      ignored.has_value() ? targets != integerBeside(targets, *ignored) : targets.filledWith(1) != 0;
  const Expression classes = ops::select(counts, targets, 0);
  const Expression picked = call(BuiltIn::gather_elements, {logShares, classes.expandDims(1)},
                                 schema::Gather{.axis = 1, .refusesNegative = true})
                                .squeeze({1});
  const Expression weights = ops::select(counts, n.has(2) ? n[2].gather(classes) : picked.filledWith(1), 0);
  const Expression losses = ops::select(counts, -picked * weights, 0);
  const std::string_view reduction = n.get<std::string_view>("reduction", "mean");
  return reduction == "none" ? losses : reduction == "sum" ? losses.sum() : losses.sum() / weights.sum();
}

Outputs lossOfLogits(const Node& n) {
  const Expression logShares = n[0].logSoftmax(1);
  return {likelihoodLoss(n, logShares), logShares};
}

constexpr std::string_view kOfLosses = "ignore_index reduction=mean|sum|none";

// clang-format off
constexpr auto kLossRules = std::to_array<Rule>({
    {"NegativeLogLikelihoodLoss", partly(BuiltIn::gather_elements), "2-3@12-", kOfLosses, SD_RULE(likelihoodLoss(n, n[0])), Rounding::Once},
    {"SoftmaxCrossEntropyLoss", partly(BuiltIn::log_softmax), "2-3@12-", kOfLosses, &lossOfLogits, Rounding::Once},
});
// clang-format on

}  // namespace

Rules lossRules() { return kLossRules; }

}  // namespace sd::importers::onnx
