// ND4J's losses and their gradients.

#include <numbers>
#include <numeric>

#include "libnd4j/Types.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

/// A loss takes predictions, weights and labels. I argument 0 is SameDiff's LossReduce.
Expression reduced(const Expression& losses, const Expression& givenWeights, Long mode) {
  enum : Long { kEach, kSum, kOverWeights, kOverWeightCount };
  if (mode < kEach || mode > kOverWeightCount) refuse("there is no loss reduction ", mode);
  const Expression weights = givenWeights.as(losses.dataType());
  const Expression each = losses * weights;
  if (mode == kEach) return each;
  if (mode == kSum) return each.sum();
  const Expression shares = mode == kOverWeights ? weights : (weights != 0).as(losses.dataType());
  return each.sum().divNoNan(each.filledWith(shares).sum());
}

Expression reduced(const ListCall& c, const Expression& losses) { return reduced(losses, c[1], c.i(0)); }

/// Runs a loss on float32 or float64 predictions, so that no sum is rounded to 16 bits and no label to an integer.
template <ListFormula::Body Loss>
Expression widened(const ListCall& c) {
  const DataType type = floatType(c[0].dataType());
  return Loss({{c[0].as(computeType(type)), c[1], c[2]}, c.arguments}).as(type);
}

Expression labelsOf(const ListCall& c) { return c[2].as(c[0].dataType()); }

Expression squaredLoss(const ListCall& c) { return reduced(c, c[0].squaredError(labelsOf(c))); }

Expression absoluteLoss(const ListCall& c) { return reduced(c, c[0].absoluteError(labelsOf(c))); }

Expression huberLoss(const ListCall& c) {
  return reduced(c, c.t(0) == 0 ? c[0] * 0 : c[0].huberError(labelsOf(c), c.t(0)));
}

Expression logLoss(const ListCall& c) {
  const Expression y = labelsOf(c);
  return reduced(c, (y - 1) * (1 - c[0] + c.t(0)).log() - y * (c[0] + c.t(0)).log());
}

/// T argument 0 moves the labels towards an even share for each class.
Expression smoothedLabels(const ListCall& c, const ops::ExpressionOrNumber& classes) {
  const Expression y = labelsOf(c);
  return c.t(0) == 0 ? y : y * (1 - c.t(0)) + c.t(0) / classes.beside(y);
}

// ND4J's labels need not be probabilities: a policy gradient puts its advantages there. Both losses are linear in the
// labels, so those that sdops's ops would refuse get a term of their own.

Expression sigmoidLoss(const ListCall& c) {
  const Expression y = smoothedLabels(c, 2);
  const Expression isOutside = y < 0 || y > 1;
  return reduced(c, c[0].binaryCrossEntropy(select(isOutside, 0, y)) - select(isOutside, c[0] * y, 0));
}

Expression softmaxLosses(const Expression& x, const Expression& y) {
  return x.crossEntropy(select(y < 0, 0, y)) - select(y < 0, x.logSoftmax(-1) * y, 0).sum({-1});
}

/// SameDiff counts the classes along axis 1, and gives unreduced losses at least two axes. Logits of unknown rank are
/// taken for a matrix.
Expression softmaxLoss(const ListCall& c) {
  const int rank = c[0].shape().ranked ? c[0].shape().rank() : 2;
  const Expression classes = extentOf(c[0], std::min(1, rank - 1)).as(c[0].dataType());
  const PartialShape weights = c[1].shape();
  const bool hasClassAxis = weights.rank() == rank && rank > 1 && weights.extents[rank - 1] == 1;
  const Expression loss =
      reduced(softmaxLosses(c[0], smoothedLabels(c, classes)), hasClassAxis ? c[1].squeeze({-1}) : c[1], c.i(0));
  return c.i(0) == 0 && rank <= 2 ? loss.reshape({-1, 1}) : loss;
}

Expression hingeLoss(const ListCall& c) { return reduced(c, (1 - (labelsOf(c) * 2 - 1) * c[0]).relu()); }

/// The vectors lie along the axis in I argument 1, and are taken to have length 1.
Expression cosineLoss(const ListCall& c) { return reduced(c, 1 - (c[0] * labelsOf(c)).sum({c.i(1)}, true)); }

/// The predictions are logarithms of rates. I argument 1 adds Stirling's approximation of the labels' factorials.
Expression poissonLoss(const ListCall& c) {
  const Expression y = labelsOf(c);
  const Expression losses = c[0].exp() - y * c[0];
  return reduced(c, c.iOr(1, 0) == 0 ? losses : losses + (y * y.log() - y + (y * (2 * std::numbers::pi)).log() * 0.5));
}

/// For each example, twice the mean of the squared differences between its errors, over all pairs.
Expression pairwiseLoss(const ListCall& c) {
  std::vector<Long> axes(knownRankOf(c[0], 1, "the predictions") - 1);
  std::iota(axes.begin(), axes.end(), 1);
  if (axes.empty()) refuse("each example needs several predictions");
  const Expression errors = c[0] - labelsOf(c);
  const Expression count = lengthBetween(errors, 1).as(errors.dataType());
  return reduced(c, ((errors - errors.mean(axes, true)).squaredNorm(axes, true) * 4).divNoNan(count - 1));
}

/// The classes lie along the axis in I argument 0, or along the last.
Expression logitsLoss(const ListCall& c) {
  const Long axis = c.iOr(0, -1);
  return -(c[0].logSoftmax(axis) * c[1].as(c[0].dataType())).sum({axis});
}

/// The inputs are the targets, the logits, and the weights of positive targets.
Expression weightedSigmoidLoss(const ListCall& c) {
  return -(c[0] * c[2] * c[1].logSigmoid() + (1 - c[0]) * (-c[1]).logSigmoid());
}

/// The gradients of the sum of the loss that has this op's name, less "_grad". They have the predictions' type.
Expressions lossGradients(const ListCall& c, size_t predictions = 0) {
  const std::string_view loss = c.name.substr(0, c.name.rfind("_grad"));
  const DataType type = floatType(c[predictions].dataType());
  std::vector<Expression> inputs(c.inputs.begin(), c.inputs.end());
  for (size_t i = predictions; i < inputs.size(); ++i) inputs[i] = inputs[i].as(type);
  return gradientsOf(loss, inputs, c.arguments, {call(formulaNamed(loss), inputs, c.arguments).filledWith(1)});
}

}  // namespace

std::vector<FormulaOp> defineLossFormulas() {
  const auto gradients = [](const char* name, int count) {
    return listedFormula(name, {count, 0, count}, SD_ALL_OF(lossGradients(c)));
  };
  return {
      listedFormula("mean_sqerr_loss", {3}, widened<squaredLoss>),
      listedFormula("absolute_difference_loss", {3}, widened<absoluteLoss>),
      listedFormula("huber_loss", {3}, widened<huberLoss>),
      listedFormula("log_loss", {3}, widened<logLoss>),
      listedFormula("sigm_cross_entropy_loss", {3}, widened<sigmoidLoss>),
      listedFormula("softmax_cross_entropy_loss", {3}, widened<softmaxLoss>),
      listedFormula("hinge_loss", {3}, widened<hingeLoss>),
      listedFormula("cosine_distance_loss", {3}, widened<cosineLoss>),
      listedFormula("log_poisson_loss", {3}, widened<poissonLoss>),
      listedFormula("mean_pairwssqerr_loss", {3}, widened<pairwiseLoss>),
      gradients("mean_sqerr_loss_grad", 3),
      gradients("absolute_difference_loss_grad", 3),
      gradients("huber_loss_grad", 3),
      gradients("log_loss_grad", 3),
      gradients("sigm_cross_entropy_loss_grad", 3),
      gradients("softmax_cross_entropy_loss_grad", 3),
      gradients("hinge_loss_grad", 3),
      gradients("cosine_distance_loss_grad", 3),
      gradients("log_poisson_loss_grad", 3),
      gradients("mean_pairwssqerr_loss_grad", 3),

      listedFormula("softmax_cross_entropy_loss_with_logits", {2}, logitsLoss),
      gradients("softmax_cross_entropy_loss_with_logits_grad", 2),
      listedFormula("sparse_softmax_cross_entropy_loss_with_logits", {2},
                    SD_OF(c[1].crossEntropy(c[0].as(DataType::INT64)))),
      listedFormula("sparse_softmax_cross_entropy_loss_with_logits_grad", {2}, SD_OF(*lossGradients(c, 1)[1])),
      listedFormula("weighted_cross_entropy_with_logits", {3}, weightedSigmoidLoss),
      listedFormula("l2_loss", {1}, SD_OF(c[0].squaredNorm() * 0.5)),
  };
}

}  // namespace sd::ops::nd4j
