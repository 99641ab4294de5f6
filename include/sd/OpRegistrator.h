#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sd/DeclarableOp.h"

namespace sd::ops {

/// The process-wide table of ops. Look-ups by name or hash take no lock, and return null for an op that is not there.
class SD_EXPORT OpRegistrator {
 public:
  static OpRegistrator& getInstance();

  /// Enters an op under its own name or a synonym. The op must live as long as the process.
  /// Returns false, and changes nothing, if another op of a user's has the name. A built-in op gives its name up.
  bool registerOperation(std::string_view name, const DeclarableOp& op);

  const DeclarableOp* getOperation(Long hash) const;
  const DeclarableOp* getOperation(std::string_view name) const;
  const DeclarableOp* getOperationByTensorFlowName(std::string_view name) const;
  const DeclarableOp* getOperationByOnnxName(std::string_view name) const;

  /// Every name and synonym, in the order of registration.
  std::vector<std::string> names() const;

  /// One record `name:hash:inputs:outputs:inplace:tArgs:iArgs:;` for each name. The text lives as long as the process.
  const char* getAllCustomOperations();

  OpRegistrator(const OpRegistrator&) = delete;
  OpRegistrator& operator=(const OpRegistrator&) = delete;

 private:
  struct Table;

  OpRegistrator();
  ~OpRegistrator() = default;

  Table* table_;
};

namespace detail {

/// Registers while a library loads, when no caller could catch an error: a taken name is reported on stderr.
SD_EXPORT bool registerAtLoad(std::string_view name, const DeclarableOp& op);

/// Never destroyed, so that other threads can still call the op while the process exits.
template <class Op>
const Op& registeredInstance() {
  static const Op* const op = new Op();
  return *op;
}

}  // namespace detail
}  // namespace sd::ops
