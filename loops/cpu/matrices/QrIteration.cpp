#include "loops/cpu/matrices/QrIteration.h"

#include <algorithm>
#include <cmath>
#include "loops/kernels/Hypotenuse.h"

namespace sd::cpu {
namespace {

/// Makes the rotation that turns (a, b) into (length, 0), and returns that length.
inline double rotationOf(double a, double b, Rotation& rotation) {
  const double squares = a * a + b * b;
  const double length = squares > 0x1p-900 ? std::sqrt(squares) : hypotenuse(a, b);
  rotation = length == 0 ? Rotation{1, 0} : Rotation{a / length, b / length};
  return length;
}

/// Calls `sweep(first, last)` on the lowest block that no negligible element cuts, until there is none.
template <class Sweep>
bool iterate(const Diagonals& band, double epsilon, Sweep sweep) {
  constexpr int kPatience = 12;
  constexpr int kMostSweepsForOneValue = 200;
  const auto [d, e, size] = band;
  double norm = 0;
  for (Long i = 0; i < size; ++i) norm = std::max({norm, std::abs(d[i]), i > 0 ? std::abs(e[i - 1]) : 0});
  int sweeps = 0;
  for (Long last = size - 1; last > 0;) {
    // Small blocks keep their own digits, unless they fail to converge so. Between equal values, an element of a few
    // roundings may never shrink.
    const double floor = norm * epsilon * (sweeps < kPatience ? epsilon : 1 + (sweeps - kPatience) / 2.0);
    Long first = last;
    while (first > 0 &&
           std::abs(e[first - 1]) > std::max(floor, 2 * epsilon * (std::abs(d[first - 1]) + std::abs(d[first]))))
      --first;
    if (first > 0) e[first - 1] = 0;
    if (first == last) {
      --last;
      sweeps = 0;
      continue;
    }
    if (++sweeps > kMostSweepsForOneValue) return false;
    sweep(first, last);
  }
  return true;
}

/// One implicit step with Wilkinson's shift.
void sweepTridiagonal(double* d, double* e, Long count, Rotation* rotations) {
  const double half = (d[count - 1] - d[count]) / 2;
  const double corner = e[count - 1] * e[count - 1];
  double x = d[0] - d[count] + corner / (half + std::copysign(std::sqrt(half * half + corner), half));
  double bulge = e[0];
  double beside = e[0];
  double diagonal = d[0];
  for (Long i = 0; i < count; ++i) {
    const double length = rotationOf(x, bulge, rotations[i]);
    const auto [c, s] = rotations[i];
    if (i > 0) e[i - 1] = length;
    const double mixed = s * (d[i + 1] - diagonal) + 2 * c * beside;
    d[i] = diagonal + s * mixed;
    diagonal = d[i + 1] - s * mixed;
    x = c * mixed - beside;
    const double next = i + 1 < count ? e[i + 1] : 0;
    bulge = s * next;
    beside = c * next;
  }
  e[count - 1] = x;
  d[count] = diagonal;
}

/// Demmel and Kahan's step with no shift. It moves a zero of the diagonal to the end, and cuts it off.
void sweepWithoutShift(double* d, double* e, Long count, Rotation* left, Rotation* right) {
  Rotation lastLeft{1, 0};
  double cosine = 1;
  for (Long i = 0; i < count; ++i) {
    const double length = rotationOf(d[i] * cosine, e[i], right[i]);
    if (i > 0) e[i - 1] = lastLeft.sine * length;
    d[i] = rotationOf(lastLeft.cosine * length, d[i + 1] * right[i].sine, left[i]);
    lastLeft = left[i];
    cosine = right[i].cosine;
  }
  e[count - 1] = d[count] * cosine * lastLeft.sine;
  d[count] *= cosine * lastLeft.cosine;
}

/// Golub and Kahan's step, shifted by the smaller singular value of the last 2 by 2 block.
void sweepBidiagonal(double* d, double* e, Long count, Rotation* left, Rotation* right) {
  const auto isSmaller = [](double a, double b) { return std::abs(a) < std::abs(b); };
  const auto [least, most] = std::minmax_element(d, d + count + 1, isSmaller);
  if (std::abs(*least) <= 0x1p-52 * std::abs(*most)) return sweepWithoutShift(d, e, count, left, right);
  const double a = std::abs(d[count - 1]);
  const double b = std::abs(d[count]);
  const double corner = e[count - 1] * e[count - 1];
  const double shift = 2 * a * b / (std::sqrt((a + b) * (a + b) + corner) + std::sqrt((a - b) * (a - b) + corner));
  double x = (std::abs(d[0]) - shift) * (std::copysign(1.0, d[0]) + shift / d[0]);
  double bulge = e[0];
  for (Long i = 0; i < count; ++i) {
    const double length = rotationOf(x, bulge, right[i]);
    if (i > 0) e[i - 1] = length;
    const auto [c, s] = right[i];
    const double beside = c * e[i] - s * d[i];
    const double next = c * d[i + 1];
    d[i] = rotationOf(c * d[i] + s * e[i], s * d[i + 1], left[i]);
    x = left[i].cosine * beside + left[i].sine * next;
    d[i + 1] = left[i].cosine * next - left[i].sine * beside;
    if (i + 1 == count) break;
    bulge = left[i].sine * e[i + 1];
    e[i + 1] *= left[i].cosine;
  }
  e[count - 1] = x;
}

}  // namespace

bool findEigenvalues(const Diagonals& band, double epsilon, Rotation* room, RotationLog* vectors) {
  return iterate(band, epsilon, [&](Long first, Long last) {
    sweepTridiagonal(band.main + first, band.upper + first, last - first, room);
    if (vectors != nullptr) vectors->add(first, {room, room + (last - first)});
  });
}

bool findSingularValues(const Diagonals& band, double epsilon, Rotation* room, RotationLog* left, RotationLog* right) {
  return iterate(band, epsilon, [&](Long first, Long last) {
    const Long count = last - first;
    sweepBidiagonal(band.main + first, band.upper + first, count, room, room + count);
    if (left != nullptr) left->add(first, {room, room + count});
    if (right != nullptr) right->add(first, {room + count, room + 2 * count});
  });
}

}  // namespace sd::cpu
