// The format's tables as objects, and their way to and from bytes and arrays.
#pragma once

#include <graph_generated.h>

#include "formats/samediff/Format.h"

namespace sd::graph::flat {

/// A variable's id.
using Id = std::pair<int, int>;

/// A loaded file, less the elements that its model holds. Saving starts from this, so it keeps what sdops does not use.
struct Origin {
  struct ValueRecord {
    /// None for a constant that was part of its node.
    std::optional<Id> id;
    /// Its place among the file's variables, or kNone.
    int variable = kNone;
    /// The id of the node whose work it is.
    int node = 0;
  };

  FlatGraphT graph;
  /// For each value that the file gave the model.
  std::vector<ValueRecord> values;
  /// The nodes that it gave.
  size_t nodeCount = 0;
};

FlatGraphT verifiedGraph(ListView<uint8_t> bytes);

/// Refuses more bytes than a FlatBuffer holds.
void requireRoomFor(size_t bytes);

/// Both refuse what the format cannot hold.
std::vector<uint8_t> toBytes(const FlatGraphT& graph);
std::vector<uint8_t> toBytes(const FlatResultT& result);

NDArray decode(const FlatArrayT& array, const AppendedArrays& appended = {});
std::unique_ptr<FlatArrayT> encode(const NDArray& array);
/// An array of this dense shape, with no elements yet.
std::unique_ptr<FlatArrayT> encode(const ShapeInfo& shape);

inline std::unique_ptr<IntPairT> encode(Id id) {
  auto pair = std::make_unique<IntPairT>();
  std::tie(pair->first, pair->second) = id;
  return pair;
}

/// Writes what kind of value it is, and whether it trains.
void encodeKind(const Value& value, FlatVariableT& variable);

/// Without its array.
std::unique_ptr<FlatVariableT> encode(const Value& value, Id id);

}  // namespace sd::graph::flat
