// The numbers that onnx.proto gives to fields and types.
#pragma once

#include "formats/import/Tensors.h"

namespace sd::importers::onnx {

enum ModelField : uint32_t { kIrVersion = 1, kProducerName = 2, kProducerVersion = 3, kGraph = 7, kOpsetImport = 8 };
enum GraphField : uint32_t {
  kNode = 1,
  kGraphName = 2,
  kInitializer = 5,
  kGraphInput = 11,
  kGraphOutput = 12,
  kSparse = 15
};
enum ValueField : uint32_t { kValueName = 1, kValueType = 2 };
enum TypeField : uint32_t { kTensorType = 1, kElementType = 1, kShape = 2, kDim = 1, kDimValue = 1, kDimName = 2 };
enum SparseField : uint32_t { kSparseValues = 1 };
enum OpsetField : uint32_t { kOpsetDomain = 1, kOpsetVersion = 2 };
enum NodeField : uint32_t {
  kInput = 1,
  kOutput = 2,
  kNodeName = 3,
  kOp = 4,
  kAttribute = 5,
  kDomain = 7,
  kOverload = 8,
  kMetadata = 9,
};
enum MetadataField : uint32_t { kMetadataKey = 1, kMetadataValue = 2 };
enum AttributeField : uint32_t {
  kAttributeName = 1,
  kReal = 2,
  kInteger = 3,
  kText = 4,
  kTensor = 5,
  kGraphValue = 6,
  kReals = 7,
  kList = 8,
  kTexts = 9,
  kKind = 20,
  kReference = 21
};
enum AttributeKind : Long {
  kOfReal = 1,
  kOfInteger = 2,
  kOfText = 3,
  kOfTensor = 4,
  kOfGraph = 5,
  kOfReals = 6,
  kOfIntegers = 7,
  kOfTexts = 8
};
enum TensorField : uint32_t {
  kDims = 1,
  kDataType = 2,
  kSegment = 3,
  kFloats = 4,
  kInt32s = 5,
  kInt64s = 7,
  kName = 8,
  kRawData = 9,
  kDoubles = 10,
  kUint64s = 11,
  kExternalData = 13,
  kDataLocation = 14
};
enum EntryField : uint32_t { kKey = 1, kValue = 2 };

// clang-format off
inline constexpr auto kTypes = [] {
  using enum DataType;
  return std::to_array<ForeignType>({
      {1, FLOAT32}, {2, UINT8}, {3, INT8}, {4, UINT16}, {5, INT16}, {6, INT32}, {7, INT64}, {9, BOOL}, {10, HALF},
      {11, DOUBLE}, {12, UINT32}, {13, UINT64}, {16, BFLOAT16},
      {8, ANY, "string"}, {14, ANY, "complex64"}, {15, ANY, "complex128"}, {17, ANY, "float8e4m3fn"},
      {18, ANY, "float8e4m3fnuz"}, {19, ANY, "float8e5m2"}, {20, ANY, "float8e5m2fnuz"}, {21, ANY, "uint4"},
      {22, ANY, "int4"}, {23, ANY, "float4e2m1"}, {24, ANY, "float8e8m0"}, {25, ANY, "uint2"}, {26, ANY, "int2"}});
}();
// clang-format on

inline DataType typeNumbered(Long number) { return importers::typeNumbered(number, kTypes); }
inline Long numberOfType(DataType type) { return std::ranges::find(kTypes, type, &ForeignType::type)->number; }

}  // namespace sd::importers::onnx
