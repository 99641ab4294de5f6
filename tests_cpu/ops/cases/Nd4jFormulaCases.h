#pragma once

#include "support/Calls.h"

namespace sd::test {

struct Nd4jFormulaCase {
  std::string op;
  std::vector<std::string> inputs;
  std::string expected;
  Args args = {};
};

/// A loss takes predictions, weights and labels. Its I argument is 0 for each loss, 1 for the sum, 2 for the sum over
/// that of the weights, and 3 for the sum over the number of weights that are not 0.
inline std::vector<Nd4jFormulaCase> nd4jFormulaCases() {
  const std::vector<std::string> loss{"float32[3] 1 5 2", "float32[3] 2 0.5 0", "float32[3] 0 1 7"};
  const std::vector<std::string> layer{"float32[1,2] 1 2", "float32[2,2] 1 -1 3 -2", "float32[2] 10 1"};
  return {
      {"mean_sqerr_loss", loss, "float32[3] 2 8 0", {.i = {0}}},
      {"mean_sqerr_loss", loss, "float32[] 10", {.i = {1}}},
      {"mean_sqerr_loss", loss, "float32[] 4", {.i = {2}}},
      {"mean_sqerr_loss", loss, "float32[] 5", {.i = {3}}},
      // The sums are beyond float16's range, and the labels between the integers.
      {"mean_sqerr_loss", {"float16[70000] 2", "float16[] 1", "float16[70000] 0"}, "float16[] 4", {.i = {3}}},
      {"mean_sqerr_loss", {"int32[2] 1 2", "float32[] 1", "float32[2] 1.5 2.5"}, "float64[2] 0.25", {.i = {0}}},
      {"absolute_difference_loss", loss, "float32[3] 2 2 0", {.i = {0}}},
      {"huber_loss", loss, "float32[3] 1 3 0", {.t = {2}, .i = {0}}},
      {"log_loss",
       {"float32[2] 0.5 0.75", "float32[] 1", "float32[2] 1 0"},
       "float32[2] 0.69314718 1.38629436",
       {.t = {0}, .i = {0}}},
      {"sigm_cross_entropy_loss",
       {"float32[1] 0", "float32[] 2", "float32[1] 1"},
       "float32[1] 1.38629436",
       {.t = {0}, .i = {0}}},
      {"softmax_cross_entropy_loss",
       {"float32[1,4] 3", "float32[] 1", "float32[1,4] 0 1 0 0"},
       "float32[] 1.38629436",
       {.t = {0}, .i = {1}}},
      {"sparse_softmax_cross_entropy_loss_with_logits", {"int32[1] 1", "float32[1,2] 5"}, "float32[1] 0.69314718"},
      {"l2_loss", {"float32[2] 3 4"}, "float32[] 12.5"},
      {"xw_plus_b", layer, "float32[1,2] 17 -4"},
      {"relu_layer", layer, "float32[1,2] 17 0"},
      {"Where", {"bool[2] 1 0", "float32[2,2] 1 2 3 4", "float32[2,2] 9"}, "float32[2,2] 1 2 9 9"},
      {"Where", {"bool[2,2] 0 1 1 1"}, "int64[3,2] 0 1 1 0 1 1"},
      {"mergeadd", {"int32[2] 1 2", "int32[2] 10", "int32[2] 100"}, "int32[2] 111 112"},
      {"ones_as", {"int8[2,1] 5"}, "int8[2,1] 1"},
      {"zeros_as", {"float64[3] nan"}, "float64[3] 0"},
      {"size_at", {"float32[2,5] 0"}, "int64[] 5", {.i = {-1}}},
      {"rank", {"float32[2,5,1] 0"}, "int64[] 3"},
  };
}

}  // namespace sd::test
