// The ops that give singular values or eigenvalues, with or without their vectors.

#include "ops/declarable/matrices/MatrixOp.h"

namespace sd::ops {
namespace {

/// Element [i, j] of x over the difference of values j and i. It is 0 where they are equal.
Expression overGaps(const Expression& x, const Expression& values) {
  return x.divNoNan(asRow(values) - asColumn(values));
}

class Svd final : public MatrixOp {
 public:
  Svd(const OpRow& row, bool givesVectors) : MatrixOp(row, 1, givesVectors ? 3 : 1), givesVectors_(givesVectors) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const Matrices a(call.inputs[0]);
    const bool isFull = givesVectors_ && call.as<schema::Svd>().fullMatrices;
    if (givesVectors_) outputs.emplace(a.each({a.rows, isFull ? a.rows : a.least()}));
    outputs.emplace(a.each({a.least()}));
    if (givesVectors_) outputs.emplace(a.each({isFull ? a.columns : a.least(), a.columns}));
  }

  void lower(const BoundCall& call) const override {
    Factorization kernel = Matrices(call.inputs[0]).kernel(Factorization::Kind::Svd);
    if (!givesVectors_) return lowerOnTemporaries(call.lowering, KernelOf(kernel), call.tensors, call.outputs);
    kernel.givesVectors = true;
    kernel.width = call.output().extent(-1);
    kernel.height = call.outputs[2]->extent(-2);
    lowerOnTemporaries(call.lowering, KernelOf(kernel), call.tensors,
                       {call.outputs[1], call.outputs[0], call.outputs[2]});
  }

 private:
  std::vector<Expression> gradientsAt(ListView<Expression> inputs, ListView<Expression> upstream,
                                      const Parameters& parameters) const override {
    const Matrices a(inputs[0].shape());
    if (givesVectors_ && parameters.as<schema::Svd>().fullMatrices && a.rows != a.columns)
      refuse("full matrices are not unique unless x is square, so they have no gradient; call svd(false)");
    const std::vector<Expression> usv = inputs[0].svd(false);
    const Expression& u = usv[0];
    const Expression& values = usv[1];
    const Expression& vt = usv[2];
    if (!givesVectors_) return {(u * asRow(upstream[0])).matmul(vt)};

    const Expression left = transposed(u).matmul(upstream[0]);
    const Expression right = upstream[2].matmul(transposed(vt));
    const Expression turns = (left - transposed(left)) * asRow(values) + asColumn(values) * (transposed(right) - right);
    const Expression core =
        overGaps(turns, values).divNoNan(asRow(values) + asColumn(values)) + upstream[1].diagEmbed();
    // The vectors on the longer side can also move out of the space that they span.
    if (a.rows > a.columns)
      return {(u.matmul(core) + (upstream[0] - u.matmul(left)).divNoNan(asRow(values))).matmul(vt)};
    if (a.rows == a.columns) return {u.matmul(core).matmul(vt)};
    return {u.matmul(core.matmul(vt) + (upstream[2] - right.matmul(vt)).divNoNan(asColumn(values)))};
  }

  bool givesVectors_;
};

class Eigh final : public MatrixOp {
 public:
  Eigh(const OpRow& row, bool givesVectors) : MatrixOp(row, 1, givesVectors ? 2 : 1), givesVectors_(givesVectors) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const Matrices a(call.inputs[0], Matrices::kSquare);
    outputs.emplace(a.each({a.rows}));
    if (givesVectors_) outputs.emplace(a.each({a.rows, a.rows}));
  }

  void lower(const BoundCall& call) const override {
    Factorization kernel = Matrices(call.inputs[0]).kernel(Factorization::Kind::Eigh);
    kernel.givesVectors = givesVectors_;
    lowerOnTemporaries(call.lowering, KernelOf(kernel), call.tensors, call.outputs);
  }

 private:
  std::vector<Expression> gradientsAt(ListView<Expression> inputs, ListView<Expression> upstream,
                                      const Parameters& /*parameters*/) const override {
    const std::vector<Expression> system = inputs[0].eigh();
    const Expression& vectors = system[1];
    Expression scaled = vectors * asRow(upstream[0]);
    if (givesVectors_) scaled = scaled + vectors.matmul(overGaps(transposed(vectors).matmul(upstream[1]), system[0]));
    return {foldedDown(scaled.matmul(transposed(vectors)))};
  }

  bool givesVectors_;
};

class Eig final : public BuiltInDefinition {
 public:
  explicit Eig(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1, .outputs = 2}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const Matrices a(call.inputs[0], Matrices::kSquare);
    outputs.emplace(a.each({a.rows, 2}));
    outputs.emplace(a.each({a.rows, a.rows, 2}));
  }

  void lower(const BoundCall& call) const override {
    const Matrices a(call.inputs[0]);
    lowerOnTemporaries(call.lowering, KernelOf(Eigensystem{a.batch.length(), a.rows}), call.tensors, call.outputs);
  }
};

}  // namespace

Definition defineSvd(const OpRow& row) { return std::make_unique<Svd>(row, true); }
Definition defineSingularValues(const OpRow& row) { return std::make_unique<Svd>(row, false); }
Definition defineEigh(const OpRow& row) { return std::make_unique<Eigh>(row, true); }
Definition defineSymmetricEigenvalues(const OpRow& row) { return std::make_unique<Eigh>(row, false); }
Definition defineEig(const OpRow& row) { return std::make_unique<Eig>(row); }

}  // namespace sd::ops
