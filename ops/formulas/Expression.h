// Formulas over ops, in which gradients are written. A builder turns them into a graph's nodes, or runs them.
#pragma once

#include <optional>
#include <vector>

#include "ops/BuiltIns.h"

namespace sd {
class Weight;
}

namespace sd::ops {

class Builder {
 public:
  Builder() = default;
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  virtual ~Builder() = default;

  /// An unwanted output is empty. If there are `likes`, the outputs are declared with their types and shapes.
  virtual Expressions apply(const OpDefinition& op, ListView<Expression> inputs, const Parameters& parameters,
                            ListView<Expression> likes) = 0;
  virtual Expression constant(const NDArray& array) = 0;
  /// A constant that products may take packed. The weight may be null.
  virtual Expression weight(const std::shared_ptr<const NDArray>& array, const std::shared_ptr<Weight>& packed);
  virtual PartialShape shapeOf(int value) const = 0;
};

class ExpressionOrNumber;

class Expression : public Methods<Expression, ExpressionOrNumber> {
 public:
  Expression(Builder& owner, int number) : builder(&owner), value(number) {}

  Builder* builder;
  int value;

  PartialShape shape() const { return builder->shapeOf(value); }
  DataType dataType() const { return shape().type; }
  /// A cast, or the expression itself if it has that type.
  Expression as(DataType type) const;
  Expression operator-() const;
};

/// A number takes the type of the expression beside it. A fraction beside integers becomes a float.
class ExpressionOrNumber {
 public:
  ExpressionOrNumber(const Expression& expression) : expression_(expression) {}
  ExpressionOrNumber(double number) : number_(number) {}

  Expression beside(const ExpressionOrNumber& other) const;

 private:
  std::optional<Expression> expression_;
  double number_ = 0;
};

std::vector<PartialShape> shapesOf(ListView<Expression> expressions);

/// The first wanted output.
Expression call(const OpDefinition& op, ListView<Expression> inputs, const Parameters& parameters = {});
Expression call(BuiltIn op, ListView<Expression> inputs, const Parameters& parameters = {});
/// All wanted outputs.
std::vector<Expression> callForAll(const OpDefinition& op, ListView<Expression> inputs,
                                   const Parameters& parameters = {});

/// Constants in the builder of `beside`: a vector of int64, and one of rank 0.
Expression integersBeside(const Expression& beside, ListView<Long> values);
Expression integerBeside(const Expression& beside, Long value);

#define SD_OPERATOR(SYMBOL, OP)                                                                 \
  inline Expression operator SYMBOL(const ExpressionOrNumber& x, const ExpressionOrNumber& y) { \
    return call(BuiltIn::OP, {x.beside(y), y.beside(x)});                                       \
  }
SD_OPERATOR(+, add)
SD_OPERATOR(-, subtract)
SD_OPERATOR(*, multiply)
SD_OPERATOR(/, divide)
SD_OPERATOR(%, mod)
SD_OPERATOR(==, equals)
SD_OPERATOR(!=, not_equals)
SD_OPERATOR(<, less)
SD_OPERATOR(<=, less_equal)
SD_OPERATOR(>, greater)
SD_OPERATOR(>=, greater_equal)
SD_OPERATOR(&&, boolean_and)
SD_OPERATOR(||, boolean_or)
#undef SD_OPERATOR

Expression select(const Expression& condition, const ExpressionOrNumber& yes, const ExpressionOrNumber& no);

/// A copy of x. A run is refused with the message unless the condition holds everywhere.
Expression checked(const Expression& x, const Expression& condition, std::string_view message);

/// The extent along an axis, as an int64 of rank 0.
Expression extentOf(const Expression& x, Long axis);

/// x under the extents of `like`, which may have more or fewer leading 1s. It is x unless their ranks are known to
/// differ.
Expression withRankOf(const Expression& x, const Expression& like);

/// `terms`, summed over the axes along which `like` broadcasts to them, in its type.
Expression sumTo(const Expression& terms, const Expression& like);

/// g times a slope, and 0 where g is, whatever the slope. Its own derivatives are those of the plain product.
Expression weighted(const Expression& g, const Expression& slope);

/// One node's step of a backward pass.
struct Backward {
  const OpDefinition& op;
  std::vector<Expression> inputs;
  const Parameters& parameters;
  /// The node's outputs and their gradients. Those that the call leaves out are empty.
  Expressions outputs;
  Expressions upstream;
  /// For each input.
  std::vector<bool> wanted;
  Expressions gradients = Expressions(inputs.size());

  const Expression& g() const { return *upstream[0]; }

  /// The given expressions, and then the node's inputs that are parameters.
  std::vector<Expression> withParameters(std::vector<Expression> leading) const;

  /// A `_bp` takes the inputs but the parameters, the upstream gradients, and then the parameters. It gives the
  /// gradients of the last operands.
  void applyGradientOp(const OpDefinition& gradientOp);
};

}  // namespace sd::ops
