// An op of ND4J's that is a formula here, and reads ND4J's argument lists as they are.
#pragma once

#include "ops/declarable/BuiltInDefinition.h"
#include "ops/nd4j/formulas/Formulas.h"

namespace sd::ops::nd4j {

/// What a formula sees. Asking for an argument that the call lacks is refused.
struct ListCall {
  ListView<Expression> inputs;
  const Arguments& arguments;
  /// The op's name.
  std::string_view name = {};
  Builder* builder = inputs.empty() ? nullptr : inputs[0].builder;

  size_t size() const { return inputs.size(); }
  const Expression& operator[](size_t index) const;

  double t(size_t index) const;
  Long i(size_t index) const;
  ListView<Long> integers(size_t first, size_t count) const;

  double tOr(size_t index, double otherwise) const { return index < arguments.t.size() ? t(index) : otherwise; }
  Long iOr(size_t index, Long otherwise) const { return index < arguments.i.size() ? i(index) : otherwise; }
  bool bOr(size_t index, bool otherwise) const { return index < arguments.b.size() ? arguments.b[index] : otherwise; }
  DataType dOr(DataType otherwise) const { return arguments.d.empty() ? otherwise : arguments.d[0]; }
  /// D argument 0; or else the type whose number is I argument `index`; or else `otherwise`.
  DataType typeOr(size_t index, DataType otherwise) const;

  /// Constants of rank 0, in int64 and in float64.
  Expression integer(Long value) const;
  Expression real(double value) const;

  // Each of these is the one element of input `input` if the call has that input, and else an argument.

  Expression integerOf(size_t input, size_t argument) const;
  /// In the float type of input 0.
  Expression realOf(size_t input, size_t argument) const;

  // These refuse what is not known when the formula is written out, as in a graph with a batch of any size.

  AxisValues extents(size_t input) const;
  std::vector<Long> elements(size_t input) const;
  /// The elements of input `input` if the call has it, and else the I arguments, each once. Empty for SameDiff's "all
  /// axes".
  std::vector<Long> axes(size_t input) const;
};

class ListFormula final : public CompositeDefinition {
 public:
  using Body = Expression (*)(const ListCall& c);
  using ListBody = Expressions (*)(const ListCall& c);

  enum Trait {
    kPlain,
    kWithBp,
    kRandom,  ///< it draws from ND4J's generator
  };

  ListFormula(std::string_view name, const Signature& counts, Body body, Trait trait = kPlain);
  ListFormula(std::string_view name, const Signature& counts, ListBody body);

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override;
  bool hasEffects() const override { return isRandom_; }

  // These two also serve a call with no inputs.

  void infer(const Call& call, Shapes& outputs) const override;
  void lower(const BoundCall& call) const override;

 private:
  Expressions resultsOf(const ListCall& c) const;

  Body body_ = nullptr;
  ListBody listBody_ = nullptr;
  bool isRandom_ = false;
};

/// A count of optional inputs that sets no limit of its own.
inline constexpr int kAnyMore = 1 << 20;

/// The definition is never freed, so that other threads can still call ops while the process exits.
FormulaOp listedFormula(const char* name, const Signature& counts, auto body, auto... trait) {
  return {new ListFormula(name, counts, +body, trait...), true};
}

/// For an op that ND4J names by number, or that only other formulas use.
FormulaOp unlistedFormula(const char* name, const Signature& counts, auto body, auto... trait) {
  return {listedFormula(name, counts, body, trait...).op, false};
}

/// The gradients of a formula's inputs. An input that is no float gets zeros.
Expressions gradientsOf(std::string_view name, ListView<Expression> inputs, const Parameters& parameters,
                        ListView<Expression> upstream);

#define SD_OF(...) [](const ListCall& c) -> Expression { return __VA_ARGS__; }
#define SD_ALL_OF(...) [](const ListCall& c) -> Expressions { return __VA_ARGS__; }

}  // namespace sd::ops::nd4j
