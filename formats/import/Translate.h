#pragma once

#include "formats/import/Rule.h"

namespace sd::importers {

struct Translation {
  /// Without the values that need something unsupported, which its `omissions` name.
  graph::NamedModel model;
  /// Why a model with something unsupported must not load: no output is left, or the rest has a fault.
  std::optional<Error> refusal = {};
};

/// Applies the rules, and adds to each node what it lacks. Refuses a faulty model that has nothing unsupported.
Translation translate(ForeignGraph& foreign, Rules rules);

/// `captured` are the values of the branch's captures. Throws a Lack if it has anything unsupported.
std::shared_ptr<const ops::Region> translateBranch(const Branch& branch, ListView<Expression> captured, int opset,
                                                   Rules rules);

}  // namespace sd::importers
