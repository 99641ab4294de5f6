// The ops that solve a z = b: solve, triangular_solve, least_squares and matrix_inverse.

#include <cfloat>

#include "ops/declarable/matrices/MatrixOp.h"

namespace sd::ops {
namespace {

/// The shapes of a and b. Their batches broadcast, and a vector b is one column.
struct LinearSystem {
  LinearSystem(const Call& call, Matrices::Form form)
      : a(call.inputs[0], form),
        isVector(call.inputs[1].rank() == 1),
        b(isVector ? PartialShape(call.inputs[1].type, {call.inputs[1].extents[0], 1}) : call.inputs[1]) {
    if (!mayBeEqual(a.rows, b.rows)) refuse("the matrix has ", a.rows, " rows, but the right side has ", b.rows);
  }

  Matrices a;
  bool isVector;
  Matrices b;

  Matrices solutions() const {
    Matrices z = b;
    z.batch = broadcastShapes(a.batch, b.batch, promote(a.batch.type, b.batch.type));
    z.rows = a.columns;
    return z;
  }

  PartialShape result() const {
    return isVector ? solutions().each({a.columns}) : solutions().each({a.columns, b.columns});
  }
};

/// An op on a and b, whose formulas see b and z as matrices.
class SystemOp : public MatrixOp {
 public:
  void infer(const Call& call, Shapes& outputs) const final { outputs.emplace(LinearSystem(call, form_).result()); }

 protected:
  SystemOp(const OpRow& row, Matrices::Form form) : MatrixOp(row, 2, 1), form_(form) {}

  /// The gradients of a and b.
  virtual std::pair<Expression, Expression> slopesAt(const Expression& a, const Expression& b, const Expression& g,
                                                     const Parameters& parameters) const = 0;

 private:
  std::vector<Expression> gradientsAt(ListView<Expression> inputs, ListView<Expression> upstream,
                                      const Parameters& parameters) const final {
    const bool isVector = inputs[1].shape().rank() == 1;
    const auto columns = [&](const Expression& side) { return isVector ? asColumn(side) : side; };
    const auto [da, db] = slopesAt(inputs[0], columns(inputs[1]), columns(upstream[0]), parameters);
    return {da, isVector ? db.squeeze({-1}) : db};
  }

  Matrices::Form form_;
};

/// An order for the axes of b in which those along which a broadcasts follow the rows. They then count as further
/// columns, so each matrix is factored once.
AxisValues sharedAxesAsColumns(const AxisValues& batchOfA, int batchRank) {
  AxisValues order;
  for (const bool shared : {false, true}) {
    for (int axis = 0, own = batchOfA.size() - batchRank; axis < batchRank; ++axis, ++own) {
      if ((own < 0 || batchOfA[own] == 1) == shared) order.push_back(axis);
    }
    order.push_back(shared ? batchRank + 1 : batchRank);
  }
  return order;
}

class Solve final : public SystemOp {
 public:
  Solve(const OpRow& row, Factorization::Kind kind) : SystemOp(row, Matrices::kSquare), kind_(kind) {}

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::Solve>();
    if (call.output().isEmpty()) return;
    const LinearSystem system(call, Matrices::kSquare);
    const Matrices all = system.solutions();
    const Long size = all.rows;
    const Tensor z = call.output().reshaped(all.each({size, all.columns}).extents);
    const Tensor b = call.input(1).reshaped(system.b.each({size, all.columns}).extents).broadcastTo(z.extents());
    const AxisValues order = sharedAxesAsColumns(system.a.batch.extents, all.batch.rank());
    Factorization kernel{kind_, computeType(all.batch.type), system.a.batch.length(), size, size};
    kernel.width = z.length() / (kernel.count * size);
    kernel.transposes = p.transposed;
    kernel.isLower = p.lower;
    kernel.hasUnitDiagonal = p.unitDiagonal;
    const Tensor columns = z.permuted(order);
    lowerOnTemporaries(call.lowering, KernelOf(kernel), {call.input(0), b.permuted(order)}, {&columns});
  }

 private:
  std::pair<Expression, Expression> slopesAt(const Expression& a, const Expression& b, const Expression& g,
                                             const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::Solve>();
    const Expression z = call(*this, {a, b}, p);
    const Expression db = call(*this, {a, g}, schema::Solve{p.lower, !p.transposed, p.unitDiagonal});
    const Expression da = -(p.transposed ? z.matmul(transposed(db)) : db.matmul(transposed(z)));
    if (kind_ == Factorization::Kind::Solve) return {da, db};
    const Long skipped = p.unitDiagonal ? 1 : 0;
    return {p.lower ? da.tril(-skipped) : da.triu(skipped), db};
  }

  Factorization::Kind kind_;
};

/// The pseudoinverse of a, as the factors of its singular value decomposition. Their product would round the
/// solutions more. They are in float64, since in float32 the usual cutoff would drop real values of a tall matrix.
class Pseudoinverse {
 public:
  Pseudoinverse(const Expression& a, double rcond) : factors_(a.as(DataType::DOUBLE).svd(false)) {
    const Matrices shape(a.shape());
    const double share = rcond < 0 ? DBL_EPSILON * static_cast<double>(std::max(shape.rows, shape.columns)) : rcond;
    const Expression& values = factors_[1];
    factors_[1] = asColumn(select(values > values.max({-1}, true) * share, values, 0));
  }

  Expression times(const Expression& b) const {
    return transposed(factors_[2]).matmul(transposed(factors_[0]).matmul(b).divNoNan(factors_[1]));
  }

  Expression transposedTimes(const Expression& z) const {
    return factors_[0].matmul(factors_[2].matmul(z).divNoNan(factors_[1]));
  }

 private:
  std::vector<Expression> factors_;
};

class LeastSquares final : public SystemOp {
 public:
  explicit LeastSquares(const OpRow& row) : SystemOp(row, Matrices::kAny) {}

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const double rcond = parameters.as<schema::LeastSquares>().rcond;
    if (std::isnan(rcond)) refuse("rcond must be a number");
    const std::vector<PartialShape> shapes = shapesOf(inputs);
    const LinearSystem system({shapes, parameters}, Matrices::kAny);
    const PartialShape result = system.result();
    const Expression b = inputs[1].as(DataType::DOUBLE);
    const Pseudoinverse inverse(inputs[0], rcond);
    return {inverse.times(system.isVector ? asColumn(b) : b).reshape(result.extents).as(result.type)};
  }

 private:
  /// By Golub and Pereyra's derivative of a pseudoinverse of constant rank.
  std::pair<Expression, Expression> slopesAt(const Expression& a, const Expression& b, const Expression& g,
                                             const Parameters& parameters) const override {
    const Pseudoinverse inverse(a, parameters.as<schema::LeastSquares>().rcond);
    const Expression z = inverse.times(b);
    const Expression db = inverse.transposedTimes(g);
    const Expression ofResidual = (b - a.matmul(z)).matmul(transposed(inverse.times(db)));
    const Expression ofNullSpace = inverse.transposedTimes(z).matmul(transposed(g - transposed(a).matmul(db)));
    return {ofResidual + ofNullSpace - db.matmul(transposed(z)), db};
  }
};

class Inverse final : public MatrixOp {
 public:
  explicit Inverse(const OpRow& row) : MatrixOp(row, 1, 1) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const Matrices a(call.inputs[0], Matrices::kSquare);
    outputs.emplace(a.each({a.rows, a.rows}));
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& /*parameters*/) const override {
    const Matrices a(inputs[0].shape());
    return {inputs[0].solve(integerBeside(inputs[0], 1).as(a.batch.type).broadcastTo({a.rows}).diagEmbed())};
  }

 private:
  std::vector<Expression> gradientsAt(ListView<Expression> inputs, ListView<Expression> upstream,
                                      const Parameters& /*parameters*/) const override {
    const Expression z = transposed(inputs[0].inverse());
    return {-z.matmul(upstream[0]).matmul(z)};
  }
};

}  // namespace

Definition defineSolve(const OpRow& row) { return std::make_unique<Solve>(row, Factorization::Kind::Solve); }
Definition defineTriangularSolve(const OpRow& row) {
  return std::make_unique<Solve>(row, Factorization::Kind::Substitute);
}
Definition defineLeastSquares(const OpRow& row) { return std::make_unique<LeastSquares>(row); }
Definition defineInverse(const OpRow& row) { return std::make_unique<Inverse>(row); }

}  // namespace sd::ops
