// Where a team finds a row's elements. `walk(member, visit)` calls `visit(place)` at each of that thread's places.
#pragma once

#include <algorithm>

#include "cuda/kernels/GlobalMemory.h"
#include "cuda/kernels/RowLaunch.h"
#include "cuda/kernels/Unrolling.h"
#include "loops/math/Rows-inl.h"

namespace sd::cuda {

template <class Functor, class T>
struct LoadedPlace {
  using Lanes = device::Scalar<T>;

  const DenseRows* rows;
  Long position;
  std::array<T, Functor::kInputs> inputs;
  T stored;

  SD_LANES Lanes weight(int index) const { return elementOf<T>(rows->weights[index], position); }
  SD_LANES Lanes input(int index) const { return inputs[index]; }
  SD_LANES auto wideInput(int index) const { return device::wide(input(index)); }
  SD_LANES Lanes output() const { return stored; }
};

/// A row's elements in memory. The members take turns along it, and each meets the same places in every pass, so passes
/// need no barrier.
template <class Functor, class T, class Team>
struct StoredElements {
  const DenseRows& rows;
  const Team& team;
  Long start;
  Long length;

  /// It comes with its elements loaded. The compiler drops the loads that a pass does not use.
  struct Place : LoadedPlace<Functor, T> {
    Long offset;

    SD_LANES void store(device::Scalar<T> lanes) const { elementOf<T>(this->rows->output, offset) = lanes.value; }
  };

  SD_LANES Place placeAt(Long position, Long offset) const {
    Place place{{&rows, position, {}, 0}, offset};
    SD_UNROLLED for (int i = 0; i < Functor::kInputs; ++i) place.inputs[i] = elementOf<T>(rows.inputs[i], offset);
    if constexpr (Functor::kKind == FunctorKind::Row) place.stored = elementOf<T>(rows.output, offset);
    return place;
  }

  SD_LANES Place placeAt(Long position) const { return placeAt(position, start + position * rows.inner); }

  /// A batch of loads is in flight before the first is used, or the row would wait for memory at each step.
  template <class Visit>
  SD_LANES void walk(int member, Visit visit) const {
    const Long stride = team.size * rows.inner;
    Long offset = start + member * rows.inner;
    SD_ROLLED for (Long first = member; first < length; first += kRowBatch * team.size) {
      const auto left = static_cast<int>(std::min(length - first, Long{kRowBatch * team.size}));
      std::array<Place, kRowBatch> places;
      SD_UNROLLED for (int i = 0; i < kRowBatch; ++i) {
        // Past the row's end it loads the last element again. A conditional load would be moved to its use.
        places[i] = placeAt(first + i * team.size, offset);
        offset += i + 1 == kRowBatch || (i + 1) * team.size < left ? stride : 0;
      }
      SD_UNROLLED for (int i = 0; i < kRowBatch; ++i) {
        if (i * team.size < left) visit(places[i]);
      }
    }
  }
};

/// A short, contiguous row's elements in the team's registers, so that all passes together read and write memory once.
template <class Functor, class T, class Team>
class HeldElements {
  static constexpr int kHeld = kHeldBytes / sizeof(T);

 public:
  struct Place : LoadedPlace<Functor, T> {
    T* result;

    SD_LANES void store(device::Scalar<T> lanes) const { *result = lanes.value; }
  };

  const DenseRows& rows;
  const Team& team;
  int length;

  SD_LANES HeldElements(const DenseRows& all, const Team& threads, Long row)
      : rows(all), team(threads), length(static_cast<int>(all.length)), start_(row * all.length) {
    team.each([&](int member) {
      SD_UNROLLED for (int i = 0; i < kHeld; ++i) {
        const int position = member + i * team.size;
        SD_UNROLLED for (int input = 0; input < Functor::kInputs; ++input) held_[member].inputs[i][input] =
            position < length ? elementOf<T>(static_cast<const T*>(rows.inputs[input]) + start_, position) : 0;
        held_[member].results[i] = 0;
      }
    });
  }

  template <class Visit>
  SD_LANES void walk(int member, Visit visit) const {
    Held& own = held_[member];
    SD_UNROLLED for (int i = 0; i < kHeld; ++i) {
      const int position = member + i * team.size;
      if (position >= length) break;
      visit(Place{{&rows, position, own.inputs[i], own.results[i]}, &own.results[i]});
    }
  }

  SD_LANES void storeResults() const {
    T* output = static_cast<T*>(rows.output) + start_;
    team.each(
        [&](int member) { walk(member, [&](const Place& at) { elementOf<T>(output, at.position) = at.stored; }); });
  }

 private:
  struct Held {
    std::array<std::array<T, Functor::kInputs>, kHeld> inputs;
    std::array<T, kHeld> results;
  };

  Long start_;
  mutable typename Team::template Own<Held> held_;
};

}  // namespace sd::cuda
