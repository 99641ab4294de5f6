// ND4J's ops on the bits of elements.

#include <bit>

#include "libnd4j/Memory.h"
#include "libnd4j/Types.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

DataType unsignedLike(DataType type) {
  return std::array{DataType::UINT8, DataType::UINT16, DataType::UINT32,
                    DataType::UINT64}[std::countr_zero<unsigned>(sizeOf(type))];
}

template <bool Left>
Expression rotatedBits(const ListCall& c) {
  const DataType type = promote(c[0].dataType(), c[1].dataType());
  if (!isInteger(type)) refuse("it takes integers");
  const Long width = 8 * sizeOf(type);
  const DataType plain = unsignedLike(type);
  const Expression bits = c[0].as(type).as(plain);
  const Expression count = c[1].as(plain).floorMod(static_cast<double>(width));
  const Expression rest = static_cast<double>(width) - count;
  return bits.shiftLeft(Left ? count : rest).bitwiseOr(bits.shiftRight(Left ? rest : count)).as(type);
}

/// The number of bits in which x and y differ. Each step adds the counts of neighbouring fields.
Expression differingBits(const ListCall& c) {
  requireShape(c[1].shape(), c[0].shape(), "y");
  const Expression differences = c[0].bitwiseXor(c[1]);
  Expression counts = differences.as(unsignedLike(differences.dataType())).as(DataType::UINT64);
  for (int width = 1; width < 64; width *= 2) {
    const Expression mask = c.builder->constant(NDArray::scalar(~uint64_t{0} / ((uint64_t{1} << width) + 1)));
    counts = counts.bitwiseAnd(mask) + counts.shiftRight(width).bitwiseAnd(mask);
  }
  return counts.sum().as(DataType::INT64);
}

/// The same bytes as elements of the type in I argument 0. A wider type takes up the last axis, and a narrower one adds
/// an axis.
class BitCast final : public BuiltInDefinition {
 public:
  BitCast() : BuiltInDefinition("bitcast", schemaOf<Arguments>(), {1}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const DataType type = dataTypeFromNumber(ListCall{{}, call.as<Arguments>()}.i(0));
    if (type == DataType::BOOL) refuse("most bytes are no bools");
    if (!x.ranked) refuse("the rank must be known");
    std::vector<Long> extents(x.extents.begin(), x.extents.end());
    if (sizeOf(type) < sizeOf(x.type)) extents.push_back(sizeOf(x.type) / sizeOf(type));
    if (sizeOf(type) > sizeOf(x.type)) {
      const Long parts = sizeOf(type) / sizeOf(x.type);
      if (extents.empty() || !mayBeEqual(extents.back(), parts)) refuse("the last axis must have ", parts, " elements");
      extents.pop_back();
    }
    requireWithin(std::ssize(extents), 0, kMaxRank, "the result's rank");
    outputs.emplace(type, ListView<Long>(extents));
  }

  void lower(const BoundCall& call) const override {
    if (call.output().isEmpty()) return;
    const Tensor dense = call.lowering.temporary(ShapeInfo(call.input(0).dataType(), call.input(0).extents()));
    call.lowering.copy(call.input(0), dense);
    const ShapeInfo shape(dataTypeFromNumber(call.as<Arguments>().i[0]), call.output().extents());
    call.lowering.copy({dense.buffer, dense.offset, dense.device, shape}, call.output());
  }

  Flow flow() const override { return Flow::Stopped; }
};

constexpr Long kHashBlock = 32;

/// Java's hash of a list, in 64 bits, for each row.
Expression hashesOfRows(const Expression& rows, Long length) {
  std::vector<Long> powers(length);
  uint64_t power = 1;
  for (Long k = length; k-- > 0; power *= 31) powers[k] = static_cast<Long>(power);
  return (rows.reshape({-1, length}) * integersBeside(rows, powers)).sum({1}) +
         integerBeside(rows, static_cast<Long>(power));
}

/// A float's bits as an integer, or else the integer itself.
Expression wordsOf(const Expression& x) {
  const DataType type = x.dataType();
  const Arguments asInteger{.i = {static_cast<Long>(type == DataType::DOUBLE ? DataType::INT64 : DataType::INT32)}};
  return (isFloat(type) ? call(formulaNamed("bitcast"), {x.as(computeType(type))}, asInteger) : x).as(DataType::INT64);
}

/// Hashes the elements in blocks, in C order. The blocks' hashes are hashed likewise until one is left.
Expression hashed(const ListCall& c) {
  Long length = ShapeInfo(c[0].dataType(), c.extents(0)).length();
  if (c[0].shape().length() == 0) return c.integer(0);
  Expression words = wordsOf(c[0]).reshape({-1});
  do {
    const Long whole = length / kHashBlock * kHashBlock;
    std::vector<Expression> parts;
    if (whole > 0) parts.push_back(hashesOfRows(between(words, 0, whole), kHashBlock));
    if (whole < length) parts.push_back(hashesOfRows(between(words, whole), length - whole));
    words = call(BuiltIn::concat, parts);
    length = divideUp(length, kHashBlock);
  } while (length > 1);
  return words.reshape({});
}

}  // namespace

std::vector<FormulaOp> defineBitFormulas() {
  return {
      listedFormula("cyclic_shift_bits", {2}, rotatedBits<true>),
      listedFormula("cyclic_rshift_bits", {2}, rotatedBits<false>),
      listedFormula("bits_hamming_distance", {2}, differingBits),
      listedFormula("hashcode", {1}, hashed),
      {new BitCast, true},
  };
}

}  // namespace sd::ops::nd4j
