#include <algorithm>
#include <set>
#include "loops/program/Passes.h"

namespace sd {
namespace {

/// An activation and its input, which its gradient needs. More would be better left to a pass that stores none.
constexpr int kMostStored = 2;
constexpr size_t kLongestEpilogue = 16;

bool takesEpilogue(const Instruction& instruction) {
  return instruction.kernel != nullptr && instruction.kernel->takesEpilogue();
}

class Epilogues {
 public:
  explicit Epilogues(Recording& recording)
      : instructions_(recording.instructions),
        isResult_(recording.resultBuffers()),
        readers_(recording.buffers.size()),
        madeAt_(recording.buffers.size(), kNone),
        moved_(instructions_.size()) {
    for (int index = 0; index < std::ssize(instructions_); ++index) {
      instructions_[index].forEachRead([&](int buffer) { readers_[buffer].push_back(index); });
      noteOutputs(index, index);
    }
    for (int index = 0; index < std::ssize(instructions_); ++index) {
      if (takesEpilogue(instructions_[index])) attach(chainFrom(index));
    }
    std::erase_if(instructions_,
                  [&](const Instruction& instruction) { return moved_[&instruction - instructions_.data()]; });
  }

 private:
  /// A kernel and its epilogue, by their places.
  using Chain = std::vector<int>;

  bool endsInRows(const Chain& chain) const {
    return chain.size() > 1 && instructions_[chain.back()].elementwise == nullptr;
  }

  void noteOutputs(int index, int place) {
    for (const PackedTensor& output : instructions_[index].outputs) {
      if (output.buffer != kNoBuffer) madeAt_[output.buffer] = place;
    }
  }

  /// How many of the tensors that it writes pass the test.
  template <class Test>
  int countValues(ListView<int> chain, Test test) const {
    int count = 0;
    for (const int member : chain) {
      for (const PackedTensor& output : instructions_[member].outputs)
        count += output.buffer != kNoBuffer && test(output) ? 1 : 0;
    }
    return count;
  }

  bool isNeededOutside(int buffer, const Chain& chain) const {
    const auto isMember = [&](int reader) { return std::find(chain.begin(), chain.end(), reader) != chain.end(); };
    return isResult_[buffer] || !std::all_of(readers_[buffer].begin(), readers_[buffer].end(), isMember);
  }

  /// An instruction may read the chain's values only element by element, and others only if they are there before the
  /// chain's head.
  bool canFollow(const Chain& chain, int index) const {
    const Instruction& next = instructions_[index];
    if (moved_[index] || !next.after.empty() || next.domain != instructions_[chain[0]].domain || next.domain.empty())
      return false;
    const auto isSummed = [&](const PackedTensor& output) { return output.buffer != kNoBuffer && next.sums(output); };
    const bool fits = next.elementwise != nullptr ? std::ranges::none_of(next.outputs, isSummed)
                                                  : next.kernel->mapsRows(next.domain.back());
    return fits && std::all_of(next.inputs.begin(), next.inputs.end(), [&](const PackedTensor& input) {
             const auto isRead = [&](const PackedTensor& value) { return value.hasElementsOf(input); };
             return input.buffer == kNoBuffer || madeAt_[input.buffer] < chain[0] ||
                    (next.spansDomain(input) && countValues(chain, isRead) > 0);
           });
  }

  /// The earliest after the chain's last, or kNone.
  int nextInEpilogue(const Chain& chain) const {
    int next = kNone;
    for (const int member : chain) {
      for (const PackedTensor& output : instructions_[member].outputs) {
        if (output.buffer == kNoBuffer) continue;
        const std::vector<int>& readers = readers_[output.buffer];
        const auto found = std::find_if(std::upper_bound(readers.begin(), readers.end(), chain.back()), readers.end(),
                                        [&](int reader) { return canFollow(chain, reader); });
        if (found != readers.end() && (next == kNone || *found < next)) next = *found;
      }
    }
    return next;
  }

  /// The longest that stores few values.
  Chain chainFrom(int head) const {
    Chain chain{head};
    size_t best = 1;
    while (chain.size() <= kLongestEpilogue && !endsInRows(chain)) {
      const int next = nextInEpilogue(chain);
      if (next == kNone) break;
      chain.push_back(next);
      const auto isStored = [&](const PackedTensor& value) { return isNeededOutside(value.buffer, chain); };
      if (countValues(chain, isStored) <= kMostStored) best = chain.size();
    }
    chain.resize(best);
    return chain;
  }

  /// Makes the chain keep `from` in the memory of `to`, which is written when nothing needs `from` any more.
  void shareMemory(const Chain& chain, const PackedTensor& from, const PackedTensor& to, std::set<int>& stored) {
    const int old = from.buffer;
    if (!stored.contains(old) || !stored.contains(to.buffer) || isNeededOutside(old, chain)) return;
    PackedTensor moved = from;
    moved.buffer = to.buffer;
    if (!to.hasElementsOf(moved)) return;
    stored.erase(old);
    for (const int member : chain) {
      for (auto* side : {&instructions_[member].inputs, &instructions_[member].outputs}) {
        for (PackedTensor& tensor : *side) tensor.buffer = tensor.buffer == old ? to.buffer : tensor.buffer;
      }
    }
  }

  /// The buffers that the chain writes to memory. Where it can, each of its passes works in place.
  std::set<int> storedBy(const Chain& chain) {
    const PackedTensor& head = instructions_[chain[0]].outputs[0];
    const Instruction& last = instructions_[chain.back()];
    const bool hasRows = endsInRows(chain);
    const auto isReadByRows = [&](int buffer) {
      return hasRows && std::ranges::count(readers_[buffer], chain.back()) > 0;
    };
    std::set<int> stored{head.buffer};
    for (const int member : chain) {
      for (const PackedTensor& output : instructions_[member].outputs) {
        const int buffer = output.buffer;
        if (buffer != kNoBuffer && (isNeededOutside(buffer, chain) || isReadByRows(buffer))) stored.insert(buffer);
      }
    }
    const int lastOnElements = chain[chain.size() - (hasRows ? 2 : 1)];
    if (lastOnElements != chain[0] && !isReadByRows(head.buffer))
      shareMemory(chain, head, instructions_[lastOnElements].outputs[0], stored);
    if (hasRows) shareMemory(chain, last.inputs[0], last.outputs[0], stored);
    return stored;
  }

  void attach(const Chain& chain) {
    if (chain.size() == 1) return;
    std::set<int> stored = storedBy(chain);
    Instruction& head = instructions_[chain[0]];
    stored.erase(head.outputs[0].buffer);
    head.epilogue.reserve(chain.size() - 1);
    for (const int member : std::span(chain).subspan(1)) {
      Instruction& part = instructions_[member];
      for (const PackedTensor& input : part.inputs) {
        if (input.buffer != kNoBuffer && madeAt_[input.buffer] < chain[0]) head.after.push_back(input.buffer);
      }
      for (const PackedTensor& output : part.outputs) {
        if (stored.erase(output.buffer) > 0) head.outputs.push_back(output);
      }
      noteOutputs(member, chain[0]);
      moved_[member] = true;
      head.epilogue.push_back(std::move(part));
    }
  }

  std::vector<Instruction>& instructions_;
  std::vector<bool> isResult_;
  /// For each buffer: the places of the instructions that read it, and of the one within which it is written.
  std::vector<std::vector<int>> readers_;
  std::vector<int> madeAt_;
  std::vector<bool> moved_;
};

}  // namespace

void attachEpilogues(Recording& recording) {
  if (std::ranges::any_of(recording.instructions, takesEpilogue)) static_cast<void>(Epilogues(recording));
}

}  // namespace sd
