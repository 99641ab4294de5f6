#pragma once

#include "ops/nd4j/RandomStream.h"

struct OpaqueRandomGenerator {
  sd::ops::nd4j::RandomStream stream;
};
