// Calls ops as a C client does, on each instruction set and in many memory layouts.
#pragma once

#include <functional>
#include <random>

#include "support/Values.h"

namespace sd::test {

using Arrays = std::vector<NDArray>;

struct Args {
  std::vector<double> t = {};
  std::vector<Long> i = {};
  std::vector<char> b = {};
  bool inplace = false;
  /// The address of a cudaStream_t.
  void* stream = nullptr;
};

Arguments argumentsOf(const Args& args);

/// execCustomOp's status.
int callWhereTheyAre(const std::string& op, const Arrays& inputs, const Arrays& outputs, Args args = {});

/// Likewise for host arrays, on the back end under test.
int tryExec(const std::string& op, const Arrays& inputs, const Arrays& outputs, const Args& args = {});

/// Throws the library's message if the call is refused.
void exec(const std::string& op, const Arrays& inputs, const Arrays& outputs, const Args& args = {});

/// Arrays of the shapes that calculateOutputShapes2 reports, holding a value that tests do not expect.
Arrays outputsFor(const std::string& op, const Arrays& inputs, Args args = {});

Arrays evaluate(const std::string& op, const Arrays& inputs, const Args& args = {});

/// Runs `body` once on each instruction set that this machine has, or on the best if SD_TEST_BEST_ONLY is set.
void forEachInstructionSet(const std::function<void()>& body);

/// The instruction set in use, or "CUDA".
std::string testedKernels();

/// Runs `body` with calls limited to this many threads.
void withThreads(int count, const std::function<void()>& body);

/// A fixed sequence for each seed.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  /// From `low` to `high`, both included.
  Long between(Long low, Long high) {
    return low + static_cast<Long>(engine_() % static_cast<uint64_t>(high - low + 1));
  }
  Value uniform(Value low, Value high) { return low + (high - low) * static_cast<Value>(engine_()) * 0x1p-64L; }
  bool chance(double probability) { return uniform(0, 1) < probability; }
  Value sign() { return chance(0.5) ? 1 : -1; }
  /// Positive, with an evenly spread exponent.
  Value magnitude(Value lowExponent, Value highExponent);
  /// Any finite value of the type; floats are spread evenly over the exponents, and integers over the bit widths.
  Value anyOf(DataType type);

  template <class Items>
  auto pick(const Items& items) {
    return *(items.begin() + between(0, static_cast<Long>(items.size()) - 1));
  }
  template <class T>
  T pick(std::initializer_list<T> items) {
    return pick<std::initializer_list<T>>(items);
  }

 private:
  std::mt19937_64 engine_;
};

enum class Layout { C, Fortran, Reversed, Gapped, Unaligned, Shuffled };
inline constexpr std::array kLayouts{Layout::C,      Layout::Fortran,   Layout::Reversed,
                                     Layout::Gapped, Layout::Unaligned, Layout::Shuffled};

/// The same values in new memory of just the size needed, so that a sanitizer sees any access outside.
NDArray inLayout(const NDArray& array, Layout layout, Random& random);
Arrays inLayout(const Arrays& arrays, Layout layout, Random& random);

}  // namespace sd::test
