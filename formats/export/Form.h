// How one of sdops's ops is said in ONNX's.
#pragma once

#include <span>

#include "formats/export/Exporter.h"
#include "formats/import/Idioms.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::exporters {

using importers::kIndex;
using importers::knownIntegers;

struct Form;

struct Outputs : ops::Expressions {
  using vector::vector;
  Outputs(const Expression& only) : vector{only} {}
  Outputs(const std::vector<Expression>& all) : vector(all.begin(), all.end()) {}
  Outputs(ops::Expressions all) : vector(std::move(all)) {}
};

/// What a form sees of a call. A form may add ONNX nodes, and call other ops, which are then translated in turn.
/// Its outputs are cast to the call's types afterwards.
struct Node {
  const Form& form;
  const ops::OpDefinition& op;
  ListView<Expression> inputs;
  const ops::Parameters& parameters;
  ListView<PartialShape> results;

  const Expression& operator[](size_t input) const { return inputs[input]; }
  bool has(size_t input) const { return input < inputs.size(); }
  template <class S>
  const S& as() const {
    return parameters.as<S>();
  }
  Exporter& exporter() const { return Exporter::of(inputs[0]); }
  /// The first result's.
  DataType type() const { return results[0].type; }

  // A parameter that an input may replace

  /// As a vector of int64.
  Expression integers(size_t input, ListView<Long> otherwise) const;
  /// These two are for ONNX's attributes, and throw NoForm unless the input is a constant.
  std::vector<Long> constantIntegers(size_t input, ListView<Long> otherwise) const;
  double constantNumber(size_t input, double otherwise) const;

  /// An ONNX node whose result has the call's shape, and the type of the node's first input unless one is given.
  Expression write(std::string_view onnxOp, const Inputs& onnxInputs, Attributes attributes = {},
                   DataType resultType = DataType::INHERIT) const;
  /// The op's own formula.
  Outputs formula() const { return op.formula(inputs, parameters); }
};

struct Form {
  BuiltIn op;
  Outputs (*write)(const Node& n);
  /// For a `write` that serves several ops: ONNX's op.
  std::string_view onnxOp = {};
};

#define SD_FORM(...) [](const Node& n) -> Outputs { return __VA_ARGS__; }

using Forms = std::span<const Form>;

/// Each group has a file of its name.
Forms elementForms();
Forms reductionForms();
Forms shapeForms();
Forms indexForms();
Forms productForms();
Forms windowForms();
Forms imageForms();
Forms sequenceForms();
Forms controlForms();

/// Null for an op that has no form.
const Form* formOf(const ops::OpDefinition& op);

/// The type in which an ONNX node computes on numbers. Few ops and runtimes take bools, bfloat16 or narrow integers, so
/// those are widened.
DataType portableType(DataType type);
inline Expression portable(const Expression& x) { return x.as(portableType(x.dataType())); }

/// A number of the type of x, and of rank 0.
Expression numberOfTypeOf(const Expression& x, double number);

/// Whether the array is a constant that holds nothing but this number.
bool isAlways(const Expression& x, double number);

/// Throws NoForm if the rank is unknown.
int rankNeededOf(const Expression& x);

}  // namespace sd::exporters
