// Convolutions and pooling as SameDiff's ops, which take images of two dimensions with equal padding at both ends.
// Each function gives nothing for any other form.
#pragma once

#include <optional>

#include "ops/formulas/Formula.h"

namespace sd::graph::flat {

/// `op` is the ND4J op for that kind of pooling.
std::optional<ops::Expression> asPooling2D(ops::BuiltIn op, const ops::Expression& x, schema::Pool p);

/// A grouped convolution must be depthwise.
std::optional<ops::Expression> asConvolution2D(std::vector<ops::Expression> inputs, const schema::Convolution& p,
                                               bool isTransposed);

}  // namespace sd::graph::flat
