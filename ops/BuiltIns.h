// The ops of sd/OpTable.inc. No op of a user's can displace these.
#pragma once

#include <span>
#include <string_view>

#include "ops/OpDefinition.h"

namespace sd::ops {

enum class BuiltIn : int {
#define SD_OP(NAME, ...) NAME,
#include "sd/OpTable.inc"
};

const OpDefinition& builtIn(BuiltIn id);

struct BuiltInEntry {
  const OpDefinition* definition;
  /// Whether the build has it, and whether it has a name for users. The registry takes those with both.
  bool selected;
  bool listed;
  std::vector<std::string> synonyms;
};

/// In the order of BuiltIn, and then the `_bp` ops.
std::span<const BuiltInEntry> builtIns();

}  // namespace sd::ops
