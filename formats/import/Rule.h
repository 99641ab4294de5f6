// How one foreign op is said in sdops's ops.
#pragma once

#include <span>

#include "formats/import/ForeignGraph.h"
#include "ops/formulas/Expression.h"

namespace sd::importers {

using ops::BuiltIn;
using ops::Expression;

struct Rule;

/// What a rule sees of a foreign node. Asking for what it lacks is refused.
class Node {
 public:
  Node(const Rule& rule, const ForeignNode& foreign, ops::Builder& builder, ops::Expressions inputs);

  /// The rule's own.
  const BuiltIn op;
  const int opset;

  bool has(size_t input) const { return input < inputs_.size() && inputs_[input].has_value(); }
  /// For a rule that rounds once, an input of 16-bit floats is float32.
  const Expression& operator[](size_t input) const;
  /// The input in its own type, for an op that widens it without a copy.
  const Expression& unwidened(size_t input) const;
  std::vector<Expression> inputs() const;
  /// With those that are left out, up to the last that is given.
  size_t inputCount() const { return inputs_.size(); }
  /// In ONNX, how many outputs the node names.
  Long outputCount() const { return std::ssize(foreign_.outputs); }

  bool namesOutput(size_t output) const {
    return output < foreign_.outputs.size() && !foreign_.outputs[output].empty();
  }

  template <class T>
  std::optional<T> find(std::string_view attribute) const {
    const auto found = foreign_.attributes.find(attribute);
    if (found == foreign_.attributes.end()) return std::nullopt;
    if (!std::holds_alternative<T>(found->second)) refuse("its attribute ", attribute, " is of the wrong kind");
    return std::get<T>(found->second);
  }

  template <class T>
  T get(std::string_view attribute, std::optional<T> otherwise = {}) const {
    const std::optional<T> found = find<T>(attribute);
    if (!found.has_value() && !otherwise.has_value()) refuse("it lacks the attribute ", attribute);
    return found.has_value() ? *found : *otherwise;
  }

  Long integer(std::string_view attribute, std::optional<Long> otherwise = {}) const;
  bool flag(std::string_view attribute, bool otherwise = false) const { return integer(attribute, otherwise) != 0; }
  double number(std::string_view attribute, double otherwise) const { return get<double>(attribute, otherwise); }
  /// Empty if the node lacks it.
  std::vector<Long> list(std::string_view attribute) const {
    return get<std::vector<Long>>(attribute, std::vector<Long>());
  }
  /// The place of the attribute's text among those that its rule admits. The first is the default.
  Long choice(std::string_view attribute, ListView<std::string_view> texts) const {
    return std::ranges::find(texts, get<std::string_view>(attribute, texts[0])) - texts.begin();
  }
  BranchShapes branchShapes() const { return foreign_.branchShapes; }
  /// A number that tells the node from the others.
  Long hash() const { return static_cast<Long>(std::hash<std::string_view>()(foreign_.name) >> 1); }
  /// Integers that are an attribute in early opsets, and an input in later ones.
  std::optional<Expression> integers(std::string_view attribute, size_t input) const;

  Expression constant(const NDArray& array) const { return builder_.constant(array); }

 private:
  const ForeignNode& foreign_;
  ops::Builder& builder_;
  ops::Expressions inputs_;
  ops::Expressions widened_;
};

/// A rule may give more outputs than its node names.
struct Outputs : std::vector<Expression> {
  using vector::vector;
  Outputs(const Expression& only) : vector{only} {}
  Outputs(vector all) : vector(std::move(all)) {}
};

/// The rule's op on the node's inputs. The result has the first input's type, unless it is a truth value.
Outputs sameOp(const Node& n);

/// How a rule treats 16-bit floats.
enum class Rounding {
  /// The rule has one op that rounds, or none.
  ByItsOp,
  /// The rule has several steps. They get float32, and only their results are rounded to the first input's type.
  Once,
};

/// The op that does a rule's main work.
struct MainOp {
  constexpr MainOp(BuiltIn own, bool isWhole = true) : id(own), isCounterpart(isWhole) {}

  BuiltIn id;
  /// Whether the registry gives it for the foreign op's name.
  bool isCounterpart;
};

/// For an op that is only one step of what the foreign op does.
constexpr MainOp partly(BuiltIn op) { return {op, false}; }

/// In `inputs` and `attributes`, an item that only some opsets have ends in their range: "@11-", "@-10" or "@11-12".
struct Rule {
  std::string_view name;
  MainOp op;
  /// How many it takes: "2", "1-3", or "1-" for any number. "1@-10 1-3@11-" changes with the opset, and "1@20-" is an
  /// op that earlier ones lack.
  std::string_view inputs;
  /// The attributes that the op takes, between spaces. Some take only the values listed: "axis mode=fast|exact".
  std::string_view attributes = {};
  Outputs (*translate)(const Node& n) = &sameOp;
  Rounding rounding = Rounding::ByItsOp;

  /// Adds to the node's lacks the attributes that the rule takes in no opset, and says whether there were none.
  bool admits(ForeignNode& node) const;
  /// Refuses a node whose op, inputs or attributes its opset does not have.
  Outputs apply(const ForeignNode& node, ops::Builder& builder, ops::Expressions values) const;
};

#define SD_RULE(...) [](const Node& n) -> Outputs { return __VA_ARGS__; }

using Rules = std::span<const Rule>;

/// One list, in the order of the names. It is never freed.
const std::vector<Rule>& joined(ListView<Rules> lists);

}  // namespace sd::importers
