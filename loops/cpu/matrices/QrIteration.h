// The QR iteration on matrices of two or three diagonals, in float64.
#pragma once

#include <span>

#include "sd/ListView.h"

namespace sd::cpu {

/// A symmetric tridiagonal matrix, or an upper bidiagonal one. Its largest element is not far from 1.
struct Diagonals {
  double* main;
  double* upper;
  Long size;
};

/// Two neighbouring rows a and b become cosine a + sine b, and cosine b - sine a.
struct Rotation {
  double cosine;
  double sine;
};

/// Gets the rotations that the vectors of a factorisation must take.
class RotationLog {
 public:
  /// The first rotation is of the row `first` and the next, and each later one is a row further down.
  virtual void add(Long first, std::span<const Rotation> sweep) = 0;

 protected:
  ~RotationLog() = default;
};

// Both leave their values in the main diagonal, in any order, and say whether they converged. An element counts as 0
// below `epsilon` times its neighbours. A log may be null, and `room` holds two rotations for each row.

bool findEigenvalues(const Diagonals& band, double epsilon, Rotation* room, RotationLog* vectors);

/// The values have either sign.
bool findSingularValues(const Diagonals& band, double epsilon, Rotation* room, RotationLog* left, RotationLog* right);

}  // namespace sd::cpu
