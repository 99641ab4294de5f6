#include "sd/OpRegistrator.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <deque>
#include <mutex>

#include "libnd4j/Refuse.h"

namespace sd::ops {

/// A hash table that only grows, so that readers need no lock.
struct OpRegistrator::Table {
  struct Entry {
    std::string name;
    Long hash;
    const DeclarableOp* op;
    const Entry* next;
  };

  std::atomic<const Entry*>& bucketOf(Long hash) { return buckets[static_cast<uint64_t>(hash) % buckets.size()]; }

  const Entry* find(Long hash) {
    const Entry* entry = bucketOf(hash).load(std::memory_order_acquire);
    while (entry != nullptr && entry->hash != hash) entry = entry->next;
    return entry;
  }

  const DeclarableOp* findByForeignName(std::string_view name,
                                        const std::vector<std::string>& (OpDescriptor::*namesOf)() const) {
    const std::lock_guard lock(mutex);
    for (const Entry& entry : entries) {
      const std::vector<std::string>& names = (entry.op->getOpDescriptor()->*namesOf)();
      if (std::find(names.begin(), names.end(), name) != names.end()) return entry.op;
    }
    return nullptr;
  }

  std::array<std::atomic<const Entry*>, 256> buckets{};
  std::mutex mutex;
  std::deque<Entry> entries;
  /// Callers may still hold an earlier listing, so a new one is added for each new state of the table.
  std::deque<std::string> listings;
  size_t listedEntries = 0;
};

OpRegistrator::OpRegistrator() : table_(new Table) {}

OpRegistrator& OpRegistrator::getInstance() {
  // The table is never freed, so that other threads can still call ops while the process exits.
  static OpRegistrator instance;
  return instance;
}

bool OpRegistrator::registerOperation(std::string_view name, const DeclarableOp& op) {
  const Long hash = hashOpName(name);
  const std::lock_guard lock(table_->mutex);
  if (table_->find(hash) != nullptr) return false;
  auto& bucket = table_->bucketOf(hash);
  table_->entries.push_back({std::string(name), hash, &op, bucket.load(std::memory_order_relaxed)});
  bucket.store(&table_->entries.back(), std::memory_order_release);
  return true;
}

const DeclarableOp* OpRegistrator::getOperation(Long hash) const {
  const Table::Entry* entry = table_->find(hash);
  return entry == nullptr ? nullptr : entry->op;
}

const DeclarableOp* OpRegistrator::getOperation(std::string_view name) const { return getOperation(hashOpName(name)); }

const DeclarableOp* OpRegistrator::getOperationByTensorFlowName(std::string_view name) const {
  return table_->findByForeignName(name, &OpDescriptor::tensorFlowNames);
}

const DeclarableOp* OpRegistrator::getOperationByOnnxName(std::string_view name) const {
  return table_->findByForeignName(name, &OpDescriptor::onnxNames);
}

std::vector<std::string> OpRegistrator::names() const {
  const std::lock_guard lock(table_->mutex);
  std::vector<std::string> all;
  for (const Table::Entry& entry : table_->entries) all.push_back(entry.name);
  return all;
}

const char* OpRegistrator::getAllCustomOperations() {
  const std::lock_guard lock(table_->mutex);
  if (table_->listings.empty() || table_->listedEntries != table_->entries.size()) {
    std::string listing;
    for (const Table::Entry& entry : table_->entries) {
      const OpDescriptor& op = *entry.op->getOpDescriptor();
      listing += concatenate(entry.name, ':', op.getHash(), ':', op.getNumberOfInputs(), ':', op.getNumberOfOutputs(),
                             ':', op.allowsInplace(), ':', op.getNumberOfTArgs(), ':', op.getNumberOfIArgs(), ":;");
    }
    table_->listings.push_back(std::move(listing));
    table_->listedEntries = table_->entries.size();
  }
  return table_->listings.back().c_str();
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
