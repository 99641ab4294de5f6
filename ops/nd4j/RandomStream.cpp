#include "ops/nd4j/RandomStream.h"

#include <chrono>
#include <limits>
#include <utility>

#include "loops/kernels/Nd4jHash.h"

namespace sd::ops::nd4j {
namespace {

constexpr Long kStirring = 0xDEADBEEF;

constinit thread_local const RandomStream* currentStream = nullptr;

/// The hashes at the places 1 and 2^32, as the high and the low half. The stream moves on.
uint64_t nextBits(RandomStream& stream) {
  const auto hashAt = [&](uint32_t index) {
    return nd4jHash(static_cast<uint32_t>(stream.root), static_cast<uint32_t>(stream.node), index);
  };
  const uint64_t bits = uint64_t{hashAt(1)} << 32 | hashAt(0);
  stream.advance(kStirring);
  return bits;
}

template <class Signed>
Signed withoutSign(std::make_unsigned_t<Signed> bits) {
  constexpr std::make_unsigned_t<Signed> kHighest = std::numeric_limits<Signed>::max();
  return static_cast<Signed>(bits <= kHighest ? bits : bits % kHighest);
}

}  // namespace

RandomStream RandomStream::seeded(Long root, Long node) {
  constexpr Long kUsualNode = 1298567341;
  using namespace std::chrono;
  return {root != 0 ? root : duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count(),
          node != 0 ? node : kUsualNode};
}

void RandomStream::advance(Long count) {
  const auto low = static_cast<uint32_t>(node);
  const uint32_t mixed = low ^ static_cast<uint32_t>(node >> 32);
  const uint64_t stepped = uint64_t{rotatedLeft(mixed, 13)} << 32 | (rotatedLeft(low, 26) ^ mixed ^ mixed << 9);
  node = static_cast<Long>(stepped) ^ count ^ kStirring;
}

float RandomStream::nextFraction() { return nd4jFraction(nextBits(*this) >> 32); }

int32_t RandomStream::nextInt() { return withoutSign<int32_t>(nextBits(*this) >> 32); }

Long RandomStream::nextLong() { return withoutSign<Long>(nextBits(*this)); }

DrawingScope::DrawingScope(const RandomStream& stream) : outer_(std::exchange(currentStream, &stream)) {}

DrawingScope::~DrawingScope() { currentStream = outer_; }

const RandomStream* DrawingScope::current() { return currentStream; }

}  // namespace sd::ops::nd4j
