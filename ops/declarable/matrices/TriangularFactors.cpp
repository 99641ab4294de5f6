// The factorisations with a triangular factor: Cholesky's, LU and QR.

#include "ops/declarable/matrices/MatrixOp.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

using Kind = Factorization::Kind;

/// x times the inverse of the upper triangle's transpose.
Expression overTransposeOf(const Expression& upper, const Expression& x) {
  return transposed(upper.triangularSolve(transposed(x), false));
}

class Cholesky final : public MatrixOp {
 public:
  explicit Cholesky(const OpRow& row) : MatrixOp(row, 1, 1) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const Matrices a(call.inputs[0], Matrices::kSquare);
    outputs.emplace(a.each({a.rows, a.rows}));
  }

  void lower(const BoundCall& call) const override {
    lowerOnTemporaries(call.lowering, KernelOf(Matrices(call.inputs[0]).kernel(Kind::Cholesky)), call.tensors,
                       call.outputs);
  }

 private:
  std::vector<Expression> gradientsAt(ListView<Expression> inputs, ListView<Expression> upstream,
                                      const Parameters& /*parameters*/) const override {
    const Expression upper = transposed(inputs[0].cholesky());
    const Expression product = upper.matmul(upstream[0]);
    const Expression core = (product.tril() + product.tril(-1)) * 0.5;
    return {foldedDown(overTransposeOf(upper, upper.triangularSolve(core, false)))};
  }
};

/// Its outputs are those of the kernel.
class LuFactor final : public MatrixOp {
 public:
  explicit LuFactor(const OpRow& row) : MatrixOp(row, 1, 3) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const Matrices a(call.inputs[0]);
    outputs.emplace(a.each({a.rows, a.columns}));
    outputs.emplace(a.each({}));
    outputs.emplace(a.each({a.rows}).as(DataType::INT64));
  }

  void lower(const BoundCall& call) const override {
    call.lowering.run(Matrices(call.inputs[0]).kernel(Kind::Lu), call.tensors,
                      {call.output(), *call.outputs[1], *call.outputs[2]});
  }

 private:
  /// What lies beside or below the leading square is a solve with one of that square's factors.
  std::vector<Expression> gradientsAt(ListView<Expression> inputs, ListView<Expression> upstream,
                                      const Parameters& /*parameters*/) const override {
    const Matrices a(inputs[0].shape());
    const Long size = a.least();
    const std::vector<Expression> lu = callForAll(*this, inputs);
    const auto squareOf = [&](const Expression& x) { return rowsOf(columnsOf(x, 0, size), 0, size); };
    const auto besideOf = [&](const Expression& x) { return rowsOf(columnsOf(x, size, a.columns - size), 0, size); };
    const auto belowOf = [&](const Expression& x) { return rowsOf(columnsOf(x, 0, size), size, a.rows - size); };
    const Expression square = squareOf(lu[0]);
    const auto lowerTransposedInto = [&](const Expression& x) { return square.triangularSolve(x, true, true, true); };

    const Expression beside = lowerTransposedInto(besideOf(upstream[0]));
    const Expression below = overTransposeOf(square, belowOf(upstream[0]));
    const Expression ofLower = (squareOf(upstream[0]) - beside.matmul(transposed(besideOf(lu[0])))).tril(-1);
    const Expression ofUpper = (squareOf(upstream[0]) - transposed(belowOf(lu[0])).matmul(below)).triu();
    const Expression core = (ofLower + transposed(square.tril(-1)).matmul(ofLower)).tril(-1) +
                            ofUpper.matmul(transposed(square.triu())).triu();
    const Expression leading = overTransposeOf(square, lowerTransposedInto(core));
    const Expression permuted = a.rows > size ? leading.concat(-2, {below}) : leading.concat(-1, {beside});
    return {permuted.gatherElements(asColumn(lu[2].argsort()).broadcastTo(knownExtents(permuted)), -2)};
  }
};

class LuMatrices final : public ShapedFormula {
 public:
  explicit LuMatrices(const OpRow& row) : ShapedFormula(row, {.inputs = 1, .outputs = 3}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const Matrices a(call.inputs[0]);
    outputs.emplace(a.each({a.rows, a.rows}));
    outputs.emplace(a.each({a.rows, a.least()}));
    outputs.emplace(a.each({a.least(), a.columns}));
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& /*parameters*/) const override {
    const Matrices a(PartialShape(inputs[0].dataType(), knownExtents(inputs[0])));
    const std::vector<Expression> lu = callForAll(builtIn(BuiltIn::lu_factor), inputs);
    const Expression rows = asColumn(countingTo(integerBeside(lu[0], a.rows)));
    const Expression isDiagonal = rows == countingTo(integerBeside(lu[0], a.least()));
    return {(rows == asRow(lu[2])).as(a.batch.type), select(isDiagonal, 1, columnsOf(lu[0], 0, a.least()).tril(-1)),
            rowsOf(lu[0], 0, a.least()).triu()};
  }
};

class Qr final : public MatrixOp {
 public:
  explicit Qr(const OpRow& row) : MatrixOp(row, 1, 2) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const Matrices a(call.inputs[0]);
    const Long width = call.as<schema::Qr>().complete ? a.rows : a.least();
    outputs.emplace(a.each({a.rows, width}));
    outputs.emplace(a.each({width, a.columns}));
  }

  void lower(const BoundCall& call) const override {
    Factorization kernel = Matrices(call.inputs[0]).kernel(Kind::Qr);
    kernel.width = call.output().extent(-1);
    lowerOnTemporaries(call.lowering, KernelOf(kernel), call.tensors, call.outputs);
  }

 private:
  /// In a wide matrix, what lies beside R's leading square is Q' times the columns there.
  std::vector<Expression> gradientsAt(ListView<Expression> inputs, ListView<Expression> upstream,
                                      const Parameters& parameters) const override {
    const Matrices a(inputs[0].shape());
    if (parameters.as<schema::Qr>().complete && a.rows > a.columns)
      refuse("the complete Q of a tall matrix is not unique, so it has no gradient; ask for the reduced one");
    const Long size = a.least();
    const std::vector<Expression> qr = inputs[0].qr();
    const Expression r = columnsOf(qr[1], 0, size);
    const Expression ofRest = columnsOf(upstream[1], size, a.columns - size);
    const Expression ofQ = upstream[0] + columnsOf(inputs[0], size, a.columns - size).matmul(transposed(ofRest));
    const Expression core = r.matmul(transposed(columnsOf(upstream[1], 0, size))) - transposed(ofQ).matmul(qr[0]);
    const Expression leading = overTransposeOf(r, ofQ + qr[0].matmul(core.tril() + transposed(core.tril(-1))));
    return {leading.concat(-1, {qr[0].matmul(ofRest)})};
  }
};

}  // namespace

Definition defineCholesky(const OpRow& row) { return std::make_unique<Cholesky>(row); }
Definition defineLuFactor(const OpRow& row) { return std::make_unique<LuFactor>(row); }
Definition defineLuMatrices(const OpRow& row) { return std::make_unique<LuMatrices>(row); }
Definition defineQr(const OpRow& row) { return std::make_unique<Qr>(row); }

}  // namespace sd::ops
