// Between the rows of the op list and the ops that run them.
#pragma once

#include <optional>

#include "loops/KernelTable.h"
#include "sd/DeclarableOp.h"

namespace sd::ops {

struct RowOp {
  const DeclarableOp* op;
  /// Whether the op takes the row's two operands the other way round.
  bool swapsOperands;
};

/// A row that is reached only by number gets an op that is not registered. Refuses a row that the build left out.
RowOp opOf(FunctorId row);

struct RowUse {
  FunctorId row;
  bool gradients;
};

/// The kernels that the op runs, if that is all it does.
std::optional<RowUse> rowUseOf(const DeclarableOp& op);

/// Whether the op is one of the library's that compute a number from each element of their operands.
bool isArithmetic(const DeclarableOp& op);

/// Refuses a name that is not registered.
const DeclarableOp& opNamed(std::string_view name);

/// The instance of an op that lasts for ever, where the caller's may be a temporary. Refuses an op that has none.
const DeclarableOp& lastingTwin(const DeclarableOp& op);

}  // namespace sd::ops
