#include "ops/declarable/products/Equation.h"

#include <algorithm>

#include "libnd4j/Printable.h"
#include "libnd4j/Refuse.h"

namespace sd::ops {
namespace {

constexpr std::string_view kEllipsis = "...";

bool isLetter(char label) { return (label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z'); }

/// The labels of that many axes under an ellipsis. They count from the last, since such axes broadcast.
Labels unnamedLabels(Long count) {
  Labels labels;
  while (count > 0) labels += static_cast<char>(--count);
  return labels;
}

/// One side's letters, and the place of its ellipsis among them.
struct Subscripts {
  explicit Subscripts(std::string_view text) : letters(text), ellipsis(text.find(kEllipsis)) {
    if (hasEllipsis()) letters.erase(ellipsis, kEllipsis.size());
    if (!std::ranges::all_of(letters, isLetter))
      refuse("'", printable(text), "' must be letters, with at most one '...'");
  }

  Labels letters;
  size_t ellipsis;

  bool hasEllipsis() const { return ellipsis != std::string_view::npos; }
  Labels labels(Long unnamed) const {
    return hasEllipsis() ? Labels(letters).insert(ellipsis, unnamedLabels(unnamed)) : letters;
  }
};

}  // namespace

Equation Equation::parse(std::string_view text, ListView<PartialShape> operands) {
  std::string compact(text);
  std::erase(compact, ' ');
  const size_t arrow = compact.find("->");
  std::string_view left = std::string_view(compact).substr(0, arrow);
  if (const auto named = std::ranges::count(left, ',') + 1; named != std::ssize(operands))
    refuse("the equation names ", named, " operands, but there are ", operands.size());

  Equation equation;
  Labels letters;
  Long mostUnnamed = 0;
  for (const PartialShape& operand : operands) {
    const std::string_view own = left.substr(0, left.find(','));
    left.remove_prefix(std::min(own.size() + 1, left.size()));
    const Subscripts subscripts(own);
    const Long unnamed = operand.rank() - std::ssize(subscripts.letters);
    if (unnamed < 0 || (unnamed > 0 && !subscripts.hasEllipsis()))
      refuse("'", own, "' does not fit the ", operand.rank(), " axes of operand ", equation.operands.size());
    equation.operands.push_back(subscripts.labels(unnamed));
    letters += subscripts.letters;
    mostUnnamed = std::max(mostUnnamed, unnamed);
  }

  if (arrow == std::string::npos) {
    equation.result = unnamedLabels(mostUnnamed);
    std::ranges::sort(letters);
    std::ranges::copy_if(letters, std::back_inserter(equation.result),
                         [&](char letter) { return std::ranges::count(letters, letter) == 1; });
  } else {
    const Subscripts result(std::string_view(compact).substr(arrow + 2));
    if (mostUnnamed > 0 && !result.hasEllipsis()) refuse("the result lacks the '...' that an operand has");
    for (const char letter : result.letters) {
      if (letters.find(letter) == Labels::npos) refuse("the result has the label ", letter, ", which no operand has");
      if (std::ranges::count(result.letters, letter) > 1) refuse("the result has the label ", letter, " twice");
    }
    equation.result = result.labels(mostUnnamed);
  }
  return equation;
}

LabelExtents::LabelExtents(const Equation& equation, ListView<PartialShape> operands) {
  extents_.fill(1);
  for (size_t i = 0; i < operands.size(); ++i) {
    const Labels& labels = equation.operands[i];
    for (int axis = 0; axis < operands[i].rank(); ++axis) {
      const char label = labels[axis];
      const Long own = operands[i].extents[axis];
      const Long first = operands[i].extents[static_cast<int>(labels.find(label))];
      if (!mayBeEqual(own, first))
        refuse("operand ", i, " has no diagonal along ", label, ", whose extents are ", first, " and ", own);
      Long& extent = extents_[static_cast<unsigned char>(label)];
      if (own == 1 || (own == kUnknown && extent != 1)) continue;
      if (extent != 1 && !mayBeEqual(own, extent))
        refuse(isLetter(label) ? std::string{label} : "an axis under '...'", " has the extent ", own, " in operand ", i,
               ", but ", extent, " before");
      extent = own;
    }
  }
}

AxisValues LabelExtents::of(const Labels& labels) const {
  if (labels.size() > kMaxRank) refuse("a product would have more than ", kMaxRank, " axes");
  AxisValues extents;
  for (const char label : labels) extents.push_back((*this)[label]);
  return extents;
}

}  // namespace sd::ops
