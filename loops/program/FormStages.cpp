// Groups elementwise instructions into stages, each of which makes one pass over memory.
//
// An input is "local" if its maker has the same domain, and writes just the elements that are read, in the same order
// and without a sum. The two can then share a pass. Stages are formed greedily, the smallest domain first, so that a
// large pass starts only when it can take in all that it ever could. That is what puts a forward and a backward pass
// into one loop. Then each value moves to the first stage that uses it. Later stages compute it again if that is cheap,
// and otherwise it is stored.
#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <queue>
#include <utility>
#include "loops/program/Passes.h"

namespace sd {
namespace {

/// In additions: about what it costs to write a value to memory and read it back.
constexpr int kStoringCost = 7;
/// A pass that started or joined more would keep the values of every branch of a wide graph alive.
constexpr int kMostBranches = 12;

int costOfRepeating(const Instruction& instruction) {
  const Elementwise* kernel = instruction.elementwise;
  return kernel == nullptr || kernel->loops == nullptr ? 1 : static_cast<int>(costOf(*kernel));
}

class Fusion {
 public:
  explicit Fusion(const Recording& recording)
      : recording_(recording),
        count_(static_cast<int>(recording.instructions.size())),
        values_(recording.buffers.size()),
        homes_(count_),
        waitingFor_(count_) {
    for (int index = 0; index < count_; ++index) link(index);
    const std::vector<bool> isResult = recording.resultBuffers();
    for (size_t buffer = 0; buffer < isResult.size(); ++buffer) values_[buffer].stored |= isResult[buffer];
    findEarliestHomes();
    joinsMovedTo_.resize(stages.size());
    for (int index = count_ - 1; index >= 0; --index) settle(index);
    fillStages();
  }

  std::vector<Stage> stages;

 private:
  struct Reader {
    int instruction;
    bool local;
  };

  struct ValueState {
    int maker = kNone;
    const PackedTensor* written = nullptr;
    bool summed = false;
    bool stored = false;
    std::vector<Reader> readers;
    /// The stages that need it, and the most work that is already being repeated on top of it.
    int firstStage = std::numeric_limits<int>::max();
    int lastStage = kNone;
    int repeatedCost = 0;
  };

  const Instruction& at(int index) const { return recording_.instructions[index]; }

  template <class Visit>
  void forEach(const std::vector<PackedTensor>& tensors, Visit visit) {
    for (const PackedTensor& tensor : tensors) {
      if (tensor.buffer != kNoBuffer) visit(values_[tensor.buffer], tensor);
    }
  }

  void link(int index) {
    const Instruction& instruction = at(index);
    forEach(instruction.inputs, [&](ValueState& value, const PackedTensor& tensor) {
      if (value.maker == kNone) return;
      const Instruction& maker = at(value.maker);
      const bool local = instruction.elementwise != nullptr && maker.elementwise != nullptr && !value.summed &&
                         maker.domain == instruction.domain && tensor.hasElementsOf(*value.written);
      value.readers.push_back({index, local});
      value.stored = value.stored || !local;
    });
    for (const int buffer : instruction.after) {
      if (values_[buffer].maker == kNone) continue;
      values_[buffer].readers.push_back({index, false});
      values_[buffer].stored = true;
    }
    forEach(instruction.outputs, [&](ValueState& value, const PackedTensor& tensor) {
      value.maker = index;
      value.written = &tensor;
      value.summed = instruction.elementwise != nullptr && instruction.sums(tensor);
      value.stored = value.summed || instruction.elementwise == nullptr;
    });
  }

  /// The instructions over one domain whose inputs are there, the earliest on top.
  struct Ready {
    using Queue = std::priority_queue<int, std::vector<int>, std::greater<>>;

    Queue fusable;
    Queue whole;
  };

  /// Gives each instruction the earliest home that it can have.
  void findEarliestHomes() {
    for (const ValueState& value : values_) {
      for (const Reader& reader : value.readers) ++waitingFor_[reader.instruction];
    }
    for (int index = 0; index < count_; ++index) {
      if (waitingFor_[index] == 0) makeReady(index);
    }
    for (; !ready_.empty(); stages.emplace_back()) {
      Ready& smallest = ready_.begin()->second;
      const bool alone =
          smallest.fusable.empty() || (!smallest.whole.empty() && smallest.whole.top() < smallest.fusable.top());
      Ready::Queue& queue = alone ? smallest.whole : smallest.fusable;
      std::vector<int> members;
      int handedOn = 0;
      do {
        const int member = members.emplace_back(queue.top());
        queue.pop();
        homes_[member] = static_cast<int>(stages.size());
        release(member, true);
        forEach(at(member).outputs,
                [&](const ValueState& value, const PackedTensor& /*tensor*/) { handedOn += value.stored ? 1 : 0; });
      } while (!alone && !queue.empty() && handedOn < kMostBranches);
      if (smallest.fusable.empty() && smallest.whole.empty()) ready_.erase(ready_.begin());
      for (const int member : members) release(member, false);
    }
  }

  void makeReady(int index) {
    const Extents& domain = at(index).domain;
    Ready& ready = ready_[{std::accumulate(domain.begin(), domain.end(), Long{1}, std::multiplies<>()), domain}];
    (at(index).elementwise != nullptr ? ready.fusable : ready.whole).push(index);
  }

  /// Tells the local readers of an instruction, or else its other ones, that it has run.
  void release(int index, bool local) {
    forEach(at(index).outputs, [&](const ValueState& value, const PackedTensor& /*tensor*/) {
      for (const Reader& reader : value.readers) {
        if (reader.local == local && --waitingFor_[reader.instruction] == 0) makeReady(reader.instruction);
      }
    });
  }

  /// An instruction that joins two computed arrays keeps both alive until the stage that it moves to.
  void limitJoins(int index) {
    int computed = 0;
    forEach(at(index).inputs, [&](const ValueState& value, const PackedTensor& tensor) {
      computed += value.maker != kNone && at(index).spansDomain(tensor) ? 1 : 0;
    });
    forEach(at(index).outputs, [&](ValueState& value, const PackedTensor& /*tensor*/) {
      if (computed < 2 || value.stored || value.firstStage == homes_[index]) return;
      value.stored = ++joinsMovedTo_[value.firstStage] > kMostBranches;
    });
  }

  /// Decides an instruction's home, and whether later stages repeat it. Its readers are settled already. Afterwards:
  ///
  /// - Its home is no earlier than findEarliestHomes put it, and no later than any reader's.
  /// - Each output is stored, or else the instruction runs in every stage that reads it.
  /// - Each input knows the first and the last stage that need it.
  ///
  /// In d = x - y; m = sum(d); e = d * m, stage 0 sums d, and stage 1 computes it again for e. Were d = pow(x, y),
  /// which costs more than a trip to memory, stage 0 would store it.
  void settle(int index) {
    limitJoins(index);
    const Instruction& instruction = at(index);
    int first = std::numeric_limits<int>::max();
    int last = kNone;
    int repeatedCost = 0;
    int outputs = 0;
    bool storesAnyway = false;
    forEach(instruction.outputs, [&](const ValueState& value, const PackedTensor& /*tensor*/) {
      first = std::min(first, value.stored ? homes_[index] : value.firstStage);
      last = std::max(last, value.lastStage);
      repeatedCost = value.repeatedCost + costOfRepeating(instruction);
      storesAnyway = storesAnyway || value.stored;
      ++outputs;
    });
    homes_[index] = first;
    const bool isWide = instruction.elementwise != nullptr && sizeOf(instruction.elementwise->computeType) == 8;
    const int storingCost = kStoringCost * (isWide ? 2 : 1);
    if (last <= first || storesAnyway || outputs > 1 || repeatedCost > storingCost) {
      forEach(instruction.outputs, [&](ValueState& value, const PackedTensor& /*tensor*/) {
        value.stored = value.stored || value.lastStage > first;
      });
      last = first;
      repeatedCost = 0;
    }
    forEach(instruction.inputs, [&](ValueState& value, const PackedTensor& /*tensor*/) {
      value.firstStage = std::min(value.firstStage, first);
      value.lastStage = std::max(value.lastStage, last);
      value.repeatedCost = std::max(value.repeatedCost, repeatedCost);
    });
  }

  void fillStages() {
    for (int index = 0; index < count_; ++index) {
      Stage& stage = stages[homes_[index]];
      stage.instructions.push_back(index);
      forEach(at(index).outputs, [&](const ValueState& value, const PackedTensor& tensor) {
        if (value.stored) stage.stored.push_back(tensor.buffer);
      });
    }
    std::vector<int> lastIn = homes_;
    for (int number = 0; static_cast<size_t>(number) < stages.size(); ++number) {
      std::vector<int>& members = stages[number].instructions;
      for (size_t next = 0; next < members.size(); ++next) {
        forEach(at(members[next]).inputs, [&](const ValueState& value, const PackedTensor& /*tensor*/) {
          if (value.maker != kNone && !value.stored && std::exchange(lastIn[value.maker], number) != number)
            members.push_back(value.maker);
        });
      }
      std::sort(members.begin(), members.end());
    }
    std::erase_if(stages, [](const Stage& stage) { return stage.instructions.empty(); });
  }

  const Recording& recording_;
  int count_;
  std::vector<ValueState> values_;
  std::vector<int> homes_;
  std::vector<int> waitingFor_;
  std::vector<int> joinsMovedTo_;
  /// By the domain's length, and the domain.
  std::map<std::pair<Long, Extents>, Ready> ready_;
};

}  // namespace

std::vector<Stage> formStages(const Recording& recording) { return std::move(Fusion(recording).stages); }

}  // namespace sd
