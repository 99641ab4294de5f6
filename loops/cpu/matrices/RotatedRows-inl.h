// The vectors of a QR iteration.
#if defined(SD_ROTATED_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_ROTATED_ROWS_INL_H
#undef SD_ROTATED_ROWS_INL_H
#else
#define SD_ROTATED_ROWS_INL_H
#endif

#include "loops/cpu/matrices/QrIteration.h"
#include "loops/cpu/matrices/RowMath-inl.h"

SD_TARGET_BEGIN

/// A square matrix whose rows take rotations. It keeps its columns in narrow strips, and saves the rotations up, so
/// that a thread takes one strip through many sweeps while that is in its cache.
template <class T>
class RotatedRows final : public cpu::RotationLog {
 public:
  static constexpr Long kMostSweeps = 24;
  static constexpr int kStripVectors = 4;

  RotatedRows(Workspace<T>& space, const Matrix<T>& rows)
      : size_(rows.rows),
        width_(size_ <= 2 * kLanes ? kLanes : kStripVectors * kLanes),
        strips_(space.zeros(divideUp(size_, width_), size_ * width_)),
        rotations_(space.template take<T>(2 * kMostSweeps * size_)),
        space_(space) {
    for (Long strip = 0; strip < strips_.rows; ++strip) cpu::assign(stripAt(strip), partOf(rows, strip));
  }

  void add(Long first, std::span<const cpu::Rotation> sweep) override {
    if (sweepCount_ == kMostSweeps) rotate();
    sweeps_[sweepCount_++] = {first, std::ssize(sweep)};
    for (const auto [cosine, sine] : sweep) {
      rotations_[2 * rotationCount_] = static_cast<T>(cosine);
      rotations_[2 * rotationCount_++ + 1] = static_cast<T>(sine);
    }
  }

  /// Row i of the target gets the row `order[i]`.
  void write(const Matrix<T>& target, const Long* order) {
    rotate();
    for (Long strip = 0; strip < strips_.rows; ++strip) {
      const Matrix<T> own = stripAt(strip);
      for (Long i = 0; i < size_; ++i) std::copy_n(own[order[i]], own.columns, target[i] + strip * width_);
    }
  }

 private:
  static constexpr Long kLanes = Register<T>::kLanes;

  struct Sweep {
    Long first;
    Long count;
  };

  Matrix<T> stripAt(Long strip) const {
    return {strips_[strip], size_, std::min(width_, size_ - strip * width_), width_};
  }
  Matrix<T> partOf(const Matrix<T>& rows, Long strip) const {
    return rows.block(0, strip * width_, size_, stripAt(strip).columns);
  }

  void rotate() {
    space_.share(strips_.rows, rotationCount_ * size_ / 2, [&](Long strip) SD_LAMBDA {
      width_ == kLanes ? rotateStrip<1>(strips_[strip]) : rotateStrip<kStripVectors>(strips_[strip]);
    });
    sweepCount_ = rotationCount_ = 0;
  }

  /// A sweep carries one row down in registers.
  template <int Vectors>
  void rotateStrip(T* strip) const {
    const T* rotation = rotations_;
    for (const auto [first, count] : std::span(sweeps_).first(sweepCount_)) {
      T* row = strip + first * Vectors * kLanes;
      Register<T> carried[Vectors];  // NOLINT(modernize-avoid-c-arrays)
      SD_EACH(i, Vectors) carried[i] = vectorAt(row + i * kLanes);
      for (const T* end = rotation + 2 * count; rotation < end; rotation += 2, row += Vectors * kLanes) {
        const Register<T> cosine = rotation[0];
        const Register<T> sine = rotation[1];
        SD_EACH(i, Vectors) {
          const Register<T> next = vectorAt(row + (Vectors + i) * kLanes);
          plusProduct(sine * next, cosine, carried[i]).store(row + i * kLanes);
          carried[i] = plusProduct(cosine * next, -sine, carried[i]);
        }
      }
      SD_EACH(i, Vectors) carried[i].store(row + i * kLanes);
    }
  }

  Long size_;
  Long width_;
  /// Each row is a strip.
  Matrix<T> strips_;
  /// Cosines and sines in turn.
  T* rotations_;
  Long rotationCount_ = 0;
  std::array<Sweep, kMostSweeps> sweeps_;
  Long sweepCount_ = 0;
  Workspace<T> space_;
};

SD_TARGET_END

#endif
