// Files made field by field, as Java lays them out.
#pragma once

#include <graph_generated.h>

#include <algorithm>

#include "support/Values.h"

namespace sd::test {

using namespace graph::flat;  // NOLINT(google-build-using-namespace): the schema's names
using Bytes = std::vector<uint8_t>;

inline std::unique_ptr<IntPairT> pairOf(int first, int second = 0) {
  auto pair = std::make_unique<IntPairT>();
  pair->first = first;
  pair->second = second;
  return pair;
}

/// Big-endian.
inline std::unique_ptr<FlatArrayT> flatArray(const NDArray& array) {
  auto flat = std::make_unique<FlatArrayT>();
  flat->shape.assign(array.shapeInfo(), array.shapeInfo() + 2 * array.rankOf() + 4);
  flat->dtype = static_cast<int8_t>(array.dataType());
  flat->byteOrder = ByteOrder::BE;
  const int size = sizeOf(array.dataType());
  for (Long byte = 0; byte < array.lengthOf() * size; ++byte) {
    flat->buffer.push_back(static_cast<const uint8_t*>(array.buffer())[byte ^ (size - 1)]);
  }
  return flat;
}

struct FlatFile : FlatGraphT {
  FlatVariableT& variable(int number, const std::string& name, VarType kind, DataType type, int output = 0) {
    FlatVariableT& added = *variables.emplace_back(std::make_unique<FlatVariableT>());
    added.id = pairOf(number, output);
    added.name = name;
    added.variabletype = kind;
    added.dtype = static_cast<int8_t>(type);
    return added;
  }

  FlatVariableT& constant(int number, const std::string& name, const NDArray& array) {
    FlatVariableT& added = variable(number, name, VarType::CONSTANT, array.dataType());
    added.ndarray = flatArray(array);
    return added;
  }

  /// Goes to the front, so that the nodes are not in running order. Its output has its name.
  FlatNodeT& node(int number, const std::string& name, OpType type, Long op, const std::vector<int>& inputs,
                  DataType result = DataType::FLOAT32) {
    variable(number, name, VarType::ARRAY, result);
    FlatNodeT& added = **nodes.insert(nodes.begin(), std::make_unique<FlatNodeT>());
    added.id = number;
    added.name = name;
    added.opType = type;
    added.opNum = op;
    for (const int input : inputs) added.inputPaired.push_back(pairOf(input));
    return added;
  }

  FlatNodeT& custom(int number, const std::string& name, const char* op, const std::vector<int>& inputs,
                    DataType result = DataType::FLOAT32) {
    FlatNodeT& added = node(number, name, OpType::CUSTOM, ops::hashOpName(op), inputs, result);
    added.opName = op;
    return added;
  }

  Bytes bytes() const {
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(FlatGraph::Pack(builder, this));
    return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
  }
};

template <class Table>
auto unpack(const void* bytes, size_t size) {
  flatbuffers::Verifier verifier(static_cast<const uint8_t*>(bytes), size);
  EXPECT_TRUE(verifier.VerifyBuffer<Table>());
  return std::unique_ptr<typename Table::NativeTableType>(flatbuffers::GetRoot<Table>(bytes)->UnPack());
}

/// x = {1, 2, 3, 4}, of shape [2,2] in Fortran order, with id 1; y = {2, 0.5} with id 2.
inline FlatFile twoConstants() {
  FlatFile file;
  file.constant(1, "x", parse("float32[2,2] 1 2 3 4").dup('f'));
  file.constant(2, "y", parse("float32[2] 2 0.5"));
  return file;
}

}  // namespace sd::test
