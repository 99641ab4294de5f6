#include "ops/declarable/BuiltInDefinition.h"
#include "ops/formulas/ShapeWords.h"
#include "sd/OpSelection.h"

namespace sd::ops {
namespace {

struct TableRow {
  Definition (*define)(const OpRow&);
  bool selected;
  OpRow (*fields)();
};

#define SD_OP(NAME, KIND, SCHEMA, ...)                                          \
  {define##KIND, NOT_EXCLUDED(OP_##NAME) != 0, [] {                             \
     using RowSchema = schema::SCHEMA;                                          \
     return OpRow{.name = #NAME, .schema = schemaOf<RowSchema>(), __VA_ARGS__}; \
   }},
// NOLINTNEXTLINE(modernize-avoid-c-arrays)
constexpr TableRow kTable[] = {
#include "optable/Table.inc"
};

[[gnu::noinline, gnu::cold]] std::vector<BuiltInEntry> defineAll() {
  std::vector<BuiltInEntry> entries;
  for (const auto& [define, selected, fields] : kTable) {
    const OpRow row = fields();
    // Never freed, so that other threads can still call ops while the process exits.
    entries.push_back({define(row).release(), selected, row.listed});
  }
  for (size_t i = 0, forward = entries.size(); i < forward; ++i) {
    if (const OpDefinition* gradientOp = entries[i].definition->gradientOp())
      entries.push_back({gradientOp, entries[i].selected, entries[i].listed});
  }
  return entries;
}

}  // namespace

std::span<const BuiltInEntry> builtIns() {
  static const auto& entries = *new std::vector(defineAll());
  return entries;
}

const OpDefinition& builtIn(BuiltIn id) { return *builtIns()[static_cast<int>(id)].definition; }

}  // namespace sd::ops
