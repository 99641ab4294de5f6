// matrix_determinant, slogdet, and the cofactors that are a determinant's gradient.

#include "ops/declarable/matrices/MatrixOp.h"

namespace sd::ops {
namespace {

/// The numbers whose product is the determinant, in float64.
struct Pivots {
  explicit Pivots(const Expression& a) : Pivots(callForAll(builtIn(BuiltIn::lu_factor), {computable(a)})) {}

  Expression values;
  Expression signOfPermutation;

  Expression sign() const { return signOfPermutation * values.sign().prod({-1}); }
  Expression logOfSize() const { return values.abs().log().sum({-1}); }

 private:
  explicit Pivots(const std::vector<Expression>& lu)
      : values(lu[0].diagonal(0, -2, -1).as(DataType::DOUBLE)), signOfPermutation(lu[1].as(DataType::DOUBLE)) {}
};

class Determinant final : public MatrixOp {
 public:
  explicit Determinant(const OpRow& row) : MatrixOp(row, 1, 1) {}

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(Matrices(call.inputs[0], Matrices::kSquare).each({}));
  }

  /// Logarithms serve where the product leaves the range on its way.
  Expressions formula(ListView<Expression> inputs, const Parameters& /*parameters*/) const override {
    const Pivots pivots(inputs[0]);
    const Expression product = pivots.signOfPermutation * pivots.values.prod({-1});
    const Expression determinant =
        select(product.isFinite() && product != 0, product, pivots.sign() * pivots.logOfSize().exp());
    return {determinant.as(Matrices(inputs[0].shape()).batch.type)};
  }

 private:
  std::vector<Expression> gradientsAt(ListView<Expression> inputs, ListView<Expression> upstream,
                                      const Parameters& /*parameters*/) const override {
    return {asFactor(upstream[0]) * call(BuiltIn::cofactors, inputs)};
  }
};

class SignAndLogDeterminant final : public MatrixOp {
 public:
  explicit SignAndLogDeterminant(const OpRow& row) : MatrixOp(row, 1, 2) {}

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(outputs.emplace(Matrices(call.inputs[0], Matrices::kSquare).each({})));
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& /*parameters*/) const override {
    const DataType type = Matrices(inputs[0].shape()).batch.type;
    const Pivots pivots(inputs[0]);
    return {pivots.sign().as(type), pivots.logOfSize().as(type)};
  }

 private:
  std::vector<Expression> gradientsAt(ListView<Expression> inputs, ListView<Expression> upstream,
                                      const Parameters& /*parameters*/) const override {
    return {asFactor(upstream[1]) * transposed(inputs[0].inverse())};
  }
};

/// They come from the singular values, since a singular matrix has them too.
class Cofactors final : public MatrixOp {
 public:
  explicit Cofactors(const OpRow& row) : MatrixOp(row, 1, 1) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const Matrices a(call.inputs[0], Matrices::kSquare);
    outputs.emplace(a.each({a.rows, a.rows}));
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& /*parameters*/) const override {
    const std::vector<Expression> usv = inputs[0].as(DataType::DOUBLE).svd(false);
    const Expression others = call(BuiltIn::product_of_others, {usv[1]}, schema::Reduction{{-1}});
    const Expression sign = Pivots(usv[0]).sign() * Pivots(usv[2]).sign();
    return {(usv[0] * asRow(others * asColumn(sign))).matmul(usv[2]).as(Matrices(inputs[0].shape()).batch.type)};
  }

 private:
  std::vector<Expression> gradientsAt(ListView<Expression> inputs, ListView<Expression> upstream,
                                      const Parameters& /*parameters*/) const override {
    const Expression& g = upstream[0];
    const Expression z = transposed(inputs[0].inverse());
    return {asFactor(inputs[0].det()) * ((g * z).sum({-2, -1}, true) * z - z.matmul(transposed(g)).matmul(z))};
  }
};

}  // namespace

Definition defineDeterminant(const OpRow& row) { return std::make_unique<Determinant>(row); }
Definition defineSignAndLogDeterminant(const OpRow& row) { return std::make_unique<SignAndLogDeterminant>(row); }
Definition defineCofactors(const OpRow& row) { return std::make_unique<Cofactors>(row); }

}  // namespace sd::ops
