// The cases of the rules for convolutions, and for the ops around them.
#include "formats/RuleCases.h"

namespace sd::test {
namespace {

constexpr const char* kLine = "float32[1,1,4] 1 2 4 8";
constexpr const char* kDifference = "float32[1,1,2] 1 -1";
constexpr const char* kSquare = "float32[1,1,2,2] 1 2 3 4";
constexpr const char* kRowOfPixels = "float32[1,1,4,1] 1 2 4 8";
constexpr const char* kThreeBoxes = "0 0 2 2  0 0 2 3  5 5 4 4";

}  // namespace

// clang-format off
std::vector<RuleCase> onnxImageCases() {
  const Attribute two = Extents{2};
  const std::string boxes = std::string("float32[1,3,4] ") + kThreeBoxes;
  return {
      {"Conv", {kLine, kDifference, "float32[1] 10"}, {"float32[1,1,2] 9 8"}, {{"strides", two}, {"pads", Extents{1, 0}}}},
      {"Conv", {kLine, kDifference}, {"float32[1,1,4] -1 -2 -4 8"}, {{"auto_pad", "SAME_UPPER"}, {"kernel_shape", two}}},
      {"Conv", {kLine, kDifference}, {"float32[1,1,4] -1 -1 -2 -4"}, {{"auto_pad", "SAME_LOWER"}}},
      {"Conv", {"float32[1,2,3] 1 2 4 1 0 3", "float32[2,1,2] 1 1 1 -1"}, {"float32[1,2,1] 5 -2"}, {{"group", 2}, {"dilations", two}}},
      {"ConvTranspose", {kDifference, "float32[1,1,3] 1 2 3"}, {"float32[1,1,5] 2 2 -2 -3 0"},
       {{"strides", two}, {"pads", Extents{1, 0}}, {"output_padding", Extents{1}}}},
      {"ConvTranspose", {kDifference, "float32[1,1,3] 1 2 3"}, {"float32[1,1,4] 2 2 -2 -3"}, {{"strides", two}, {"output_shape", Extents{4}}}},
      {"ConvTranspose", {kDifference, "float32[1,1,3] 1 2 3"}, {"float32[1,1,4] 1 2 2 -2"}, {{"strides", two}, {"auto_pad", "SAME_UPPER"}}},
      {"AveragePool", {kLine}, {"float32[1,1,3] 1.5 3 6"}, {{"kernel_shape", two}}},
      {"AveragePool", {kLine}, {"float32[1,1,2] 1 6"},
       {{"kernel_shape", Extents{3}}, {"strides", Extents{3}}, {"pads", Extents{1, 0}}, {"ceil_mode", 1}, {"count_include_pad", 1}}},
      {"MaxPool", {"float32[1,2,2] 1 2 4 3"}, {"float32[1,2,1] 2 4", "int64[1,2,1] 1 2"}, {{"kernel_shape", two}}},
      {"MaxPool", {"uint8[1,1,2,3] 1 9 2 3 4 5"}, {"uint8[1,1,1,1] 9", "int64[1,1,1,1] 2"}, {{"kernel_shape", Extents{2, 3}}, {"storage_order", 1}}},
      {"LpPool", {"float32[1,1,3] 3 -4 2"}, {"float32[1,1,2] 5 2"}, {{"kernel_shape", two}, {"strides", two}, {"ceil_mode", 1}}},
      {"GlobalLpPool", {"float32[1,1,2] 3 -4"}, {"float32[1,1,1] 5"}},
      {"GlobalMaxPool", {kSquare}, {"float32[1,1,1,1] 4"}},
      {"BatchNormalization", {"float32[2,1] 1 5", "float32[1] 2", "float32[1] 1", "float32[1] 0", "float32[1] 1"},
       {"float32[2,1] -1 3", "float32[1] 0.75", "float32[1] 1.75"}, {{"epsilon", 0.0}, {"momentum", 0.75}, {"training_mode", 1}}},
      {"InstanceNormalization", {kDifference, "float32[1] 2", "float32[1] 1"}, {"float32[1,1,2] 2 0"}, {{"epsilon", 3.0}}},
      {"GroupNormalization", {"float32[1,2,1] 1 3", "float32[2] 2 4", "float32[2] 0"}, {"float32[1,2,1] -1 2"}, {{"num_groups", 1}, {"epsilon", 3.0}}},
      {"GroupNormalization", {"float32[1,2,1] 1 3", "float32[1] 2", "float32[1] 0"}, {"float32[1,2,1] -1 1"}, {{"num_groups", 1}, {"epsilon", 3.0}}, 18},
      {"LRN", {"float32[1,2,1] 1 2"}, {"float32[1,2,1] 0.125 0.28571429"}, {{"size", 2}, {"alpha", 2.0}, {"beta", 1.0}, {"bias", 3.0}}},
      {"DepthToSpace", {"int32[1,8,1,1] 0 1 2 3 4 5 6 7"}, {"int32[1,2,2,2] 0 2 4 6 1 3 5 7"}, {{"blocksize", 2}}},
      {"DepthToSpace", {"int32[1,8,1,1] 0 1 2 3 4 5 6 7"}, {"int32[1,2,2,2] 0 1 2 3 4 5 6 7"}, {{"blocksize", 2}, {"mode", "CRD"}}},
      {"SpaceToDepth", {"int32[1,2,2,2] 0 2 4 6 1 3 5 7"}, {"int32[1,8,1,1] 0 1 2 3 4 5 6 7"}, {{"blocksize", 2}}},
      {"Pad", {"int64[1,2] 1 2", "int64[4] 0 1 1 -1", "int64[] 9007199254740993"}, {"int64[2,2] 9007199254740993 1 9007199254740993 9007199254740993"}},
      {"Pad", {kLine, "int64[2] 2 1", "", "int64[1] -1"}, {"float32[1,1,7] 4 2 1 2 4 8 4"}, {{"mode", "reflect"}}},
      {"Pad", {"float32[1] 1"}, {"float32[2] 5 1"}, {{"pads", Extents{1, 0}}, {"value", 5.0}}, 10},
      {"Resize", {kDifference, "", "", "int64[3] 1 1 4"}, {"float32[1,1,4] 1 0.5 -0.5 -1"}, {{"mode", "linear"}}},
      {"Resize", {"int8[10] 0 1 2 3 4 5 6 7 8 9", "", "float32[1] 0.2"}, {"int8[2] 0 5"},
       {{"coordinate_transformation_mode", "asymmetric"}, {"nearest_mode", "floor"}}},
      {"Resize", {"int8[1,4] 1 2 4 8", "", "float32[1] 0.6"}, {"int8[1,2] 1 4"}, {{"axes", Extents{1}}}},
      {"Resize", {"float64[4] 1 2 4 8", "float64[2] 0.5 1.5", "", "int64[1] 3"}, {"float64[3] 3 8 -9"},
       {{"mode", "linear"}, {"coordinate_transformation_mode", "tf_crop_and_resize"}, {"extrapolation_value", -9.0}}},
      {"Resize", {"float64[2,4] 1 2 4 8", "", "", "int64[2] 2 2"}, {"float64[1,2] 2 8"},
       {{"keep_aspect_ratio_policy", "not_larger"}, {"nearest_mode", "ceil"}}},
      {"Upsample", {"float64[2] 1 3", "float32[1] 2"}, {"float64[4] 1 2 3 3"}, {{"mode", "linear"}}, 9},
      {"GridSample", {kSquare, "float32[1,1,2,2] 0 0.5 3 -1"}, {"float32[1,1,1,2] 3 2"}, {{"align_corners", 1}, {"padding_mode", "border"}}},
      {"RoiAlign", {kSquare, "float32[1,4] 0 0 2 2", "int64[1] 0"}, {"float32[1,1,1,1] 2.5"}},
      {"RoiAlign", {kSquare, "float32[1,4] 0 0 1 1", "int64[1] 0"}, {"float32[1,1,1,1] 1"}, {{"mode", "max"}}, 10},
      {"NonMaxSuppression", {boxes, "float32[1,2,3] 2 3 1 9 0 0", "int64[1] 2", "float32[1] 0.5", "float32[1] 0"}, {"int64[3,3] 0 0 1 0 0 2 0 1 0"}},
      {"NonMaxSuppression", {boxes, "float32[1,1,3] 2 3 1"}, {"int64[0,3] 0"}},
  };
}

std::vector<RuleCase> tensorFlowImageCases() {
  const Attributes same{{"strides", Extents{1, 1, 1, 1}}, {"padding", "SAME"}};
  const Attributes valid3d{{"strides", Extents{1, 1, 1, 1, 1}}, {"padding", "VALID"}};
  const Attributes pairs{{"ksize", Extents{1, 1, 2, 1}}, {"strides", Extents{1, 1, 2, 1}}, {"padding", "VALID"}};
  const Attributes pairs3d{{"ksize", Extents{1, 1, 2, 1, 1}}, {"strides", Extents{1, 1, 1, 1, 1}}, {"padding", "SAME"}, {"data_format", "NCDHW"}};
  const Names norm{"float32[1,1,2,1] 1 5", "float32[1] 2", "float32[1] 1", "float32[1] 1", "float32[1] 3"};
  const std::string boxes = std::string("float32[3,4] ") + kThreeBoxes;
  return {
      {"Conv2D", {kRowOfPixels, "float32[1,2,1,2] 1 0 -1 1"}, {"float32[1,1,4,2] -1 2 -2 4 -4 8 8 0"}, same},
      {"Conv2D", {kSquare, "float32[2,1,1,1] 1 -1"}, {"float32[1,1,2,2] -1 -2 -2 -2"},
       {{"strides", Extents{1, 1, 1, 1}}, {"padding", "EXPLICIT"}, {"explicit_paddings", Extents{0, 0, 0, 0, 1, 0, 0, 0}}, {"data_format", "NCHW"}}},
      {"Conv3D", {"float32[1,2,1,1,1] 1 3", "float32[2,1,1,1,1] 1 -1"}, {"float32[1,1,1,1,1] -2"}, valid3d},
      {"DepthwiseConv2dNative", {"float32[1,1,1,2] 1 2", "float32[1,1,2,2] 1 2 3 4"}, {"float32[1,1,1,4] 1 2 6 8"}, same},
      {"Conv2DBackpropInput", {"int32[4] 1 1 4 1", "float32[1,2,1,1] 1 -1", kRowOfPixels}, {"float32[1,1,4,1] 1 1 2 4"}, same},
      {"Conv3DBackpropInputV2", {"int32[5] 1 2 1 1 1", "float32[2,1,1,1,1] 1 -1", "float32[1,1,1,1,1] 3"}, {"float32[1,2,1,1,1] 3 -3"}, valid3d},
      {"AvgPool", {kRowOfPixels}, {"float32[1,1,2,1] 1.5 6"}, pairs},
      {"MaxPool", {kRowOfPixels}, {"float32[1,1,2,1] 2 8"}, pairs},
      {"AvgPool3D", {"float32[1,1,2,1,1] 1 3"}, {"float32[1,1,2,1,1] 2 3"}, pairs3d},
      {"MaxPool3D", {"float32[1,1,2,1,1] 3 1"}, {"float32[1,1,2,1,1] 3 1"}, pairs3d},
      {"FusedBatchNorm", norm, {"float32[1,1,2,1] -1 3", "float32[1] 3", "float32[1] 8"}, {{"epsilon", 0.0}}},
      {"FusedBatchNormV2", norm, {"float32[1,1,2,1] 1 5"}, {{"epsilon", 1.0}, {"is_training", 0}}},
      {"FusedBatchNormV3", norm, {"float32[1,1,2,1] 1 5"}, {{"epsilon", 1.0}, {"is_training", 0}}},
      {"LRN", {"float32[1,1,1,2] 1 2"}, {"float32[1,1,1,2] 0.125 0.25"}, {{"depth_radius", 1}, {"beta", 1.0}, {"bias", 3.0}}},
      {"Pad", {"int32[2] 1 2", "int32[1,2] 1 0"}, {"int32[3] 0 1 2"}},
      {"PadV2", {"int32[2] 1 2", "int32[1,2] 0 1", "int32[] 7"}, {"int32[3] 1 2 7"}},
      {"MirrorPad", {"int32[2] 1 2", "int32[1,2] 2 1"}, {"int32[5] 2 1 1 2 2"}, {{"mode", "SYMMETRIC"}}},
      {"ResizeBilinear", {"uint8[1,1,2,1] 1 3", "int32[2] 1 4"}, {"float32[1,1,4,1] 1 2 3 3"}},
      {"ResizeNearestNeighbor", {kRowOfPixels, "int32[2] 1 2"}, {"float32[1,1,2,1] 2 8"}, {{"half_pixel_centers", 1}}},
      {"DepthToSpace", {"int32[1,1,2,4] 0 1 2 3 4 5 6 7"}, {"int32[1,2,4,1] 0 1 4 5 2 3 6 7"}, {{"block_size", 2}}},
      {"SpaceToDepth", {"int32[1,2,4,1] 0 1 4 5 2 3 6 7"}, {"int32[1,1,2,4] 0 1 2 3 4 5 6 7"}, {{"block_size", 2}}},
      {"SpaceToBatchND", {"int32[1,3] 1 2 3", "int32[1] 2", "int32[1,2] 1 0"}, {"int32[2,2] 0 2 1 3"}},
      {"BatchToSpaceND", {"int32[2,2] 0 2 1 3", "int32[1] 2", "int32[1,2] 1 0"}, {"int32[1,3] 1 2 3"}},
      {"NonMaxSuppressionV2", {boxes, "float32[3] 2 3 1", "int32[] 5", "float32[] 0.5"}, {"int32[2] 1 2"}},
      {"NonMaxSuppressionV3", {boxes, "float32[3] 2 3 1", "int32[] 5", "float32[] 0.7", "float32[] 1"}, {"int32[2] 1 0"}},
  };
}
// clang-format on

}  // namespace sd::test
