// How one foreign op is said in sdops's ops.
#pragma once

#include <span>

#include "importers/ForeignGraph.h"
#include "ops/Expression.h"

namespace sd::importers {

using ops::BuiltIn;
using ops::Expression;

struct Rule;

/// What a rule sees of a foreign node. Asking for what it lacks is refused.
class Node {
 public:
  Node(const Rule& rule, const ForeignNode& foreign, int version, ops::Builder& builder, ops::Expressions inputs);

  /// The rule's own.
  const BuiltIn op;
  const int opset;

  bool has(size_t input) const { return input < inputs_.size() && inputs_[input].has_value(); }
  const Expression& operator[](size_t input) const;
  /// All the inputs, which must be `count` if that is given.
  std::vector<Expression> inputs(std::optional<int> count = {}) const;
  /// In ONNX, how many outputs the node names.
  Long outputCount() const { return std::ssize(foreign_.outputs); }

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
  /// Integers that are an attribute in early opsets, and an input in later ones.
  std::optional<Expression> integers(std::string_view attribute, size_t input) const;

  Expression constant(const NDArray& array) const { return builder_.constant(array); }

 private:
  const ForeignNode& foreign_;
  ops::Builder& builder_;
  ops::Expressions inputs_;
};

/// A rule may give more outputs than its node names.
struct Outputs : std::vector<Expression> {
  using vector::vector;
  Outputs(const Expression& only) : vector{only} {}
  Outputs(vector all) : vector(std::move(all)) {}
};

/// The rule's op on the node's inputs. The result has the first input's type, unless it is a truth value.
Outputs sameOp(const Node& n);

struct Rule {
  std::string_view name;
  /// The op that does the main work.
  BuiltIn op;
  /// Those that it takes, between spaces. Some take only the values listed: "axis mode=fast|exact".
  std::string_view attributes = {};
  Outputs (*translate)(const Node& n) = &sameOp;

  /// Adds the node's attributes that it does not take, and says whether there were none.
  bool admits(const ForeignNode& node, Unsupported& unsupported) const;
};

#define SD_RULE(...) [](const Node& n) -> Outputs { return __VA_ARGS__; }

using Rules = std::span<const Rule>;

}  // namespace sd::importers
