// The eigensystem kernel, by Eigen. Unlike other kernels it allocates at its launch, since Eigen does.

#include <Eigen/Eigenvalues>

#include "loops/cpu/matrices/Faults.h"
#include "loops/cpu/threads/FirstError.h"
#include "loops/cpu/threads/Team.h"
#include "loops/kernels/Factorization.h"

namespace sd::cpu {
namespace {

class PreparedEigensystem final : public PreparedKernel {
 public:
  PreparedEigensystem(const Eigensystem& kernel, const Operands& /*operands*/) : kernel_(kernel) {}

  void launch(const Bindings& bindings) const override {
    FirstFault faults;
    FirstError error;
    shareTasks(kernel_.count, kernel_.count * kernel_.size * kernel_.size, 64 * kernel_.size,
               [&](Long index) { error.catching([&] { faults.note(index, solve(bindings, index)); }); });
    error.rethrow();
    faults.refuseAny(kernel_.count);
  }

 private:
  template <class T>
  using Rows = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
  using Complex = std::complex<double>;

  Fault solve(const Bindings& bindings, Long index) const {
    const Long size = kernel_.size;
    Eigen::MatrixXd a = Rows<double>(bindings.at<double>(0) + index * size * size, size, size);
    if (!a.allFinite()) return Fault::NotFinite;
    // Eigen's vectors would overflow for very large or small elements.
    const double largest = a.cwiseAbs().maxCoeff();
    const double unit = largest > 0 ? std::ldexp(1, std::ilogb(largest)) : 1;
    a /= unit;
    const Eigen::VectorXd scales = balance(a);
    const Eigen::EigenSolver<Eigen::MatrixXd> solver(a);
    if (solver.info() != Eigen::Success) return Fault::NotConverged;
    Rows<Complex>(bindings.at<Complex>(1) + index * size, size, 1) = solver.eigenvalues() * unit;
    Rows<Complex> vectors(bindings.at<Complex>(2) + index * size * size, size, size);
    vectors = scales.asDiagonal() * solver.eigenvectors();
    for (auto vector : vectors.colwise()) {
      Eigen::Index place = 0;
      vector.cwiseAbs().maxCoeff(&place);
      vector /= Complex(vector[place]);
      vector.normalize();
    }
    return Fault::None;
  }

  /// Scales each row and its column by a power of two, until their norms are alike, as LAPACK does and Eigen does not.
  /// It keeps the eigenvalues, and returns the factors that give the eigenvectors back.
  static Eigen::VectorXd balance(Eigen::MatrixXd& a) {
    constexpr int kMostRounds = 64;
    Eigen::VectorXd scales = Eigen::VectorXd::Ones(a.rows());
    bool hasChanged = true;
    for (int round = 0; hasChanged && round < kMostRounds; ++round) {
      hasChanged = false;
      for (Eigen::Index i = 0; i < a.rows(); ++i) {
        const double column = a.col(i).lpNorm<1>();
        const double row = a.row(i).lpNorm<1>();
        if (!std::isnormal(column) || !std::isnormal(row)) continue;
        const double factor = std::ldexp(1, (std::ilogb(row) - std::ilogb(column)) / 2);
        if (column * factor + row / factor > 0.95 * (column + row) || !std::isnormal(scales[i] * factor)) continue;
        const double diagonal = a(i, i);
        a.col(i) *= factor;
        a.row(i) /= factor;
        a(i, i) = diagonal;
        scales[i] *= factor;
        hasChanged = true;
      }
    }
    return scales;
  }

  Eigensystem kernel_;
};

const Registration<Eigensystem, PreparedEigensystem> kEigensystem;

}  // namespace
}  // namespace sd::cpu
