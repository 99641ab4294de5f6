// The factorisation kernel on the CPU. Threads take whole matrices if there are enough, and else share each one's
// steps.

#include "loops/cpu/matrices/Faults.h"
#include "loops/cpu/matrices/Matrix.h"
#include "loops/cpu/threads/FirstError.h"
#include "loops/kernels/Factorization.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/matrices/FactorizationPass.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/matrices/Spectra-inl.h"

SD_TARGET_BEGIN

/// The work on one matrix of a batch.
template <class T>
class OneMatrix {
 public:
  OneMatrix(const Factorization& kernel, const Bindings& bindings, Long index, const Workspace<T>& space)
      : p_(kernel), bindings_(bindings), index_(index), space_(space), a_(operand(0, kernel.rows, kernel.columns)) {}

  Fault run() {
    using enum Factorization::Kind;
    // clang-format off
    switch (p_.kind) {
      case Lu:         return lu();
      case Solve:      return solve();
      case Substitute: return solveTriangular();
      case Cholesky:   return cholesky();
      case Qr:         return qr();
      case Eigh:       return eigh();
      default:         return svd();
    }
    // clang-format on
  }

 private:
  Matrix<T> operand(int number, Long rows, Long columns) const {
    return {bindings_.at<T>(number) + index_ * rows * columns, rows, columns};
  }

  /// Whether the elements from `first` up to `end` are.
  static bool areFinite(const T* first, const T* end) {
    int misses = 0;
    for (; first < end; ++first) misses |= std::abs(*first) <= std::numeric_limits<T>::max() ? 0 : 1;
    return misses == 0;
  }

  Fault lu() {
    const Matrix<T> a = space_.copyOf(a_);
    const LuFactors<T> factors(space_, a, bindings_.at<Long>(3) + index_ * p_.rows);
    cpu::assign(operand(1, p_.rows, p_.columns), a);
    bindings_.at<T>(2)[index_] = factors.isOdd ? -1 : 1;
    return Fault::None;
  }

  Fault solve() {
    if (!areFinite(a_[0], a_[p_.rows])) return Fault::NotFinite;
    const Matrix<T> a = space_.copyOf(p_.transposes ? a_.transposed() : a_);
    Long* origins = space_.template take<Long>(p_.rows);
    if (LuFactors<T>(space_, a, origins).isSingular(space_)) return Fault::Singular;
    const Matrix<T> b = operand(1, p_.rows, p_.width);
    const Matrix<T> x = space_.zeros(p_.rows, p_.width);
    for (Long i = 0; i < p_.rows; ++i) std::copy_n(b[origins[i]], p_.width, x[i]);
    substitute(space_, {a, true, true}, x);
    substitute(space_, {a, false}, x);
    cpu::assign(operand(2, p_.rows, p_.width), x);
    return Fault::None;
  }

  Fault solveTriangular() {
    for (Long i = 0; i < p_.rows; ++i) {
      const Long diagonal = p_.hasUnitDiagonal ? 0 : 1;
      if (!(p_.isLower ? areFinite(a_[i], a_[i] + i + diagonal) : areFinite(a_[i] + i + 1 - diagonal, a_[i + 1])))
        return Fault::NotFinite;
      if (!p_.hasUnitDiagonal && a_[i][i] == 0) return Fault::Singular;
    }
    const Matrix<T> x = space_.copyOf(operand(1, p_.rows, p_.width));
    substitute(space_, {p_.transposes ? a_.transposed() : a_, p_.isLower != p_.transposes, p_.hasUnitDiagonal}, x);
    cpu::assign(operand(2, p_.rows, p_.width), x);
    return Fault::None;
  }

  Fault cholesky() {
    for (Long i = 0; i < p_.rows; ++i) {
      if (!areFinite(a_[i], a_[i] + i + 1)) return Fault::NotFinite;
    }
    const Matrix<T> upper = space_.copyOf(a_.transposed());
    if (!factorCholesky(space_, upper)) return Fault::NotPositiveDefinite;
    const Matrix<T> lower = operand(1, p_.rows, p_.rows);
    cpu::assign(lower, upper.transposed());
    for (Long i = 0; i < p_.rows; ++i) std::fill(lower[i] + i + 1, lower[i + 1], 0);
    return Fault::None;
  }

  Fault qr() {
    if (!areFinite(a_[0], a_[p_.rows])) return Fault::NotFinite;
    const Matrix<T> columns = space_.copyOf(a_.transposed());
    const Matrix<T> r = space_.zeros(p_.columns, p_.width);
    const Matrix<T> q = space_.zeros(p_.width, p_.rows);
    factorQr(space_, columns, r).expand(space_, q);
    cpu::assign(operand(1, p_.rows, p_.width), q.transposed());
    cpu::assign(operand(2, p_.width, p_.columns), r.transposed());
    return Fault::None;
  }

  Fault eigh() {
    const Matrix<T> a = space_.copyOf(a_.transposed());
    for (Long i = 0; i < p_.rows; ++i) std::copy_n(a_[i], i, a[i]);
    const Fault fault = findEigensystem(space_, a, operand(1, 1, p_.rows).data, p_.givesVectors);
    if (p_.givesVectors) cpu::assign(operand(2, p_.rows, p_.rows), a.transposed());
    return fault;
  }

  /// A matrix that is not square is first cut down to the R of its QR factorisation, or to that of its transpose's.
  Fault svd() {
    const bool isTall = p_.rows > p_.columns;
    const Matrix<T> wide = space_.copyOf(isTall ? a_.transposed() : a_);
    const T unit = normalize(wide);
    if (std::isnan(unit)) return Fault::NotFinite;
    const Long size = wide.rows;
    const Matrix<T> core = size == wide.columns ? wide : space_.zeros(size, size);
    const Reflectors<T> q = size == wide.columns ? Reflectors<T>{wide.someRows(0, 0), 0} : factorQr(space_, wide, core);

    const Matrix<T> shorter = space_.zeros(p_.givesVectors ? size : 0, size);
    const Matrix<T> longer = space_.zeros(isTall ? p_.width : p_.height, wide.columns);
    for (Long i = size; i < longer.rows; ++i) longer[i][i] = 1;
    T* values = operand(1, 1, size).data;
    const Fault fault = findSingularSystem(space_, core, values, shorter, longer);
    for (Long i = 0; i < size; ++i) values[i] *= unit;
    if (fault != Fault::None || !p_.givesVectors) return fault;

    q.apply(space_, longer, true);
    const auto [left, right] = isTall ? std::pair(longer, shorter) : std::pair(shorter, longer);
    for (Long i = 0; i < size; ++i) {
      const T sign = leadingSignOf(right[i], right.columns);
      scaleRow(left[i], sign, {0, left.columns});
      scaleRow(right[i], sign, {0, right.columns});
    }
    cpu::assign(operand(2, p_.rows, p_.width), left.transposed());
    cpu::assign(operand(3, p_.height, p_.columns), right);
    return Fault::None;
  }

  const Factorization& p_;
  const Bindings& bindings_;
  Long index_;
  Workspace<T> space_;
  Matrix<T> a_;
};

/// The matrices from `first` up to `end`, each on that many threads.
void factorSome(const Factorization& kernel, const Bindings& bindings, Long first, Long end,
                std::span<std::byte> scratch, int threads, cpu::FirstFault& faults) {
  for (Long index = first; index < end; ++index) {
    faults.note(index, kernel.type == DataType::FLOAT32
                           ? OneMatrix<float>(kernel, bindings, index, {scratch, threads}).run()
                           : OneMatrix<double>(kernel, bindings, index, {scratch, threads}).run());
  }
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(factorSome);

namespace {

/// At least what OneMatrix takes, apart from its products.
template <class T>
Long scratchBytesOf(const Factorization& p) {
  using enum Factorization::Kind;
  const auto matrix = cpu::Workspace<T>::bytesOf;
  const Long least = std::min(p.rows, p.columns);
  const Long most = std::max(p.rows, p.columns);
  // A leaf or a block of reflectors, and vectors of any type.
  const Long thin = std::min<Long>(least, 48);
  const Long common = matrix(thin + 24, most) + matrix(most, thin) + matrix(thin, thin) + 64 * most + 16 * kCacheLine;
  const Long rotated = p.givesVectors ? matrix(least + 256, least + 64) + matrix(48, least) : 0;
  if (p.kind == Qr) return common + matrix(p.columns, p.rows) + matrix(p.columns, p.width) + matrix(p.width, p.rows);
  if (p.kind == Eigh) return common + 2 * matrix(least, least) + rotated;
  if (p.kind == Svd)
    return common + matrix(least, most) + 4 * matrix(least, least) + matrix(std::max(p.width, p.height), most) +
           2 * rotated;
  return common + (p.kind == Substitute ? 0 : matrix(p.rows, p.columns)) + matrix(p.rows, p.width);
}

class PreparedFactorization final : public PreparedKernel {
 public:
  PreparedFactorization(const Factorization& kernel, const Operands& /*operands*/)
      : kernel_(kernel),
        cost_((kernel.rows + 16) * (kernel.columns + kernel.width + 16) * (std::min(kernel.rows, kernel.columns) + 1) /
              4),
        team_(kernel.count * cost_, 1, std::numeric_limits<int>::max()),
        sharesMatrices_(kernel.count < team_.size) {
    const Long longest = std::max({kernel.rows, kernel.columns, kernel.width});
    const Long own = kernel.type == DataType::FLOAT32 ? scratchBytesOf<float>(kernel) : scratchBytesOf<double>(kernel);
    scratchBytes =
        (sharesMatrices_ ? 1 : team_.size) * roundUp(own, kCacheLine) + team_.size * cpu::mostWorkerBytes(longest);
  }

  void launch(const Bindings& bindings) const override {
    const auto factor = HWY_DYNAMIC_DISPATCH(factorSome);
    const std::span scratch(bindings.scratch, scratchBytes);
    cpu::FirstFault faults;
    if (sharesMatrices_) {
      const cpu::StandardFloatMode mode;
      const BusyThreads busy(true);
      factor(kernel_, bindings, 0, kernel_.count, scratch, team_.size, faults);
    } else {
      const Long perTask = divideUp(cpu::kWorkPerThread, cost_);
      const Long share = scratchBytes / team_.size;
      cpu::FirstError error;
      cpu::shareTasks(team_, divideUp(kernel_.count, perTask), [&](Long task, int member) {
        error.catching([&] {
          factor(kernel_, bindings, task * perTask, std::min(kernel_.count, (task + 1) * perTask),
                 scratch.subspan(member * share, share), 1, faults);
        });
      });
      error.rethrow();
    }
    faults.refuseAny(kernel_.count);
  }

 private:
  Factorization kernel_;
  /// Roughly, of one matrix, in additions.
  Long cost_;
  cpu::TeamSize team_;
  bool sharesMatrices_;
};

const Registration<Factorization, PreparedFactorization> kFactorization;

}  // namespace
}  // namespace sd
#endif
