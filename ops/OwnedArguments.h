#pragma once

#include <valarray>
#include <vector>

#include "sd/Context.h"

namespace sd {

/// Arguments that outlive the call that gave them.
struct OwnedArguments {
  std::vector<double> t = {};
  std::vector<Long> i = {};
  /// A vector of bool has no bools to point to.
  std::valarray<bool> b = {};
  std::vector<DataType> d = {};

  static std::valarray<bool> bools(ListView<bool> values) {
    return values.empty() ? std::valarray<bool>() : std::valarray<bool>(values.data(), values.size());
  }

  static OwnedArguments of(const Arguments& given) {
    return {{given.t.begin(), given.t.end()},
            {given.i.begin(), given.i.end()},
            bools(given.b),
            {given.d.begin(), given.d.end()}};
  }

  Arguments view() const { return {t, i, std::span(std::begin(b), b.size()), d}; }
};

}  // namespace sd
