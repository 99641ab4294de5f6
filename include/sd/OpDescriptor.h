#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sd/Context.h"
#include "sd/Kernels.h"

namespace sd::ops {

/// libnd4j's hash of an op's name.
SD_EXPORT Long hashOpName(std::string_view name);

/// What an op takes and gives. The setters chain, for DECLARE_TYPES.
class SD_EXPORT OpDescriptor {
 public:
  /// Counts of arrays: -1 means any number. Counts of arguments: n > 0 means at least n, -1 at least one, and
  /// 0 and -2 any number.
  OpDescriptor(std::string_view name, int inputs, int outputs, bool inplace, int tArguments, int iArguments);

  const std::string& name() const { return name_; }
  Long getHash() const { return hash_; }
  int getNumberOfInputs() const { return inputs_; }
  int getNumberOfOutputs() const { return outputs_; }
  bool allowsInplace() const { return inplace_; }
  int getNumberOfTArgs() const { return tArguments_; }
  int getNumberOfIArgs() const { return iArguments_; }
  bool hasOptionalOutputs() const { return outputsOptional_; }
  ResultType resultType() const { return resultType_; }
  const std::vector<std::string>& tensorFlowNames() const { return tensorFlowNames_; }
  const std::vector<std::string>& onnxNames() const { return onnxNames_; }

  /// Types default to ANY. INHERIT allows, for an output, the type of any input.
  OpDescriptor* setAllowedInputTypes(ListView<DataType> types);
  OpDescriptor* setAllowedInputTypes(int index, ListView<DataType> types);
  OpDescriptor* setAllowedOutputTypes(ListView<DataType> types);
  OpDescriptor* setAllowedOutputTypes(int index, ListView<DataType> types);
  OpDescriptor* setAllowedInputTypes(DataType type) { return setAllowedInputTypes(ListView<DataType>{type}); }
  OpDescriptor* setAllowedInputTypes(int index, DataType type) {
    return setAllowedInputTypes(index, ListView<DataType>{type});
  }
  OpDescriptor* setAllowedOutputTypes(DataType type) { return setAllowedOutputTypes(ListView<DataType>{type}); }
  OpDescriptor* setAllowedOutputTypes(int index, DataType type) {
    return setAllowedOutputTypes(index, ListView<DataType>{type});
  }
  /// Requires one type for all inputs and outputs.
  OpDescriptor* setSameMode(bool same);

  /// The type that a broadcastable op's shape function reports.
  OpDescriptor* setResultType(ResultType rule);
  /// Lets the caller pass this many inputs beyond the declared number.
  OpDescriptor* setOptionalInputs(int count);
  /// Makes B argument i say whether output i is wanted. An unwanted output is not checked and reaches the op as null.
  OpDescriptor* setOutputsOptional();
  OpDescriptor* setTensorFlowNames(std::vector<std::string> names);
  OpDescriptor* setOnnxNames(std::vector<std::string> names);

 private:
  friend class DeclarableOp;
  friend struct DescriptorChecks;

  /// Sets of types as bit masks, for all arrays and for single ones.
  struct TypeRules {
    uint32_t all = ~0U;
    std::vector<uint32_t> byIndex;

    void set(int index, ListView<DataType> types);
    uint32_t at(int index) const;
  };

  static constexpr int kMaxOptionalOutputs = 8;

  bool wantsOutput(const Arguments& arguments, int index) const {
    return !outputsOptional_ || static_cast<size_t>(index) >= arguments.b.size() || arguments.b[index];
  }

  std::string name_;
  Long hash_;
  int inputs_;
  int outputs_;
  bool inplace_;
  int tArguments_;
  int iArguments_;
  int optionalInputs_ = 0;
  bool outputsOptional_ = false;
  bool sameMode_ = false;
  ResultType resultType_ = ResultType::Promoted;
  TypeRules inputTypes_;
  TypeRules outputTypes_;
  std::vector<std::string> tensorFlowNames_;
  std::vector<std::string> onnxNames_;
};

}  // namespace sd::ops
