// The recurrence kernel on the CPU. Directions and sequences are independent, so a thread takes some of those through
// all steps without waiting for another. Only if there are too few do threads share out the units of each step.
#include "loops/cpu/products/WeightFormats.h"
#include "loops/cpu/sequences/Blocks.h"
#include "loops/cpu/sequences/CellKernels.h"
#include "loops/cpu/threads/Team.h"
#include "loops/kernels/PackedFactor.h"

namespace sd::cpu {
namespace {

struct RecurrenceLayout : Recurrence {
  RecurrenceLayout(const Recurrence& kernel, const Tensor& outputs)
      : Recurrence(kernel),
        format(kernelsFor(formatOf(type, type))),
        steps(outputs.extent(0)),
        batch(outputs.extent(1)),
        directions(outputs.extent(2)),
        units(outputs.extent(3)),
        gates(gatesOf(cell)),
        padded(roundUp(units, format.stripColumns)) {}

  const FormatKernels& format;
  Long steps;
  Long batch;
  Long directions;
  Long units;
  int gates;
  /// The units, in whole strips.
  Long padded;

  /// For one sequence in one direction: a row of products for each gate, two states, and one for a GRU's reset.
  Long workLength() const { return (gates + 3) * padded + kCacheLine / 4; }
};

/// Some sequences in one direction.
template <class T>
class Sequences {
 public:
  Sequences(const RecurrenceLayout& layout, const Bindings& bindings, Long direction, Long first, Long count)
      : layout_(layout),
        bindings_(bindings),
        direction_(direction),
        first_(first),
        count_(count),
        work_{reinterpret_cast<T*>(bindings.scratch) + (direction * layout.batch + first) * layout.workLength(),
              layout.workLength()},
        strips_(reinterpret_cast<const T*>(bindings.packedWeight == nullptr ? bindings.operands[Recurrence::kWeights]
                                                                            : bindings.packedWeight->strips())),
        outputs_(Recurrence::kStates + statesOf(layout.cell)) {
    for (Long row = 0; row < count; ++row) {
      std::copy_n(stateIn(Recurrence::kStates, row), layout.units, outputAt(0).at(row));
      if (layout.cell == Cell::Lstm)
        std::copy_n(stateIn(Recurrence::kStates + 1, row), layout.units, stateIn(outputs_ + 2, row));
    }
  }

  /// `share(work)` calls `work(begin, end)` on ranges that make up the units, and start at whole strips.
  template <class Share>
  void run(Share share) const {
    const bool resets = layout_.cell == Cell::Gru && layout_.resetsFirst;
    const Matrix<T> reset = work_.from(0, (layout_.gates + 2) * layout_.padded);
    const CellKernel step = cellKernelFor(mainStep(), layout_.type);
    for (Long turn = 0; turn < layout_.steps; ++turn) {
      if (resets) {
        share([&](Long begin, Long end) {
          multiply(outputAt(turn), 0, 2, begin, end, turn);
          applyGates(cellKernelFor(CellStep::GruReset, layout_.type), turn, begin, end, reset);
        });
      }
      share([&](Long begin, Long end) {
        multiply(resets ? reset : outputAt(turn), resets ? 2 : 0, layout_.gates, begin, end, turn);
        applyGates(step, turn, begin, end, outputAt(turn + 1));
        writeOutputs(turn, begin, end);
      });
    }
    for (Long row = 0; row < count_; ++row)
      std::copy_n(outputAt(layout_.steps).at(row), layout_.units, stateIn(outputs_ + 1, row));
  }

 private:
  CellStep mainStep() const {
    if (layout_.cell == Cell::Plain) return layout_.rectifies ? CellStep::WithRelu : CellStep::WithTanh;
    return layout_.cell == Cell::Lstm ? CellStep::Lstm : layout_.resetsFirst ? CellStep::GruAfterReset : CellStep::Gru;
  }

  T* stateIn(int operand, Long row) const {
    return bindings_.at<T>(operand) + (direction_ * layout_.batch + first_ + row) * layout_.units;
  }

  /// The output that a turn starts from.
  Matrix<T> outputAt(Long turn) const { return work_.from(0, (layout_.gates + turn % 2) * layout_.padded); }

  Long timeOf(Long turn) const { return layout_.backwards == (direction_ == 0) ? layout_.steps - 1 - turn : turn; }
  bool isActive(Long turn, Long row) const {
    return timeOf(turn) < bindings_.at<int64_t>(Recurrence::kLengths)[first_ + row];
  }
  Long placeOf(Long turn, Long row) const {
    return (timeOf(turn) * layout_.batch + first_ + row) * layout_.directions + direction_;
  }

  /// Odd turns go through the weights backwards, and so start with those that are still in the cache.
  void multiply(Matrix<T> states, int firstGate, int endGate, Long begin, Long end, Long turn) const {
    const Long units = layout_.units;
    const Long width = layout_.format.stripColumns * (count_ == 1 ? layout_.format.stripsForRow : 1);
    const Long pieces = divideUp(end - begin, width);
    const Long count = (endGate - firstGate) * pieces;
    Strip strip{.a = states.first,
                .aRowStride = states.rowStride,
                .aStep = 1,
                .aTileStride = kTileRows * states.rowStride,
                .bStep = layout_.format.stripColumns,
                .rows = count_,
                .depth = units,
                .stripBytes = layout_.format.stripBytes(units)};
    for (Long i = 0; i < count; ++i) {
      const Long piece = turn % 2 == 0 ? i : count - 1 - i;
      const Long gate = firstGate + piece / pieces;
      const Long unit = begin + piece % pieces * width;
      const Long matrix = direction_ * layout_.gates + layout_.places[gate];
      const PostOp bias{.kind = PostOp::Kind::Add, .data = bindings_.at<T>(Recurrence::kBias) + matrix * units + unit};
      strip.b = strips_ + (matrix * layout_.padded + unit) * units;
      strip.c = {
          .data = work_.at(0, gate * layout_.padded + unit), .rowStride = work_.rowStride, .postOps = {&bias, 1}};
      strip.columns = std::min(width, end - unit);
      layout_.format.strip(strip);
    }
  }

  void applyGates(CellKernel kernel, Long turn, Long begin, Long end, Matrix<T> target) const {
    for (Long row = 0; row < count_; ++row) {
      const T* previous = outputAt(turn).at(row, begin);
      if (!isActive(turn, row)) {
        std::copy_n(previous, end - begin, target.at(row, begin));
        continue;
      }
      CellRow cell{{},
                   {},
                   previous,
                   layout_.cell == Cell::Lstm ? stateIn(outputs_ + 2, row) + begin : nullptr,
                   target.at(row, begin),
                   end - begin};
      for (int gate = 0; gate < layout_.gates; ++gate) {
        cell.fromInput[gate] = bindings_.at<T>(Recurrence::kGates) +
                               (placeOf(turn, row) * layout_.gates + layout_.places[gate]) * layout_.units + begin;
        cell.fromState[gate] = work_.at(row, gate * layout_.padded + begin);
      }
      kernel(cell);
    }
  }

  void writeOutputs(Long turn, Long begin, Long end) const {
    for (Long row = 0; row < count_; ++row) {
      T* target = bindings_.at<T>(outputs_) + placeOf(turn, row) * layout_.units + begin;
      isActive(turn, row) ? std::copy_n(outputAt(turn + 1).at(row, begin), end - begin, target)
                          : std::fill_n(target, end - begin, 0);
    }
  }

  const RecurrenceLayout& layout_;
  const Bindings& bindings_;
  Long direction_;
  Long first_;
  Long count_;
  Matrix<T> work_;
  const T* strips_;
  /// The first output's number among the operands.
  int outputs_;
};

class PreparedRecurrence final : public PreparedKernel {
 public:
  PreparedRecurrence(const Recurrence& kernel, const Operands& operands) : layout_(kernel, operands.outputs[0]) {
    scratchBytes = layout_.directions * layout_.batch * layout_.workLength() * sizeOf(layout_.type);
  }

  void launch(const Bindings& bindings) const override {
    layout_.type == DataType::FLOAT32 ? run<float>(bindings) : run<double>(bindings);
  }

 private:
  /// More sequences would not stay in the cache with their gates.
  static constexpr Long kMostTogether = 8 * kTileRows;

  template <class T>
  void run(const Bindings& bindings) const {
    // A few rows take as long as a whole tile, since the weights must come from a cache.
    const Long stepWork = std::max(layout_.batch, kTileRows) * layout_.gates * layout_.units * (layout_.units / 12 + 4);
    const Long most =
        std::clamp(divideUp(layout_.batch * layout_.directions, usableThreads()), kTileRows, kMostTogether);
    const Long together = evenPiece(layout_.batch, most, 1);
    const Long parts = divideUp(layout_.batch, together);
    const Long tasks = layout_.directions * parts;
    const Long pieces = divideUp(layout_.padded, 4 * layout_.format.stripColumns);
    const TeamSize ofTasks(layout_.steps * layout_.directions * stepWork, 1, tasks);
    const TeamSize ofUnits(stepWork, 2, pieces);
    if (ofUnits.size >= 2 * ofTasks.size) {
      Team team(ofUnits);
      const Long piece =
          evenPiece(layout_.padded, divideUp(layout_.padded, team.size()), 4 * layout_.format.stripColumns);
      for (Long direction = 0; direction < layout_.directions; ++direction) {
        Sequences<T>(layout_, bindings, direction, 0, layout_.batch).run([&](const auto& work) {
          shareTasks(team, divideUp(layout_.units, piece), [&](Long task, int /*member*/) {
            work(task * piece, std::min((task + 1) * piece, layout_.units));
          });
        });
      }
      return;
    }
    shareTasks(ofTasks, tasks, [&](Long task, int /*member*/) {
      const Long first = task % parts * together;
      Sequences<T>(layout_, bindings, task / parts, first, std::min(together, layout_.batch - first))
          .run([&](const auto& work) { work(0, layout_.units); });
    });
  }

  RecurrenceLayout layout_;
};

const Registration<Recurrence, PreparedRecurrence> kRecurrence;

}  // namespace
}  // namespace sd::cpu
