// FlatBuffers' verifier, driven from the schema's type tables. The generated code would check the same bounds, but it
// lets any number of fields point to one long vector, so that a small file could take hours, or unpack to terabytes.
#include <flatbuffers/minireflect.h>

#include "formats/samediff/Tables.h"

namespace sd::graph::flat {
namespace {

using flatbuffers::uoffset_t;

/// Java writes about twenty for a node, so kMaxNodes fit.
constexpr uoffset_t kMaxTables = 64'000'000;
constexpr uoffset_t kMaxDepth = 8;
/// A writer may share strings and vectors, up to this many times the file's size.
constexpr size_t kMostSharing = 8;

class Verification {
 public:
  explicit Verification(ListView<uint8_t> bytes)
      : start_(bytes.data()),
        verifier_(bytes.data(), bytes.size(), kMaxDepth, kMaxTables),
        budget_(kMostSharing * bytes.size()) {
    verifyTable(follow(start_), *FlatGraphTypeTable());
  }

 private:
  void require(bool holds, const uint8_t* place, const char* what) const {
    if (!holds)
      refuseWith(ND4J_STATUS_BAD_GRAPH, "the graph is cut or corrupt: there is no valid ", what, " at byte ",
                 place - start_);
  }

  void charge(size_t bytes) {
    if (bytes > budget_)
      refuseWith(ND4J_STATUS_BAD_GRAPH, "the graph is corrupt: it refers to over ", kMostSharing, " times its size");
    budget_ -= bytes;
  }

  const uint8_t* follow(const uint8_t* offset) const {
    const uoffset_t distance = verifier_.VerifyOffset(offset - start_);
    require(distance != 0, offset, "offset");
    return offset + distance;
  }

  void verifyTable(const uint8_t* place, const flatbuffers::TypeTable& type) {
    require(verifier_.VerifyTableStart(place), place, "table, or one too many,");
    charge(2 * sizeof(uoffset_t) + type.num_elems);
    const auto& table = *reinterpret_cast<const flatbuffers::Table*>(place);
    for (size_t i = 0; i < type.num_elems; ++i) {
      const uint8_t* field =
          table.GetAddressOf(flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(i)));
      if (field == nullptr) continue;
      const flatbuffers::TypeCode code = type.type_codes[i];
      const auto kind = static_cast<flatbuffers::ElementaryType>(code.base_type);
      const flatbuffers::TypeTable* inner = code.sequence_ref < 0 ? nullptr : type.type_refs[code.sequence_ref]();
      code.is_repeating != 0 ? verifyVector(follow(field), kind, inner) : verifyValue(field, kind, inner);
    }
    verifier_.EndTable();
  }

  void verifyValue(const uint8_t* place, flatbuffers::ElementaryType kind, const flatbuffers::TypeTable* inner) {
    if (kind == flatbuffers::ET_SEQUENCE) return verifyTable(follow(place), *inner);
    if (kind == flatbuffers::ET_STRING) {
      const auto* text = reinterpret_cast<const flatbuffers::String*>(follow(place));
      require(verifier_.VerifyString(text), place, "string");
      return charge(sizeof(uoffset_t) + text->size());
    }
    const size_t size = flatbuffers::InlineSize(kind, inner);
    require(verifier_.Verify(place - start_, size) && (place - start_) % size == 0, place, "number");
  }

  void verifyVector(const uint8_t* place, flatbuffers::ElementaryType kind, const flatbuffers::TypeTable* inner) {
    const size_t size = flatbuffers::InlineSize(kind, inner);
    require(verifier_.VerifyVectorOrString(place, size), place, "vector");
    const auto count = flatbuffers::ReadScalar<uoffset_t>(place);
    charge(count * size);
    const bool pointsOn = kind == flatbuffers::ET_SEQUENCE || kind == flatbuffers::ET_STRING;
    // Numbers are all as well aligned as the first.
    for (size_t i = 0; i < (pointsOn ? count : std::min(count, 1U)); ++i)
      verifyValue(place + sizeof count + i * size, kind, inner);
  }

  const uint8_t* start_;
  flatbuffers::Verifier verifier_;
  size_t budget_;
};

}  // namespace

FlatGraphT verifiedGraph(ListView<uint8_t> bytes) {
  if (bytes.size() > kMaxBytes) refuse("a graph has at most ", kMaxBytes, " bytes, not ", bytes.size());
  Verification{bytes};
  const FlatGraph& root = *GetFlatGraph(bytes.data());
  NamedModel().requireRoom(flatbuffers::VectorLength(root.variables()), flatbuffers::VectorLength(root.nodes()));
  FlatGraphT graph;
  root.UnPackTo(&graph);
  return graph;
}

}  // namespace sd::graph::flat
