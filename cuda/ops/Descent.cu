// An optimiser's step on a GPU. Two kernels go over a table of arrays, a block for each chunk of one. The first
// measures them, and its very last block gives the ruling. The second moves the variables, unless that objects.

#include "loops/kernels/Descent.h"

#include "cuda/kernels/Pack.h"
#include "cuda/kernels/Team.h"
#include "cuda/runtime/GpuKernel.h"
#include "libnd4j/Memory.h"
#include "loops/math/Moments-inl.h"
#include "loops/math/Updaters-inl.h"

namespace sd::cuda {
namespace {

constexpr int kChunkSteps = 16;
constexpr Long kChunk = kChunkSteps * kBlockThreads;

/// Its last word is the plain sum, which the loss needs.
using Squares = device::RangedSquares<4>;
using Measure = Squares::State<device::Scalar<double>>;

/// The loss, which comes first and counts as a gradient, or a variable.
struct DescentEntry {
  std::array<std::byte*, Descent::kVariableOperands> arrays;
  Descent::Variable variable;
  /// Among the chunks of all entries. An empty array has one too.
  Long firstChunk;

  SD_HOST_DEVICE Long chunks() const { return std::max<Long>(divideUp(variable.elements.length, kChunk), 1); }
};

/// Some of the entries, as many as fit in a launch.
struct DescentLaunch {
  static constexpr int kMostEntries = 128;

  int firstEntry;
  int count;
  int allEntries;
  DataType lossType;
  double clipNorm;
  const uint64_t* verdicts;
  Long verdictWords;
  Ruling* ruling;
  /// Scratch memory: a measure for each chunk, facts and a counter for each entry, and then a counter of entries.
  Measure* measures;
  GradientFacts* facts;
  uint32_t* counters;
  std::array<DescentEntry, kMostEntries> entries;

  SD_DEVICE Long chunk() const { return entries[0].firstChunk + blockIdx.x; }

  /// The place of the block's entry in this launch.
  SD_DEVICE int place() const {
    int found = 0;
    for (int step = kMostEntries / 2; step > 0; step /= 2) {
      if (found + step < count && entries[found + step].firstChunk <= chunk()) found += step;
    }
    return found;
  }

  /// The thread's first element. Its others follow a block's width apart.
  SD_DEVICE Long firstElement(const DescentEntry& entry) const {
    return (chunk() - entry.firstChunk) * kChunk + threadIdx.x;
  }
};

template <class Visit>
SD_DEVICE void visitFloat(DataType type, Visit visit) {
  visitType(type, [&]<class Stored>(std::type_identity<Stored> stored) {
    if constexpr (std::floating_point<ComputeOf<Stored>>) visit(stored);
  });
}

SD_HOST_DEVICE constexpr TeamShape wholeBlock() { return {std::countr_zero(unsigned{kBlockThreads}), 0}; }

/// Merges `termOf(i)` for each i below `count`, and gives all the block's threads the result.
template <class State, class TermOf, class Merge>
SD_DEVICE State foldInBlock(Long count, State state, TermOf termOf, Merge merge) {
  SD_ROLLED for (Long i = threadIdx.x; i < count; i += kBlockThreads) state = merge(state, termOf(i));
  return Team(wholeBlock()).combine(state, merge);
}

struct MeasureGradients {
  using Argument = DescentLaunch;
  static constexpr int kRegisters = 64;

  SD_DEVICE static void run(const DescentLaunch& launch) {
    const int place = launch.place();
    const DescentEntry& entry = launch.entries[place];
    const auto merge = [](const Measure& a, const Measure& b) { return Squares::combine(a, b); };
    Measure measure = Team(wholeBlock()).combine(measureOwn(launch, entry), merge);
    const int number = launch.firstEntry + place;
    if (entry.chunks() > 1) {
      if (threadIdx.x == 0) elementOf<Measure>(launch.measures, launch.chunk()) = measure;
      if (!arrivesLast(launch.counters + number, entry.chunks())) return;
      const auto chunkAt = [&](Long i) { return elementOf<Measure>(launch.measures, entry.firstChunk + i); };
      measure = foldInBlock(entry.chunks(), Squares::identity<device::Scalar<double>>(), chunkAt, merge);
    }
    if (threadIdx.x == 0) {
      const auto [squares, unit] = Squares::totalOf(measure);
      const double root = std::sqrt(squares.value);
      const Norm norm{number == 0 ? measure[3].value : root * unit.value, root * (unit.value * Norm::kShrink)};
      elementOf<GradientFacts>(launch.facts, number) = {norm, entry.variable.limit};
    }
    if (arrivesLast(launch.counters + launch.allEntries, launch.allEntries)) rule(launch);
  }

 private:
  SD_DEVICE static Measure measureOwn(const DescentLaunch& launch, const DescentEntry& entry) {
    Measure measure = Squares::identity<device::Scalar<double>>();
    const Long first = launch.firstElement(entry);
    visitFloat(entry.variable.elements.type, [&]<class Stored>(std::type_identity<Stored>) {
      std::array<Stored, kChunkSteps> loaded{};
      SD_UNROLLED for (int i = 0; i < kChunkSteps; ++i) {
        const Long element = first + i * kBlockThreads;
        if (element < entry.variable.elements.length)
          loaded[i] = elementOf<Stored>(entry.arrays[Descent::kGradient], element);
      }
      SD_UNROLLED for (const Stored element : loaded) {
        const device::Scalar<double> x = convert<double>(element);
        // Float64 holds the square of any narrower float.
        measure = Squares::combine(measure, sizeof(Stored) == 8 ? Squares::start(x, x) : Measure{-0.0, x * x, -0.0, x});
      }
    });
    return measure;
  }

  SD_DEVICE static void rule(const DescentLaunch& launch) {
    const auto factsAt = [&](int entry) { return elementOf<GradientFacts>(launch.facts, entry); };
    const auto overVariables = [&](auto none, auto termOf, auto merge) {
      return foldInBlock(
          launch.allEntries - 1, none, [&](Long i) { return termOf(static_cast<int>(i)); }, merge);
    };
    double loss = factsAt(0).norm.value;
    if (launch.lossType != DataType::DOUBLE) loss = static_cast<float>(loss);
    Ruling ruling = ruleOn(
        loss, launch.clipNorm, [&](int variable) { return factsAt(variable + 1); }, overVariables);
    const auto verdictAt = [&](Long i) { return elementOf<uint64_t>(launch.verdicts, i); };
    if (foldInBlock(launch.verdictWords, uint64_t{0}, verdictAt, [](uint64_t a, uint64_t b) { return a | b; }) != 0)
      ruling.objection = Ruling::Objection::FailedCheck;
    if (threadIdx.x == 0) inGlobalMemory<Ruling>(launch.ruling) = ruling;
  }
};

/// UpdateRules.h's steps on one element.
template <class T>
struct ElementSteps {
  using V = device::Scalar<T>;

  std::array<V, 4> outputs;

  SD_LANES V step(UpdateStep which, int output, V x, V y, double first, double second) {
    if (which == UpdateStep::Blend) return outputs[output] = device::Blend::apply<V>(x, y, first, second);
    if (which == UpdateStep::OverRoot) return outputs[output] = device::OverRoot::apply<V>(x, y, first, second);
    return outputs[output] = device::BlendWithSquare::apply<V>(x, y, first, second);
  }
};

struct MoveVariables {
  using Argument = DescentLaunch;
  static constexpr int kRegisters = 80;
  /// The elements whose loads a thread has in flight at once.
  static constexpr int kBatch = 4;

  SD_DEVICE static void run(const DescentLaunch& launch) {
    const Ruling ruling = inGlobalMemory<Ruling>(launch.ruling);
    const int place = launch.place();
    if (ruling.objection != Ruling::Objection::None || launch.firstEntry + place == 0) return;
    const DescentEntry& entry = launch.entries[place];
    visitFloat(entry.variable.elements.type, [&]<class Stored>(std::type_identity<Stored>) {
      SD_ROLLED for (int step = 0; step < kChunkSteps; step += kBatch)
          move<Stored>(entry, ruling, launch.firstElement(entry) + step * kBlockThreads);
    });
  }

 private:
  template <class Stored>
  SD_DEVICE static void move(const DescentEntry& entry, const Ruling& ruling, Long first) {
    using T = ComputeOf<Stored>;
    using V = device::Scalar<T>;
    struct Loaded {
      Stored g, variable;
      T master, mean, square;
    };
    const auto& [gradients, variables, masters, means, squares] = entry.arrays;
    const UpdateRule& rule = entry.variable.rule;
    std::array<Loaded, kBatch> batch{};
    SD_UNROLLED for (int i = 0; i < kBatch; ++i) {
      const Long at = first + i * kBlockThreads;
      if (at >= entry.variable.elements.length) break;
      batch[i] = {elementOf<Stored>(gradients, at), elementOf<Stored>(variables, at),
                  HalfFloat<Stored> ? elementOf<T>(masters, at) : 0, rule.moments > 0 ? elementOf<T>(means, at) : 0,
                  rule.moments > 1 ? elementOf<T>(squares, at) : 0};
    }
    SD_UNROLLED for (int i = 0; i < kBatch; ++i) {
      const Long at = first + i * kBlockThreads;
      if (at >= entry.variable.elements.length) break;
      const Loaded& own = batch[i];
      // An element that the program has set since the last step starts afresh.
      const T variable = convert<T>(own.variable);
      const V target = HalfFloat<Stored> && convert<T>(convert<Stored>(own.master)) == variable ? own.master : variable;
      ElementSteps<T> steps{{0, own.square, own.mean, target}};
      const V g = V(convert<T>(own.g)) * ruling.root * ruling.root;
      rule.apply(steps, g, V(own.square), V(own.mean), target, ruling.share);
      elementOf<Stored>(variables, at) = convert<Stored>(steps.outputs[kNewTarget].value);
      if (HalfFloat<Stored>) elementOf<T>(masters, at) = steps.outputs[kNewTarget].value;
      if (rule.moments > 0) elementOf<T>(means, at) = steps.outputs[kNewMean].value;
      if (rule.moments > 1) elementOf<T>(squares, at) = steps.outputs[kNewSquare].value;
    }
  }
};

class GpuDescent final : public GpuKernel {
 public:
  GpuDescent(const Descent& kernel, const Operands& operands) : GpuKernel(operands), kernel_(kernel) {
    addEntry({kernel.loss, {}, 0});
    for (const Descent::Variable& variable : kernel.variables) addEntry(variable);
    scratchBytes = countersOffset() + (std::ssize(entries_) + 1) * Long{sizeof(uint32_t)};
  }

 private:
  void addEntry(const Descent::Variable& variable) {
    chunks_ += entries_.emplace_back(DescentEntry{{}, variable, chunks_}).chunks();
  }

  Long factsOffset() const { return chunks_ * Long{sizeof(Measure)}; }
  Long countersOffset() const { return factsOffset() + std::ssize(entries_) * Long{sizeof(GradientFacts)}; }

  void queue(const Bindings& bindings) const override {
    const auto count = static_cast<int>(entries_.size());
    DescentLaunch launch{0,
                         0,
                         count,
                         kernel_.loss.type,
                         kernel_.clipNorm,
                         bindings.at<uint64_t>(Descent::kVerdicts),
                         kernel_.verdictBytes / Long{sizeof(uint64_t)},
                         bindings.at<Ruling>(Descent::kRuling),
                         reinterpret_cast<Measure*>(bindings.scratch),
                         reinterpret_cast<GradientFacts*>(bindings.scratch + factsOffset()),
                         reinterpret_cast<uint32_t*>(bindings.scratch + countersOffset()),
                         {}};
    clearCounters(launch.counters, count + 1);
    queueOverEntries<MeasureGradients>(launch, bindings);
    queueOverEntries<MoveVariables>(launch, bindings);
  }

  template <class Kernel>
  void queueOverEntries(DescentLaunch& part, const Bindings& bindings) const {
    for (part.firstEntry = 0; part.firstEntry < part.allEntries; part.firstEntry += part.count) {
      part.count = std::min(part.allEntries - part.firstEntry, DescentLaunch::kMostEntries);
      for (int place = 0; place < part.count; ++place) {
        const int number = part.firstEntry + place;
        DescentEntry& entry = part.entries[place] = entries_[number];
        if (number == 0) {
          entry.arrays[Descent::kGradient] = bindings.operands[Descent::kLoss];
        } else {
          const int first = Descent::kSharedOperands + (number - 1) * Descent::kVariableOperands;
          std::ranges::copy(bindings.operands.subspan(first, Descent::kVariableOperands), entry.arrays.begin());
        }
      }
      const DescentEntry& last = part.entries[part.count - 1];
      const Long blocks = last.firstChunk + last.chunks() - part.entries[0].firstChunk;
      cuda::launch<Kernel>(wholeBlock().grid(blocks), part);
    }
  }

  Descent kernel_;
  std::vector<DescentEntry> entries_;
  Long chunks_ = 0;
};

const GpuRegistration<Descent, GpuDescent> kDescent;

}  // namespace
}  // namespace sd::cuda
