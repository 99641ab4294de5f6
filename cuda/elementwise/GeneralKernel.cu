// The general kernel: an interpreter that has the math of all element functors. It serves any layout, cast and sum,
// and a graph's fused stages.

#include "cuda/elementwise/SlotMath.h"
#include "cuda/elementwise/Sums.h"
#include "loops/shards/AllShards-inl.h"

namespace sd::cuda {
namespace {

template <class Functor, bool Built>
struct FunctorRow {
  using Math = typename Unreversed<Functor>::type;
  static constexpr bool kRuns = Built && Functor::kKind == FunctorKind::Element;
};

#define SD_ROW(FUNCTOR, OP) FunctorRow<device::FUNCTOR, NOT_EXCLUDED(OP_##OP) != 0>,
#define SD_SHARD_ROWS(SHARD) device::TypeList<SD_FUNCTORS_OF(SHARD, SD_ROW) void>,
/// A list of rows for each shard. Each list ends with void.
using FunctorRows = device::TypeList<SD_SHARDS(SD_SHARD_ROWS) void>;
#undef SD_SHARD_ROWS
#undef SD_ROW

/// Calls `visit(std::type_identity<T>)` for the list's type at `index`. The compiler makes a switch of it.
template <class... T, class Visit>
SD_DEVICE void visitAt(int index, device::TypeList<T...> /*list*/, Visit visit) {
  int place = 0;
  const auto visitIfChosen = [&]<class One>(std::type_identity<One> one) {
    if constexpr (!std::is_void_v<One>) {
      if (index == place++) return visit(one), true;
    }
    return false;
  };
  (visitIfChosen(std::type_identity<T>()) || ...);
}

template <class Functor, class... T>
SD_DEVICE void runInType(const Instruction& instruction, const Batch& batch, device::TypeList<T...> /*computeTypes*/) {
  const auto run = [&]<class Step, class U>(std::type_identity<Step>, std::type_identity<U>) {
    runStep<Step, U>(instruction.inputs, instruction.outputs, batch.launch.attributes.data() + instruction.index,
                     batch.record, batch.groups);
  };
  const auto runIfIn = [&]<class U>(std::type_identity<U> type) {
    if constexpr (device::kComputesIn<Functor, U>) {
      constexpr auto kType = static_cast<uint8_t>(kDataTypeOf<U>);
      if (instruction.type != kType) return false;
      if constexpr (std::floating_point<U> && device::kDifferentiable<Functor>) {
        if (instruction.kind == Instruction::Kind::Gradients)
          return run(std::type_identity<AllGradients<Functor>>(), type), true;
      }
      return run(std::type_identity<device::Forward<Functor>>(), type), true;
    }
    return false;
  };
  (runIfIn(std::type_identity<T>()) || ...);
}

SD_DEVICE void runFunctor(const Instruction& instruction, const Batch& batch) {
  const FunctorId functor{instruction.detail};
  visitAt(shardOf(functor), FunctorRows(), [&]<class Rows>(std::type_identity<Rows>) {
    visitAt(indexOf(functor), Rows(), [&]<class Row>(std::type_identity<Row>) {
      if constexpr (Row::kRuns) runInType<typename Row::Math>(instruction, batch, device::ComputeTypes());
    });
  });
}

/// Runs a Cast, a Divide or a Store: the instructions that also serve finished sums.
SD_DEVICE void runTransfer(const Instruction& instruction, const Batch& batch) {
  const Slot input = instruction.inputs[0];
  const Slot output = instruction.outputs[0];
  if (instruction.kind == Instruction::Kind::Store) return batch.store(batch.launch.operands[instruction.index], input);
  if (instruction.kind == Instruction::Kind::Cast)
    return castSlot(DataType{instruction.type}, DataType{instruction.detail}, input, output, batch.record,
                    batch.groups);
  const double divisor = batch.launch.attributes[instruction.index];
  mapSlot<double, double>(input, output, batch.record, batch.groups, [=](double value) { return value / divisor; });
}

SD_DEVICE void runInstruction(const Instruction& instruction, const Batch& batch) {
  if (instruction.kind <= Instruction::Kind::Gradients) return runFunctor(instruction, batch);
  if (instruction.kind != Instruction::Kind::Accumulate) return runTransfer(instruction, batch);
  const Sums sums(batch.launch, batch.record);
  const DataType type{instruction.type};
  if (type == DataType::FLOAT32) return sums.accumulate<float>(instruction.index, instruction.inputs[0], batch);
  if (type == DataType::DOUBLE) return sums.accumulate<double>(instruction.index, instruction.inputs[0], batch);
  sums.accumulate<uint64_t>(instruction.index, instruction.inputs[0], batch);
}

SD_DEVICE void loadUniforms(const GeneralLaunch& launch) {
  if (launch.uniformCount == 0) return;
  if (const auto thread = static_cast<int>(threadIdx.x); thread < launch.uniformCount) {
    const Uniform& uniform = launch.uniforms[thread];
    visitSize(uniform.size, [&]<class Bits>(std::type_identity<Bits>) {
      const Bits bits = uniform.data == nullptr ? static_cast<Bits>(uniform.bits) : elementOf<Bits>(uniform.data, 0);
      inSharedMemory<Pack<Bits, kGroupLength>>(thread * kGroupBytes) =
          Pack<Bits, kGroupLength>::of([=](int /*i*/) { return bits; });
    });
  }
  __syncthreads();
}

/// A block's place among the blocks.
struct Tile {
  uint32_t outer;
  uint32_t inner;

  SD_DEVICE explicit Tile(const GeneralLaunch& launch)
      : outer(launch.byInnerBlocks.divide(blockIdx.x)), inner(blockIdx.x - outer * launch.innerBlocks) {}

  /// With no groups yet.
  SD_DEVICE Batch firstBatch(const GeneralLaunch& launch) const {
    const int innerSpan = launch.lanes() * (launch.stepsAlongInner ? launch.steps : 1);
    const int outerSpan = launch.rows() * (launch.stepsAlongInner ? 1 : launch.steps);
    return {launch,
            launch.uniformCount * kGroupBytes + threadIdx.x * launch.recordBytes,
            (Long{inner} * innerSpan + (threadIdx.x & (launch.lanes() - 1))) * kGroupLength,
            Long{outer} * outerSpan + (threadIdx.x >> launch.laneBits),
            launch.innerLength,
            0};
  }
};

}  // namespace

struct GeneralKernel {
  using Argument = GeneralLaunch;
  /// Six blocks then fit on a multiprocessor.
  static constexpr int kRegisters = 80;

  SD_DEVICE static void run(const GeneralLaunch& launch) {
    loadUniforms(launch);
    Batch batch = Tile(launch).firstBatch(launch);
    Sums(launch, batch.record).clear();
    SD_ROLLED for (int left = stepsInside(batch); left > 0; left -= batch.groups) {
      batch.groups = std::min(left, launch.batch);
      batch.loadInputs();
      SD_ROLLED for (int i = 0; i < launch.batchInstructions; ++i) runInstruction(launch.instructions[i], batch);
      batch.inner += batch.groups * batch.innerStep();
      batch.outer += batch.groups * batch.outerStep();
    }
    if (launch.summing != Summing::None) storeSums(launch);
  }

 private:
  /// How many of the thread's steps lie inside the arrays.
  SD_DEVICE static int stepsInside(const Batch& first) {
    const GeneralLaunch& launch = first.launch;
    if (first.inner >= launch.innerLength || first.outer >= launch.outerLength) return 0;
    const Long left = launch.stepsAlongInner ? launch.innerLength - first.inner : launch.outerLength - first.outer;
    const int stepBits = std::countr_zero(static_cast<unsigned>(first.innerStep() + first.outerStep()));
    return static_cast<int>(std::min<Long>(((left - 1) >> stepBits) + 1, launch.steps));
  }

  SD_DEVICE static void storeSums(const GeneralLaunch& launch) {
    const Tile tile(launch);
    Batch totals = tile.firstBatch(launch);
    const bool overInner = launch.summing == Summing::OverInner;
    const bool hasTotals =
        Sums(launch, totals.record).finish(overInner ? tile.outer : tile.inner, overInner ? tile.inner : tile.outer);
    (overInner ? totals.inner : totals.outer) = 0;
    if (!hasTotals || totals.inner >= launch.innerLength || totals.outer >= launch.outerLength) return;
    if (overInner) totals.innerEnd = 1;
    totals.groups = 1;
    SD_ROLLED for (int i = launch.batchInstructions; i < launch.allInstructions; ++i)
        runTransfer(launch.instructions[i], totals);
  }
};

void launchGeneral(Long blocks, const GeneralLaunch& argument) {
  // A kernel must ask for more shared memory than this. Every GPU since sm_80 has twice as much.
  constexpr int kUsualSharedBytes = 48 << 10;
  if (argument.sharedBytes() > kUsualSharedBytes) {
    check(
        cudaFuncSetAttribute(entry<GeneralKernel>, cudaFuncAttributeMaxDynamicSharedMemorySize, 2 * kUsualSharedBytes),
        "get shared memory");
  }
  clearCounters(argument.counters, blocks / argument.parts * argument.countersPerTile);
  launch<GeneralKernel>({blocks, kGeneralThreads, argument.sharedBytes()}, argument);
}

}  // namespace sd::cuda
