// The registry as the library's own layers use it.
#pragma once

#include "ops/OpDefinition.h"
#include "sd/DeclarableOp.h"

namespace sd::ops {

inline const OpDefinition& definitionOf(const DeclarableOp& op) { return *op.definition_; }
inline const nd4j::Rule* ruleOf(const DeclarableOp& op) { return op.rule_; }

/// Decodes ND4J's lists for one call. A refusal names the op and its arrays.
Parameters parametersOf(const DeclarableOp& op, const Arguments& arguments, ListView<const NDArray*> inputs,
                        ListView<NDArray*> outputs = {});

/// Refuses a name that is not registered.
const OpDefinition& opNamed(std::string_view name);

/// The `_bp` that a user has registered for an op: for their own, or for a built-in one that has no gradient. Or null.
const OpDefinition* usersGradientOp(const OpDefinition& op);

/// The instance, which lasts for ever, of the class in sd::ops of this name; or null.
const DeclarableOp* classNamed(std::string_view name);

}  // namespace sd::ops
