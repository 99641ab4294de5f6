// The sanitizers see the CPU's shared loops. Each test gives a loop a bad operand, and expects a report from that loop.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include "support/Calls.h"

namespace sd::test {
namespace {

/// Has AddressSanitizer report any access to `count` elements of a dense float32 array, from `first` on.
void poison(const NDArray& array, Long first, Long count) {
  using Poison = void (*)(const void*, size_t);
  reinterpret_cast<Poison>(dlsym(RTLD_DEFAULT, "__asan_poison_memory_region"))(array.bufferAsT<float>() + first,
                                                                               count * sizeof(float));
}

TEST(SanitizedLoops, ReportAStrayRead) {
  struct Case {
    const char* op;
    std::vector<Extents> shapes;
    Args args;
    /// The first of two poisoned elements in the first input.
    Long first;
    /// What the report's stack must hold.
    const char* frames;
    const char* why;
  };
  const std::vector<Case> cases{
      {"Pow", {{256}, {256}}, {}, 100, "vectorLoop", "a loop in stages"},
      // A call of memmove is checked even in code that is not instrumented, so the first frame must be the loop's.
      {"sqrt", {{66}}, {}, 64, "#0 [^\n]*(sd::N_|/loops/|/include/c\\+\\+/)", "a padded tail"},
      {"multiply", {{40, 64}, {40, 1}}, {}, 100, "(runRows|vectorLoop)", "an unpacked loop"},
      {"reduce_variance", {{4, 64}}, {.i = {1}}, 100, "runPart", "a reducer"},
      {"cumsum", {{4, 64}}, {.i = {0, 0, 1}}, 100, "runPart", "a scan"},
      {"standardize", {{4, 64}}, {.i = {1}}, 100, "runPart", "a norm"},
      {"softmax", {{1, 66}}, {.i = {1}}, 64, "runPart", "the masked end of a row"},
  };
  for (const Case& c : cases) {
    Arrays inputs;
    for (const Extents& shape : c.shapes) inputs.push_back(arrayOf(DataType::FLOAT32, shape, {1.25, 2.75, 0.3}));
    const auto call = [&] {
      poison(inputs[0], c.first, 2);
      evaluate(c.op, inputs, c.args);
    };
    EXPECT_DEATH(call(), std::string("AddressSanitizer.*READ of size.*") + c.frames) << c.why;
  }
}

TEST(SanitizedLoops, ReportAMisalignedRead) {
  const NDArray x = arrayOf(DataType::FLOAT32, {256}, {1.5});
  const InnerLoop loop = BroadcastOpsTuple::Pow().kernelsFor(x, x).forward[DataType::FLOAT32];
  const std::array<const void*, 2> inputs{static_cast<const char*>(x.buffer()) + 1, x.buffer()};
  const NDArray z = x.dup();
  const std::array<void*, 2> outputs{z.buffer(), nullptr};
  EXPECT_DEATH(loop(inputs.data(), outputs.data(), 128), "loops/.*misaligned address");
}

}  // namespace
}  // namespace sd::test
