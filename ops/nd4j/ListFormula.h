// An op of ND4J's that is a formula here, and reads ND4J's argument lists as they are.
#pragma once

#include "ops/declarable/BuiltInDefinition.h"
#include "ops/nd4j/Formulas.h"

namespace sd::ops::nd4j {

/// What a formula sees. Asking for an argument that the call lacks is refused.
struct ListCall {
  ListView<Expression> inputs;
  const Arguments& arguments;

  const Expression& operator[](size_t index) const {
    if (index >= inputs.size()) refuse("it lacks input ", index);
    return inputs[index];
  }

  double t(size_t index) const {
    if (index >= arguments.t.size()) refuse("it lacks T argument ", index);
    return arguments.t[index];
  }

  Long i(size_t index) const {
    if (index >= arguments.i.size()) refuse("it lacks I argument ", index);
    return arguments.i[index];
  }

  Long iOr(size_t index, Long otherwise) const { return index < arguments.i.size() ? arguments.i[index] : otherwise; }
  bool bOr(size_t index, bool otherwise) const { return index < arguments.b.size() ? arguments.b[index] : otherwise; }

  ListView<Long> integers(size_t first, size_t count) const {
    i(first + count - 1);
    return arguments.i.subspan(first, count);
  }
};

class ListFormula final : public CompositeDefinition {
 public:
  using Body = Expression (*)(const ListCall& c);
  using ListBody = Expressions (*)(const ListCall& c);

  enum Gradient { kWithoutBp, kWithBp };

  ListFormula(std::string_view name, const Signature& counts, Body body, Gradient gradient = kWithoutBp)
      : CompositeDefinition(name, schemaOf<Arguments>(), counts), body_(body) {
    if (gradient == kWithBp) deriveGradientOp(counts.inputs + counts.optionalInputs == 1 ? 1 : -1);
  }

  ListFormula(std::string_view name, const Signature& counts, ListBody body)
      : CompositeDefinition(name, schemaOf<Arguments>(), counts), listBody_(body) {}

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const ListCall c{inputs, parameters.as<Arguments>()};
    return body_ == nullptr ? listBody_(c) : Expressions{body_(c)};
  }

 private:
  Body body_ = nullptr;
  ListBody listBody_ = nullptr;
};

/// The definition is never freed, so that other threads can still call ops while the process exits.
FormulaOp listedFormula(const char* name, const Signature& counts, auto body, auto... gradient) {
  return {new ListFormula(name, counts, +body, gradient...), true};
}

#define SD_OF(...) [](const ListCall& c) -> Expression { return __VA_ARGS__; }

}  // namespace sd::ops::nd4j
