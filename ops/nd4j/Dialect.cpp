#include "ops/nd4j/Dialect.h"

#include <unordered_map>

#include "ops/BuiltIns.h"
#include "ops/declarable/images/Sliding.h"
#include "ops/nd4j/formulas/Formulas.h"
#include "sd/OpSelection.h"

namespace sd::ops::nd4j {
namespace {

/// What ND4J says of some ops, beyond their names. A `_bp` goes by its op's row, unless it has its own. An op with no
/// row, or with no layout, has its parameters in the order of its schema.
struct CustomRow {
  std::vector<std::string_view> ops;
  std::vector<std::string_view> synonyms = {};
  /// As in OpDescriptor.
  int tCount = 0;
  int iCount = 0;
  std::optional<ArgumentLayout::Text> layout = {};
  decltype(Rule::finishDecoding) finishDecoding = nullptr;
  decltype(Rule::finishEncoding) finishEncoding = nullptr;
  /// As in Rule. A `_bp` does not inherit it.
  std::optional<int> inputCount = {};
};

constexpr int kAnyCount = -2;

/// reshape's list may start with minus the character of its order.
void takeReshapeOrder(Parameters& parameters, const Arguments& arguments, int /*inputCount*/) {
  if (arguments.i.empty() || (arguments.i[0] != -Long{'c'} && arguments.i[0] != -Long{'f'})) return;
  schema::Reshape reshape = parameters.as<schema::Reshape>();
  reshape.shape = arguments.i.subspan(1);
  reshape.fortranOrder = arguments.i[0] == -Long{'f'};
  parameters = reshape;
}

void putReshapeOrder(Arguments& arguments, const Parameters& parameters, int inputCount) {
  const auto& reshape = parameters.as<schema::Reshape>();
  if (inputCount > 1 && !reshape.fortranOrder) return;
  std::vector<Long> all{-Long{reshape.fortranOrder ? 'f' : 'c'}};
  all.insert(all.end(), reshape.shape.begin(), reshape.shape.end());
  arguments.i = all;
}

void requireConcatAxis(Parameters& parameters, const Arguments& arguments, int /*inputCount*/) {
  if (!parameters.as<schema::Concat>().axisIsInput && arguments.i.size() != 1)
    refuse("it takes one axis, not ", arguments.i.size());
}

void requireFillValue(Parameters& /*parameters*/, const Arguments& arguments, int inputCount) {
  if (inputCount < 2 && arguments.t.empty()) refuse("it takes one value, as input 1 or as T argument 0");
}

/// ND4J's pooling has windows centred on the image in both its SAME and its CAUSAL mode.
void takePoolingMode(Parameters& parameters, const Arguments& /*arguments*/, int /*inputCount*/) {
  schema::Pool pool = parameters.as<schema::Pool>();
  requireWithin(pool.paddingMode, 0, 2, "the padding mode");
  if (pool.paddingMode != 0) pool.paddingMode = static_cast<Long>(PaddingMode::Centred);
  parameters = pool;
}

void putPoolingMode(Arguments& arguments, const Parameters& parameters, int /*inputCount*/) {
  std::vector<Long> all(arguments.i.begin(), arguments.i.end());
  Long& mode = all.at(4 * parameters.as<schema::Pool>().kernel.size());
  mode = mode == 0 ? 0 : 1;
  arguments.i = all;
}

[[gnu::cold]] std::vector<CustomRow> customRows() {
  using Text = ArgumentLayout::Text;
  constexpr Text kReduction{.t = "keepDims? corrected?", .i = "axes", .b = "keepDims | corrected", .d = "| resultType"};
  constexpr Text kNorm{.t = "| epsilon", .i = "axes", .b = "channelsFirst"};
  constexpr Text kGather{.i = "axis listedIndices", .b = "| _=1 refusesNegative"};
  constexpr Text kMatMul{.t = "| alpha | beta", .i = "| transposeX transposeY transposeResult", .d = "| resultType"};
  constexpr Text kPooling{.i = "kernel:2 strides:2 padding:2 dilation:2 paddingMode countsPadding channelsLast"};
  // clang-format off
  return {
      {{"subtract"}, {"Sub", "sub"}},
      {{"reversesubtract"}, {"RSub"}},
      {{"multiply"}, {"Mul"}},
      {{"squaredsubtract"}, {"squareddifference"}},
      {{"divide"}, {"Div"}},
      {{"reversedivide"}, {"RDiv"}},
      {{"realdiv"}, {"RealDiv"}},
      {{"assign"}, {"set", "copy"}},
      {{"equals"}, {"equal"}},
      {{"reciprocal"}, {"Reciprocal"}},
      {{"floor"}, {"Floor"}},
      {{"zeros_as"}, {"zeroslike", "zeros_like"}},
      {{"tensormmul"}, {"tensordot"}},
      {{"mergeadd"}, {"mergesum"}},
      {{"random_normal"}, {"randomnormal"}},
      {.ops = {"clipbyvalue"}, .synonyms = {"ClipByValue"}, .inputCount = 1},
      {.ops = {"relu", "relu6", "thresholdedrelu", "lrelu", "elu", "triu"}, .inputCount = 1},
      {.ops = {"cast"}, .synonyms = {"Cast"}, .iCount = 1, .layout = Text{.i = "type"}},
      {.ops = {"cast_bp"}, .layout = Text{}},

      {.ops = {"reduce_sum", "reduce_mean", "reduce_max", "reduce_min", "reduce_prod", "reduce_norm1", "reduce_norm2",
               "reduce_sqnorm", "reduce_variance", "reduce_stdev", "argmax", "argmin", "all", "any", "product_of_others"},
       .layout = kReduction},
      {.ops = {"reduce_logsumexp"}, .layout = Text{.t = "keepDims", .i = "axes", .b = "keepDims?"}},
      {.ops = {"percentile"}, .tCount = 1, .iCount = kAnyCount,
       .layout = Text{.t = "percent | interpolation keepDims", .i = "axes"}},
      {.ops = {"top_k"}, .layout = Text{.i = "k | _ axis!", .b = "sorted | largest!"}, .inputCount = 1},
      {.ops = {"quantile"}, .layout = Text{.t = "q", .i = "method# axes", .b = "keepDims"}},
      {.ops = {"log_softmax"}, .layout = Text{.i = "| axis"}},
      {.ops = {"standardize"}, .iCount = kAnyCount, .layout = Text{.t = "| epsilon", .i = "axes"}},
      {.ops = {"layer_norm"}, .iCount = kAnyCount, .layout = Text{.t = "| epsilon", .i = "axes", .b = "channelsFirst=1"}},
      {.ops = {"rms_norm"}, .iCount = kAnyCount, .layout = kNorm},
      {.ops = {"cumsum", "cumprod"}, .iCount = 2, .layout = Text{.i = "exclusive fromEnd axes", .d = "| resultType"}},

      {.ops = {"matmul"}, .synonyms = {"mmul"}, .iCount = kAnyCount, .layout = kMatMul},
      {.ops = {"matmul_bp"}, .layout = kMatMul},
      {.ops = {"contract_axes"}, .layout = Text{.i = "count axesOfX# axesOfY"}},
      {.ops = {"solve"}, .layout = Text{.b = "| transposed"}},
      {.ops = {"triangular_solve"}, .layout = Text{.b = "lower transposed | unitDiagonal!"}},

      {.ops = {"im2col"}, .iCount = 9,
       .layout = Text{.t = "| paddingValue", .i = "kernel:2 strides:2 padding:2 dilation:2 paddingMode _"}},
      {.ops = {"col2im"}, .iCount = 8, .layout = Text{.i = "strides:2 padding:2 size:2 dilation:2 _ _"}},
      {.ops = {"maxpool2d", "avgpool2d", "maxpool2d_pick"}, .iCount = 9, .layout = kPooling,
       .finishDecoding = takePoolingMode, .finishEncoding = putPoolingMode},
      {.ops = {"pnormpool2d"}, .iCount = 10,
       .layout = Text{.i = "kernel:2 strides:2 padding:2 dilation:2 paddingMode p channelsLast"},
       .finishDecoding = takePoolingMode, .finishEncoding = putPoolingMode},
      {.ops = {"maxpool3dnew", "avgpool3dnew"}, .iCount = 14,
       .layout = Text{.i = "kernel:3 strides:3 padding:3 dilation:3 paddingMode countsPadding channelsLast"},
       .finishDecoding = takePoolingMode, .finishEncoding = putPoolingMode},
      {.ops = {"max_pool", "max_pool_indices", "max_pool_pick", "avg_pool", "norm_pool"},
       .layout = Text{.i = "kernel# strides# padding# dilation# paddingMode p", .b = "channelsLast ceilMode countsPadding"}},
      {.ops = {"conv", "conv_transpose", "conv_results", "conv_images", "conv_weights", "conv_integer", "quantized_conv"},
       .layout = Text{.i = "strides# padding# dilation# groups paddingMode | outputPadding# size#", .b = "channelsLast"}},
      {.ops = {"pad"}, .iCount = 1, .layout = Text{.t = "| value", .i = "mode amounts"}},
      {.ops = {"resize"},
       .layout = Text{.t = "numbers:2", .i = "sizes# axes# filter coordinates rounding aspect", .b = "antialias excludesOutside"}},
      {.ops = {"depth_to_space", "space_to_depth"}, .iCount = 2, .layout = Text{.i = "block channelsLast", .b = "| blockLast!"}},
      {.ops = {"batchnorm"}, .tCount = 1, .iCount = 2, .layout = Text{.t = "epsilon | momentum", .i = "hasGain hasBias axes", .b = "| trains!"}},
      {.ops = {"roi_align"}, .layout = Text{.t = "scale", .i = "size:2 samples", .b = "halfPixel takesLargest"}},

      {.ops = {"reshape"}, .iCount = kAnyCount, .layout = Text{.i = "shape", .b = "| zeroCopies | ignoresZeros"},
       .finishDecoding = takeReshapeOrder, .finishEncoding = putReshapeOrder},
      {.ops = {"permute", "transpose", "expand_dims", "squeeze", "reverse", "tile", "stack", "split_v"}, .iCount = kAnyCount},
      {.ops = {"strided_slice"}, .iCount = 5},
      {.ops = {"slice"}, .iCount = kAnyCount, .layout = Text{.i = "starts sizes", .b = "| refusesNegative"}},
      {.ops = {"split"}, .iCount = 1},
      {.ops = {"unstack"}, .iCount = kAnyCount, .layout = Text{.i = "axis | count"}},
      {.ops = {"concat"}, .layout = Text{.i = "axis", .b = "| axisIsInput"}, .finishDecoding = requireConcatAxis},
      {.ops = {"gather", "gather_elements", "gather_bp", "gather_elements_bp"}, .iCount = kAnyCount, .layout = kGather},
      {.ops = {"scatter_add"}, .iCount = kAnyCount, .layout = Text{.i = "axis", .b = kGather.b}},
      {.ops = {"roll_along"}, .layout = Text{.i = "shifts# axes"}},
      {.ops = {"biasadd"}, .layout = Text{.b = "| channelsFirst"}},
      {.ops = {"range"}, .tCount = kAnyCount, .iCount = kAnyCount,
       .layout = Text{.t = "bounds", .i = "wholeBounds", .b = "| strict", .d = "| resultType"}},
      {.ops = {"fill"}, .tCount = kAnyCount, .finishDecoding = requireFillValue},
      {.ops = {"onehot"}, .tCount = kAnyCount, .iCount = kAnyCount,
       .layout = Text{.t = "| on off", .i = "axis | depth", .d = "| resultType"}},
      {.ops = {"lstm_layer", "gru_layer", "rnn_layer", "recurrence"},
       .layout = Text{.t = "clip cellClip slopes", .i = "cell gates# activations#", .b = "backwards resetsFirst couplesGates"}},
      {.ops = {"reverse_sequence"}, .iCount = 1, .layout = Text{.i = "timeAxis batchAxis=0"}},
      {.ops = {"gather_nd"}, .layout = Text{.i = "| batchAxes!", .b = "| _=1 refusesNegative"}},
      {.ops = {"if_else", "loop", "scan"}, .layout = Text{.i = "| states sequences"}},
      {.ops = {"meshgrid"}, .layout = Text{.i = "| cartesian"}},
  };
  // clang-format on
}

struct RuleTable {
  std::vector<Rule> rules;
  std::unordered_map<const OpDefinition*, const Rule*> byOp;
};

[[gnu::noinline, gnu::cold]] const RuleTable* newRuleTable() {
  const std::vector<CustomRow> rows = customRows();
  std::unordered_map<std::string_view, const CustomRow*> byName;
  for (const CustomRow& row : rows) {
    for (const std::string_view name : row.ops) byName.emplace(name, &row);
  }
  const CustomRow plain;
  auto* table = new RuleTable;
  for (const auto& [op, selected, listed] : builtIns()) {
    const std::string_view name = op->name();
    const bool hasOwn = byName.contains(name);
    const auto found = byName.find(hasOwn || !name.ends_with("_bp") ? name : name.substr(0, name.size() - 3));
    const CustomRow& row = found == byName.end() ? plain : *found->second;
    table->rules.push_back(
        {op, DescriptorChecks::withArgumentCounts(op->descriptor(), row.tCount, row.iCount), selected, listed,
         hasOwn ? row.synonyms : plain.synonyms,
         row.layout.has_value() ? ArgumentLayout(op->schema(), *row.layout) : ArgumentLayout(op->schema()),
         row.finishDecoding, row.finishEncoding, hasOwn ? row.inputCount : std::nullopt});
  }
  // A formula may need any op, so only a full build has them.
  for (const auto& [op, listed] : formulaOps()) {
    for (const OpDefinition* own : {op, op->gradientOp()}) {
      if (own == nullptr) continue;
      const auto found = byName.find(own->name());
      table->rules.push_back({own, own->descriptor(), NOT_EXCLUDED(OP_all_ops) != 0, listed,
                              (found == byName.end() ? plain : *found->second).synonyms});
    }
  }
  for (const Rule& rule : table->rules) table->byOp.emplace(rule.op, &rule);
  return table;
}

/// Never freed, so that other threads can still call ops while the process exits.
const RuleTable& ruleTable() {
  static const RuleTable* const kTable = newRuleTable();
  return *kTable;
}

bool takesLists(const Rule* rule) { return rule == nullptr || rule->layout.takesLists(); }

[[gnu::noinline]] Parameters decodeLists(const Rule* rule, const OpDescriptor& descriptor, const Arguments& arguments,
                                         int inputCount) {
  DescriptorChecks::checkArguments(descriptor, arguments);
  Parameters parameters = takesLists(rule) ? Parameters(arguments) : rule->layout.decode(arguments);
  if (rule != nullptr && rule->finishDecoding != nullptr) rule->finishDecoding(parameters, arguments, inputCount);
  if (descriptor.hasOptionalOutputs()) parameters.setWantedOutputs(arguments.b);
  return parameters;
}

}  // namespace

std::span<const Rule> rules() { return ruleTable().rules; }

const Rule* ruleOf(const OpDefinition& op) { return op.isBuiltIn() ? ruleTable().byOp.at(&op) : nullptr; }

Parameters decode(const Rule* rule, const OpDescriptor& descriptor, const Arguments& arguments, int inputCount) {
  const bool hasNothing = rule != nullptr && rule->layout.isEmpty() && arguments.b.empty();
  return hasNothing ? Parameters() : decodeLists(rule, descriptor, arguments, inputCount);
}

Parameters decodeNamed(const OpDefinition& op, const Arguments& arguments, int inputCount) {
  const Rule* rule = ruleOf(op);
  return within(
      [&] { return decode(rule, rule == nullptr ? op.descriptor() : rule->descriptor, arguments, inputCount); },
      op.name());
}

Arguments encode(const OpDefinition& op, const Parameters& parameters, int inputCount) {
  const Rule* rule = ruleOf(op);
  if (takesLists(rule)) return parameters.as<Arguments>();
  Arguments arguments = rule->layout.encode(parameters);
  if (rule->finishEncoding != nullptr) rule->finishEncoding(arguments, parameters, inputCount);
  if (op.descriptor().hasOptionalOutputs()) {
    std::array<bool, Parameters::kMaxOptionalOutputs> wanted{};
    const int count = std::clamp(op.descriptor().getNumberOfOutputs(), 0, Parameters::kMaxOptionalOutputs);
    for (int i = 0; i < count; ++i) wanted[i] = parameters.wantsOutput(i);
    arguments.b = std::span(wanted).first(count);
  }
  return arguments;
}

bool goesBeyondNd4j(const OpDefinition& op, const Parameters& parameters, int inputCount) {
  const Rule* rule = ruleOf(op);
  return rule != nullptr &&
         (inputCount > rule->inputCount.value_or(inputCount) || rule->layout.usesExtension(parameters));
}

std::span<const Namesake> namesakes() {
  static constexpr auto kNamesakes = std::to_array<Namesake>({{"RealDiv", "RealDiv", "realdiv"},
                                                              {"Mod", "Mod", "mod"},
                                                              {"Assign", "GivenTensorFill", "assign"},
                                                              {"", "FloorDiv", "floordiv"},
                                                              {"", "FloorMod", "floormod"},
                                                              {"", "LessEqual", "less_equal"},
                                                              {"", "GreaterEqual", "greater_equal"},
                                                              {"LogicalXor", "", "boolean_xor"},
                                                              {"Polygamma", "", "polygamma"},
                                                              {"Fill", "", "fill"},
                                                              {"", "ThresholdedRelu", "thresholdedrelu"},
                                                              {"", "HardSigmoid", "hardsigmoid"},
                                                              {"", "Selu", "selu"}});
  return kNamesakes;
}

}  // namespace sd::ops::nd4j
