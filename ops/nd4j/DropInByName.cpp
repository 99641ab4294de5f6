// The custom ops that the drop-in takes, each with the conditions under which it means what ND4J's does.
#include <sstream>

#include "ops/nd4j/DropIn.h"
#include "ops/nd4j/formulas/Formulas.h"
#include "sd/OpRegistrator.h"

namespace sd::ops::nd4j {
namespace {

template <class Arrays>
bool allHaveType(const Arrays& arrays, DataType type) {
  return std::ranges::all_of(arrays, [&](const NDArray* array) { return array->dataType() == type; });
}

bool holdsFloats(const NDArray* array) { return isFloat(array->dataType()); }

bool hasOutputs(const ArrayCall& call) { return !call.outputs.empty(); }

bool hasOneFloatType(const ArrayCall& call) {
  const DataType type = call.x().dataType();
  return hasOutputs(call) && isFloat(type) && allHaveType(call.inputs, type) && allHaveType(call.outputs, type);
}

/// ND4J gives some ops, such as fmod, an output of its default type, and then refuses the call itself.
bool keepsType(const ArrayCall& call) {
  const DataType type = call.x().dataType();
  return !allHaveType(call.inputs, type) || allHaveType(call.outputs, type);
}

bool keepsTypeOrGivesBools(const ArrayCall& call) {
  return keepsType(call) || allHaveType(call.outputs, DataType::BOOL);
}

/// Out of range, a float wraps in ND4J's integers, and saturates in sdops's.
bool castsAsNd4j(const ArrayCall& call) {
  return std::ranges::none_of(call.inputs, holdsFloats) ||
         (holdsFloats(&call.x()) && std::ranges::all_of(call.outputs, holdsFloats));
}

bool givesAttribute(const ArrayCall& call) { return call.arguments.t.size() == 1; }

/// ND4J's gradients of relu and relu6 ignore the cutoff.
bool hasNoCutoff(const ArrayCall& call) { return call.arguments.t.empty() || call.arguments.t[0] == 0; }

bool hasOrderedBounds(const ArrayCall& call) {
  return call.arguments.t.size() == 2 && call.arguments.t[0] < call.arguments.t[1];
}

bool namesAxes(const ArrayCall& call) { return !call.arguments.i.empty(); }

bool hasVectorGain(const ArrayCall& call) { return call.inputs.size() > 1 && call.y().rankOf() == 1; }

/// ND4J has rules of its own for vectors beside matrices, and for scalars.
bool hasEqualRanks(const ArrayCall& call) {
  const int rank = call.x().rankOf();
  return rank > 1 && std::ranges::all_of(call.inputs, [&](const NDArray* input) { return input->rankOf() == rank; });
}

/// With alpha 0, BLAS does not read the factors, which may hold NaN.
bool readsFactors(const ArrayCall& call) { return call.arguments.t.empty() || call.arguments.t[0] != 0; }

bool isUnscaled(const ArrayCall& call) {
  const ListView<double> t = call.arguments.t;
  return (t.empty() || t[0] == 1) && (t.size() < 2 || t[1] == 0);
}

/// ND4J has its own results for a window that may lie wholly in the padding, and for other divisors.
bool poolsPlainly(const ArrayCall& call) {
  enum : int { kKernel = 0, kPadding = 4, kDilation = 6, kDivisor = 9 };
  const ListView<Long> i = call.arguments.i;
  return i.size() > kDivisor && i[kPadding] < i[kKernel] && i[kPadding + 1] < i[kKernel + 1] && i[kDilation] == 1 &&
         i[kDilation + 1] == 1 && (i[kDivisor] == 0 || i[kDivisor] == 1);
}

/// A small gradient's square vanishes in float16. ND4J's step then shows it as NaN, where sdops's is just large.
bool canHoldSquares(const ArrayCall& call) { return call.x().dataType() != DataType::HALF; }

bool hasNoEmptyInput(const ArrayCall& call) { return std::ranges::none_of(call.inputs, &NDArray::isEmpty); }

/// A composite would round to a 16-bit float after each step.
bool suitsComposite(const ArrayCall& call) { return sizeOf(call.x().dataType()) > 2 && hasNoEmptyInput(call); }

/// ND4J refuses what attention would broadcast.
bool hasEqualBatches(const ArrayCall& call) {
  return call.inputs.size() >= 3 && std::ranges::all_of(call.inputs.first(3), [&](const NDArray* input) {
           return input->rankOf() > 2 && input->rankOf() == call.x().rankOf() &&
                  std::ranges::equal(input->extents().first(input->rankOf() - 2),
                                     call.x().extents().first(input->rankOf() - 2));
         });
}

class DropInTable {
 public:
  [[gnu::noinline, gnu::cold]] DropInTable() {
    addArithmetic();
    addActivations();
    addAlongAxes();
    addLayers();
    addUpdaters();
  }

  std::vector<DropInOp> ops;

 private:
  using Counts = DropInOp::Counts;
  using Conditions = std::vector<CallCondition>;

  static constexpr size_t kAny = std::numeric_limits<size_t>::max();

  /// The names are between spaces. A build of selected ops may lack some.
  void add(const std::string& names, Counts most, const Conditions& conditions, const std::string& suffix = "") {
    std::istringstream words(names);
    for (std::string name; words >> name;) {
      const DeclarableOp* op = OpRegistrator::getInstance().getOperation(name + suffix);
      if (op != nullptr) ops.push_back({name + suffix, most, conditions, op});
    }
  }

  void addGradients(const std::string& names, Counts most, const Conditions& conditions) {
    add(names, most, conditions, "_bp");
  }

  void addPrepared(const std::string& names, Counts most, const Conditions& conditions) {
    const size_t first = ops.size();
    add(names, most, conditions);
    for (DropInOp& op : std::span(ops).subspan(first)) op.prepared = &formulaNamed(op.name);
  }

  void addArithmetic() {
    const std::string arithmetic =
        "Pow add subtract reversesubtract multiply squaredsubtract divide reversedivide realdiv floordiv floormod mod "
        "reversemod maximum minimum divide_no_nan truncatediv tf_atan2 igamma igammac";
    add(arithmetic + " PowDerivative Sub sub RSub Mul squareddifference Div RDiv RealDiv", {.inputs = 2}, {keepsType});
    addGradients(arithmetic + " assign", {.inputs = 3}, {keepsType});
    add("assign set copy", {.inputs = 2}, {keepsType, castsAsNd4j});
    add("equals equal not_equals less less_equal greater greater_equal boolean_and boolean_or boolean_xor",
        {.inputs = 2}, {keepsTypeOrGivesBools});
    add("meshgrid", {.inputs = kAny, .i = 1}, {keepsType});
  }

  void addActivations() {
    const std::string plain = "sigmoid tanh softplus softsign selu hardtanh hardsigmoid cube";
    add(plain + " identity square", {.inputs = 1}, {hasOneFloatType});
    addGradients(plain, {.inputs = 2}, {hasOneFloatType});
    add("relu relu6 lrelu elu thresholdedrelu", {.inputs = 1, .t = 1}, {hasOneFloatType, givesAttribute});
    addGradients("lrelu elu thresholdedrelu", {.inputs = 2, .t = 1}, {hasOneFloatType, givesAttribute});
    addGradients("relu relu6", {.inputs = 2, .t = 1}, {hasOneFloatType, hasNoCutoff});
    add("clipbyvalue", {.inputs = 1, .t = 2}, {hasOneFloatType, hasOrderedBounds});
  }

  void addAlongAxes() {
    add("softmax log_softmax", {.inputs = 1, .i = 1}, {hasOneFloatType});
    add("softmax_bp", {.inputs = 2, .i = 1}, {hasOneFloatType});
    add("standardize", {.inputs = 1, .i = kAny}, {hasOneFloatType, namesAxes});
    add("standardize_bp", {.inputs = 2, .i = kAny}, {hasOneFloatType, namesAxes});
    add("layer_norm", {.inputs = 3, .i = kAny, .b = 1}, {hasOneFloatType, namesAxes, hasVectorGain});
    add("layer_norm_bp", {.inputs = 4, .i = kAny, .b = 1}, {hasOneFloatType, namesAxes, hasVectorGain});
    add("argmax argmin", {.inputs = 1, .i = kAny, .b = 1}, {hasOutputs});
    addGradients("reduce_sum reduce_mean", {.inputs = 2, .i = kAny, .b = 1}, {hasOneFloatType});
    add("percentile", {.inputs = 1, .t = 3, .i = kAny}, {keepsType});
    add("concat stack", {.inputs = kAny, .i = 1}, {hasOneFloatType, hasEqualRanks});
  }

  void addLayers() {
    add("matmul mmul", {.inputs = 2, .t = 2, .i = 3}, {hasOneFloatType, hasEqualRanks, readsFactors});
    add("matmul_bp", {.inputs = 3, .t = 2, .i = 3}, {hasOneFloatType, hasEqualRanks, isUnscaled});
    add("biasadd", {.inputs = 2, .b = 1}, {hasOneFloatType});
    add("biasadd_bp", {.inputs = 3, .b = 1}, {hasOneFloatType});
    add("im2col", {.inputs = 1, .t = 1, .i = 11}, {hasOneFloatType});
    add("im2col_bp", {.inputs = 2, .i = 9}, {hasOneFloatType});
    add("col2im", {.inputs = 1, .i = 9}, {hasOneFloatType});
    add("maxpool2d avgpool2d", {.inputs = 1, .i = 11}, {hasOneFloatType, poolsPlainly});
    addGradients("maxpool2d avgpool2d", {.inputs = 2, .i = 11}, {hasOneFloatType, poolsPlainly});
    addImageLayers();
    addSequenceLayers();
  }

  void addImageLayers() {
    const std::string convolutions = "conv1d conv2d conv3dnew deconv2d deconv3d depthwise_conv2d sconv2d";
    add(convolutions, {.inputs = 4, .i = 15}, {hasOneFloatType, hasNoEmptyInput});
    addGradients(convolutions, {.inputs = 5, .i = 15}, {hasOneFloatType, hasNoEmptyInput});
    add("upsampling2d upsampling3d", {.inputs = 1, .i = 4}, {hasOneFloatType, hasNoEmptyInput});
    addGradients("upsampling2d upsampling3d", {.inputs = 2, .i = 1}, {hasOneFloatType, hasNoEmptyInput});
    add("batchnorm", {.inputs = 5, .t = 1, .i = kAny}, {hasOneFloatType, hasNoEmptyInput});
    add("batchnorm_bp", {.inputs = 6, .t = 1, .i = kAny}, {hasOneFloatType, suitsComposite});
  }

  void addSequenceLayers() {
    const Conditions conditions{hasOneFloatType, suitsComposite};
    addPrepared("dot_product_attention dot_product_attention_bp", {.inputs = 5, .i = 2},
                {hasOneFloatType, suitsComposite, hasEqualBatches});
    addPrepared("multi_head_dot_product_attention multi_head_dot_product_attention_bp", {.inputs = 9, .i = 2},
                {hasOneFloatType, suitsComposite, hasEqualBatches});
    addPrepared("gru gru_bp gruCell", {.inputs = 6}, conditions);
    addPrepared("lstmLayer lstmLayer_bp", {.inputs = 11, .t = 7, .i = 5, .b = 8}, conditions);
  }

  void addUpdaters() {
    add("sgd_updater", {.inputs = 1, .t = 1}, {hasOneFloatType});
    add("nesterovs_updater", {.inputs = 2, .t = 2}, {hasOneFloatType});
    add("ada_grad_updater", {.inputs = 2, .t = 2}, {hasOneFloatType, canHoldSquares});
    add("rms_prop_updater", {.inputs = 2, .t = 3}, {hasOneFloatType, canHoldSquares});
    add("adam_updater", {.inputs = 3, .t = 4, .i = 1}, {hasOneFloatType, canHoldSquares});
  }
};

}  // namespace

bool DropInOp::takes(const ArrayCall& call) const {
  const Arguments& lists = call.arguments;
  return !call.inputs.empty() && call.inputs.size() <= most.inputs && lists.t.size() <= most.t &&
         lists.i.size() <= most.i && lists.b.size() <= most.b &&
         std::ranges::all_of(lists.d, [&](DataType type) { return allHaveType(call.outputs, type); }) &&
         std::ranges::all_of(conditions, [&](CallCondition holds) { return holds(call); });
}

std::span<const DropInOp> dropInOps() {
  // Never freed, so that other threads can still call ops while the process exits.
  static const auto& table = *new DropInTable;
  return table.ops;
}

}  // namespace sd::ops::nd4j
