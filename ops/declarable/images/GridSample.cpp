// grid_sample(images, grid). The grid is [batch, points..., dimensions], with the last axis's coordinate first.

#include "libnd4j/Types.h"
#include "loops/kernels/Slide.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/images/Interpolation.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

/// What lies outside the image.
enum class GridBorder : Long { Zeros, Edge, Reflection };

/// A pixel for each point. Where it is not inside, its index is still in range.
struct GridTap {
  Expression index;
  Expression weight;
  Expression isInside;
};

/// The points' coordinates along one axis.
class GridAxis {
 public:
  GridAxis(const schema::GridSample& p, const Expression& coordinates, const Expression& extent)
      : p_(p), last_((extent - 1).as(coordinates.dataType())), positions_(positionsOf(coordinates)) {}

  std::vector<GridTap> taps() const {
    const ResizeFilter filter{p_.filter};
    if (filter == ResizeFilter::Nearest) return {tapAt(bounded(positions_).rint(), positions_.filledWith(1))};
    const Expression positions = filter == ResizeFilter::Linear ? bounded(positions_) : positions_;
    const Expression low = positions.stopGradient().floor();
    const Expression t = positions - low;
    if (filter == ResizeFilter::Linear) return {tapAt(low, 1 - t), tapAt(low + 1, t)};
    constexpr double kA = -0.75;
    const auto near = [](const Expression& distance) {
      return (distance * (kA + 2) - (kA + 3)) * distance.square() + 1;
    };
    return {tapAt(bounded(low - 1), t * (1 - t).square() * kA), tapAt(bounded(low), near(t)),
            tapAt(bounded(low + 1), near(1 - t)), tapAt(bounded(low + 2), (1 - t) * t.square() * kA)};
  }

 private:
  Expression positionsOf(const Expression& coordinates) const {
    // An infinity would make a weight NaN.
    const Expression shares = (coordinates.clip(-0x1p30, 0x1p30) + 1) * 0.5;
    return p_.alignsCorners ? shares * last_ : shares * (last_ + 1) - 0.5;
  }

  Expression bounded(const Expression& positions) const {
    const GridBorder border{p_.border};
    if (border == GridBorder::Zeros) return positions;
    const double margin = p_.alignsCorners ? 0 : 0.5;
    const Expression span = (last_ + 2 * margin).maximum(1);
    const Expression folded =
        border == GridBorder::Edge ? positions : span - ((positions + margin).floorMod(span * 2) - span).abs() - margin;
    return select(folded <= 0, 0, select(folded >= last_, last_, folded));
  }

  GridTap tapAt(const Expression& pixel, const Expression& weight) const {
    const Expression isInside = pixel >= 0 && pixel <= last_;
    return {select(isInside, pixel.stopGradient(), 0).as(DataType::INT64), weight, isInside};
  }

  const schema::GridSample& p_;
  Expression last_;
  Expression positions_;
};

class GridSample final : public CompositeDefinition {
 public:
  explicit GridSample(const OpRow& row) : CompositeDefinition(row, {.inputs = 2}) {}

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::GridSample>();
    const Expression& x = inputs[0];
    const int rank = checkedRank(p, x, inputs[1]);
    const DataType result = floatType(promote(x.dataType(), inputs[1].dataType()));
    const Expression grid = inputs[1].as(computeType(result));

    // The taps of all axes combine into rows of a table that has each pixel's channels.
    const Expression images = call(BuiltIn::range, {extentOf(x, 0)});
    const Expression one = ExpressionOrNumber(1).beside(grid);
    std::vector<GridTap> corners{{alongAxis(images, grid, 0), one, one > 0}};
    std::vector<int> toLast{0};
    std::vector<int> toSecond{0, rank - 1};
    for (int axis = 2; axis < rank; ++axis) {
      const Expression extent = extentOf(x, axis);
      const std::vector<GridTap> taps =
          GridAxis(p, grid.gather(integersBeside(x, {rank - 1 - axis}), -1), extent).taps();
      for (const GridTap& corner : std::exchange(corners, {})) {
        for (const GridTap& tap : taps)
          corners.push_back(
              {corner.index * extent + tap.index, corner.weight * tap.weight, corner.isInside && tap.isInside});
      }
      toLast.push_back(axis);
      toSecond.push_back(axis - 1);
    }
    toLast.push_back(1);
    const Expression table =
        reshapedTo(x.permute(toLast), {extentsBetween(x, 0, 1) * lengthBetween(x, 2), extentsBetween(x, 1, 2)})
            .as(grid.dataType());
    std::optional<Expression> sum;
    for (const GridTap& corner : corners) {
      const Expression term = select(corner.isInside, table.gather(corner.index.squeeze({-1})), 0) * corner.weight;
      sum = sum.has_value() ? *sum + term : term;
    }
    return {sum->permute(toSecond).as(result)};
  }

 private:
  static int checkedRank(const schema::GridSample& p, const Expression& x, const Expression& grid) {
    if (p.filter < 0 || p.filter > 2 || p.border < 0 || p.border > 2)
      refuse("the filter and the border must be from 0 to 2, not ", p.filter, " and ", p.border);
    const int rank = knownRankOf(x.shape().ranked ? x : grid, 3, "the images");
    if (rank > 2 + Slides::kAxes) refuse("it takes images of 1 to 3 dimensions, with 3 to 5 axes in all");
    AxisValues extents = extentsOfRank(grid.shape(), rank, "like the images");
    extents[0] = extentsOfRank(x.shape(), rank, "like the grid")[0];
    extents[rank - 1] = rank - 2;
    requireShape(grid.shape(), PartialShape(grid.dataType(), extents), "the grid");
    return rank;
  }
};

}  // namespace

Definition defineGridSample(const OpRow& row) { return std::make_unique<GridSample>(row); }

}  // namespace sd::ops
