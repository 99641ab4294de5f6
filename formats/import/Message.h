// Protocol buffers' wire format, read with protozero. What is cut short or malformed is refused.
#pragma once

#include <bit>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

#include "libnd4j/Refuse.h"

namespace sd::importers {

/// One field of a message. Its bytes are borrowed.
class Field {
 public:
  explicit Field(protozero::pbf_reader& reader) : number(reader.tag()), wireType_(reader.wire_type()) {
    if (wireType_ == WireType::varint) bits_ = reader.get_uint64();
    if (wireType_ == WireType::fixed64) bits_ = reader.get_fixed64();
    if (wireType_ == WireType::fixed32) bits_ = reader.get_fixed32();
    if (wireType_ == WireType::length_delimited) bytes_ = reader.get_view();
  }

  const uint32_t number;

  Long integer() const { return static_cast<Long>(bitsAs(WireType::varint)); }
  float real() const { return std::bit_cast<float>(static_cast<uint32_t>(bitsAs(WireType::fixed32))); }

  /// A string, or a message.
  std::string_view bytes() const {
    bitsAs(WireType::length_delimited);
    return {bytes_.data(), bytes_.size()};
  }

  /// A repeated field of numbers may come one at a time or packed. This adds either to `list`.
  void appendIntegers(std::vector<Long>& list) const {
    if (wireType_ != WireType::length_delimited) return list.push_back(integer());
    for (const char *next = bytes_.data(), *end = next + bytes_.size(); next != end;)
      list.push_back(static_cast<Long>(protozero::decode_varint(&next, end)));
  }

  /// Appends floats of `size` bytes, which stay little-endian.
  void appendFloats(int size, std::string& list) const {
    if (wireType_ == WireType::length_delimited) {
      list += bytes();
      return;
    }
    const uint64_t bits = bitsAs(size == 4 ? WireType::fixed32 : WireType::fixed64);
    list.append(reinterpret_cast<const char*>(&bits), size);
  }

 private:
  using WireType = protozero::pbf_wire_type;

  uint64_t bitsAs(WireType expected) const {
    if (wireType_ != expected)
      refuse("it is corrupt, or in another format: field ", number, " has the wrong wire type");
    return bits_;
  }

  WireType wireType_;
  uint64_t bits_ = 0;
  protozero::data_view bytes_;
};

template <class Visit>
void forEachField(std::string_view message, Visit visit) try {
  for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) visit(Field(reader));
} catch (const protozero::end_of_buffer_exception&) {
  refuse("it is cut short, or in another format: a field reaches past its end");
} catch (const protozero::exception& error) {
  refuse("it is corrupt, or in another format: ", error.what());
}

/// Calls `visit` on each field of one number.
template <class Visit>
void forEachField(std::string_view message, uint32_t number, Visit visit) {
  forEachField(message, [&](const Field& field) {
    if (field.number == number) visit(field);
  });
}

/// A string or a message in a field, or nothing.
inline std::string_view bytesIn(std::string_view message, uint32_t number) {
  std::string_view bytes;
  forEachField(message, number, [&](const Field& field) { bytes = field.bytes(); });
  return bytes;
}

inline Long integerIn(std::string_view message, uint32_t number, Long otherwise = 0) {
  forEachField(message, number, [&](const Field& field) { otherwise = field.integer(); });
  return otherwise;
}

}  // namespace sd::importers
