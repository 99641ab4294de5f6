#include "sd/OpRegistrator.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cstdio>
#include <deque>

#include "libnd4j/Mutex.h"
#include "libnd4j/Refuse.h"
#include "ops/BuiltIns.h"
#include "ops/Registry.h"
#include "ops/nd4j/Dialect.h"

namespace sd::ops {
namespace {

/// A built-in op that has no class of its own.
class NamedOp final : public DeclarableOp {
 public:
  explicit NamedOp(std::string_view name) : DeclarableOp(BuiltInName{name}) {}
};

}  // namespace

/// A hash table that only grows, so that readers need no lock.
struct OpRegistrator::Table {
  struct Entry {
    std::string name;
    Long hash = 0;
    std::atomic<const DeclarableOp*> op;
    /// Whether a user's op may take the name, as it may that of any built-in op. So a new one breaks no program.
    bool yields = false;
    Entry* next = nullptr;
  };

  /// g++ drops `noinline` from a constructor.
  [[gnu::noinline]] static Table* ofBuiltIns() {
    auto* table = new Table;
    for (const nd4j::Rule& rule : nd4j::rules()) {
      if (!rule.selected || !rule.listed) continue;
      const DeclarableOp* instance = classNamed(rule.op->name());
      const DeclarableOp& op = instance == nullptr ? table->namedOps.emplace_back(rule.op->name()) : *instance;
      table->add(op.name(), op, true);
      for (const std::string_view synonym : rule.synonyms) table->add(synonym, op, true);
    }
    return table;
  }

  std::atomic<Entry*>& bucketOf(Long hash) { return buckets[static_cast<uint64_t>(hash) % buckets.size()]; }

  Entry* find(Long hash) {
    Entry* entry = bucketOf(hash).load(std::memory_order_acquire);
    while (entry != nullptr && entry->hash != hash) entry = entry->next;
    return entry;
  }

  bool add(std::string_view name, const DeclarableOp& op, bool yields) {
    const Long hash = hashOpName(name);
    const std::scoped_lock lock(mutex);
    Entry* known = find(hash);
    if (known != nullptr && !known->yields) return false;
    std::string ownName(name);
    Entry& entry = known == nullptr ? entries.emplace_back() : *known;
    entry.op = &op;
    entry.yields = yields;
    listingIsCurrent = false;
    if (known != nullptr) return true;
    entry.name = std::move(ownName);
    entry.hash = hash;
    entry.next = bucketOf(hash).load(std::memory_order_relaxed);
    bucketOf(hash).store(&entry, std::memory_order_release);
    return true;
  }

  std::array<std::atomic<Entry*>, 256> buckets{};
  Mutex mutex;
  std::deque<Entry> entries;
  /// Callers may still hold an earlier listing, so a new one is added for each new state of the table.
  std::deque<std::string> listings;
  bool listingIsCurrent = false;
  /// These stay alive even if they have given up their name.
  std::deque<NamedOp> namedOps;
};

OpRegistrator::OpRegistrator() : table_(Table::ofBuiltIns()) {}

OpRegistrator& OpRegistrator::getInstance() {
  // The table is never freed, so that other threads can still call ops while the process exits.
  static OpRegistrator instance;
  return instance;
}

namespace {
/// At load, so that no call pays for it and no fork finds it half made.
[[maybe_unused]] const OpRegistrator& registry = OpRegistrator::getInstance();
}  // namespace

bool OpRegistrator::registerOperation(std::string_view name, const DeclarableOp& op) {
  return table_->add(name, op, false);
}

const DeclarableOp* OpRegistrator::getOperation(Long hash) const {
  const Table::Entry* entry = table_->find(hash);
  return entry == nullptr ? nullptr : entry->op.load(std::memory_order_acquire);
}

const DeclarableOp* OpRegistrator::getOperation(std::string_view name) const { return getOperation(hashOpName(name)); }

std::vector<std::string> OpRegistrator::names() const {
  const std::scoped_lock lock(table_->mutex);
  std::vector<std::string> all;
  for (const Table::Entry& entry : table_->entries) all.push_back(entry.name);
  return all;
}

const char* OpRegistrator::getAllCustomOperations() {
  const std::scoped_lock lock(table_->mutex);
  if (!table_->listingIsCurrent) {
    std::string listing;
    for (const Table::Entry& entry : table_->entries) {
      const OpDescriptor& op = *entry.op.load()->getOpDescriptor();
      listing += concatenate(entry.name, ':', op.getHash(), ':', op.getNumberOfInputs(), ':', op.getNumberOfOutputs(),
                             ':', op.allowsInplace(), ':', op.getNumberOfTArgs(), ':', op.getNumberOfIArgs(), ":;");
    }
    table_->listings.push_back(std::move(listing));
    table_->listingIsCurrent = true;
  }
  return table_->listings.back().c_str();
}

const OpDefinition& opNamed(std::string_view name) {
  const DeclarableOp* op = OpRegistrator::getInstance().getOperation(name);
  if (op != nullptr) return definitionOf(*op);
  const auto sameLetter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
#define SD_METHOD(NAME, OP, ...) std::pair<std::string_view, std::string_view>{#NAME, #OP},
#define SD_BINARY_METHOD SD_METHOD
#define SD_LIST_METHOD SD_METHOD
  static const std::vector kMethods{
#include "sd/OpTable.inc"
  };
  for (const auto& [method, own] : kMethods) {
    const bool isMeant = std::ranges::equal(name, method, sameLetter) || std::ranges::equal(name, own, sameLetter);
    if (isMeant && own != name) refuse("unknown op '", name, "'; did you mean '", own, "'?");
  }
  refuse("unknown op '", name, "'");
}

const OpDefinition* usersGradientOp(const OpDefinition& op) {
  if (op.isBuiltIn() && (op.flow() != Flow::Refused || classNamed(op.name()) == nullptr)) return nullptr;
  const DeclarableOp* found = OpRegistrator::getInstance().getOperation(op.name() + "_bp");
  return found == nullptr || definitionOf(*found).isBuiltIn() ? nullptr : &definitionOf(*found);
}

bool detail::registerAtLoad(std::string_view name, const DeclarableOp& op) {
  const bool registered = OpRegistrator::getInstance().registerOperation(name, op);
  if (!registered) {
    static_cast<void>(
        std::fputs(concatenate("sdops: the op name ", name, " is taken; the first one stays\n").c_str(), stderr));
  }
  return registered;
}

}  // namespace sd::ops
