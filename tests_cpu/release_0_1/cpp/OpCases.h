// One call of each op of release 0.1, on float64 vectors.
#pragma once

#include "Checks.h"

namespace release {

struct OpCase {
  std::string name;
  /// An instance of the class of that name.
  std::shared_ptr<sd::ops::DeclarableOp> op;
  std::vector<Values> inputs;
  std::vector<Values> outputs;
  double ulps = 0;
  Values t = {};
  Extents i = {};
};

const std::vector<OpCase>& opCases();

}  // namespace release
