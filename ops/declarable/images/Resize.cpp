// resize(x, sizes, region). The last two inputs are optional. Sizes that are floats are scales.

#include <cmath>

#include "libnd4j/Types.h"
#include "loops/kernels/Indexing.h"
#include "ops/declarable/LinearOp.h"
#include "ops/declarable/images/Interpolation.h"

namespace sd::ops {
namespace {

/// The resized axes of one call.
class Resizing {
 public:
  explicit Resizing(const Call& call) : x_(call.inputs[0]), p_(call.as<schema::Resize>()) {
    requireChoices();
    const Long count = call.size() > 1 ? call.inputs[1].length() : std::ssize(p_.sizes);
    if (!x_.ranked || count == kUnknown) return;
    if (count > x_.rank() || (!p_.axes.empty() && count != std::ssize(p_.axes)))
      refuse("it takes a size for each resized axis, not ", count);
    if (!p_.axes.empty()) axisSetOf(p_.axes, x_.rank());
    for (int i = 0; i < count; ++i) {
      const int axis = p_.axes.empty() ? x_.rank() - static_cast<int>(count) + i : normalizeAxis(p_.axes[i], x_.rank());
      axes.push_back({axis, x_.extents[axis], kUnknown, 1, 1});
    }
    isKnown_ = true;
    if (call.size() > 1 && call.inputs[1].elements() == nullptr) return;
    call.size() > 1 && isFloat(call.inputs[1].type) ? takeScales(*call.inputs[1].array)
                                                    : takeSizes(*call.integers(1, p_.sizes, "the sizes"));
    for (const Interpolation& one : axes) {
      if (one.from == 0 && one.to > 0) refuse("axis ", one.axis, " has no element to resize");
    }
    if (call.size() > 2 && call.inputs[2].elements() != nullptr) takeRegion(call.inputs[2].array->toVector<double>());
  }

  std::vector<Interpolation> axes;

  PartialShape shape() const {
    PartialShape result = x_.as(ResizeFilter{p_.filter} == ResizeFilter::Nearest ? x_.type : floatType(x_.type));
    for (int axis = 0; !isKnown_ && axis < x_.rank(); ++axis) result.extents[axis] = kUnknown;
    for (const Interpolation& one : axes) result.extents[one.axis] = one.to;
    return result;
  }

  /// Those of the axes that change.
  std::vector<AxisMap> maps() const {
    std::vector<AxisMap> all;
    for (const Interpolation& one : axes) {
      const bool staysInPlace = one.from == one.to && one.positionOf(0, p_) == 0 &&
                                one.positionOf(one.to - 1, p_) == static_cast<double>(one.to - 1);
      if (!staysInPlace) all.push_back({one.axis, one.matrix(p_)});
    }
    return all;
  }

 private:
  void requireChoices() const {
    requireWithin(p_.filter, 0, static_cast<Long>(ResizeFilter::UsualCubic), "the filter");
    requireWithin(p_.coordinates, 0, static_cast<Long>(ResizeCoordinates::Region), "the kind of coordinates");
    requireWithin(p_.rounding, 0, static_cast<Long>(ResizeRounding::UpIfShrinking), "the rounding");
    requireWithin(p_.aspect, 0, static_cast<Long>(ResizeAspect::NotSmaller), "the rule for the aspect ratio");
  }

  static Long checkedSize(double size) {
    if (!(size >= 0 && size <= 0x1p62)) refuse("an axis cannot be resized to ", size);
    return static_cast<Long>(size);
  }

  /// A float32 scale multiplies in float32, where 0.7 times 10 is 7.
  void takeScales(const NDArray& scales) {
    for (Long i = 0; Interpolation & one : axes) {
      one.numerator = scales.e<double>(i++);
      if (!(one.numerator > 0)) refuse("a scale must be above 0, not ", one.numerator);
      if (one.from == kUnknown) continue;
      const double size = one.numerator * static_cast<double>(one.from);
      one.isSingle = scales.dataType() != DataType::DOUBLE;
      one.to = checkedSize(one.isSingle && size < 0x1p24 ? static_cast<float>(size) : size);
    }
  }

  void takeSizes(ListView<Long> sizes) {
    for (size_t i = 0; i < axes.size(); ++i) {
      axes[i].numerator = static_cast<double>(axes[i].to = checkedSize(static_cast<double>(sizes[i])));
      axes[i].denominator = static_cast<double>(axes[i].from);
    }
    if (ResizeAspect{p_.aspect} == ResizeAspect::Stretch || axes.empty()) return;
    const auto scaleOf = [](const Interpolation& one) { return one.numerator / one.denominator; };
    const auto [smallest, largest] = std::ranges::minmax(axes, {}, scaleOf);
    const Interpolation& chosen = ResizeAspect{p_.aspect} == ResizeAspect::NotLarger ? smallest : largest;
    const bool isKnown = std::ranges::count(axes, kUnknown, &Interpolation::from) == 0;
    for (Interpolation& one : axes) {
      one.numerator = chosen.numerator;
      one.denominator = chosen.denominator;
      one.to = isKnown ? checkedSize(scaleOf(one) * static_cast<double>(one.from) + 0.5) : kUnknown;
    }
  }

  void takeRegion(const std::vector<double>& ends) {
    if (ends.size() != 2 * axes.size()) refuse("the region must have a start and an end for each resized axis");
    for (size_t i = 0; i < axes.size(); ++i) {
      axes[i].start = ends[i];
      axes[i].end = ends[axes.size() + i];
    }
  }

  const PartialShape& x_;
  const schema::Resize& p_;
  /// Whether it is known which axes those are.
  bool isKnown_ = false;
};

/// If each map only repeats every element equally often: the extents under which x broadcasts to the result, and the
/// result's.
std::optional<std::array<AxisValues, 2>> asRepeats(const Tensor& x, ListView<AxisMap> maps) {
  if (x.rank() + maps.size() > kMaxRank) return std::nullopt;
  std::array<AxisValues, 2> extents;
  for (int axis = 0; axis < x.rank(); ++axis) {
    for (AxisValues& own : extents) own.push_back(x.extent(axis));
    const auto map = std::ranges::find(maps, axis, &AxisMap::axis);
    if (map == maps.end()) continue;
    const Long repeats = map->matrix.repeats();
    if (repeats == 0) return std::nullopt;
    extents[0].push_back(1);
    extents[1].push_back(repeats);
  }
  return extents;
}

/// Elements of any type keep their bits. In place of one outside a region, the first is taken.
void lowerNearest(Lowering& lowering, Tensor x, ListView<AxisMap> maps, const Tensor& z) {
  if (const auto repeats = asRepeats(x, maps))
    return lowering.copy(x.reshaped((*repeats)[0]), z.reshaped((*repeats)[1]));
  const AxisValues order = memoryOrder(x.shape);
  x = x.permuted(order);
  for (const auto& [axis, matrix] : maps) {
    const auto place = static_cast<int>(std::ranges::find(order, axis) - order.begin());
    AxisValues extents(x.extents());
    extents[place] = matrix.rows();
    const Tensor picked = lowering.temporary(ShapeInfo(x.dataType(), extents));
    lowerGather(lowering, {x, place, lowering.constant(matrix.firstColumns()), picked});
    x = picked;
  }
  lowering.copy(x, z.permuted(order));
}

class Resize final : public LinearOp {
 public:
  explicit Resize(const OpRow& row) : LinearOp(row, {.inputs = 1, .optionalInputs = 2}) {}

  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(Resizing(call).shape()); }

  void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const override {
    const auto& p = call.as<schema::Resize>();
    const Resizing resizing(call);
    const std::vector<AxisMap> maps = resizing.maps();
    ResizeFilter{p.filter} == ResizeFilter::Nearest ? lowerNearest(call.lowering, x, maps, z)
                                                    : lowerResampling(call.lowering, x, maps, z);
    if (ResizeCoordinates{p.coordinates} != ResizeCoordinates::Region) return;
    // The parts that are filled must not overlap, so each axis leaves the next only what is inside.
    Tensor inside = z;
    for (const Interpolation& one : resizing.axes) {
      Long first = 0;
      Long end = one.to;
      while (first < end && one.isOutside(first, p)) ++first;
      while (first < end && one.isOutside(end - 1, p)) --end;
      call.lowering.fill(inside.sliced(one.axis, 0, first), p.numbers[1]);
      call.lowering.fill(inside.sliced(one.axis, end, one.to - end), p.numbers[1]);
      inside = inside.sliced(one.axis, first, end - first);
    }
  }

  void lowerGradient(const BoundCall& call, const Tensor& /*x*/, const Tensor& g, const Tensor& dx) const override {
    if (g.isEmpty()) return call.lowering.fill(dx, 0);
    std::vector<AxisMap> maps = Resizing(call).maps();
    for (AxisMap& map : maps) map.matrix = map.matrix.transposed();
    lowerResampling(call.lowering, g, maps, dx);
  }

  Expression changeAt(std::vector<Expression> inputs, const Expression& change,
                      const Parameters& parameters) const override {
    schema::Resize linear = parameters.as<schema::Resize>();
    linear.numbers = {linear.numbers[0], 0};
    return LinearOp::changeAt(std::move(inputs), change, linear);
  }
};

}  // namespace

Definition defineResize(const OpRow& row) { return std::make_unique<Resize>(row); }

}  // namespace sd::ops
