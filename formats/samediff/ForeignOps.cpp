#include "formats/samediff/ForeignOps.h"

#include <algorithm>
#include <cmath>

#include "graph/model/NodeBuilder.h"
#include "sd/OpRegistrator.h"

namespace sd::graph::flat {
namespace {

using ops::BuiltIn;
using ops::call;
using ops::Expression;

Expression extentOf(const Expression& x, Long axis) { return call(BuiltIn::gather, {x.shapeOf()}, {.i = {0, axis}}); }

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

Expression reduced(const ForeignCall& c, const Expression& losses) { return reduced(losses, c[1], c.i(0)); }

Expression labelsOf(const ForeignCall& c) { return c[2].as(c[0].dataType()); }

Expression huberLoss(const ForeignCall& c) {
  return reduced(c, c.t(0) == 0 ? c[0] * 0 : c[0].huberError(labelsOf(c), c.t(0)));
}

Expression logLoss(const ForeignCall& c) {
  const Expression y = labelsOf(c);
  return reduced(c, (y - 1) * (1 - c[0] + c.t(0)).log() - y * (c[0] + c.t(0)).log());
}

/// T argument 0 moves the labels towards an even share for each class.
Expression smoothedLabels(const ForeignCall& c, const ops::ExpressionOrNumber& classes) {
  const Expression y = labelsOf(c);
  return c.t(0) == 0 ? y : y * (1 - c.t(0)) + c.t(0) / classes.beside(y);
}

/// SameDiff counts the classes along axis 1, and gives unreduced losses at least two axes. Logits of unknown rank are
/// taken for a matrix.
Expression softmaxLoss(const ForeignCall& c) {
  const int rank = c[0].shape().ranked ? c[0].shape().rank() : 2;
  const Expression classes = extentOf(c[0], std::min(1, rank - 1)).as(c[0].dataType());
  const PartialShape weights = c[1].shape();
  const bool hasClassAxis = weights.rank() == rank && rank > 1 && weights.extents[rank - 1] == 1;
  const Expression loss =
      reduced(c[0].crossEntropy(smoothedLabels(c, classes)), hasClassAxis ? c[1].squeeze({-1}) : c[1], c.i(0));
  return c.i(0) == 0 && rank <= 2 ? loss.reshape({-1, 1}) : loss;
}

/// I argument 0 says whether the weights are transposed.
Expression linear(const ForeignCall& c) {
  return call(BuiltIn::matmul, {c[0], c[1]}, {.i = {0, c.arguments.i.empty() ? 0 : c.i(0)}}) + c[2].reshape({-1});
}

/// A vector of conditions chooses whole rows, which it meets once the axes are reversed.
Expression where(const ForeignCall& c) {
  if (c.inputs.size() == 1) refuse("sdops has Where only with a condition and two arrays");
  if (c[0].shape().rank() > 1) return select(c[0], c[1], c[2]);
  return select(c[0].transpose(), c[1].transpose(), c[2].transpose()).transpose();
}

/// The slopes have x's extents, less the batch and the axes in the I arguments.
Expression sharedPrelu(const ForeignCall& c) {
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

Expression filledLike(const ForeignCall& c, double value) {
  const DataType type = c.arguments.d.empty() ? c[0].dataType() : c.arguments.d[0];
  return call(BuiltIn::fill, {c[0].shapeOf()}, {.t = {value}, .d = {type}});
}

Expression total(const ForeignCall& c) {
  Expression sum = c[0];
  for (size_t i = 1; i < c.inputs.size(); ++i) sum = sum + c[i];
  return sum;
}

/// A reduction of `terms`, which stand for the first `operands` inputs. The axes may follow those.
Expression reduction(BuiltIn op, const Expression& terms, const ForeignCall& c, size_t operands) {
  return c.inputs.size() > operands ? call(op, {terms, c[operands]}, c.arguments) : call(op, {terms}, c.arguments);
}

struct Row {
  OpType type;
  Long number;
  ForeignOp op;
};

Row custom(const char* name, ForeignOp op) { return {OpType::CUSTOM, ops::hashOpName(name), op}; }

#define SD_OF(...) [](const ForeignCall& c) -> Expression { return __VA_ARGS__; }

const std::vector<Row>& rows() {
  static const std::vector<Row> kRows{
      custom("mean_sqerr_loss", SD_OF(reduced(c, c[0].squaredError(labelsOf(c))))),
      custom("absolute_difference_loss", SD_OF(reduced(c, c[0].absoluteError(labelsOf(c))))),
      custom("huber_loss", huberLoss),
      custom("log_loss", logLoss),
      custom("sigm_cross_entropy_loss", SD_OF(reduced(c, c[0].binaryCrossEntropy(smoothedLabels(c, 2))))),
      custom("softmax_cross_entropy_loss", softmaxLoss),
      custom("sparse_softmax_cross_entropy_loss_with_logits", SD_OF(c[1].crossEntropy(c[0].as(DataType::INT64)))),
      custom("l2_loss", SD_OF(c[0].squaredNorm() * 0.5)),
      custom("xw_plus_b", linear),
      custom("relu_layer", SD_OF(call(BuiltIn::relu, {linear(c)}, {.t = c.arguments.t}))),
      custom("Where", where),
      custom("mergeadd", total),
      custom("ones_as", SD_OF(filledLike(c, 1))),
      custom("zeros_as", SD_OF(filledLike(c, 0))),
      custom("size_at", SD_OF(extentOf(c[0], c.i(0)))),
      custom("rank", SD_OF(c[0].shapeOf().elementCount())),
      {OpType::SCALAR, 38, SD_OF(c[0].log() / std::log(c.t(0)))},
      {OpType::SCALAR, 41, SD_OF((c[0] > c.t(0)).as(c[0].dataType()))},
      {OpType::REDUCE_FLOAT, 4, SD_OF(reduction(BuiltIn::reduce_max, c[0].abs(), c, 1))},
      {OpType::REDUCE_3, 3, SD_OF(reduction(BuiltIn::reduce_sum, c[0] * c[1], c, 2))},
  };
  return kRows;
}

}  // namespace

const Expression& ForeignCall::operator[](size_t index) const {
  if (index >= inputs.size()) refuse("it lacks input ", index);
  return inputs[index];
}

double ForeignCall::t(size_t index) const {
  if (index >= arguments.t.size()) refuse("it lacks T argument ", index);
  return arguments.t[index];
}

Long ForeignCall::i(size_t index) const {
  if (index >= arguments.i.size()) refuse("it lacks I argument ", index);
  return arguments.i[index];
}

ForeignOp foreignOpOf(const FlatNodeT& node) {
  if (node.opType == OpType::CUSTOM && node.opNum == ops::hashOpName("prelu"))
    return node.extraInteger.empty() ? nullptr : sharedPrelu;
  const auto found =
      std::ranges::find_if(rows(), [&](const Row& row) { return row.type == node.opType && row.number == node.opNum; });
  return found == rows().end() ? nullptr : found->op;
}

}  // namespace sd::graph::flat
