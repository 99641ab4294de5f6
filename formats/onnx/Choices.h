// ONNX's names for the choices that sdops's ops take as numbers. Each list is in the order of those numbers.
#pragma once

#include <array>
#include <string_view>

namespace sd::importers::onnx {

inline constexpr auto kCombinations = std::to_array<std::string_view>({"none", "add", "mul", "min", "max"});
/// ONNX lacks the symmetric mode.
inline constexpr auto kPadModes = std::to_array<std::string_view>({"constant", "reflect", "symmetric", "edge", "wrap"});
inline constexpr auto kFilters = std::to_array<std::string_view>({"nearest", "linear", "cubic"});
inline constexpr auto kCoordinates =
    std::to_array<std::string_view>({"half_pixel", "align_corners", "asymmetric", "pytorch_half_pixel",
                                     "half_pixel_symmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"});
inline constexpr auto kRoundings =
    std::to_array<std::string_view>({"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
inline constexpr auto kAspects = std::to_array<std::string_view>({"stretch", "not_larger", "not_smaller"});
inline constexpr auto kBorders = std::to_array<std::string_view>({"zeros", "border", "reflection"});

/// A recurrent layer's activation. It takes no number, an alpha, or an alpha and a beta.
struct ActivationName {
  std::string_view name;
  size_t numbers = 0;
  std::array<double, 2> defaults = {};
};

inline constexpr auto kActivations = std::to_array<ActivationName>({{"Tanh"},
                                                                    {"Relu"},
                                                                    {"Sigmoid"},
                                                                    {"Affine", 2, {1, 0}},
                                                                    {"LeakyRelu", 1, {0.01F}},
                                                                    {"ThresholdedRelu", 1, {1}},
                                                                    {"ScaledTanh", 2, {1, 1}},
                                                                    {"HardSigmoid", 2, {0.2F, 0.5}},
                                                                    {"Elu", 1, {1}},
                                                                    {"Softsign"},
                                                                    {"Softplus"}});

}  // namespace sd::importers::onnx
