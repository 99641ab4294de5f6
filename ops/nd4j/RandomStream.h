// ND4J's random generator. Its numbers follow from its two states and an index, so threads do not change them.
#pragma once

#include <cstdint>

#include "sd/ListView.h"

namespace sd::ops::nd4j {

struct RandomStream {
  Long root = 0;
  Long node = 0;

  /// A root of 0 stands for the clock.
  static RandomStream seeded(Long root, Long node);

  /// Moves on, as after an op with that many outputs.
  void advance(Long count);

  // Each of these draws one number and moves on. The integers are not negative.

  float nextFraction();
  int32_t nextInt();
  Long nextLong();
};

/// While it lives, ND4J's random ops draw from the stream on this thread. They leave it to the caller to advance it.
/// Outside any such scope they draw new numbers at each run.
class DrawingScope {
 public:
  explicit DrawingScope(const RandomStream& stream);
  DrawingScope(const DrawingScope&) = delete;
  DrawingScope& operator=(const DrawingScope&) = delete;
  ~DrawingScope();

  /// Null outside any scope.
  static const RandomStream* current();

 private:
  const RandomStream* outer_;
};

}  // namespace sd::ops::nd4j
