#include "formats/onnx/Windows.h"

#include "ops/declarable/images/Sliding.h"

namespace sd::importers::onnx {
namespace {

using ops::PaddingMode;

Long paddingModeOf(const Node& n) {
  const Long choice = n.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
  return static_cast<Long>(choice < 2 ? PaddingMode::Given : choice == 2 ? PaddingMode::Same : PaddingMode::SameLower);
}

std::vector<Long> paddingOf(const Node& n) {
  return n.find<std::string_view>("auto_pad") == "VALID" ? std::vector<Long>() : n.list("pads");
}

}  // namespace

schema::Convolution convolutionOf(const Node& n, const Expression& filters) {
  schema::Convolution p{n.list("strides"),
                        paddingOf(n),
                        n.list("dilations"),
                        n.integer("group", 1),
                        false,
                        paddingModeOf(n),
                        n.list("output_padding"),
                        n.list("output_shape")};
  if (p.groups < 1) refuse("there must be at least one group, not ", p.groups);
  const PartialShape weights = filters.shape();
  if (std::vector<Long> taps = n.list("kernel_shape"); !taps.empty() && taps.size() < kMaxRank - 2) {
    taps.insert(taps.begin(), 2, kUnknown);
    requireShape(weights, PartialShape(weights.type, taps), "the weights");
  }
  // Some exporters put the batch and the channels in front of the size.
  if (weights.ranked && std::ssize(p.size) == weights.rank() && weights.rank() > 2) p.size = {p.size.subspan(2)};
  if (!p.size.empty() && PaddingMode{p.paddingMode} == PaddingMode::Given)
    p.paddingMode = static_cast<Long>(PaddingMode::SameLower);
  return p;
}

schema::Pool poolOf(const Node& n) {
  const std::vector<Long> strides = n.list("strides");
  return {n.get<std::vector<Long>>("kernel_shape"),
          strides.empty() ? std::vector<Long>{1} : strides,
          paddingOf(n),
          n.list("dilations"),
          paddingModeOf(n),
          n.flag("ceil_mode"),
          n.flag("count_include_pad"),
          n.integer("p", 2)};
}

}  // namespace sd::importers::onnx
