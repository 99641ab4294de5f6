// The forms of the elementwise ops.
#include <cmath>

#include "formats/export/Form.h"
#include "formats/onnx/Proto.h"
#include "ops/formulas/Logarithms.h"

namespace sd::exporters {
namespace {

using ops::select;

/// Beside float16, a number keeps float32, as it does in sdops's arithmetic.
DataType operandTypeOf(const Node& n) {
  const bool hasWiderNumber = std::ranges::any_of(
      n.inputs, [](const Expression& x) { return isFloat(x.dataType()) && !isNarrowFloat(x.dataType()); });
  return portableType(hasWiderNumber ? computeType(n.type()) : n.type());
}

Outputs sameFunction(const Node& n) { return n.write(n.form.onnxOp, {n[0].as(portableType(n.type()))}); }

Outputs sameArithmetic(const Node& n) {
  return n.write(n.form.onnxOp, {n[0].as(operandTypeOf(n)), n[1].as(operandTypeOf(n))});
}

/// ONNX Runtime misorders int64 beyond 2^31 in Min, Max and Clip, which take uint32 as it is.
DataType typeForExtremes(const Node& n) { return n.type() == DataType::UINT32 ? n.type() : portableType(n.type()); }

Outputs extremeOfPair(const Node& n) {
  return n.write(n.form.onnxOp, {n[0].as(typeForExtremes(n)), n[1].as(typeForExtremes(n))});
}

Outputs roundingOfFloats(const Node& n) { return isFloat(n.type()) ? sameFunction(n) : n[0]; }

Outputs comparison(const Node& n) {
  const DataType type = promoteOperands(n[0].shape(), n[1].shape());
  return n.write(n.form.onnxOp, {portable(n[0].as(type)), portable(n[1].as(type))}, {}, DataType::BOOL);
}

Outputs testOfFloats(const Node& n) {
  return n.write(n.form.onnxOp, {n[0].as(computeType(floatType(n[0].dataType())))}, {}, DataType::BOOL);
}

template <DataType Type>
Outputs inOneType(const Node& n) {
  Inputs inputs;
  for (const Expression& input : n.inputs) inputs.emplace_back(input.as(Type == DataType::INHERIT ? n.type() : Type));
  return n.write(n.form.onnxOp, inputs);
}

constexpr auto kLogic = &inOneType<DataType::BOOL>;

/// ONNX's ops on bits take no bools.
Outputs bitwise(const Node& n) {
  return n.type() == DataType::BOOL ? inOneType<DataType::UINT8>(n) : inOneType<DataType::INHERIT>(n);
}

/// ONNX shifts only unsigned integers, and by less than their width. A negative number moves right as its complement.
Outputs shiftOfBits(const Node& n) {
  const DataType type = sizeOf(n.type()) == 8 ? DataType::UINT64 : DataType::UINT32;
  const bool isLeft = n.form.op == BuiltIn::shift_bits;
  const Expression x = n[0].as(n.type());
  const Expression count = n[1].as(n.type()).as(type);
  const auto shifted = [&](const Expression& bits) {
    const Expression moved = n.write("BitShift", {bits, count}, {{"direction", isLeft ? "LEFT" : "RIGHT"}});
    return moved * (count < 8 * sizeOf(type)).as(type);
  };
  if (isLeft || !isSigned(n.type())) return shifted(x.as(type));
  const Expression sign = (-(x < 0).as(kIndex)).as(type);
  return shifted(x.as(type).bitwiseXor(sign)).bitwiseXor(sign);
}

Outputs negation(const Node& n) { return portableType(n.type()) == DataType::UINT64 ? 0 - n[0] : sameFunction(n); }

Outputs power(const Node& n) {
  return n.type() == DataType::UINT64 ? n[0].as(kIndex).pow(n[1].as(kIndex)) : sameArithmetic(n);
}

Outputs conversion(const Node& n) {
  if (n[0].dataType() == n.type()) return n[0];
  return n.write("Cast", {n[0]}, {{"to", importers::onnx::numberOfType(n.type())}}, n.type());
}

Outputs choice(const Node& n) {
  const DataType type = portableType(n.type());
  return n.write("Where", {n[0].as(DataType::BOOL), n[1].as(type), n[2].as(type)}, {}, type);
}

Outputs biasing(const Node& n) {
  const bool isAlongChannels = n.as<schema::BiasAdd>().channelsFirst && rankNeededOf(n[0]) > 1;
  return n[0] + (isAlongChannels ? ops::alongAxis(n[1], n[0], 1) : n[1]);
}

Outputs clipping(const Node& n) {
  const auto& p = n.as<schema::Clip>();
  const Expression x = n[0].as(typeForExtremes(n));
  const auto bound = [&](size_t input, double otherwise) {
    return (n.has(input) ? n[input].reshape({}) : numberOfTypeOf(n[0], otherwise)).as(x.dataType());
  };
  return n.write("Clip", {x, bound(1, p.low), bound(2, p.high)});
}

/// An operand of a formula in several steps, which round only once.
Expression operand(const Node& n, size_t input) { return n[input].as(portableType(computeType(n.type()))); }

/// The number that an op takes beside its operands, as its first parameter or as the input after them.
double attributeOf(const Node& n, size_t operands = 1, size_t index = 0) {
  return n.constantNumber(operands + index, *std::get<double*>(n.parameters.field(n.op.schema(), index)));
}

/// ONNX's attributes are float32, which would cost float64 its digits.
bool suitsAttribute(const Node& n, double number) {
  return n.type() != DataType::DOUBLE || static_cast<float>(number) == number;
}

Outputs withAlpha(const Node& n) {
  const double alpha = attributeOf(n);
  const Expression x = n[0].as(portableType(n.type()));
  if (suitsAttribute(n, alpha)) return n.write(n.form.onnxOp, {x}, {{"alpha", alpha}});
  return select(x < 0, (n.form.op == BuiltIn::elu ? x.minimum(0).expm1() : x) * alpha, x);
}

Outputs rectifier(const Node& n) {
  return attributeOf(n) == 0 && isFloat(n.type()) ? sameFunction(n)
                                                  : n[0].maximum(numberOfTypeOf(n[0], attributeOf(n)));
}

/// ONNX's slope must not enlarge x.
Outputs parametricRectifier(const Node& n) {
  const PartialShape x = n[0].shape();
  const PartialShape slope = n[1].shape();
  bool fits = isFloat(n.type()) && x.ranked && slope.ranked && slope.rank() <= x.rank();
  for (int axis = 0; fits && axis < slope.rank(); ++axis)
    fits = slope.extents[axis] == 1 || x.extents[axis + x.rank() - slope.rank()] > 1;
  return fits ? sameArithmetic(n) : select(n[0] < 0, operand(n, 0) * operand(n, 1), operand(n, 0));
}

Outputs truncatedRemainder(const Node& n) {
  const Expression x = operand(n, 0);
  const Expression y = operand(n, 1);
  return isFloat(n.type()) ? n.write("Mod", {x, y}, {{"fmod", Long{1}}}) : x - x / y * y;
}

Outputs flooredRemainder(const Node& n) {
  const Expression x = operand(n, 0);
  const Expression y = operand(n, 1);
  if (!isFloat(n.type())) return n.write("Mod", {x, y});
  const Expression rest = call(BuiltIn::fmod, {x, y});
  return select(rest != 0 && (rest < 0).logicalXor(y < 0), rest + y, rest);
}

Expression truncatedQuotient(const Expression& x, const Expression& y) {
  if (!isFloat(x.dataType())) return x / y;
  return select(y == 0, x / y, ((x - call(BuiltIn::fmod, {x, y})) / y).rint());
}

Expression flooredQuotient(const Expression& x, const Expression& y) {
  const Expression rest = call(BuiltIn::fmod, {x, y});
  return truncatedQuotient(x, y) - ((rest < 0 && y > 0) || (rest > 0 && y < 0)).as(x.dataType());
}

Expression halvesAwayFromZero(const Expression& x) {
  if (!isFloat(x.dataType())) return x;
  const Expression whole = x.abs().floor();
  return (whole + (x.abs() - whole >= 0.5).as(x.dataType())) * x.sign();
}

/// The quotient makes up for the rounding of 1 + x.
Expression logOfOnePlus(const Expression& x) {
  const Expression sum = x + 1;
  return select(sum == 1 || sum == HUGE_VAL, x, sum.log() * (x / (sum - 1)));
}

/// The angle of the point (x, y), with the signs of zeros.
Expression angleOf(const Expression& y, const Expression& x) {
  const auto isNegative = [](const Expression& v) { return v < 0 || 1 / v < 0; };
  const Expression angle = select(y == 0, y, y / x).atan();
  return select(isNegative(x), angle + select(isNegative(y), numberOfTypeOf(x, -M_PI), M_PI), angle);
}

Expression huberLoss(const Expression& distance, double threshold) {
  return select(distance <= threshold, distance.square() * 0.5, (distance - threshold / 2) * threshold);
}

constexpr double kGeluRate = 2 * M_2_SQRTPI * M_SQRT1_2;

/// A formula in the operand x, or in the operands x and y.
#define SD_UNARY(...) SD_FORM([&](const Expression& x) { return __VA_ARGS__; }(operand(n, 0)))
#define SD_BINARY(...) \
  SD_FORM([&](const Expression& x, const Expression& y) { return __VA_ARGS__; }(operand(n, 0), operand(n, 1)))

}  // namespace

Forms elementForms() {
  using enum BuiltIn;
  // clang-format off
  static constexpr auto kForms = std::to_array<Form>({
      {add, &sameArithmetic, "Add"},
      {subtract, &sameArithmetic, "Sub"},
      {multiply, &sameArithmetic, "Mul"},
      {divide, &sameArithmetic, "Div"},
      {realdiv, &sameArithmetic, "Div"},
      {maximum, &extremeOfPair, "Max"},
      {minimum, &extremeOfPair, "Min"},
      {Pow, &power, "Pow"},
      {reversesubtract, SD_FORM(n[1] - n[0])},
      {reversedivide, SD_FORM(n[1] / n[0])},
      {reversemod, SD_FORM(n[1] % n[0])},
      {reversepow, SD_FORM(n[1].pow(n[0]))},
      {squaredsubtract, SD_BINARY((x - y).square())},
      {PowDerivative, SD_BINARY(ops::select(y == 0, 0, y * x.pow(y - 1)))},
      {divide_no_nan, SD_BINARY(ops::select(y == 0, 0, x / ops::select(y == 0, 1, y)))},
      {floordiv, SD_BINARY(flooredQuotient(x, y))},
      {truncatediv, SD_BINARY(truncatedQuotient(x, y))},
      {floormod, &flooredRemainder},
      {fmod, &truncatedRemainder},
      {mod, SD_FORM(isFloat(n.type()) ? flooredRemainder(n) : truncatedRemainder(n))},
      {tf_atan2, SD_BINARY(angleOf(x, y))},
      {BuiltIn::select, &choice},
      {assign, SD_FORM(n.write("Expand", {portable(n[1].as(n.type())), n[0].shapeOf()}))},
      {biasadd, &biasing},
      {axpy, SD_BINARY(x * attributeOf(n, 2) + y)},
      {blend, SD_BINARY(x * attributeOf(n, 2) + y * attributeOf(n, 2, 1))},
      {blend_square, SD_BINARY(x * attributeOf(n, 2) + y.square() * attributeOf(n, 2, 1))},
      {over_root, SD_BINARY(x * attributeOf(n, 2) / (y.sqrt() + attributeOf(n, 2, 1)))},

      {equals, &comparison, "Equal"},
      {less, &comparison, "Less"},
      {less_equal, &comparison, "LessOrEqual"},
      {greater, &comparison, "Greater"},
      {greater_equal, &comparison, "GreaterOrEqual"},
      {not_equals, SD_FORM((n[0] == n[1]).logicalNot())},
      {isnan, &testOfFloats, "IsNaN"},
      {isinf, &testOfFloats, "IsInf"},
      {isfinite, SD_FORM((n[0].isNaN() || n[0].isInfinite()).logicalNot())},
      {boolean_and, kLogic, "And"},
      {boolean_or, kLogic, "Or"},
      {boolean_xor, kLogic, "Xor"},
      {boolean_not, kLogic, "Not"},
      {nand, SD_FORM((n[0] && n[1]).logicalNot())},
      {bitwise_and, &bitwise, "BitwiseAnd"},
      {bitwise_or, &bitwise, "BitwiseOr"},
      {bitwise_xor, &bitwise, "BitwiseXor"},
      {shift_bits, &shiftOfBits},
      {rshift_bits, &shiftOfBits},

      {identity, SD_FORM(n[0])},
      {cast, &conversion},
      {neg, &negation, "Neg"},
      {abs, &sameFunction, "Abs"},
      {sign, &sameFunction, "Sign"},
      {sqrt, &sameFunction, "Sqrt"},
      {reciprocal, &sameFunction, "Reciprocal"},
      {exp, &sameFunction, "Exp"},
      {log, &sameFunction, "Log"},
      {sigmoid, &sameFunction, "Sigmoid"},
      {sin, &sameFunction, "Sin"},
      {cos, &sameFunction, "Cos"},
      {tan, &sameFunction, "Tan"},
      {asin, &sameFunction, "Asin"},
      {acos, &sameFunction, "Acos"},
      {atan, &sameFunction, "Atan"},
      {sinh, &sameFunction, "Sinh"},
      {cosh, &sameFunction, "Cosh"},
      {tanh, &sameFunction, "Tanh"},
      {asinh, &sameFunction, "Asinh"},
      {acosh, &sameFunction, "Acosh"},
      {atanh, &sameFunction, "Atanh"},
      {erf, &sameFunction, "Erf"},
      {floor, &roundingOfFloats, "Floor"},
      {ceil, &roundingOfFloats, "Ceil"},
      {rint, &roundingOfFloats, "Round"},
      {round, SD_UNARY(halvesAwayFromZero(x))},
      {clipbyvalue, &clipping},
      {square, SD_FORM(n[0] * n[0])},
      {cube, SD_UNARY(x * x * x)},
      {rsqrt, SD_UNARY(x.sqrt().reciprocal())},
      {expm1, SD_UNARY((x * 0.5).tanh() * (x.exp() + 1))},
      {log1p, SD_UNARY(logOfOnePlus(x))},
      {BuiltIn::log2, SD_UNARY(ops::logarithmToBase(2, x))},
      {BuiltIn::log10, SD_UNARY(ops::logarithmToBase(10, x))},
      {erfc, SD_UNARY(1 - x.erf())},
      {timesoneminus, SD_UNARY(x * (1 - x))},

      {relu, &rectifier, "Relu"},
      {relu6, SD_FORM(n[0].clip(attributeOf(n), 6))},
      {thresholdedrelu, SD_FORM(ops::select(n[0] <= numberOfTypeOf(n[0], attributeOf(n)), 0, n[0]))},
      {lrelu, &withAlpha, "LeakyRelu"},
      {elu, &withAlpha, "Elu"},
      {prelu, &parametricRectifier, "PRelu"},
      {hardtanh, SD_FORM(n[0].clip(-1, 1))},
      {hardsigmoid, SD_UNARY((x * 0.2 + 0.5).clip(0, 1))},
      {hardswish, &sameFunction, "HardSwish"},
      {softsign, &sameFunction, "Softsign"},
      {softplus, &sameFunction, "Softplus"},
      {mish, &sameFunction, "Mish"},
      {gelu_erf, &sameFunction, "Gelu"},
      {gelu_tanh, SD_FORM(n.write("Gelu", {n[0].as(portableType(n.type()))}, {{"approximate", "tanh"}}))},
      {gelu, SD_UNARY(x * (x * 1.702).sigmoid())},
      {precise_gelu, SD_UNARY(x * ((x + (x * 0.044715).cube()) * kGeluRate).sigmoid())},
      {selu, SD_UNARY(x.elu(1.6732632423543772) * 1.0507009873554805)},
      {logsigmoid, SD_UNARY(-(-x).softplus())},
      {swish, SD_UNARY(x * x.sigmoid())},
      {squared_error, SD_BINARY((x - y).square())},
      {absolute_error, SD_BINARY((x - y).abs())},
      {huber_error, SD_BINARY(huberLoss((x - y).abs(), attributeOf(n, 2)))},
      {binary_cross_entropy, SD_BINARY(y * (-x).softplus() + (1 - y) * x.softplus())},
      {cross_entropy, SD_FORM(n.formula())},
  });
  // clang-format on
  return kForms;
}

#undef SD_UNARY
#undef SD_BINARY

}  // namespace sd::exporters
