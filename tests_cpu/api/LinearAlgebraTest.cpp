// The factorisations, by the residuals that LAPACK's own tests bound. The oracle multiplies in long double.
#include <numeric>

#include "ops/cases/Nd4jArrayCases.h"
#include "support/Draws.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

struct Dense {
  Dense(Long height, Long width) : rows(height), columns(width), values(height * width) {}
  explicit Dense(const NDArray& matrix) : rows(matrix.sizeAt(0)), columns(matrix.sizeAt(1)), values(valuesOf(matrix)) {}

  Long rows;
  Long columns;
  Values values;

  Value& at(Long i, Long j) { return values[i * columns + j]; }
  Value at(Long i, Long j) const { return values[i * columns + j]; }

  static Dense diagonal(const Values& entries, Long height, Long width) {
    Dense matrix(height, width);
    for (Long i = 0; i < std::min(height, width); ++i) matrix.at(i, i) = entries[i % entries.size()];
    return matrix;
  }

  Dense transposed() const {
    Dense result(columns, rows);
    for (Long i = 0; i < rows * columns; ++i) result.at(i % columns, i / columns) = values[i];
    return result;
  }

  Dense operator*(const Dense& other) const {
    Dense product(rows, other.columns);
    for (Long i = 0; i < rows; ++i) {
      for (Long k = 0; k < columns; ++k) {
        for (Long j = 0; j < other.columns; ++j) product.at(i, j) += at(i, k) * other.at(k, j);
      }
    }
    return product;
  }

  Dense operator-(Dense other) const {
    std::ranges::transform(values, other.values, other.values.begin(), std::minus());
    return other;
  }

  /// Frobenius's.
  Value norm() const { return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0L)); }
  NDArray as(DataType type) const { return arrayOf(type, {rows, columns}, values); }
};

enum class Spectrum { Even, Graded, Repeated, Deficient };

class LinearAlgebra : public testing::TestWithParam<DataType> {
 protected:
  const DataType type = GetParam();
  const Value epsilon = ulpAt(type, 1);
  Random random{41};

  /// A few reflections from each side mix the entries and keep the singular values.
  Dense withSpectrum(Spectrum kind, Long rows, Long columns, bool isSymmetric = false, bool mayBeFar = false) {
    Values spectrum(std::max<Long>(std::min(rows, columns), 1));
    for (Value& value : spectrum) {
      value = kind == Spectrum::Graded ? std::pow(epsilon, random.uniform(0, 0.6))
              : kind == Spectrum::Even ? random.uniform(0.2, 1)
                                       : random.pick({kind == Spectrum::Deficient ? 0.0 : 0.5, 1.0});
    }
    spectrum[0] = 1;
    Dense matrix = Dense::diagonal(spectrum, rows, columns);
    for (int round = 0; round < 6; ++round) {
      if (round % 2 == 0 || !isSymmetric) mirror_ = Dense(someFloats(DataType::DOUBLE, {matrix.rows, 1}, random));
      Dense shadow = mirror_.transposed() * matrix;
      for (Value& value : shadow.values) value *= 2 / (mirror_.norm() * mirror_.norm());
      matrix = (matrix - mirror_ * shadow).transposed();
    }
    const Value scale = !mayBeFar ? 1 : std::exp2(random.pick({0.0L, 0.0L, 0.6L, -0.6L}) * formatOf(type).maxExponent);
    for (Value& value : matrix.values) value *= scale;
    for (Long i = 0; isSymmetric && i < rows * rows; ++i)
      matrix.values[i] = matrix.at(std::max(i / rows, i % rows), std::min(i / rows, i % rows));
    return Dense(matrix.as(type));
  }

  /// On each instruction set, for sizes around the kernels' blocks.
  void forEachMatrix(bool isSquare, bool isSymmetric, bool mayBeSingular,
                     const std::function<void(const Dense&, const NDArray&)>& check) {
    forEachInstructionSet([&] {
      for (const Long rows : {1, 2, 3, 4, 5, 8, 9, 16, 17, 33, 50, 67, 130}) {
        const Long columns = isSquare || random.chance(0.3) ? rows : random.between(1, rows + 30);
        const auto kind = static_cast<Spectrum>(random.between(0, mayBeSingular ? 3 : 2));
        SCOPED_TRACE(testing::Message() << rows << " by " << columns << ", of spectrum " << static_cast<int>(kind));
        const Dense a = withSpectrum(kind, rows, columns, isSymmetric, true);
        check(a, inLayout(a.as(type), random.pick(kLayouts), random));
      }
    });
  }

  /// LAPACK's tests allow 30 times the size, in units of epsilon.
  void expectSmall(const Dense& residual, Value scale) const {
    EXPECT_LE(residual.norm(), (4 + 2 * std::sqrt(std::max(residual.rows, residual.columns))) * epsilon * scale);
  }

  void expectOrthonormalColumns(const Dense& q) const {
    expectSmall(q.transposed() * q - Dense::diagonal({1}, q.columns, q.columns), q.norm());
  }

 private:
  Dense mirror_{0, 0};
};

TEST_P(LinearAlgebra, SolvesWithSmallResiduals) {
  forEachMatrix(true, false, false, [&](const Dense& a, const NDArray& x) {
    const NDArray b = someFloats(type, {a.rows, random.pick({1, 3, 40})}, random);
    const Dense z(x.solve(b));
    expectSmall(a * z - Dense(b), a.norm() * z.norm());
    const Dense inverse(x.inverse());
    expectSmall(a * inverse - Dense::diagonal({1}, a.rows, a.rows), a.norm() * inverse.norm());
  });
}

TEST_P(LinearAlgebra, SubstitutesWithOneTriangle) {
  forEachMatrix(true, true, false, [&](const Dense& a, const NDArray& x) {
    const bool lower = random.chance(0.5);
    const bool transposed = random.chance(0.5);
    const NDArray factor = lower ? x.cholesky() : x.cholesky().transpose();
    const NDArray b = someFloats(type, {a.rows, random.pick({1, 3, 40})}, random);
    const Dense z(factor.where(lower ? factor.filledWith(1).tril() : factor.filledWith(1).triu(), NAN)
                      .triangularSolve(b, lower, transposed));
    const Dense used = transposed ? Dense(factor).transposed() : Dense(factor);
    expectSmall(used * z - Dense(b), used.norm() * z.norm());
  });
}

TEST_P(LinearAlgebra, CholeskysFactorComesFromTheLowerTriangle) {
  forEachMatrix(true, true, false, [&](const Dense& a, const NDArray& x) {
    const NDArray lower = x.where(x.filledWith(1).tril(), NAN).cholesky();
    EXPECT_TRUE(matches(lower, lower.tril()));
    expectSmall(Dense(lower) * Dense(lower).transposed() - a, a.norm());
  });
}

TEST_P(LinearAlgebra, LuPivotsByRows) {
  forEachMatrix(false, false, true, [&](const Dense& a, const NDArray& x) {
    const Arrays plu = x.lu();
    expectSmall(Dense(plu[0]) * (Dense(plu[1]) * Dense(plu[2])) - a, a.norm());
    expectOrthonormalColumns(Dense(plu[0]));
    EXPECT_TRUE(matches(plu[1], plu[1].tril().clip(-1, 1)));
    EXPECT_TRUE(matches(plu[2], plu[2].triu()));
  });
}

TEST_P(LinearAlgebra, QrHasOrthonormalColumns) {
  forEachMatrix(false, false, true, [&](const Dense& a, const NDArray& x) {
    const Arrays qr = x.qr(random.chance(0.5));
    expectSmall(Dense(qr[0]) * Dense(qr[1]) - a, a.norm());
    expectOrthonormalColumns(Dense(qr[0]));
    EXPECT_TRUE(matches(qr[1], qr[1].triu()));
  });
}

TEST_P(LinearAlgebra, SingularValuesFall) {
  forEachMatrix(false, false, true, [&](const Dense& a, const NDArray& x) {
    const Arrays usv = x.svd(random.chance(0.5));
    const Dense u(usv[0]);
    const Dense vt(usv[2]);
    const Values values = valuesOf(usv[1]);
    expectSmall(u * (Dense::diagonal(values, u.columns, vt.rows) * vt) - a, a.norm());
    expectOrthonormalColumns(u);
    expectOrthonormalColumns(vt.transposed());
    EXPECT_TRUE(std::ranges::is_sorted(values, std::greater()) && values.back() >= 0);
    expectSmall(Dense((x.svdvals() - usv[1]).expandDims()), a.norm());
  });
}

TEST_P(LinearAlgebra, IterationsConvergeAmongEqualValues) {
  for (int draw = 0; draw < 400; ++draw) {
    const Long size = random.between(2, 12);
    const Dense a = withSpectrum(random.pick({Spectrum::Repeated, Spectrum::Deficient}), size, size, true);
    expectSmall(Dense((a.as(type).svdvals().reverse() - a.as(type).eigvalsh()).expandDims()), 2 * a.norm());
  }
}

TEST_P(LinearAlgebra, SymmetricEigenvaluesRise) {
  forEachMatrix(true, true, true, [&](const Dense& /*a*/, const NDArray& x) {
    const NDArray shifted = x - NDArray::eye(type, x.sizeAt(0)) * x.abs().max() * 0.5;
    const Dense a(shifted);
    const Arrays system = shifted.where(x.filledWith(1).tril(), NAN).eigh();
    const Dense vectors(system[1]);
    expectSmall(a * vectors - vectors * Dense::diagonal(valuesOf(system[0]), a.rows, a.rows), a.norm());
    expectOrthonormalColumns(vectors);
    EXPECT_TRUE(std::ranges::is_sorted(valuesOf(system[0])));
    expectSmall(Dense((shifted.eigvalsh() - system[0]).expandDims()), a.norm());
  });
}

TEST_P(LinearAlgebra, EigenvectorsMayBeComplex) {
  forEachMatrix(true, false, true, [&](const Dense& a, const NDArray& x) {
    const Arrays system = x.eig();
    const auto part = [&](int output, Long which) { return system[output].gather(NDArray::scalar(which), -1); };
    const Dense real = Dense::diagonal(valuesOf(part(0, 0)), a.rows, a.rows);
    const Dense imaginary = Dense::diagonal(valuesOf(part(0, 1)), a.rows, a.rows);
    const Dense u(part(1, 0));
    const Dense v(part(1, 1));
    expectSmall(v * imaginary - (u * real - a * u), a.norm() * 2);
    expectSmall(a * v - v * real - u * imaginary, a.norm() * 2);
    EXPECT_NEAR(std::hypot(u.norm(), v.norm()), std::sqrt(a.rows), 1e-4);
  });
}

/// The residual is at right angles to the columns, and the solution lies in the space of the rows.
TEST_P(LinearAlgebra, LeastSquaresMeetsTheNormalEquations) {
  for (const auto& [rows, columns] : {std::pair<Long, Long>{1, 1}, {7, 3}, {3, 7}, {60, 40}, {200, 5}}) {
    for (const Spectrum kind : {Spectrum::Even, Spectrum::Deficient}) {
      const Dense a = withSpectrum(kind, rows, columns);
      const Dense b(someFloats(type, {rows, 2}, random));
      const NDArray z = a.as(type).lstsq(b.as(type), 1e-4);
      expectSmall(a.transposed() * (a * Dense(z) - b), 4 * a.norm() * b.norm());
      const Dense weights(a.transposed().as(type).lstsq(z, 1e-4));
      expectSmall(a.transposed() * weights - Dense(z), 8 * Dense(z).norm());
    }
  }
}

TEST_P(LinearAlgebra, TreatsEachMatrixOfABatchAlikeOnAnyThreads) {
  for (const auto& [count, size] : {std::pair<Long, Long>{3000, 4}, {5, 40}, {1, 300}}) {
    const NDArray any = someFloats(type, {count, size, size}, random);
    const NDArray x = any.matmul(any.permute({0, 2, 1})) + NDArray::eye(type, size);
    const auto all = [](const NDArray& a) {
      return Arrays{a.inverse(), a.cholesky(), a.qr()[0], a.svd()[2], a.eigh()[1], a.slogdet()[1]};
    };
    Arrays alone;
    withThreads(1, [&] { alone = all(x.get({-1})); });
    for (size_t i = 0; const NDArray& batch : all(x))
      EXPECT_TRUE(matches(batch.get({-1}), alone[i++])) << size << ", " << i;
  }
}

INSTANTIATE_TEST_SUITE_P(All, LinearAlgebra, testing::Values(kFloat, DataType::DOUBLE));

TEST(Matrices, GiveKnownResultsForEdgeCases) {
  const NDArray none = parse("float32[0,0]");
  const NDArray square = parse("int32[2,2] 1 2 3 4");
  const std::vector<std::pair<NDArray, std::string>> cases{
      {square.det(), "float64[] -2"},
      {square.slogdet()[0], "float64[] -1"},
      {square.solve(parse("int8[2] 5 11")), "float64[2] 1 2"},
      {parse("float16[2,2] 2 0 0 4").inverse(), "float16[2,2] 0.5 0 0 0.25"},
      {parse("float64[2,2] 1 2 2 4").det(), "float64[] 0"},
      {parse("float64[2,2] 1 2 2 4").slogdet()[1], "float64[] -inf"},
      {parse("float32[2,2] 1 nan 2 4").det(), "float32[] nan"},
      {(parse("float64[4] 0x1p800 0x1p800 0x1p-800 0x1p-799").diag().det() * 1e6).rint(), "float64[] 2e6"},
      {parse("float32[2,2] 9 9 3 9").triangularSolve(parse("float32[2] 1 5"), true, false, true), "float32[2] 1 2"},
      {parse("float32[2,2] 0").lstsq(parse("float32[2] 1")), "float32[2] 0"},
      {none.det(), "float32[] 1"},
      {none.slogdet()[1], "float32[] 0"},
      {none.inverse(), "float32[0,0]"},
      {none.eigh()[0], "float32[0]"},
      {none.eig()[0], "float32[0,2]"},
      {none.lu()[1], "float32[0,0]"},
      {parse("float32[0,2,2]").cholesky(), "float32[0,2,2]"},
      {parse("float32[2,0]").qr(true)[0], "float32[2,2] 1 0 0 1"},
      {parse("float32[2,0]").svd()[0], "float32[2,2] 1 0 0 1"},
      {parse("float32[0,2]").svd()[2], "float32[2,2] 1 0 0 1"},
      {parse("float32[0,2]").lstsq(parse("float32[0]")), "float32[2] 0"},
  };
  for (const auto& [actual, expected] : cases) EXPECT_TRUE(matches(actual, parse(expected), 4, false)) << expected;
  for (const NamedCall& row : nd4jMatrixCases()) expectOutputs(row);
}

TEST(Matrices, FitALineToManyRowsOfFloat32) {
  const NDArray x = NDArray::linspace(kFloat, 0, 100, 100000);
  EXPECT_TRUE(x.filledWith(1).stack(1, {x}).lstsq(x * 2 + 3).allClose(parse("float32[2] 3 2")));
}

TEST(Matrices, BroadcastTheirBatchesInASolve) {
  const NDArray a = parse("float32[2,1,1,1] 2 4");
  EXPECT_TRUE(matches(a.solve(parse("float32[3,1,2] 4 8 12 16 20 24")), "float32[2,3,1,2] 2 4 6 8 10 12 1 2 3 4 5 6"));
  EXPECT_TRUE(matches(a.squeeze({1}).solve(parse("float32[2,1,1,1] 4 8")), "float32[2,2,1,1] 2 1 4 2"));
  EXPECT_THAT([&] { (a - 4).solve(parse("float32[5,1,1] 1")); }, refusesWith("matrix 1 of the batch"));
}

TEST(Matrices, NameTheCauseOfARefusalAndWriteNothing) {
  const NDArray b = parse("float32[2] 1");
  const NDArray tall = parse("float32[3,2] 1 2 3 4 5 7").requireGradient();
  expectRefusals({
      {[&] { parse("float32[2,2] 1 2 2 4").solve(b); }, "the matrix is singular"},
      {[&] { parse("float64[3,3] 1 2 3 4 5 6 7 8 9").inverse(); }, "the matrix is singular"},
      {[&] { parse("float32[2,1,1] 1 0").inverse(); }, "matrix 1 of the batch is singular"},
      {[&] { parse("float32[2,2] 1 0 1 0").triangularSolve(b); }, "is singular"},
      {[&] { parse("float32[2,2] 1 2 2 1").cholesky(); }, "is not positive definite"},
      {[&] { parse("float32[2,2] 1 nan").solve(b); }, "has a NaN or an infinity"},
      {[&] { parse("float32[2,2] inf").svd(); }, "has a NaN or an infinity"},
      {[&] { parse("float32[2,2] nan").eigh(); }, "has a NaN or an infinity"},
      {[&] { parse("float32[2,2] nan").eig(); }, "has a NaN or an infinity"},
      {[&] { tall.det(); }, "must be square, not 3 by 2"},
      {[&] { b.qr(); }, "a matrix or a batch"},
      {[&] { tall.lstsq(b); }, "has 3 rows, but the right side has 2"},
      {[&] { tall.svd()[1].backward(); }, "call svd(false)"},
      {[&] { tall.qr(true)[1].backward(); }, "ask for the reduced one"},
      {[&] {
         tall.block({0, 0}, {2, 2}).eig()[0].backward();
       },
       "no gradient"},
  });
  const NDArray output = parse("float32[2,1,1] 7");
  EXPECT_NE(tryExec("cholesky", {parse("float32[2,1,1] 4 -1")}, {output}), 0);
  EXPECT_TRUE(matches(output, "float32[2,1,1] 7"));
}

}  // namespace
}  // namespace sd::test
