// The kernels of row functors, scans and reducers.
#pragma once

#include "cuda/rows/RowElements.h"

namespace sd::cuda {

/// A row as its functor sees it.
template <class T, class Elements>
struct TeamRow : Elements {
  using Lanes = device::Scalar<T>;
  using Elements::launch;
  using Elements::length;
  using Elements::team;

  SD_DEVICE double attribute(int index) const { return launch.rows.attributes[index]; }
  SD_DEVICE bool hasWeight(int index) const { return launch.rows.weights[index] != nullptr; }

  template <class Visit>
  SD_DEVICE void forEach(Visit visit) const {
    this->template walk<true>(visit);
  }

  template <class Reducer, class Term>
  SD_DEVICE auto foldState(Term term) const {
    using Terms = decltype(term(std::declval<const typename Elements::Batch::Place&>()));
    auto state = Reducer::template identity<Terms>();
    this->template walk<false>([&](const auto& at) {
      state = device::advanced<Reducer>(state, Reducer::start(term(at), Terms(at.position)));
    });
    return team.combine(state, [](const auto& a, const auto& b) { return Reducer::combine(a, b); });
  }

  template <class Reducer, class Term>
  SD_DEVICE auto fold(Reducer /*reducer*/, Term term) const {
    return Reducer::finish(foldState<Reducer>(term));
  }
};

/// A scan's row. The team takes one element for each member at a time.
template <class Functor, class T>
struct ScannedRow : StreamedElements<Functor, T, 1> {
  using Lanes = device::Scalar<T>;

  SD_DEVICE double attribute(int index) const { return this->launch.rows.attributes[index]; }

  template <class Step, class Visit>
  SD_DEVICE void scan(Step join, bool reversed, Visit visit) const {
    using Wide = device::Scalar<device::WideOf<T>>;
    const DenseRows& rows = this->launch.rows;
    Wide total = Step::kIdentity;
    for (Long done = 0; done < rows.length; done += this->team.size) {
      const Long step = done + this->team.member;
      const Long position = reversed ? rows.length - 1 - step : step;
      RowBatch<Functor, T, 1, 1> element(this->launch, this->start, rows.inner, position,
                                         step < this->length ? position + 1 : position);
      Wide own = Step::kIdentity;
      element.walk([&](const auto& at) { own = at.wideInput(0); });
      const auto totals = this->team.scan(own, join);
      element.walk([&](const auto& at) { visit(at, join(total, totals.before), own); });
      element.storeResults();
      total = join(total, totals.all);
    }
  }
};

/// What the thread's team works on.
struct Assignment {
  uint32_t part;
  uint32_t tile;
  Long row;
  /// A team past the last row has no elements, but takes part in its block's barriers.
  bool hasRow;

  SD_DEVICE Assignment(const RowLaunch& launch, bool hasParts)
      : part(hasParts ? blockIdx.x / launch.tiles : 0),
        tile(blockIdx.x - part * launch.tiles),
        row(Long{tile} * launch.rowsPerBlock + Team::numberIn(launch.team)),
        hasRow(row < launch.rows.count()) {}
};

/// Runs a row functor or a scan, whose view of a row is `Row`.
template <class Functor, class Row>
struct MapRows {
  using Argument = RowLaunch;
  static constexpr int kRegisters = Functor::kInputs == 1 && sizeof(typename Row::Lanes) == 4 ? 72 : 96;

  SD_DEVICE static void run(const RowLaunch& launch) {
    const DenseRows& rows = launch.rows;
    const Assignment own(launch, false);
    const Long start = Row::kKeepsOutputs ? own.row * rows.length : rows.start(own.row);
    Functor::apply(Row{{launch, Team(launch.team), start, own.hasRow ? rows.length : 0}});
  }
};

/// If a row has several parts, each team writes its state, and the last block to arrive merges them in their order.
template <class Functor, class T, int Length>
class ReduceRows {
  using Wide = device::WideOf<T>;
  using State = device::WideState<Functor, T>;
  static constexpr Long kWords = std::tuple_size_v<State>;

 public:
  using Argument = RowLaunch;
  static constexpr int kRegisters = 64;

  SD_DEVICE static void run(const RowLaunch& launch) {
    const DenseRows& rows = launch.rows;
    const Assignment own(launch, true);
    const Team team(launch.team);
    const T centre = Functor::kCentre == Centre::None || !own.hasRow ? 0 : elementOf<T>(rows.centres, own.row);
    State state = stateOfPart(launch, own, team, centre);
    const bool writes = own.hasRow && team.member == 0;
    if (rows.parts > 1) {
      SD_UNROLLED for (Long i = 0; writes && i < kWords; ++i) word(rows, own.part, own.row, i) = state[i].value;
      if (!arrivesLast(launch.counters + own.tile, rows.parts)) return;
      state = merged(rows, own, team);
    }
    if (!writes) return;
    const auto result = device::resultOf<Functor, T>(
        state, {static_cast<double>(centre), static_cast<double>(rows.length), rows.attributes[0]});
    visitStored<device::ReducedOf<Functor, T>>(launch.types.output, [&]<class Stored>(std::type_identity<Stored>) {
      elementOf<Stored>(rows.output, own.row) = convert<Stored>(result);
    });
  }

 private:
  SD_DEVICE static Wide& word(const DenseRows& rows, Long part, Long row, Long index) {
    return elementOf<Wide>(rows.states, (part * rows.count() + row) * kWords + index);
  }

  SD_DEVICE static State stateOfPart(const RowLaunch& launch, const Assignment& own, const Team& team, T centre) {
    const DenseRows& rows = launch.rows;
    const Long first = own.part * rows.partLength;
    const TeamRow<T, StreamedElements<Functor, T, Length>> row{
        {launch, team, rows.start(own.row) + first * rows.inner,
         own.hasRow ? std::min(rows.partLength, rows.length - first) : 0}};
    const auto narrow = row.template foldState<Functor>(
        [&](const auto& at) { return device::termOf<Functor>(at, device::Scalar<T>(centre)); });
    State state;
    SD_UNROLLED for (Long i = 0; i < kWords; ++i) state[i] = narrow[i].value;
    return Functor::moved(state, device::Scalar<Wide>(first));
  }

  SD_DEVICE static State merged(const DenseRows& rows, const Assignment& own, const Team& team) {
    State state = Functor::template identity<device::Scalar<Wide>>();
    SD_ROLLED for (Long part = team.member; own.hasRow && part < rows.parts; part += team.size) {
      State next;
      SD_UNROLLED for (Long i = 0; i < kWords; ++i) next[i] = word(rows, part, own.row, i);
      state = Functor::combine(state, next);
    }
    return team.combine(state, [](const State& a, const State& b) { return Functor::combine(a, b); });
  }
};

}  // namespace sd::cuda
