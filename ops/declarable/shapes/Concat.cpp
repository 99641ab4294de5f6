// concat(x0, x1, ...), and its `_bp`.
#include <algorithm>

#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

bool takesAxisInput(const Parameters& parameters) { return parameters.as<schema::Concat>().axisIsInput; }

/// The first inputs of a call, side by side. A scalar counts as a vector of one, and the empty array with no shape as
/// nothing.
class Joining {
 public:
  /// `others` inputs lie between the parts and the axis.
  Joining(const Call& call, int others) {
    const int axisInputs = takesAxisInput(call.parameters) ? 1 : 0;
    if (call.size() <= others + axisInputs) refuseWith(ND4J_STATUS_VALIDATION, "there is no array to join");
    parts = call.inputs.first(call.size() - others - axisInputs);
    const std::optional<Long> given = oneAxis(call, call.size() - axisInputs, call.as<schema::Concat>().axis);

    const DataType type = promoteAll(parts);
    whole = PartialShape::unranked(type);
    for (const PartialShape& part : parts) {
      if (!whole.ranked && part.ranked && !part.shapeless)
        whole = PartialShape(type, std::vector(rankOf(part), kUnknown));
    }
    if (std::all_of(parts.begin(), parts.end(), [](const PartialShape& part) { return part.shapeless; }))
      whole = parts[0].as(type);
    if (given.has_value() && whole.rank() > 0) join(normalizeAxis(*given, whole.rank()));
  }

  ListView<PartialShape> parts;
  PartialShape whole = PartialShape::unranked(DataType::BOOL);
  int axis = 0;

  Long extentOf(const PartialShape& part) const {
    return part.shapeless ? 0 : !part.ranked ? kUnknown : part.rank() == 0 ? 1 : part.extents[axis];
  }

  /// A part's place in an array of the whole's extents, give or take leading 1s.
  View placeOf(const PartialShape& part, Long first, const ShapeInfo& array) const {
    if (part.length() == 0) return {0, part.as(array.dataType()).dense()};
    const View place = sliced(reshaped(array, whole.extents)->shape, axis, first, extentOf(part));
    return {place.offset, reshaped(place.shape, part.extents)->shape};
  }

 private:
  static int rankOf(const PartialShape& part) { return std::max(part.rank(), 1); }

  void join(int along) {
    axis = along;
    Long total = 0;
    for (const PartialShape& part : parts) {
      if (part.ranked && !part.shapeless) fit(part);
      const Long extent = extentOf(part);
      if (total == kUnknown || extent == kUnknown) {
        total = kUnknown;
      } else if (__builtin_add_overflow(total, extent, &total)) {
        refuse("the joined extent overflows");
      }
    }
    whole.extents[axis] = total;
  }

  void fit(const PartialShape& part) {
    bool fits = rankOf(part) == whole.rank();
    for (int other = 0; fits && other < part.rank(); ++other) {
      if (other == axis || part.extents[other] == kUnknown) continue;
      fits = whole.extents[other] == kUnknown || whole.extents[other] == part.extents[other];
      whole.extents[other] = part.extents[other];
    }
    if (!fits) refuse(part, " does not fit the arrays before it: they may differ only along axis ", axis);
  }
};

/// The op takes the parts, g, and perhaps the axis. A part that is no float gets its piece of g all the same.
class ConcatGradient final : public ViewDefinition {
 public:
  explicit ConcatGradient(const OpDefinition& forward) : ViewDefinition(forward, {.inputs = -1, .outputs = -1}) {
    descriptor_.setAllowedOutputTypes({ALL_FLOATS});
  }

  Role roleOf(int input, int inputCount, const Parameters& parameters) const override {
    const int g = inputCount - (takesAxisInput(parameters) ? 2 : 1);
    return input < g ? Role::Prototype : input == g ? Role::Operand : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const Joining joining(call, 1);
    const PartialShape& g = call.inputs[joining.parts.size()];
    requireShape(g, joining.whole, "the upstream gradient");
    for (const PartialShape& part : joining.parts) outputs.emplace(part.as(isFloat(part.type) ? part.type : g.type));
  }

  int viewedInput(const Call& call) const override { return call.size() - (takesAxisInput(call.parameters) ? 2 : 1); }

  std::vector<View> views(const Call& call, const ShapeInfo& base) const override {
    const Joining joining(call, 1);
    std::vector<View> pieces;
    Long first = 0;
    for (const PartialShape& part : joining.parts) {
      pieces.push_back(joining.placeOf(part, first, base));
      first += joining.extentOf(part);
    }
    return pieces;
  }

  void gradient(Backward& backward) const override {
    std::vector<Expression> parts;
    for (const std::optional<Expression>& part : backward.upstream) parts.push_back(*part);
    backward.gradients[parts.size()] = call(BuiltIn::concat, backward.withParameters(parts), backward.parameters);
  }
};

class Concat final : public BuiltInDefinition {
 public:
  explicit Concat(const OpRow& row) : BuiltInDefinition(row, {.inputs = -1}) {
    gradientOp_ = std::make_unique<ConcatGradient>(*this);
  }

  Role roleOf(int input, int inputCount, const Parameters& parameters) const override {
    return takesAxisInput(parameters) && input == inputCount - 1 ? Role::Parameter : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(Joining(call, 0).whole); }

  void lower(const BoundCall& call) const override {
    const Joining joining(call, 0);
    const Tensor& z = call.output();
    requireDistinctElements({&z});
    const std::vector<Tensor> sources = call.inputsApart(std::ssize(joining.parts));
    Long first = 0;
    for (size_t i = 0; i < sources.size(); ++i) {
      call.lowering.copy(sources[i], z.view(joining.placeOf(joining.parts[i], first, z.shape)), joining.whole.type);
      first += joining.extentOf(joining.parts[i]);
    }
  }

  bool gradientReadsOperands() const override { return false; }
};

}  // namespace

Definition defineConcat(const OpRow& row) { return std::make_unique<Concat>(row); }

}  // namespace sd::ops
