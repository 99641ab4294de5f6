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
    OwnedArguments owned;
    owned.t.assign(given.t.begin(), given.t.end());
    owned.i.assign(given.i.begin(), given.i.end());
    owned.b = bools(given.b);
    owned.d.assign(given.d.begin(), given.d.end());
    return owned;
  }

  Arguments view() const { return {t, i, std::span(std::begin(b), b.size()), d}; }
};

}  // namespace sd
