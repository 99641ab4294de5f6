// Runs a formula on rows that come in batches, with the result that it would have on all of them at once.
//
// The formula is cut at each sum over the rows. A pass adds such sums up over the batches, and what follows from them
// reads the totals as further arguments. A sum of terms that read a total waits for a later pass. So a mean divides by
// all the rows, and a penalty counts once. A gradient is only another formula.
#pragma once

#include "fitting/Data.h"
#include "fitting/Formula.h"

namespace sd::fitting {

/// Spells out the means, norms and variances over the rows as sums. Refuses other ops that run over them.
void reduceOnlyBySums(Formula& formula, const Data& data, const NDArray& arguments);

class RowSums {
 public:
  /// The formula must be able to run on those arguments.
  RowSums(Formula formula, const Data& data, const NDArray& arguments);

  /// A row of results for each row of arguments.
  NDArray run(const NDArray& arguments);

  /// Refuses unless, on the sample, each sum is that of its pieces' sums. A formula that pairs different rows, by
  /// way of a reshape or an index, fails that.
  void requireIndependentRows(const NDArray& arguments, double tolerance) const;

 private:
  /// A sum over the rows, and where the arguments have its total.
  struct Total {
    std::string name;
    Long first;
    Long length;
  };

  /// The sums of one pass.
  struct Stage {
    bool readsArguments;
    std::vector<Total> totals;
    std::string output;
    Long length = 0;

    void store(const NDArray& sums, const NDArray& states) const;
  };

  NDArray statesFor(const NDArray& arguments) const;
  void runStages(bool readingArguments, const NDArray& states) const;
  NDArray evaluate(const graph::PreparedGraph& prepared, const NDArray& state, Long firstRow, Long rows) const;

  const Data& data_;
  graph::Graph graph_;
  std::vector<uint8_t> file_;
  std::string input_;
  std::optional<graph::PreparedGraph> ending_;
  std::vector<Stage> stages_;
  Long stateLength_;
  /// A state with the totals that follow from the data alone, once they are known.
  std::optional<NDArray> fixed_;
};

}  // namespace sd::fitting
