// What a team of threads does with one unit of a RowLaunch. A `Team` has:
//
//   size
//   Own<Value>               a Value for each thread, which `own[member]` gives
//   each(work)               calls work(member) on each thread
//   combine(partOf, merge)   gives each thread all the partOf(member), merged
//   scan(valueOf, use)       calls use(member, the sum of the values before it), and gives each thread the total
#pragma once

#include <algorithm>
#include <utility>

#include "cuda/kernels/RowElements.h"

namespace sd::cuda {

/// A row as its functor sees it.
template <class T, class Elements>
struct TeamRow : Elements {
  using Lanes = device::Scalar<T>;
  using Elements::length;
  using Elements::rows;
  using Elements::team;
  using Elements::walk;
  using typename Elements::Place;

  SD_LANES double attribute(int index) const { return rows.attributes[index]; }
  SD_LANES bool hasWeight(int index) const { return rows.weights[index] != nullptr; }

  template <class Visit>
  SD_LANES void scan(bool reversed, Visit visit) const {
    using Wide = device::Scalar<device::WideOf<T>>;
    Wide sum = 0;
    for (Long first = 0; first < length; first += team.size) {
      const auto placeOf = [&](int member) {
        return this->placeAt(reversed ? length - 1 - first - member : first + member);
      };
      const auto valueOf = [&](int member) { return first + member < length ? placeOf(member).wideInput(0) : Wide(0); };
      sum = sum + team.scan(valueOf, [&](int member, Wide before) {
        if (first + member < length) visit(placeOf(member), sum + before, valueOf(member));
      });
    }
  }

  template <class Visit>
  SD_LANES void forEach(Visit visit) const {
    team.each([&](int member) { walk(member, visit); });
  }

  template <class Reducer, class Term>
  SD_LANES auto foldState(Term term) const {
    using Terms = decltype(term(std::declval<const Place&>()));
    const auto partOf = [&](int member) {
      auto state = Reducer::template identity<Terms>();
      walk(member, [&](const Place& at) {
        // Only a reducer reads the position, and its parts are short.
        state = device::advanced<Reducer>(state, Reducer::start(term(at), Terms(static_cast<int>(at.position))));
      });
      return state;
    };
    return team.combine(partOf, [](const auto& a, const auto& b) { return Reducer::combine(a, b); });
  }

  template <class Reducer, class Term>
  SD_LANES auto fold(Reducer /*reducer*/, Term term) const {
    return Reducer::finish(foldState<Reducer>(term));
  }
};

template <class Functor, class T>
struct ReducerMemory {
  using Wide = device::WideOf<T>;
  using State = device::WideState<Functor, T>;
  static constexpr Long kWords = std::tuple_size_v<State>;

  SD_LANES static Wide& word(const DenseRows& rows, Long unit, Long index) {
    return elementOf<Wide>(rows.states, unit * kWords + index);
  }

  SD_LANES static T centreOf(const DenseRows& rows, Long row) {
    return Functor::kCentre == Centre::None ? 0 : elementOf<T>(rows.centres, row);
  }

  SD_LANES static void storeResult(const DenseRows& rows, Long row, const State& state) {
    const device::RowFacts facts{static_cast<double>(centreOf(rows, row)), static_cast<double>(rows.length),
                                 rows.attributes[0]};
    elementOf<device::ReducedOf<Functor, T>>(rows.output, row) = device::resultOf<Functor, T>(state, facts);
  }
};

template <class Functor, class T>
struct RunPart {
  template <class Team>
  SD_LANES static void run(const DenseRows& rows, Long unit, const Team& team) {
    const Long part = rows.parts == 1 ? 0 : unit / rows.count();
    const Long first = part * rows.partLength;
    const Long start = rows.start(unit - part * rows.count()) + first * rows.inner;
    const TeamRow<T, StoredElements<Functor, T, Team>> row{
        {rows, team, start, std::min(rows.partLength, rows.length - first)}};
    if constexpr (Functor::kKind != FunctorKind::Reducer) {
      Functor::apply(row);
    } else {
      using Memory = ReducerMemory<Functor, T>;
      const device::Scalar<T> centre = Memory::centreOf(rows, unit - part * rows.count());
      const auto narrow =
          row.template foldState<Functor>([&](const auto& at) { return device::termOf<Functor>(at, centre); });
      typename Memory::State state;
      for (Long i = 0; i < Memory::kWords; ++i) state[i] = narrow[i].value;
      state = Functor::moved(state, device::Scalar<typename Memory::Wide>(first));
      team.each([&](int member) {
        if (member != 0) return;
        if (rows.parts == 1) return Memory::storeResult(rows, unit, state);
        for (Long i = 0; i < Memory::kWords; ++i) Memory::word(rows, unit, i) = state[i].value;
      });
    }
  }
};

template <class Functor, class T>
struct RunHeldRow {
  template <class Team>
  SD_LANES static void run(const DenseRows& rows, Long unit, const Team& team) {
    const TeamRow<T, HeldElements<Functor, T, Team>> row{{rows, team, unit}};
    Functor::apply(row);
    row.storeResults();
  }
};

template <class Functor, class T>
struct MergeParts {
  template <class Team>
  SD_LANES static void run(const DenseRows& rows, Long row, const Team& team) {
    using Memory = ReducerMemory<Functor, T>;
    using State = typename Memory::State;
    const auto partOf = [&](int member) {
      State state = Functor::template identity<device::Scalar<typename Memory::Wide>>();
      for (Long part = member; part < rows.parts; part += team.size) {
        State next;
        for (Long i = 0; i < Memory::kWords; ++i) next[i] = Memory::word(rows, part * rows.count() + row, i);
        state = Functor::combine(state, next);
      }
      return state;
    };
    const State state = team.combine(partOf, [](const State& a, const State& b) { return Functor::combine(a, b); });
    team.each([&](int member) {
      if (member == 0) Memory::storeResult(rows, row, state);
    });
  }
};

}  // namespace sd::cuda
