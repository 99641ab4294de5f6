#include "ops/nd4j/Formulas.h"

#include <cmath>

#include "ops/nd4j/Dialect.h"
#include "ops/nd4j/ListFormula.h"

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

Expression sigmoidLoss(const ListCall& c) { return reduced(c, c[0].binaryCrossEntropy(smoothedLabels(c, 2))); }

/// SameDiff counts the classes along axis 1, and gives unreduced losses at least two axes. Logits of unknown rank are
/// taken for a matrix.
Expression softmaxLoss(const ListCall& c) {
  const int rank = c[0].shape().ranked ? c[0].shape().rank() : 2;
  const Expression classes = extentOf(c[0], std::min(1, rank - 1)).as(c[0].dataType());
  const PartialShape weights = c[1].shape();
  const bool hasClassAxis = weights.rank() == rank && rank > 1 && weights.extents[rank - 1] == 1;
  const Expression loss =
      reduced(c[0].crossEntropy(smoothedLabels(c, classes)), hasClassAxis ? c[1].squeeze({-1}) : c[1], c.i(0));
  return c.i(0) == 0 && rank <= 2 ? loss.reshape({-1, 1}) : loss;
}

/// I argument 0 says whether the weights are transposed.
Expression linear(const ListCall& c) {
  return call(BuiltIn::matmul, {c[0], c[1]}, schema::MatMul{.transposeY = !c.arguments.i.empty() && c.i(0) != 0}) +
         c[2].reshape({-1});
}

/// With only a condition, the indices at which that holds. A vector of conditions chooses whole rows, which it meets
/// once the axes are reversed.
Expression where(const ListCall& c) {
  if (c.inputs.size() == 1) return c[0].nonzero().transpose();
  if (c[0].shape().rank() > 1) return select(c[0], c[1], c[2]);
  return select(c[0].transpose(), c[1].transpose(), c[2].transpose()).transpose();
}

/// The slopes have x's extents, less the batch and the axes in the I arguments.
Expression sharedPrelu(const ListCall& c) {
  const int rank = c[0].shape().rank();
  if (rank < 2) refuse("its input must be known to have two axes or more");
  std::vector<Long> own(rank, 1);
  for (const Long axis : c.arguments.i) {
    // libnd4j counts negative axes from the last but one.
    const Long shared = axis <= 0 ? axis + rank - 1 : axis;
    if (shared < 1 || shared >= rank) refuse("the slopes cannot be shared along axis ", axis);
    own[shared] = 0;
  }
  own[0] = 0;
  return c[0].prelu(call(BuiltIn::reshape, {c[1], select(integersBeside(c[0], own), c[0].shapeOf(), 1)}));
}

Expression filledLike(const ListCall& c, double value) {
  const DataType type = c.arguments.d.empty() ? c[0].dataType() : c.arguments.d[0];
  return call(BuiltIn::fill, {c[0].shapeOf()}, schema::Fill{value, type});
}

Expression total(const ListCall& c) {
  Expression sum = c[0];
  for (size_t i = 1; i < c.inputs.size(); ++i) sum = sum + c[i];
  return sum;
}

/// A reduction of `terms`, which stand for the first `operands` inputs. The axes may follow those.
Expression reduction(BuiltIn op, const Expression& terms, const ListCall& c, size_t operands) {
  const Parameters parameters = decodeNamed(builtIn(op), c.arguments, 1);
  return c.inputs.size() > operands ? call(op, {terms, c[operands]}, parameters) : call(op, {terms}, parameters);
}

[[gnu::noinline, gnu::cold]] std::vector<FormulaOp> defineFormulas() {
  const auto unlisted = [](const char* name, const Signature& counts, ListFormula::Body body) {
    return FormulaOp{listedFormula(name, counts, body).op, false};
  };
  std::vector all{
      listedFormula("mean_sqerr_loss", {3}, widened<squaredLoss>),
      listedFormula("absolute_difference_loss", {3}, widened<absoluteLoss>),
      listedFormula("huber_loss", {3}, widened<huberLoss>),
      listedFormula("log_loss", {3}, widened<logLoss>),
      listedFormula("sigm_cross_entropy_loss", {3}, widened<sigmoidLoss>),
      listedFormula("softmax_cross_entropy_loss", {3}, widened<softmaxLoss>),
      listedFormula("sparse_softmax_cross_entropy_loss_with_logits", {2},
                    SD_OF(c[1].crossEntropy(c[0].as(DataType::INT64)))),
      listedFormula("l2_loss", {1}, SD_OF(c[0].squaredNorm() * 0.5)),
      listedFormula("xw_plus_b", {3}, linear),
      listedFormula("relu_layer", {3},
                    SD_OF(call(BuiltIn::relu, {linear(c)}, schema::Cutoff{c.arguments.t.empty() ? 0 : c.t(0)}))),
      listedFormula("Where", {1, 2}, where),
      listedFormula("mergeadd", {-1}, total),
      listedFormula("ones_as", {1}, SD_OF(filledLike(c, 1))),
      listedFormula("zeros_as", {1}, SD_OF(filledLike(c, 0))),
      listedFormula("size_at", {1}, SD_OF(extentOf(c[0], c.i(0)))),
      listedFormula("rank", {1}, SD_OF(c[0].shapeOf().elementCount())),
      unlisted("shared_prelu", {2}, sharedPrelu),
      unlisted("log_x", {1}, SD_OF(c[0].log() / std::log(c.t(0)))),
      unlisted("step", {1}, SD_OF((c[0] > c.t(0)).as(c[0].dataType()))),
      unlisted("reduce_norm_max", {1, 1}, SD_OF(reduction(BuiltIn::reduce_max, c[0].abs(), c, 1))),
      unlisted("dot", {2, 1}, SD_OF(reduction(BuiltIn::reduce_sum, c[0] * c[1], c, 2))),
  };
  std::ranges::copy(defineArrayFormulas(), std::back_inserter(all));
  std::ranges::copy(defineImageFormulas(), std::back_inserter(all));
  std::ranges::copy(defineSequenceFormulas(), std::back_inserter(all));
  return all;
}

}  // namespace

std::span<const FormulaOp> formulaOps() {
  static const auto& all = *new std::vector(defineFormulas());
  return all;
}

const OpDefinition& formulaNamed(std::string_view name) {
  const auto found = std::ranges::find_if(formulaOps(), [&](const FormulaOp& one) { return one.op->name() == name; });
  if (found == formulaOps().end()) refuse("unknown op '", name, "'");
  return *found->op;
}

}  // namespace sd::ops::nd4j
