#include "ops/declarable/products/Contraction.h"

#include <algorithm>
#include <bit>

namespace sd::ops {
namespace {

/// An operand or a partial product. No label comes twice, and no axis has the extent 1.
struct Term {
  Expression value;
  Labels labels;
};

bool hasLabel(const Labels& labels, char label) { return labels.find(label) != Labels::npos; }

Labels among(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](char label) { return !hasLabel(others, label); });
  return labels;
}

Labels without(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](char label) { return hasLabel(others, label); });
  return labels;
}

Labels joined(const Labels& first, const Labels& second) { return first + without(second, first); }

std::vector<Long> axesOf(const Term& term, const Labels& labels) {
  std::vector<Long> axes;
  for (const char label : labels) axes.push_back(static_cast<Long>(term.labels.find(label)));
  return axes;
}

/// The term's axes in the order of `labels`, and then under the extents.
Expression arranged(const Term& term, const Labels& labels, ListView<Long> extents) {
  const Labels order = among(labels, term.labels);
  const Expression value =
      order == term.labels ? term.value : call(BuiltIn::permute, {term.value}, schema::Axes{axesOf(term, order)});
  return extents == ListView<Long>(value.shape().extents) ? value : value.reshape(extents);
}

Term summedTo(const Term& term, const Labels& kept) {
  const Labels summed = without(term.labels, kept);
  return summed.empty() ? term : Term{term.value.sum(axesOf(term, summed)), among(term.labels, kept)};
}

Term termOf(const Expression& operand, const Labels& labels) {
  const AxisValues extents = operand.shape().extents;
  Term term{operand, {}};
  for (int axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] != 1) term.labels += labels[axis];
  }
  if (term.labels.size() < labels.size()) term.value = operand.squeeze();
  for (size_t axis = 0; axis < term.labels.size();) {
    const char label = term.labels[axis];
    const size_t twin = term.labels.find(label, axis + 1);
    if (twin == Labels::npos) {
      ++axis;
    } else {
      term.value = term.value.diagonal(0, static_cast<Long>(axis), static_cast<Long>(twin));
      term.labels.erase(twin, 1).erase(axis, 1) += label;
    }
  }
  return term;
}

class Contraction {
 public:
  Contraction(const Equation& equation, ListView<Expression> operands)
      : result_(equation.result), extents_(equation, shapesOf(operands)) {
    for (size_t i = 0; i < operands.size(); ++i) terms_.push_back(termOf(operands[i], equation.operands[i]));
    for (size_t i = 0; i < terms_.size(); ++i) terms_[i] = summedTo(terms_[i], neededBeyond(Set{1} << i));
  }

  Expression result() {
    constexpr size_t kMostToSearch = 8;
    while (terms_.size() > kMostToSearch) multiplyCheapestPair();
    const Set all = (Set{1} << terms_.size()) - 1;
    if (terms_.size() > 2) findBestSplits(all);
    return arranged(productOf(all), result_, extents_.of(result_));
  }

 private:
  /// A bit for each term.
  using Set = uint64_t;

  /// The labels of the result, and of the terms outside the set.
  Labels neededBeyond(Set set) const {
    Labels labels = result_;
    for (size_t i = 0; i < terms_.size(); ++i) {
      if ((set >> i & 1) == 0) labels = joined(labels, terms_[i].labels);
    }
    return labels;
  }

  double volumeOf(const Labels& labels) const {
    double size = 1;
    for (const char label : labels) size *= static_cast<double>(extents_[label]);
    return size;
  }

  Long lengthOf(const Labels& labels) const { return PartialShape(DataType::BOOL, extents_.of(labels)).length(); }

  void multiplyCheapestPair() {
    std::tuple best(HUGE_VAL, size_t{0}, size_t{1});
    for (size_t second = 1; second < terms_.size(); ++second) {
      for (size_t first = 0; first < second; ++first)
        best = std::min(best, {volumeOf(joined(terms_[first].labels, terms_[second].labels)), first, second});
    }
    const auto [cost, first, second] = best;
    terms_[first] = product(terms_[first], terms_[second], neededBeyond(Set{1} << first | Set{1} << second));
    terms_.erase(terms_.begin() + static_cast<Long>(second));
  }

  /// Finds, for each set from the smallest up, the two parts that are cheapest to compute and then multiply.
  void findBestSplits(Set all) {
    std::vector<Labels> labels(all + 1);
    std::vector<double> costs(all + 1, 0);
    splits_.resize(all + 1);
    for (Set set = 1; set <= all; ++set) {
      labels[set] = among(labelsIn(set), neededBeyond(set));
      for (Set part = (set - 1) & set; part > (set ^ part); part = (part - 1) & set) {
        const double cost = costs[part] + costs[set ^ part] + volumeOf(joined(labels[part], labels[set ^ part]));
        if (splits_[set] == 0 || cost < costs[set]) std::tie(costs[set], splits_[set]) = std::pair(cost, part);
      }
    }
  }

  Labels labelsIn(Set set) const {
    Labels labels;
    for (; set != 0; set &= set - 1) labels = joined(labels, terms_[std::countr_zero(set)].labels);
    return labels;
  }

  Term productOf(Set set) const {
    if (std::has_single_bit(set)) return terms_[std::countr_zero(set)];
    const Set part = splits_.empty() ? std::bit_floor(set) : splits_[set];
    const Term first = productOf(set ^ part);
    return product(first, productOf(part), neededBeyond(set));
  }

  Term product(const Term& x, const Term& y, const Labels& kept) const {
    const Labels rows = without(x.labels, y.labels);
    const Labels columns = without(y.labels, x.labels);
    // The factor that has the result's last axis goes to the right, so that the product needs no transposition.
    if (!result_.empty() && hasLabel(rows, result_.back())) return product(y, x, kept);
    const Labels shared = volumeOf(rows) >= volumeOf(columns) ? among(x.labels, y.labels) : among(y.labels, x.labels);
    const Labels batch = among(shared, kept);
    const Labels summed = without(shared, kept);
    if (summed.empty() || (rows.empty() && columns.empty())) {
      const Labels all = joined(among(result_, x.labels + y.labels), joined(x.labels, y.labels));
      return summedTo({spread(x, all) * spread(y, all), all}, kept);
    }
    const Labels labels = batch + rows + columns;
    const Term matrices{asMatrices(x, batch, rows, summed).matmul(asMatrices(y, batch, summed, columns)), labels};
    return {arranged(matrices, labels, extents_.of(labels)), labels};
  }

  /// The term with an axis for each label, which has the extent 1 where the term lacks it.
  Expression spread(const Term& term, const Labels& labels) const {
    AxisValues extents = extents_.of(labels);
    for (int axis = 0; axis < extents.size(); ++axis) {
      if (!hasLabel(term.labels, labels[axis])) extents[axis] = 1;
    }
    return arranged(term, labels, extents);
  }

  Expression asMatrices(const Term& term, const Labels& batch, const Labels& rows, const Labels& columns) const {
    AxisValues extents = extents_.of(batch);
    if (extents.size() + 2 > kMaxRank) refuse("a product would have more than ", kMaxRank, " axes");
    extents.push_back(lengthOf(rows));
    extents.push_back(lengthOf(columns));
    return arranged(term, batch + rows + columns, extents);
  }

  const Labels& result_;
  LabelExtents extents_;
  std::vector<Term> terms_;
  /// For each set, one of its two parts. Empty if there is no choice.
  std::vector<Set> splits_;
};

}  // namespace

Expression contract(const Equation& equation, ListView<Expression> operands) {
  return Contraction(equation, operands).result();
}

}  // namespace sd::ops
