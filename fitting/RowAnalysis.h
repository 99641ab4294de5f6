// How each value of a formula depends on the number of rows. It is found by running the formula on a few.
#pragma once

#include "fitting/Data.h"
#include "fitting/Formula.h"
#include "graph/runtime/Interpreter.h"

namespace sd::fitting {

class RowAnalysis {
 public:
  enum class Kind {
    Constant,
    Shared,   ///< the same for all rows, such as a parameter
    PerRow,   ///< its size is in proportion to the rows
    Count,    ///< integers that follow from such a value's shape
    Reduced,  ///< it reads a PerRow value, but has a size of its own
  };

  /// Refuses a value whose size grows in any other way, as that of all pairs of rows does.
  RowAnalysis(const Formula& formula, const Data& data, const NDArray& arguments);

  /// Values that were added since count as Shared.
  Kind kindOf(int value) const { return value < std::ssize(kinds_) ? kinds_[value] : Kind::Shared; }
  /// Of a value whose size is its own.
  ListView<Long> extentsOf(int value) const { return few_.at(value).extents(); }
  /// A Count, as it would be if all rows came at once.
  const NDArray& countOfAll(int value) const { return counts_.at(value); }

  /// Whether a node that keeps its first input's shape runs along the rows, as a softmax or a running sum may. It is
  /// tried on random numbers, since the data's could hide that.
  bool runsAlongRows(const graph::Model& model, const graph::Node& node) const;

 private:
  /// All but the first or the last row of an array that has the shape of the value on three.
  NDArray withoutOneRow(int value, const NDArray& array, bool dropsFirst) const;
  Kind classify(const graph::Model& model, const graph::Node& node, int output) const;
  void count(const graph::Model& model, const graph::Node& node, Long rows);

  /// Each value, on two rows and on three.
  graph::ArraysByValue few_;
  graph::ArraysByValue more_;
  std::vector<Kind> kinds_;
  graph::ArraysByValue counts_;
};

}  // namespace sd::fitting
