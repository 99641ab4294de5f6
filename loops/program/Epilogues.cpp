#include "loops/program/Epilogues.h"

#include <algorithm>
#include <set>

namespace sd::graph {
namespace {

using Kind = Instruction::Kind;

/// An activation and its input, which its gradient needs. More would be better left to a pass that stores none.
constexpr int kMostStored = 2;
constexpr size_t kMostFollowers = 16;

class Epilogues {
 public:
  explicit Epilogues(LoweredGraph& graph)
      : instructions_(graph.instructions),
        lasting_(graph.lasting()),
        readers_(graph.buffers.size()),
        madeAt_(graph.buffers.size(), kNone),
        moved_(instructions_.size()) {
    for (int index = 0; index < std::ssize(instructions_); ++index) {
      for (const Access& input : instructions_[index].inputs) {
        if (input.buffer() != kNone) readers_[input.buffer()].push_back(index);
      }
      noteOutputs(index, index);
    }
    for (int index = 0; index < std::ssize(instructions_); ++index) {
      if (instructions_[index].kind == Kind::Product) attach(chainFrom(index));
    }
    std::erase_if(instructions_,
                  [&](const Instruction& instruction) { return moved_[&instruction - instructions_.data()]; });
  }

 private:
  /// A product and its followers, by their places.
  using Chain = std::vector<int>;

  void noteOutputs(int index, int place) {
    for (const Access& output : instructions_[index].outputs) {
      if (output.buffer() != kNone) madeAt_[output.buffer()] = place;
    }
  }

  /// How many of the tensors that it writes pass the test.
  template <class Test>
  int countValues(ListView<int> chain, Test test) const {
    int count = 0;
    for (const int member : chain) {
      for (const Access& output : instructions_[member].outputs)
        count += output.buffer() != kNone && test(output.tensor) ? 1 : 0;
    }
    return count;
  }

  bool isNeededOutside(int buffer, const Chain& chain) const {
    const auto isMember = [&](int reader) { return std::find(chain.begin(), chain.end(), reader) != chain.end(); };
    return lasting_[buffer] || !std::all_of(readers_[buffer].begin(), readers_[buffer].end(), isMember);
  }

  /// It may read the chain's values only element by element, and others only if they are there before the product.
  bool canFollow(const Chain& chain, int index) const {
    const Instruction& next = instructions_[index];
    if (moved_[index] || next.domain != instructions_[chain[0]].domain || next.domain.empty()) return false;
    const auto isSummed = [&](const Access& output) { return output.buffer() != kNone && next.sums(output); };
    const bool fits = next.kind == Kind::Elements ? std::none_of(next.outputs.begin(), next.outputs.end(), isSummed)
                                                  : next.kind == Kind::Rows && next.hasDenseLastRows();
    return fits && std::all_of(next.inputs.begin(), next.inputs.end(), [&](const Access& input) {
             const auto isRead = [&](const Tensor& value) { return value.hasElementsOf(input.tensor); };
             return input.buffer() == kNone || madeAt_[input.buffer()] < chain[0] ||
                    (next.spansDomain(input) && countValues(chain, isRead) > 0);
           });
  }

  /// The earliest after the chain's last, or kNone.
  int nextFollower(const Chain& chain) const {
    int next = kNone;
    for (const int member : chain) {
      for (const Access& output : instructions_[member].outputs) {
        if (output.buffer() == kNone) continue;
        const std::vector<int>& readers = readers_[output.buffer()];
        const auto found = std::find_if(std::upper_bound(readers.begin(), readers.end(), chain.back()), readers.end(),
                                        [&](int reader) { return canFollow(chain, reader); });
        if (found != readers.end() && (next == kNone || *found < next)) next = *found;
      }
    }
    return next;
  }

  /// The longest that stores few values.
  Chain chainFrom(int product) const {
    Chain chain{product};
    size_t best = 1;
    while (chain.size() <= kMostFollowers && instructions_[chain.back()].kind != Kind::Rows) {
      const int next = nextFollower(chain);
      if (next == kNone) break;
      chain.push_back(next);
      const auto isStored = [&](const Tensor& value) { return isNeededOutside(value.buffer, chain); };
      if (countValues(chain, isStored) <= kMostStored) best = chain.size();
    }
    chain.resize(best);
    return chain;
  }

  /// Makes the chain keep `from` in the memory of `to`, which is written when nothing needs `from` any more.
  void shareMemory(const Chain& chain, const Tensor& from, const Tensor& to, std::set<int>& stored) {
    const int old = from.buffer;
    if (!stored.contains(old) || !stored.contains(to.buffer) || isNeededOutside(old, chain)) return;
    if (!to.hasElementsOf({to.buffer, from.offset, from.shape})) return;
    stored.erase(old);
    for (const int member : chain) {
      for (auto* side : {&instructions_[member].inputs, &instructions_[member].outputs}) {
        for (Access& access : *side) access.tensor.buffer = access.buffer() == old ? to.buffer : access.buffer();
      }
    }
  }

  /// The buffers that the chain writes to memory. Where it can, each of its passes works in place.
  std::set<int> storedBy(const Chain& chain) {
    const Tensor& product = instructions_[chain[0]].outputs[0].tensor;
    const Instruction& last = instructions_[chain.back()];
    const bool hasRows = last.kind == Kind::Rows;
    const auto isReadByRows = [&](int buffer) {
      return hasRows && std::ranges::count(readers_[buffer], chain.back()) > 0;
    };
    std::set<int> stored{product.buffer};
    for (const int member : chain) {
      for (const Access& output : instructions_[member].outputs) {
        const int buffer = output.buffer();
        if (buffer != kNone && (isNeededOutside(buffer, chain) || isReadByRows(buffer))) stored.insert(buffer);
      }
    }
    const int lastOnElements = chain[chain.size() - (hasRows ? 2 : 1)];
    if (lastOnElements != chain[0] && !isReadByRows(product.buffer))
      shareMemory(chain, product, instructions_[lastOnElements].outputs[0].tensor, stored);
    if (hasRows) shareMemory(chain, last.inputs[0].tensor, last.outputs[0].tensor, stored);
    return stored;
  }

  void attach(const Chain& chain) {
    if (chain.size() == 1) return;
    std::set<int> stored = storedBy(chain);
    Instruction& product = instructions_[chain[0]];
    stored.erase(product.outputs[0].buffer());
    product.followers.reserve(chain.size() - 1);
    product.inputs.reserve(2 + chain.size());
    for (const int member : std::span(chain).subspan(1)) {
      Instruction& follower = instructions_[member];
      for (const Access& input : follower.inputs) {
        if (input.buffer() != kNone && madeAt_[input.buffer()] < chain[0]) product.inputs.push_back(input);
      }
      for (const Access& output : follower.outputs) {
        if (stored.erase(output.buffer()) > 0) product.outputs.push_back(output);
      }
      noteOutputs(member, chain[0]);
      moved_[member] = true;
      product.followers.push_back(std::move(follower));
    }
  }

  std::vector<Instruction>& instructions_;
  std::vector<bool> lasting_;
  /// For each buffer: the places of the instructions that read it, and of the one within which it is written.
  std::vector<std::vector<int>> readers_;
  std::vector<int> madeAt_;
  std::vector<bool> moved_;
};

}  // namespace

void attachEpilogues(LoweredGraph& graph) {
  const auto isProduct = [](const Instruction& instruction) { return instruction.kind == Kind::Product; };
  if (std::ranges::any_of(graph.instructions, isProduct)) static_cast<void>(Epilogues(graph));
}

}  // namespace sd::graph
