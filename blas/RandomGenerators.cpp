// The functions on ND4J's random generators.
#include "blas/RandomGenerators.h"

#include "NativeOps.h"
#include "blas/Boundary.h"

using sd::capi::guarded;
using sd::ops::nd4j::RandomStream;

namespace {

RandomStream& streamOf(OpaqueRandomGenerator* generator) {
  return sd::capi::required(generator, "the generator").stream;
}

}  // namespace

OpaqueRandomGenerator* createRandomGenerator(Nd4jLong rootSeed, Nd4jLong nodeSeed) {
  return guarded([&] { return new OpaqueRandomGenerator{RandomStream::seeded(rootSeed, nodeSeed)}; });
}

void deleteRandomGenerator(OpaqueRandomGenerator* generator) { delete generator; }

void setRandomGeneratorStates(OpaqueRandomGenerator* generator, Nd4jLong rootSeed, Nd4jLong nodeSeed) {
  guarded([&] { streamOf(generator) = RandomStream::seeded(rootSeed, nodeSeed); });
}

Nd4jLong getRandomGeneratorRootState(OpaqueRandomGenerator* generator) {
  return guarded([&] { return streamOf(generator).root; });
}

Nd4jLong getRandomGeneratorNodeState(OpaqueRandomGenerator* generator) {
  return guarded([&] { return streamOf(generator).node; });
}

float getRandomGeneratorNextFloat(OpaqueRandomGenerator* generator) {
  return guarded([&] { return streamOf(generator).nextFraction(); });
}

double getRandomGeneratorNextDouble(OpaqueRandomGenerator* generator) { return getRandomGeneratorNextFloat(generator); }

int getRandomGeneratorNextInt(OpaqueRandomGenerator* generator) {
  return guarded([&] { return streamOf(generator).nextInt(); });
}

Nd4jLong getRandomGeneratorNextLong(OpaqueRandomGenerator* generator) {
  return guarded([&] { return streamOf(generator).nextLong(); });
}
