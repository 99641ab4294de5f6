// Calls whose gradients are checked for each output and each operand, where the shaped op table checks only the first.
#pragma once

#include "support/Draws.h"

namespace sd::test {

struct SlopeCase {
  std::string op;
  Arrays inputs;
  Args args = {};
  bool hasGradientOp = true;
};

/// Each matrix has a heavy diagonal, which keeps it well conditioned and its lower triangle positive definite.
inline std::vector<SlopeCase> matrixSlopeCases() {
  Random random(31);
  const auto any = [&](const Extents& shape) { return someFloats(DataType::DOUBLE, shape, random); };
  const auto heavy = [&](const Extents& shape) {
    Values values = valuesOf(any(shape));
    for (Long i = 0; i < std::ssize(values); ++i) {
      if (const Long column = i % shape.back(); column == i / shape.back() % shape[shape.size() - 2])
        values[i] += 4 + column;
    }
    return arrayOf(DataType::DOUBLE, shape, values);
  };
  std::vector<SlopeCase> cases{
      {"solve", {heavy({3, 3}), any({3})}},
      {"solve", {heavy({3, 3}), any({2, 3, 2})}, {.b = {true}}},
      {"solve", {heavy({2, 1, 3, 3}), any({2, 3, 1})}},
      {"triangular_solve", {heavy({2, 3, 3}), any({3})}},
      {"triangular_solve", {heavy({3, 3}), any({3, 2})}, {.b = {false, true, true}}},
      {"triangular_solve", {heavy({3, 3}), any({3, 2})}, {.b = {true, true}}},
      {"least_squares", {heavy({2, 5, 3}), any({5})}},
      {"least_squares", {heavy({2, 4}), any({2, 3})}},
      {"qr", {heavy({3, 3})}, {.b = {true}}},
      {"singular_system", {heavy({3, 3})}},
  };
  for (const char* op : {"matrix_inverse", "matrix_determinant", "slogdet", "cholesky", "eigh", "eigvalsh"})
    cases.push_back({op, {heavy({2, 3, 3})}});
  for (const Extents& shape : {Extents{3, 3}, {2, 4, 2}, {2, 4}}) {
    cases.push_back({"lu_matrices", {any(shape)}});
    cases.push_back({"qr", {heavy(shape)}});
    cases.push_back({"singular_system", {heavy(shape)}, {.b = {false}}});
    cases.push_back({"svdvals", {heavy(shape)}});
  }
  return cases;
}

/// Each has duplicate indices, and the products have zeros.
inline std::vector<SlopeCase> scatterSlopeCases() {
  const NDArray x = parse("float64[3,2] 0.5 -1 2 0.25 3 1.5");
  std::vector<SlopeCase> cases;
  for (Long how = 0; how < 5; ++how) {
    const NDArray updates = parse("float64[3,2] 0 4 -2 0.75 1.25 -3");
    cases.push_back({"scatter_slices", {x, parse("int32[3] 2 0 -1"), updates}, {.i = {how}}, false});
    cases.push_back({"scatter_slices", {x, parse("int32[3] 2 0 -1"), parse("float64[] 0.75")}, {.i = {how}}, false});
    cases.push_back({"scatter_elements", {x, parse("int32[3,2] 0 0 1 0 1 1"), updates}, {.i = {how, 1}}, false});
    cases.push_back({"scatter_tuples", {x, parse("int32[3,1] 2 0 2"), updates}, {.i = {how}}});
  }
  return cases;
}

}  // namespace sd::test
