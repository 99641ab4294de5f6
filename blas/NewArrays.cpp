// Ranges, identity matrices and random arrays.
#include "SdFit.h"
#include "blas/Handles.h"
#include "libnd4j/Types.h"
#include "sd/Random.h"

using namespace sd::capi;
using sd::dataTypeFromNumber;
using sd::NDArray;
using sd::fitting::Random;

SdArray* sdArrayArange(int dataType, double start, double limit, double step) {
  return handleOn([&] { return NDArray::arange(dataTypeFromNumber(dataType), start, limit, step); });
}

SdArray* sdArrayLinspace(int dataType, double first, double last, Nd4jLong count) {
  return handleOn([&] { return NDArray::linspace(dataTypeFromNumber(dataType), first, last, count); });
}

SdArray* sdArrayEye(int dataType, Nd4jLong size) {
  return handleOn([&] { return NDArray::eye(dataTypeFromNumber(dataType), size); });
}

SdArray* sdRandomUniform(uint64_t seed, uint64_t stream, int dataType, const Nd4jLong* extents, int rank, double low,
                         double high) {
  return handleOn([&] {
    return Random(seed, stream)
        .uniform(dataTypeFromNumber(dataType), listOf(extents, rank, sd::kMaxRank, "extents"), low, high);
  });
}

SdArray* sdRandomNormal(uint64_t seed, uint64_t stream, int dataType, const Nd4jLong* extents, int rank, double mean,
                        double deviation) {
  return handleOn([&] {
    return Random(seed, stream)
        .normal(dataTypeFromNumber(dataType), listOf(extents, rank, sd::kMaxRank, "extents"), mean, deviation);
  });
}

SdArray* sdRandomIntegers(uint64_t seed, uint64_t stream, int dataType, const Nd4jLong* extents, int rank, Nd4jLong low,
                          Nd4jLong high) {
  return handleOn([&] {
    return Random(seed, stream)
        .integers(dataTypeFromNumber(dataType), listOf(extents, rank, sd::kMaxRank, "extents"), low, high);
  });
}

SdArray* sdRandomChoice(uint64_t seed, uint64_t stream, const SdArray* weights, Nd4jLong count, bool replace) {
  return handleOn([&] { return Random(seed, stream).choice(arrayOf(weights), count, replace); });
}

SdArray* sdRandomPermutation(uint64_t seed, uint64_t stream, Nd4jLong count) {
  return handleOn([&] { return Random(seed, stream).permutation(count); });
}

int sdRandomBatches(uint64_t seed, uint64_t stream, const char* const* names, const SdArray* const* arrays, int count,
                    Nd4jLong rows, SdArray** batches, int capacity) {
  return numberOf([&] {
    listOf(batches, capacity, std::numeric_limits<int>::max(), "batches");
    const auto all = Random(seed, stream).batches(namedArraysOf(names, arrays, count), rows);
    std::vector<NDArray> parts;
    for (const sd::graph::NamedArrays& batch : std::span(all).first(std::min<size_t>(all.size(), capacity))) {
      for (const char* name : std::span(names, count)) parts.push_back(batch.at(name));
    }
    handOver(parts, batches, static_cast<int>(parts.size()));
    return static_cast<int>(all.size());
  });
}
