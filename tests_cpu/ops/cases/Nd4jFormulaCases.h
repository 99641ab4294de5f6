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
  // A convolution takes the differences of three pixels, with weights [taps..., inputs, outputs].
  const auto pixels = [](const char* shape, const char* values) {
    return std::string("float32[1,1,") + shape + "] " + values;
  };
  const Extents along{2, 1, 0, 1, 0};
  const Extents across{1, 2, 1, 1, 0, 0, 1, 1, 0};
  const Extents deep{1, 1, 2, 1, 1, 1, 0, 0, 0, 1, 1, 1, 0};
  const std::string line = pixels("1,3", "1 2 4");
  const std::string taps = "float32[1,2,1,1] 1 -1";
  const std::string differences = pixels("1,2", "-1 -2");
  const std::string spread = pixels("1,3", "-1 -1 2");
  const std::string taps3d = "float32[1,1,2,1,1] 1 -1";
  const std::string one = "float32[1] 1";
  const std::string row = "float32[1,1,2,1] 1 3";
  const std::string series = pixels("3", "1 2 4");
  const std::vector<std::string> projected{pixels("1", "0"), series,           series,          pixels("1", "1"),
                                           pixels("1", "1"), pixels("1", "2"), "float32[1,1] 3"};
  const std::vector<std::string> gated{"float32[2,1,1] 1", "float32[1,1] 8", "float32[1,3] 0", "float32[1,3] 0",
                                       "float32[3] 0"};
  const std::vector<std::string> fading{"float32[2,1,1] 1", "float32[1,4] 0", "float32[1,4] 0", "float32[1,1] 8"};
  const Args lastCell{.t = {0}, .i = {0, 0, 2, 0, 0}, .b = {0, 0, 0, 1, 0, 0, 0, 1}};
  const auto withUpstream = [](std::vector<std::string> inputs, const char* upstream) {
    return inputs.emplace_back(upstream), inputs;
  };
  return {
      {"conv1d", {pixels("3", "1 2 4"), "float32[2,1,1] 1 -1"}, pixels("3", "-1 -1 -2"), {.i = {2, 1, 0, 1, 2}}},
      {"conv1d_bp",
       {pixels("3", "1 2 4"), "float32[2,1,1] 1 -1", pixels("2", "-1 -2")},
       pixels("3", "-1 -1 2"),
       {.i = along}},
      {"conv2d", {line, taps, one}, pixels("1,2", "0 -1"), {.i = across}},
      {"conv2d_bp", {line, taps, one, differences}, spread, {.i = across}},
      {"conv3dnew", {pixels("1,1,3", "1 2 4"), taps3d}, pixels("1,1,2", "-1 -2"), {.i = deep}},
      {"conv3dnew_bp",
       {pixels("1,1,3", "1 2 4"), taps3d, pixels("1,1,2", "-1 -2")},
       pixels("1,1,3", "-1 -1 2"),
       {.i = deep}},
      {"deconv2d", {differences, taps}, spread, {.i = across}},
      {"deconv2d_bp", {differences, taps, line}, differences, {.i = across}},
      {"deconv3d", {pixels("1,1,2", "-1 -2"), taps3d}, pixels("1,1,3", "-1 -1 2"), {.i = deep}},
      {"deconv3d_bp",
       {pixels("1,1,2", "-1 -2"), taps3d, pixels("1,1,3", "1 2 4")},
       pixels("1,1,2", "-1 -2"),
       {.i = deep}},
      {"depthwise_conv2d", {line, taps}, differences, {.i = across}},
      {"depthwise_conv2d_bp", {line, taps, differences}, spread, {.i = across}},
      {"sconv2d", {line, taps, pixels("1,1", "3"), one}, pixels("1,2", "-2 -5"), {.i = across}},
      {"sconv2d_bp", {line, differences, taps, pixels("1,1", "3")}, pixels("1,3", "-3 -3 6"), {.i = across}},
      {"upsampling2d", {row}, "float32[1,1,4,1] 1 1 3 3", {.i = {1, 2}}},
      {"upsampling2d_bp", {pixels("1,1", "0"), differences}, pixels("1,1", "-3"), {.i = {1}}},
      {"upsampling3d", {pixels("1,1,1", "5")}, pixels("2,1,3", "5"), {.i = {2, 1, 3, 1}}},
      {"upsampling3d_bp", {pixels("1,1,1", "0"), pixels("2,1,3", "5")}, pixels("1,1,1", "30"), {.i = {1}}},
      {"resize_nearest_neighbor", {row}, "float32[1,1,3,1] 1 1 3", {.i = {1, 3}}},
      {"resize_bilinear", {row, "int32[2] 1 3"}, "float32[1,1,3,1] 1 2 3", {.b = {1}}},
      {"resize_bicubic", {row, "int32[2] 1 3"}, "float32[1,1,3,1] 1 2 3", {.b = {1}}},
      {"batchnorm_bp",
       {"float32[2,1] 0 2", one, "float32[1] 3", "float32[2,1] 8 0"},
       "float32[2,1] 1.5 -1.5",
       {.t = {1}, .i = {0, 0}}},
      {"lrn", {pixels("1,2", "1 2")}, pixels("1,2", "0.125 0.25"), {.t = {3, 1, 1}, .i = {1}}},
      {"lrn_bp", {pixels("1,1", "1"), pixels("1,1", "8")}, pixels("1,1", "1"), {.t = {3, 1, 1}, .i = {1}}},
      {"max_pool_with_argmax", {line}, pixels("1,2", "2 4"), {.i = across}},
      {"mirror_pad", {"int32[2] 1 2", "int32[1,2] 1 0"}, "int32[3] 2 1 2", {.i = {0}}},
      {"space_to_batch", {row, "int32[2,2] 1 0 0 0"}, "float32[4,1,1,1] 0 0 1 3", {.i = {2}}},
      {"batch_to_space", {"float32[4,1,1,1] 0 0 1 3", "int32[2,2] 1 0 0 0"}, row, {.i = {2}}},
      {"non_max_suppression", {"float32[2,4] 0 0 2 2 0 0 2 3", "float32[2] 1 2"}, "int32[1] 1", {.i = {2}}},
      {"select_boxes", {"float32[2,4] 0 0 2 2 0 0 2 3", "float32[2] 1 2"}, "int64[2] 1 0", {.t = {0.7}, .i = {2}}},
      // Equal scores give the mean of the values that the mask leaves.
      {"dot_product_attention",
       {"float32[1,1,1] 0", series, series, "float32[1,3] 1 0 1"},
       "float32[1,1,1] 2.5",
       {.i = {1, 0}}},
      {"dot_product_attention_bp",
       {"float32[1,1,1] 0", series, series, "float32[1,1,1] 4", "float32[1,3] 1 0 1"},
       "float32[1,1,1] 9",
       {.i = {1}}},
      {"multi_head_dot_product_attention", projected, "float32[1,1,1] 14", {.i = {1, 0}}},
      {"multi_head_dot_product_attention_bp",
       withUpstream(projected, "float32[1,1,1] 3"),
       "float32[1,1,1] 28",
       {.i = {1}}},
      // With weights of 0, each gate is half open.
      {"gru", gated, "float32[2,1,1] 4 2"},
      {"gru_bp", withUpstream(gated, "float32[2,1,1] 1"), "float32[2,1,1] 0"},
      {"gruCell",
       {"float32[1,1] 1", "float32[1,1] 8", "float32[2,2] 0", "float32[2,1] 0", "float32[2] 0", "float32[1] 0"},
       "float32[1,1] 0.5"},
      {"lstmLayer", fading, "float32[1,1] 2", lastCell},
      {"lstmLayer_bp", withUpstream(fading, "float32[1,1] 1"), "float32[2,1,1] 0", lastCell},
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
      {"rank", {"float32[2,5,1] 0"}, "int32[] 3"},
  };
}

}  // namespace sd::test
