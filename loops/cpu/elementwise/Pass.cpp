#include "loops/cpu/elementwise/Pass.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "libnd4j/Memory.h"
#include "loops/cpu/elementwise/Prefetch.h"

namespace sd::cpu {
namespace {

/// Returns the offset of `bytes` more bytes.
Long reserve(Long& total, Long bytes) {
  const Long offset = total;
  total += roundUp(bytes, kCacheLine);
  return offset;
}

/// The loops prefetch along a row, which leaves out its start.
void prefetchStart(const std::byte* row, Long bytes) {
  for (Long at = 0; at < std::min(bytes, kPrefetchBytes); at += kCacheLine) __builtin_prefetch(row + at);
}

int twinOf(const LoopNest& nest, size_t input) {
  const LoopOperand& own = nest.operands()[input];
  for (size_t i = 0; i < input; ++i) {
    const LoopOperand& other = nest.operands()[i];
    if (other.buffer == own.buffer && other.start == own.start && other.type == own.type && other.via == own.via &&
        other.loopType == own.loopType &&
        std::equal(own.strides.begin(), own.strides.begin() + nest.rank, other.strides.begin())) {
      return static_cast<int>(i);
    }
  }
  return -1;
}

}  // namespace

Pass::Pass(const TileWork& work, const LoopNest& nest)
    : work_(work),
      nest_(nest),
      schedule_(nest, work.cost, work.elementSize, work.unpackedLoop != nullptr),
      operands_(nest.operands().size()),
      blockCount_(work.program == nullptr ? kMaxOperands : nest.operands().size() + work.program->temporaries) {
  states_ = reserve(workerBytes_, std::ssize(nest.operands()) * Long{sizeof(OperandState)});
  blocks_ = reserve(workerBytes_, static_cast<Long>(blockCount_) * Long{sizeof(void*)});
  if (work.program != nullptr) {
    temporaryBytes_ = std::min(BlockProgram::kBlockBytes, roundUp(schedule_.tileLength * work.elementSize, kCacheLine));
    temporaries_ = reserve(workerBytes_, work.program->temporaries * temporaryBytes_);
  }
  bool needsSpares = false;
  for (size_t i = 0; i < nest.operands().size(); ++i) {
    const LoopOperand& given = nest.operands()[i];
    const bool input = i < nest.inputs().size();
    const DataType blockType = given.loopType;
    Operand& operand = operands_[i];
    // A program loads each array once already, and may have thousands.
    operand.twin = input && work.program == nullptr ? twinOf(nest, i) : -1;
    operand.block = -1;
    operand.merges = 0;
    if (schedule_.unpacked || given.uniform) continue;

    operand.route.prepare(given, input ? Direction::In : Direction::Out, given.summed ? sumType(blockType) : blockType,
                          nest, schedule_);
    const bool direct = byRows() ? isDirect(given) : operand.route.isDirect() && !given.summed;
    const Long blockBytes = schedule_.tileLength * sizeOf(blockType) + kBlockSlack;
    if (!direct) operand.block = operand.twin >= 0 ? operands_[operand.twin].block : reserve(workerBytes_, blockBytes);
    needsSpares = needsSpares || given.summed || operand.route.needsSpares();
    if (!given.summed) continue;

    operand.termSummers = &summersFor(blockType);
    operand.sumSummers = &summersFor(sumType(blockType));
    operand.sums = schedule_.sumLayout(given);
    const Long bytes = operand.sums.length * kSumSize;
    if (operand.sums.parts == 1) {
      operand.accumulator = reserve(workerBytes_, bytes);
    } else {
      operand.accumulator = reserve(sharedBytes_, bytes * schedule_.chunkCount);
      operand.merges = schedule_.chunkCount / operand.sums.parts;
      mergeCount_ += operand.merges;
    }
  }
  const size_t last = nest.operands().size() - 1;
  work_.streams = work.streams && operands_[last].block < 0 && (schedule_.unpacked || !(byRows() || work.copies())) &&
                  schedule_.startsOnMultiples(nest.operands()[last], kStreamingAlignment);
  if (needsSpares) {
    for (Long& spare : spares_) spare = reserve(workerBytes_, schedule_.tileLength * kSumSize + kBlockSlack);
  }
}

struct Pass::Worker::Tile {
  /// Its place within the chunk, in tiles.
  PerAxis index;
  /// Its first element within the nest, and its extents, in elements.
  PerAxis start;
  PerAxis extents;
  Long length;
  /// A bit for each axis on which it is shorter than a full tile.
  uint32_t shortAxes;
};

std::byte* Pass::Worker::firstOf(const Tile& tile, const LoopOperand& operand) const {
  Long offset = operand.shift;
  for (int axis = 0; axis < pass_.nest_.rank; ++axis) offset += tile.start[axis] * operand.strides[axis];
  return addresses_[operand.index] + offset;
}

Pass::Worker::Worker(const Pass& pass, std::byte* const* addresses, std::byte* shared, std::byte* own)
    : pass_(pass),
      addresses_(addresses),
      shared_(shared),
      own_(own),
      spares_{own + pass.spares_[0], own + pass.spares_[1]},
      states_(reinterpret_cast<OperandState*>(own + pass.states_)),
      blocks_(reinterpret_cast<void**>(own + pass.blocks_)) {
  const size_t operands = pass.nest_.operands().size();
  std::uninitialized_value_construct_n(states_, operands);
  std::uninitialized_value_construct_n(blocks_, pass.blockCount_);
  if (const size_t inputs = pass.nest_.inputs().size(); pass.work_.loop != nullptr && inputs < kMaxInputs)
    blocks_[inputs] = const_cast<Attributes*>(pass.work_.attributes);
  for (int i = 0; pass.work_.program != nullptr && i < pass.work_.program->temporaries; ++i) {
    blocks_[operands + i] = own + pass.temporaries_ + i * pass.temporaryBytes_;
  }
}

/// Visits the chunk's tiles, axis 0 the fastest. Given a summed output, it visits that output's tiles instead.
template <class Visit>
void Pass::Worker::forEachTile(const Chunk& chunk, const LoopOperand* keptBy, Visit visit) const {
  const LoopNest& nest = pass_.nest_;
  const PerAxis& full = pass_.schedule_.tile;
  const auto isKept = [&](int axis) { return keptBy == nullptr || keptBy->strides[axis] != 0; };
  Tile tile;
  std::fill_n(tile.index.begin(), nest.rank, 0);
  for (int carry = 0; carry < nest.rank;) {
    tile.length = 1;
    tile.shortAxes = 0;
    for (int axis = 0; axis < nest.rank; ++axis) {
      tile.start[axis] = (chunk.first[axis] + tile.index[axis]) * full[axis];
      tile.extents[axis] = isKept(axis) ? std::min(full[axis], nest.extents[axis] - tile.start[axis]) : 1;
      tile.length *= tile.extents[axis];
      tile.shortAxes |= static_cast<uint32_t>(tile.extents[axis] != full[axis]) << axis;
    }
    visit(tile);
    for (carry = 0; carry < nest.rank && (!isKept(carry) || ++tile.index[carry] == chunk.count[carry]); ++carry) {
      tile.index[carry] = 0;
    }
  }
}

void Pass::Worker::runChunk(Long index) {
  const auto operands = pass_.nest_.operands();
  const auto count = static_cast<int>(operands.size());
  for (int i = 0; i < count; ++i) {
    if (!operands[i].summed) continue;
    const Operand& operand = pass_.operands_[i];
    const Long bytes = operand.sums.length * kSumSize;
    states_[i].accumulator = operand.sums.parts == 1 ? own_ + operand.accumulator
                                                     : shared_ + operand.accumulator +
                                                           pass_.schedule_.accumulatorIndex(operands[i], index) * bytes;
    std::memset(states_[i].accumulator, 0, bytes);
  }
  const Chunk chunk = pass_.schedule_.chunk(index);
  forEachTile(chunk, nullptr, [this](const Tile& tile) { runTile(tile); });
  for (int i = 0; i < count; ++i) {
    if (operands[i].summed && pass_.operands_[i].sums.parts == 1) writeSums(i, chunk, states_[i].accumulator);
  }
}

void Pass::Worker::merge(Long task) {
  int index = 0;
  for (; task >= pass_.operands_[index].merges; ++index) task -= pass_.operands_[index].merges;
  const Operand& operand = pass_.operands_[index];
  std::byte* sums = shared_ + operand.accumulator + task * operand.sums.parts * operand.sums.length * kSumSize;
  operand.sumSummers->sumRows(sums, 1, operand.sums.parts, operand.sums.length, sums);
  const Schedule& schedule = pass_.schedule_;
  writeSums(index, schedule.chunk(schedule.leadingChunk(pass_.nest_.operands()[index], task)), sums);
}

void* Pass::Worker::loadInput(int operand, const Tile& tile) {
  const Operand& input = pass_.operands_[operand];
  if (input.twin >= 0) return blocks_[input.twin];
  std::byte* first = firstOf(tile, pass_.nest_.operands()[operand]);
  if (input.block < 0) return first;
  OperandState& state = states_[operand];
  if (state.packedFirst != first || state.packedShortAxes != tile.shortAxes) {
    input.route.load(first, tile.extents, tile.length, own_ + input.block, spares_);
    state.packedFirst = first;
    state.packedShortAxes = tile.shortAxes;
  }
  return own_ + input.block;
}

void Pass::Worker::runTile(const Tile& tile) {
  const LoopNest& nest = pass_.nest_;
  const auto inputCount = static_cast<int>(nest.inputs().size());
  const auto operandCount = static_cast<int>(nest.operands().size());
  for (int i = 0; i < inputCount; ++i) blocks_[i] = loadInput(i, tile);
  for (int i = inputCount; i < operandCount; ++i) {
    const Long block = pass_.operands_[i].block;
    blocks_[nest.operands()[i].slot] = block < 0 ? firstOf(tile, nest.operands()[i]) : own_ + block;
  }

  if (pass_.schedule_.unpacked || pass_.work_.streams) return callUnpackedLoop(tile);
  const bool copies = pass_.work_.copies();
  if (pass_.byRows()) {
    computeRows(tile);
  } else if (!copies) {
    compute(tile.length);
  }

  for (int i = inputCount; i < operandCount; ++i) {
    if (!copies && pass_.operands_[i].block < 0) continue;
    const LoopOperand& output = nest.operands()[i];
    const void* terms = copies ? blocks_[0] : own_ + pass_.operands_[i].block;
    if (output.summed) {
      accumulate(i, tile, terms);
    } else {
      pass_.operands_[i].route.store(static_cast<const std::byte*>(terms), tile.extents, tile.length,
                                     firstOf(tile, output), spares_);
    }
  }
}

void Pass::Worker::compute(Long length) const {
  const TileWork& work = pass_.work_;
  if (work.program != nullptr) return work.program->runTile(blocks_, length);
  work.loop(blocks_, blocks_ + kMaxInputs, length);
}

void Pass::Worker::computeRows(const Tile& tile) const {
  const int axis = pass_.schedule_.rowAxis;
  const auto operands = pass_.nest_.operands();
  compute(tile.extents[0]);
  for (Long row = 1; row < tile.extents[axis]; ++row) {
    for (size_t i = 0; i < operands.size(); ++i) {
      const LoopOperand& operand = operands[i];
      const bool direct = pass_.operands_[i].block < 0;
      const Long step = direct ? operand.strides[axis] : tile.extents[0] * sizeOf(operand.loopType);
      std::byte* start = static_cast<std::byte*>(blocks_[operand.slot]) + step;
      blocks_[operand.slot] = start;
      if (direct && row + 1 < tile.extents[axis]) prefetchStart(start + step, tile.extents[0] * sizeOf(operand.type));
    }
    compute(tile.extents[0]);
  }
}

void Pass::Worker::callUnpackedLoop(const Tile& tile) const {
  const Schedule& schedule = pass_.schedule_;
  const auto operandOf = [&](const LoopOperand& operand) -> UnpackedRows::Operand {
    return {static_cast<std::byte*>(blocks_[operand.slot]), operand.strides[schedule.rowAxis],
            schedule.unpacked && operand.strides[0] == 0};
  };
  UnpackedRows rows{};
  std::transform(pass_.nest_.inputs().begin(), pass_.nest_.inputs().end(), rows.inputs.begin(), operandOf);
  rows.output = operandOf(pass_.nest_.outputs()[0]);
  rows.count = schedule.rowAxis == 0 ? 1 : tile.extents[schedule.rowAxis];
  rows.length = schedule.rowAxis == 0 ? tile.length : tile.extents[0];
  rows.attributes = pass_.work_.attributes;
  rows.streams = pass_.work_.streams;
  pass_.work_.unpackedLoop(rows);
}

/// Sums the tile over each group of neighbouring broadcast axes, from the slowest, and adds the rest to its slot.
/// The groups follow from the full tile, so that short tiles sum in the same order.
void Pass::Worker::accumulate(int operand, const Tile& tile, const void* terms) {
  const PerAxis& strides = pass_.nest_.operands()[operand].strides;
  const PerAxis& full = pass_.schedule_.tile;
  const Summers* summers = pass_.operands_[operand].termSummers;
  int spare = 0;
  Long kept = 1;
  for (int axis = pass_.nest_.rank - 1; axis >= 0;) {
    if (strides[axis] != 0 || full[axis] == 1) {
      kept *= tile.extents[axis--];
      continue;
    }
    Long rows = 1;
    while (axis >= 0 && (strides[axis] == 0 || full[axis] == 1)) rows *= tile.extents[axis--];
    if (axis < 0) {
      summers->sumRuns(terms, kept, rows, spares_[spare]);
    } else {
      Long width = 1;
      for (int below = 0; below <= axis; ++below) width *= tile.extents[below];
      summers->sumRows(terms, kept, rows, width, spares_[spare]);
    }
    terms = spares_[spare];
    spare = 1 - spare;
    summers = pass_.operands_[operand].sumSummers;
  }
  summers->accumulate(terms, kept, states_[operand].accumulator + slotOffset(operand, tile));
}

void Pass::Worker::writeSums(int operand, const Chunk& chunk, std::byte* accumulator) {
  const LoopOperand& output = pass_.nest_.operands()[operand];
  const double divisor = output.divisor;
  forEachTile(chunk, &output, [&](const Tile& tile) {
    std::byte* slot = accumulator + slotOffset(operand, tile);
    if (divisor != 1) {
      auto* sums = reinterpret_cast<double*>(slot);
      // This layer is built without automatic vectorisation.
#pragma omp simd
      for (Long i = 0; i < tile.length; ++i) sums[i] /= divisor;
    }
    pass_.operands_[operand].route.store(slot, tile.extents, tile.length, firstOf(tile, output), spares_);
  });
}

Long Pass::Worker::slotOffset(int operand, const Tile& tile) const {
  Long slot = 0;
  for (int axis = pass_.nest_.rank - 1; axis >= 0; --axis) {
    if (pass_.nest_.operands()[operand].strides[axis] == 0) continue;
    slot = slot * pass_.schedule_.chunkTiles[axis] + tile.index[axis];
  }
  return slot * pass_.operands_[operand].sums.slotLength * kSumSize;
}

}  // namespace sd::cpu
