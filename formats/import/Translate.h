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

/// What a ModelRegion is made of.
struct RegionParts {
  graph::NamedModel model;
  std::vector<std::string> inputs = {};
  std::vector<std::string> results = {};

  std::shared_ptr<const ops::Region> region() &&;
};

/// `inputs` has the branch's arguments, and then its captures. One with elements becomes a constant. `within` is for
/// the nodes in the branch. Throws a Lack if the branch has anything unsupported.
RegionParts translateBranch(const Branch& branch, ListView<PartialShape> inputs, int opset, BranchShapes within,
                            Rules rules);

}  // namespace sd::importers
