// Constant folding: works an op out on inputs that are known before a run.
#pragma once

#include "ops/Eager.h"

namespace sd::ops {

/// Whether an op has no effects, and all that it reads is known: each input's elements, or a prototype's whole shape.
bool isFoldable(const OpDefinition& op, const Call& call);

/// Whether folding a foldable call would read no GPU's memory.
bool readsOnlyHost(const OpDefinition& op, const Call& call);

/// Whether the wanted outputs are complete, and have at most `most` elements each.
bool hasAtMost(Long most, const Shapes& outputs);

/// Whether they are all short lists of integers or bools, such as shapes and axes. A float may need a gradient.
bool areShortLists(const Shapes& outputs);

/// The call must be foldable. A result may be a view of an input.
void fold(const OpDefinition& op, const Call& call, Results& results);

}  // namespace sd::ops
