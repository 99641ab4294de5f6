// ND4J's attention ops as composites, for calls whose shapes are known. They cover only some of ND4J's
// arguments, so the registry does not list them.
#pragma once

#include "ops/OpDefinition.h"

namespace sd::ops::nd4j {

/// A composite with its parameters. The formula suits any extents that lead to the same parameters.
struct BoundComposite {
  const OpDefinition& op;
  Parameters parameters;
};

// Each of these takes the op's inputs and I arguments, and gives nothing for those that its formula does not cover.

/// dot_product_attention takes queries, keys and values, each [batch, features, time] or with an axis of heads after
/// the batch. A mask [batch, time] may come last.
std::optional<BoundComposite> attentionFor(ListView<const NDArray*> inputs, ListView<Long> integers);

/// In multi_head_dot_product_attention, three projections [heads, size, features] and one [heads * size, out] come
/// before the mask.
std::optional<BoundComposite> multiHeadAttentionFor(ListView<const NDArray*> inputs, ListView<Long> integers);

}  // namespace sd::ops::nd4j
