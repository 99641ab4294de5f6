#include <cmath>
#include <numeric>

#include "graph/passes/Matcher.h"
#include "graph/passes/Passes.h"
#include "libnd4j/Types.h"
#include "loops/kernels/Attention.h"

namespace sd::graph {
namespace {

/// Walks from a product with the values back to the product of the queries and the keys. Nothing else may read what
/// lies between them.
class AttentionMatcher : public Matcher {
 public:
  AttentionMatcher(Rewriter& rewriter, const Node& root, const std::vector<int>& readCounts)
      : Matcher(rewriter, root), readCounts_(readCounts) {}

  ops::Expressions match() {
    const Node* last = makerOf(z, BuiltIn::matmul);
    if (last == nullptr || !isPlain(*last) || last->parameters.as<schema::MatMul>().alpha != 1) return {};
    const int values = last->inputs[1];
    const bool transposesValues = last->parameters.as<schema::MatMul>().transposeY;
    const Node* first = productUnder(scoresOf(last->inputs[0]));
    if (first == nullptr || !isPlain(*first)) return {};
    // A mask may spread a single key's score over several values.
    if (lastExtentOf(first->outputs[0]) == 1 && lastExtentOf(last->inputs[0]) != 1) return {};
    const schema::MatMul product = first->parameters.as<schema::MatMul>();
    p_.scale *= product.alpha;
    const int queries = unscaled(first->inputs[0]);
    const int keys = unscaled(first->inputs[1]);
    const auto hasHeads = [&](int value) { return graph[value].type == type && rankOf(value) > 2; };
    if (!hasHeads(queries) || !hasHeads(keys) || !hasHeads(values) || !std::isnormal(p_.scale) || !canJoinMasks() ||
        !ops::builtIns()[static_cast<size_t>(BuiltIn::attention)].selected)
      return {};
    std::vector inputs{queries, product.transposeY ? keys : transposed(keys),
                       transposesValues ? transposed(values) : values};
    if (!masks_.empty()) inputs.push_back(joinedMask().value);
    return replacement(BuiltIn::attention, inputs, p_);
  }

 private:
  using BuiltIn = ops::BuiltIn;

  /// Floats that are added to the scores; or bools, beside one of whose two values the score becomes `fill`.
  struct Mask {
    int value;
    std::optional<double> fill = {};
    bool keepsWhere = true;
  };

  static bool isPlain(const Node& product) {
    const auto& p = product.parameters.as<schema::MatMul>();
    return !p.transposeX && !p.transposeResult;
  }

  int rankOf(int value) const {
    return graph[value].extents.has_value() ? static_cast<int>(graph[value].extents->size()) : -1;
  }

  Long lastExtentOf(int value) const { return rankOf(value) > 0 ? graph[value].extents->back() : kUnknown; }

  /// The maker of a value that is read no more than `reads` times.
  const Node* inner(int value, BuiltIn op, int reads = 1) const {
    const bool isInner = value != kNone && value < std::ssize(readCounts_) && readCounts_[value] <= reads;
    return isInner ? graph.makerOf(value, op) : nullptr;
  }

  /// A model in 16 bits takes its softmax in float32.
  int uncast(int value) const {
    const Node* cast = inner(value, BuiltIn::cast);
    const auto loses = [&](int own) { return promote(graph[own].type, type) != graph[own].type; };
    return cast == nullptr || loses(value) || loses(cast->inputs[0]) ? value : uncast(cast->inputs[0]);
  }

  /// The input of the softmax that gives the weights, or kNone.
  int scoresOf(int weights) {
    weights = uncast(weights);
    if (const Node* guard = inner(weights, BuiltIn::select)) {
      const Node* test = inner(guard->inputs[0], BuiltIn::isnan);
      if (test == nullptr || test->inputs[0] != guard->inputs[2] || numberIn(guard->inputs[1], 1) != 0) return kNone;
      p_.zeroesNan = true;
      weights = guard->inputs[2];
    }
    const Node* softmax = inner(weights, BuiltIn::softmax, p_.zeroesNan ? 2 : 1);
    if (softmax == nullptr) return kNone;
    const Long axis = softmax->parameters.as<schema::Softmax>().axis;
    return axis == -1 || (axis >= 0 && axis == rankOf(weights) - 1) ? softmax->inputs[0] : kNone;
  }

  /// The value that this one is a multiple of, whose factor goes into the scale.
  int unscaled(int value) {
    if (const Node* node = inner(value, BuiltIn::divide); node != nullptr && numberIn(node->inputs[1], 1).has_value()) {
      p_.scale /= *numberIn(node->inputs[1], 1);
      return unscaled(node->inputs[0]);
    }
    const Node* node = inner(value, BuiltIn::multiply);
    for (size_t side = 0; node != nullptr && side < 2; ++side) {
      if (const std::optional<double> factor = numberIn(node->inputs[side], 1)) {
        p_.scale *= *factor;
        return unscaled(node->inputs[1 - side]);
      }
    }
    return value;
  }

  /// For select(condition, yes, no), one side of which is a number: the mask, and the other side.
  std::optional<std::pair<Mask, int>> choiceIn(const Node* select) const {
    for (size_t side = 1; select != nullptr && graph[select->inputs[0]].type == DataType::BOOL && side < 3; ++side) {
      if (const std::optional<double> fill = numberIn(select->inputs[side], 1); fill.has_value() && *fill < 0)
        return std::pair{Mask{select->inputs[0], fill, side == 2}, select->inputs[3 - side]};
    }
    return std::nullopt;
  }

  /// Takes the masks, and then the scales, off the scores.
  const Node* productUnder(int scores, int depth = 0) {
    constexpr int kMostMasks = 3;
    if (scores == kNone || depth > kMostMasks) return nullptr;
    scores = uncast(scores);
    if (const auto choice = choiceIn(inner(scores, BuiltIn::select))) {
      masks_.push_back(choice->first);
      return productUnder(choice->second, depth + 1);
    }
    const Node* sum = inner(scores, BuiltIn::add);
    if (sum == nullptr) return inner(uncast(unscaled(scores)), BuiltIn::matmul);
    for (const size_t side : {0, 1}) {
      const int term = sum->inputs[1 - side];
      const size_t before = masks_.size();
      // PyTorch's exports make floats of a mask of bools.
      const auto choice = choiceIn(graph.makerOf(term, BuiltIn::select));
      const bool isOfBools = choice.has_value() && choice->first.fill == -HUGE_VAL && numberIn(choice->second, 1) == 0;
      masks_.push_back(isOfBools ? choice->first : Mask{term});
      if (const Node* product = productUnder(sum->inputs[side], depth + 1);
          product != nullptr && isFloat(graph[term].type))
        return product;
      masks_.resize(before);
      p_.scale = 1;
    }
    return nullptr;
  }

  /// Several masks become a sum. A fill must then be so large that no score would change it.
  bool canJoinMasks() const {
    const auto swamps = [](const Mask& mask) { return mask.fill.value_or(-HUGE_VAL) < Attention::kSwamping; };
    // A fill also replaces what an inner mask has added.
    const auto isOutside = [&](const Mask& mask) {
      return &mask != &masks_.back() && mask.fill.value_or(-HUGE_VAL) > -HUGE_VAL;
    };
    return masks_.size() < 2 || (std::ranges::all_of(masks_, swamps) && std::ranges::none_of(masks_, isOutside));
  }

  ops::Expression joinedMask() {
    const auto kept = [&](const Mask& mask) {
      return mask.keepsWhere ? graph.at(mask.value) : graph.at(mask.value).logicalNot();
    };
    if (masks_.size() == 1) {
      p_.maskedScore = masks_[0].fill.value_or(-HUGE_VAL);
      return kept(masks_[0]);
    }
    const ops::Expression zero = graph.constant(NDArray(computeType(type), {}));
    ops::Expression sum = zero;
    for (const Mask& mask : masks_)
      sum = sum + (mask.fill.has_value() ? ops::select(kept(mask), zero, *mask.fill) : graph.at(mask.value));
    return sum;
  }

  int transposed(int value) const {
    std::vector<int> axes(rankOf(value));
    std::iota(axes.begin(), axes.end(), 0);
    std::swap(axes.back(), axes[axes.size() - 2]);
    return graph.at(value).permute(axes).value;
  }

  const std::vector<int>& readCounts_;
  schema::Attention p_{.scale = 1};
  /// From the outermost.
  std::vector<Mask> masks_;
};

}  // namespace

void recognizeAttention(Subgraph& graph) {
  if (!graph.fuses) return;
  const std::vector<int> readCounts = graph.readCounts();
  Rewriter::rewrite(graph, [&](Rewriter& rewriter, const Node& node) {
    return Matcher::suits(rewriter, node) ? AttentionMatcher(rewriter, node, readCounts).match() : ops::Expressions();
  });
}

}  // namespace sd::graph
