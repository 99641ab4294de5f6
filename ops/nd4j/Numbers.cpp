#include "ops/nd4j/Numbers.h"

#include <map>

#include "ops/BuiltIns.h"
#include "ops/nd4j/formulas/Formulas.h"
#include "sd/BroadcastOpsTuple.h"

namespace sd {
namespace ops::nd4j {
namespace {

class NumberTable {
 public:
  [[gnu::noinline, gnu::cold]] static const NumberTable* make() {
    auto* table = new NumberTable;
    table->addFileNumbers();
    table->addUnaryOps();
    table->addBinaryOps();
    table->addReductions();
    table->addCallForms();
    table->addCallFormulas();
    return table;
  }

  std::map<std::pair<Family, Long>, const OpDefinition*> ops;
  std::map<const OpDefinition*, Number> inFiles;
  /// By family and number, since each call looks here.
  std::array<std::vector<NumberedOp>, static_cast<size_t>(Family::Random) + 1> inCalls;

 private:
  using Rows = std::initializer_list<std::pair<Long, BuiltIn>>;

  /// For numbers that are only read.
  void read(Family family, Rows rows) {
    for (const auto& [number, op] : rows) ops.emplace(std::pair(family, number), &builtIn(op));
  }

  void addFileNumbers() {
#define SD_FILE_NUMBER(FAMILY, NUMBER, OP) readAndWrite({Family::FAMILY, NUMBER}, BuiltIn::OP);
#include "ops/nd4j/FileNumbers.inc"
#undef SD_FILE_NUMBER
  }

  void readAndWrite(Number number, BuiltIn op) {
    read(number.family, {{number.number, op}});
    inFiles.emplace(&builtIn(op), number);
  }

  void readAsFormula(Family family, Long number, std::string_view name) {
    ops.emplace(std::pair(family, number), &formulaNamed(name));
  }

  void callAs(Family family, Long number, const NumberedOp& meaning) {
    std::vector<NumberedOp>& all = inCalls[static_cast<size_t>(family)];
    if (number >= std::ssize(all)) all.resize(number + 1);
    all[number] = meaning;
  }

  void callAsDerivatives(Family family, Rows rows) {
    for (const auto& [number, op] : rows) callAs(family, number, {builtIn(op).gradientOp(), Form::WithOnes});
  }

  struct FormulaRow {
    Long number;
    std::string_view name;
    int extraCount = 0;
  };

  void callAsFormulas(Family family, std::initializer_list<FormulaRow> rows, Form form = Form::Formula) {
    for (const FormulaRow& row : rows) callAs(family, row.number, {&formulaNamed(row.name), form, row.extraCount});
  }

  // clang-format off
  void addUnaryOps() {
    using enum BuiltIn;
    read(Family::TransformSame, {{15, identity}});
    read(Family::TransformAny, {{0, identity}});
    readAsFormula(Family::Scalar, 38, "log_x");
    readAsFormula(Family::Scalar, 41, "step");
  }

  /// The public header has the numbers that programs name.
  void addBinaryOps() {
    using enum BuiltIn;
#define SD_ROW(NAME, OP, ...)                       \
    read(Family::Scalar, {{scalar::NAME, OP}});     \
    read(Family::Pairwise, {{pairwise::NAME, OP}}); \
    read(Family::Broadcast, {{broadcast::NAME, OP}});
    SD_BINARY_OPS(SD_ROW)
#undef SD_ROW
    read(Family::Scalar, {
        {scalar::Remainder, remainder}, {scalar::FMod, fmod}, {scalar::SquaredReverseSubtract, squaredsubtract},
        {scalar::ReversePow, reversepow}});
    read(Family::Pairwise, {{pairwise::Remainder, remainder}, {pairwise::FMod, fmod}});
    for (const Family family : {Family::ScalarBool, Family::PairwiseBool, Family::BroadcastBool}) {
      read(family, {
          {0, equals}, {1, greater}, {2, less}, {4, greater_equal}, {6, not_equals}, {7, boolean_and}, {8, boolean_or},
          {9, boolean_xor}, {11, less_equal}});
    }
  }

  void addReductions() {
    readAsFormula(Family::ReduceFloat, 4, "reduce_norm_max");
    readAsFormula(Family::Reduce3, 3, "reduce_dot");
  }

  void addCallForms() {
    using enum BuiltIn;
    for (const auto& [number, op] : ops) callAs(number.first, number.second, {op});
    callAs(Family::TransformAny, 0, {&builtIn(cast), Form::Cast});
    callAs(Family::TransformSame, 7, {&builtIn(reversesubtract), Form::WithOnes});
    callAs(Family::TransformBool, 7, {&builtIn(boolean_not)});
    callAs(Family::IndexReduce, 0, {&builtIn(argmax)});
    callAs(Family::IndexReduce, 1, {&builtIn(argmin)});
    callAs(Family::Pairwise, 10, {&builtIn(axpy), Form::ScaledSum, 1});
    callAsDerivatives(Family::TransformStrict, {
        {4, tanh}, {5, hardtanh}, {6, sigmoid}, {7, softsign}, {8, tan}, {9, selu}, {10, hardsigmoid}, {13, swish},
        {21, cube}, {54, gelu}, {56, precise_gelu}, {58, mish}});
    callAsDerivatives(Family::Scalar, {{36, lrelu}, {41, relu}});
  }

  void addCallFormulas() {
    using enum Family;
    callAsFormulas(TransformSame, {{13, "set_if", 4}}, Form::CompareAndSet);
    callAsFormulas(TransformBool, {{5, "match_condition", 3}});
    callAsFormulas(TransformStrict, {
        {19, "stabilize", 1}, {25, "set_range", 2}, {37, "rationaltanh"}, {38, "rectifiedtanh"}});
    callAsFormulas(TransformStrict, {{11, "rationaltanh_bp"}}, Form::WithOnes);
    callAs(TransformStrict, 12, {formulaNamed("rectifiedtanh").gradientOp(), Form::WithOnes});
    callAsFormulas(Scalar, {{24, "larger_magnitude"}, {25, "smaller_magnitude"}, {37, "replace_nans"}});
    callAsFormulas(Pairwise, {
        {12, "take_if", 4}, {13, "replace_if", 4}, {26, "relative_error", 2}, {34, "larger_magnitude"},
        {35, "smaller_magnitude"}, {37, "replace_nans"}});
    callAsFormulas(PairwiseBool, {{5, "match_pairs", 3}});
    callAsFormulas(Broadcast, {{15, "smaller_magnitude"}, {16, "larger_magnitude"}});
    for (const Family family : {ScalarBool, PairwiseBool, BroadcastBool})
      callAsFormulas(family, {{3, "is_near"}, {10, "differs"}});
    callAsFormulas(ReduceSame, {{4, "absolute_sum"}, {5, "absolute_max"}, {6, "absolute_min"}});
    callAsFormulas(ReduceFloat, {{1, "absolute_mean"}, {8, "entropy"}, {9, "log_entropy"}, {10, "shannon_entropy"}});
    callAsFormulas(ReduceBool, {{4, "any_nan"}, {5, "any_infinite"}});
    callAsFormulas(ReduceLong, {{0, "count_nonzero"}, {1, "count_zero"}, {2, "count_matches", 3}});
    callAsFormulas(IndexReduce, {{2, "argamax"}, {3, "argamin"}}, Form::Plain);
    callAsFormulas(IndexReduce, {{4, "first_match", 3}, {5, "last_match", 3}});
    for (const Family family : {Reduce3, AllPairs}) {
      callAsFormulas(family, {
          {0, "manhattan_distance"}, {1, "euclidean_distance"}, {2, "cosine_similarity"}, {3, "inner_product"},
          {4, "count_differences", 3}, {5, "cosine_distance"}, {6, "jaccard_distance"}, {7, "hamming_distance"}});
    }
    callAsFormulas(Random, {
        {0, "draw_uniform", 2}, {1, "draw_dropout", 1}, {2, "draw_scaled_dropout", 1}, {3, "draw_merge", 1},
        {4, "draw_even_steps", 3}, {5, "draw_choice"}, {6, "draw_normal", 2}, {7, "draw_bernoulli", 1},
        {10, "draw_log_normal", 2}, {11, "draw_truncated_normal", 2}, {12, "draw_alpha_dropout", 4}});
    callAsFormulas(Random, {{8, "draw_trial", 2}, {9, "draw_trial_of_each", 2}}, Form::Trials);
  }
  // clang-format on
};

/// Never freed, so that other threads can still call ops while the process exits. It is made at load, so that no fork
/// finds it half made.
const NumberTable& numberTable() {
  static const NumberTable* const kTable = NumberTable::make();
  return *kTable;
}

[[maybe_unused]] const NumberTable& numbersAtLoad = numberTable();

}  // namespace

const OpDefinition* opNumbered(Number number) {
  const auto found = numberTable().ops.find({number.family, number.number});
  return found == numberTable().ops.end() ? nullptr : found->second;
}

NumberedOp meaningInCalls(Number number) {
  const std::vector<NumberedOp>& all = numberTable().inCalls.at(static_cast<size_t>(number.family));
  return number.number >= 0 && number.number < std::ssize(all) ? all[number.number] : NumberedOp();
}

std::optional<Number> numberInFiles(const OpDefinition& op) {
  const auto found = numberTable().inFiles.find(&op);
  return found == numberTable().inFiles.end() ? std::nullopt : std::optional(found->second);
}

const OpDefinition& binaryOpNumbered(Number number) {
  const OpDefinition* op = opNumbered(number);
  if (op != nullptr && op->descriptor().getNumberOfInputs() == 2) return *op;
  const Family family = number.family;
  refuse("unsupported ",
         family == Family::Scalar      ? "scalar"
         : family == Family::Pairwise  ? "pairwise"
         : family == Family::Broadcast ? "broadcast"
                                       : "Bool",
         " op number ", number.number);
}

const OpDefinition& opFor(const BroadcastOpsTuple& tuple, const NDArray& x, const NDArray& y) {
  if (x.lengthOf() == 1 || y.lengthOf() == 1) return binaryOpNumbered({Family::Scalar, tuple.s});
  return binaryOpNumbered(x.extents() == y.extents() ? Number{Family::Pairwise, tuple.p}
                                                     : Number{Family::Broadcast, tuple.b});
}

}  // namespace ops::nd4j

const Kernels& BroadcastOpsTuple::kernelsFor(const NDArray& x, const NDArray& y) const {
  return *ops::nd4j::opFor(*this, x, y).elementLoops();
}

}  // namespace sd
