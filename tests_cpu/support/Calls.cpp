#include "support/Calls.h"

#include <NativeOps.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

namespace sd::test {
namespace {

struct Tables {
  explicit Tables(const Arrays& arrays) : count(static_cast<int>(arrays.size())), buffers(2 * arrays.size()) {
    for (const NDArray& array : arrays) {
      buffers[shapes.size() + (array.device().isHost() ? 0 : count)] = array.buffer();
      shapes.push_back(const_cast<Long*>(array.shapeInfo()));
    }
  }

  int count;
  std::vector<Nd4jPointer> buffers;
  std::vector<Nd4jPointer> shapes;
};

template <class T>
int countOf(const std::vector<T>& items) {
  return static_cast<int>(items.size());
}

}  // namespace

int callWhereTheyAre(const std::string& op, const Arrays& inputs, const Arrays& outputs, Args args) {
  Tables in(inputs);
  Tables out(outputs);
  std::array<Nd4jPointer, 2> extra{nullptr, args.stream};
  return execCustomOp(extra.data(), ops::hashOpName(op), in.buffers.data(), in.shapes.data(), in.count,
                      out.buffers.data(), out.shapes.data(), out.count, args.t.data(), countOf(args.t), args.i.data(),
                      countOf(args.i), reinterpret_cast<bool*>(args.b.data()), countOf(args.b), args.inplace);
}

Arguments argumentsOf(const Args& args) {
  std::array<bool, 8> flags{};
  std::copy(args.b.begin(), args.b.end(), flags.begin());
  return {.t = args.t, .i = args.i, .b = std::span(flags).first(args.b.size())};
}

void exec(const std::string& op, const Arrays& inputs, const Arrays& outputs, const Args& args) {
  if (tryExec(op, inputs, outputs, args) != ND4J_STATUS_OK) throw std::runtime_error(lastErrorMessage());
}

Arrays outputsFor(const std::string& op, const Arrays& inputs, Args args) {
  Tables in(inputs);
  const std::unique_ptr<OpaqueShapeList, void (*)(Nd4jPointer)> shapes(
      calculateOutputShapes2(nullptr, ops::hashOpName(op), in.buffers.data(), in.shapes.data(), in.count, args.t.data(),
                             countOf(args.t), args.i.data(), countOf(args.i), reinterpret_cast<bool*>(args.b.data()),
                             countOf(args.b), nullptr, 0),
      &deleteShapeList);
  if (shapes == nullptr) throw std::runtime_error(lastErrorMessage());
  Arrays outputs;
  for (Long i = 0; i < getShapeListSize(shapes.get()); ++i) {
    outputs.push_back(NDArray::uninitialized(ShapeInfo(getShape(shapes.get(), i))));
    setValues(outputs.back(), {113});
  }
  return outputs;
}

Arrays evaluate(const std::string& op, const Arrays& inputs, const Args& args) {
  Arrays outputs = outputsFor(op, inputs, args);
  exec(op, inputs, outputs, args);
  return outputs;
}

void withThreads(int count, const std::function<void()>& body) {
  const std::shared_ptr<void> restore(nullptr, [before = maxThreads()](void* /*unused*/) { setMaxThreads(before); });
  setMaxThreads(count);
  SCOPED_TRACE(std::to_string(count) + " threads");
  body();
}

Value Random::magnitude(Value lowExponent, Value highExponent) { return std::exp2(uniform(lowExponent, highExponent)); }

Value Random::anyOf(DataType type) {
  if (type == DataType::BOOL) return chance(0.5) ? 1 : 0;
  if (isInteger(type)) {
    const __int128_t bits = engine_() >> between(64 - 8 * sizeOf(type), 63);
    return wrapTo(type, chance(0.3) ? -bits : bits);
  }
  const auto [digits, maxExponent] = formatOf(type);
  const Value size = std::min(magnitude(3 - maxExponent - digits, maxExponent), highestOf(type));
  return castTo(type, sign() * size);
}

NDArray inLayout(const NDArray& array, Layout layout, Random& random) {
  if (array.isEmpty()) return array;
  const int rank = array.rankOf();
  std::vector<int> fastestFirst(rank);
  std::iota(fastestFirst.rbegin(), fastestFirst.rend(), 0);
  if (layout == Layout::Fortran) std::reverse(fastestFirst.begin(), fastestFirst.end());
  const bool shuffled = layout == Layout::Shuffled;
  for (int i = 1; shuffled && i < rank; ++i) std::swap(fastestFirst[i], fastestFirst[random.between(0, i)]);

  Extents strides(rank);
  Long span = 1;
  Long first = 0;
  for (const int axis : fastestFirst) {
    const Long stride =
        span + (layout == Layout::Gapped || (shuffled && random.chance(0.3)) ? random.between(1, 3) : 0);
    const Long reach = stride * (array.sizeAt(axis) - 1);
    const bool reversed = layout == Layout::Reversed || (shuffled && random.chance(0.25));
    strides[axis] = reversed ? -stride : stride;
    first += reversed ? reach : 0;
    span += reach;
  }
  const Long size = sizeOf(array.dataType());
  const Long skew = layout == Layout::Unaligned ? 1 : 0;
  const auto memory = std::make_shared<std::vector<char>>(skew + span * size);
  NDArray copy(memory->data() + skew + first * size, ShapeInfo(array.dataType(), array.extents(), strides), memory);
  setValues(copy, valuesOf(array));
  return copy;
}

Arrays inLayout(const Arrays& arrays, Layout layout, Random& random) {
  Arrays copies;
  for (const NDArray& array : arrays) copies.push_back(inLayout(array, layout, random));
  return copies;
}

}  // namespace sd::test
