// Where a thread finds its elements of a row. The members of a team take turns along the row, a pack at a time. Each
// meets the same places in every pass, so passes need no barrier.
#pragma once

#include "cuda/kernels/Pack.h"
#include "cuda/kernels/Team.h"
#include "cuda/rows/RowLaunch.h"
#include "loops/math/Rows-inl.h"

namespace sd::cuda {

/// Calls `visit(std::type_identity<Stored>)` for an array that is computed with as T.
template <class T, class Visit>
SD_DEVICE void visitStored([[maybe_unused]] DataType type, Visit visit) {
  if constexpr (std::is_same_v<T, float>) {
    if (type == DataType::HALF) return visit(std::type_identity<float16>());
    if (type == DataType::BFLOAT16) return visit(std::type_identity<bfloat16>());
  }
  visit(std::type_identity<T>());
}

/// `Packs` of a thread's packs of `Length` elements, in its registers. Packs need contiguous rows.
template <class Functor, class T, int Length, int Packs>
class RowBatch {
  using Element = std::array<T, Functor::kInputs>;

 public:
  /// A result takes the register of the first input.
  struct Place {
    using Lanes = device::Scalar<T>;

    int position;
    Element* inputs;
    std::array<T, kMaxRowWeights> weights;

    SD_LANES Lanes input(int index) const { return (*inputs)[index]; }
    SD_LANES auto wideInput(int index) const { return device::wide(input(index)); }
    SD_LANES Lanes weight(int index) const { return weights[index]; }
    SD_LANES Lanes output() const { return input(0); }
    SD_LANES void store(Lanes lanes) const { (*inputs)[0] = lanes.value; }
  };

  /// The row starts at the element `start` of its arrays, and has `length` elements, `stride` apart. The batch has the
  /// thread's packs from the position `first` on. All its loads are in flight before any is used.
  SD_DEVICE RowBatch(const RowLaunch& launch, Long start, Long stride, Long first, Long length)
      : launch_(launch), first_(first), offset_(start + first * stride), stride_(stride) {
    const int stepBits = launch.team.sizeBits + std::countr_zero(unsigned{Length});
    count_ = static_cast<int>(std::min<Long>(((length - first - 1) >> stepBits) + 1, Packs));
    visitStored<T>(launch.types.inputs, [&]<class Stored>(std::type_identity<Stored>) {
      std::array<std::array<Pack<Stored, Length>, Packs>, Functor::kInputs> packs{};
      SD_UNROLLED for (int input = 0; input < Functor::kInputs; ++input) {
        const Stored* address = static_cast<const Stored*>(launch.rows.inputs[input]) + offset_;
        SD_UNROLLED for (int pack = 0; pack < Packs; ++pack, address += step() * stride_) {
          if (pack < count_) packs[input][pack] = inGlobalMemory<Pack<Stored, Length>>(address);
        }
      }
      SD_UNROLLED for (int i = 0; i < Length * Packs; ++i) {
        SD_UNROLLED for (int input = 0; input < Functor::kInputs; ++input) elements_[i][input] =
            convert<T>(packs[input][i / Length][i % Length]);
      }
    });
  }

  /// Calls `visit(place)` at each element.
  template <class Visit>
  SD_DEVICE void walk(Visit visit) {
    SD_UNROLLED for (int pack = 0; pack < Packs; ++pack) {
      if (pack >= count_) break;
      const std::array weights{weightsAt(0, pack), weightsAt(1, pack)};
      SD_UNROLLED for (int i = 0; i < Length; ++i) {
        // Only a reducer reads the position, and its parts are short.
        const int position = static_cast<int>(first_) + pack * step() + i;
        visit(Place{position, &elements_[pack * Length + i], {weights[0][i], weights[1][i]}});
      }
    }
  }

  SD_DEVICE void storeResults() const {
    visitStored<T>(launch_.types.output, [&]<class Stored>(std::type_identity<Stored>) {
      Stored* address = static_cast<Stored*>(launch_.rows.output) + offset_;
      SD_UNROLLED for (int pack = 0; pack < Packs; ++pack, address += step() * stride_) {
        if (pack >= count_) break;
        inGlobalMemory<Pack<Stored, Length>>(address) =
            Pack<Stored, Length>::of([&](int i) { return elements_[pack * Length + i][0]; });
      }
    });
  }

 private:
  /// From one of the thread's packs to its next.
  SD_DEVICE int step() const { return Length << launch_.team.sizeBits; }

  /// The compiler drops these loads from the passes that do not use them.
  SD_DEVICE std::array<T, Length> weightsAt(int index, int pack) const {
    std::array<T, Length> values{};
    const void* weights = launch_.rows.weights[index];
    if (!Functor::kTakesWeights || weights == nullptr) return values;
    visitStored<T>(launch_.types.weights, [&]<class Stored>(std::type_identity<Stored>) {
      const Stored* address = static_cast<const Stored*>(weights) + first_ + pack * step();
      const auto loaded = inGlobalMemory<Pack<Stored, Length>>(address);
      SD_UNROLLED for (int i = 0; i < Length; ++i) values[i] = convert<T>(loaded[i]);
    });
    return values;
  }

  const RowLaunch& launch_;
  Long first_;
  Long offset_;
  Long stride_;
  /// The packs that lie inside the row. If there are none, it may be negative.
  int count_;
  std::array<Element, Length * Packs> elements_;
};

/// A row, or a part of one, that each pass reads from memory.
template <class Functor, class T, int Length>
struct StreamedElements {
  static constexpr bool kKeepsOutputs = false;
  static constexpr int kLoadedBytes = 64;
  static constexpr int kPacks = kLoadedBytes / (Functor::kInputs * Length * sizeof(T));
  using Batch = RowBatch<Functor, T, Length, kPacks>;

  const RowLaunch& launch;
  Team team;
  Long start;
  Long length;

  template <bool Stores, class Visit>
  SD_DEVICE void walk(Visit visit) const {
    SD_ROLLED for (Long first = team.member * Length; first < length; first += team.size * Length * kPacks) {
      Batch batch(launch, start, Length == 1 ? launch.rows.inner : 1, first, length);
      batch.walk(visit);
      if constexpr (Stores) batch.storeResults();
    }
  }
};

/// A contiguous row in the team's registers, so that all passes together read and write memory once.
template <class Functor, class T, int Length>
struct HeldElements {
  static constexpr bool kKeepsOutputs = true;
  using Batch = RowBatch<Functor, T, Length, heldPlaces(Functor::kInputs * sizeof(T), Length > 1) / Length>;

  const RowLaunch& launch;
  Team team;
  Long start;
  Long length;
  mutable Batch batch{launch, start, 1, team.member* Length, length};

  template <bool Stores, class Visit>
  SD_DEVICE void walk(Visit visit) const {
    batch.walk(visit);
    if constexpr (Stores) batch.storeResults();
  }
};

}  // namespace sd::cuda
