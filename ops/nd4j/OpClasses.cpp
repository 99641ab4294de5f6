#include <map>

#include "ops/Registry.h"
#include "sd/Ops.h"

namespace sd::ops {

const DeclarableOp* classNamed(std::string_view name) {
#define SD_INSTANCE(NAME) {#NAME, new class NAME()},
  static const auto& instances =
      *new std::map<std::string_view, const DeclarableOp*>{SD_DETAIL_OP_CLASSES(SD_INSTANCE, SD_INSTANCE)};
#undef SD_INSTANCE
  const auto found = instances.find(name);
  return found == instances.end() ? nullptr : found->second;
}

}  // namespace sd::ops
