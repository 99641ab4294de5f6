#include "sd/OpDescriptor.h"

#include <algorithm>
#include <array>
#include <utility>

#include "libnd4j/Refuse.h"
#include "ops/OpDefinition.h"

namespace sd::ops {
namespace {

constexpr std::array<uint64_t, 256> kHashTable = [] {
  std::array<uint64_t, 256> table{};
  uint64_t state = 0x544B2FBACAAF1684;
  for (uint64_t& entry : table) {
    for (int round = 0; round < 31; ++round) {
      state ^= state >> 7;
      state ^= state << 11;
      state ^= state >> 10;
    }
    entry = state;
  }
  return table;
}();

constexpr uint32_t bitOf(DataType type) { return type == DataType::ANY ? ~0U : 1U << static_cast<int>(type); }

uint32_t maskOf(ListView<DataType> types) {
  uint32_t mask = 0;
  for (const DataType type : types) mask |= bitOf(type);
  return mask;
}

[[noreturn]] void refuseType(const char* role, int index, DataType type, uint32_t allowed) {
  std::vector<DataType> names;
  std::copy_if(kAllDataTypes.begin(), kAllDataTypes.end(), std::back_inserter(names),
               [allowed](DataType candidate) { return (allowed & bitOf(candidate)) != 0; });
  refuseWith(ND4J_STATUS_VALIDATION, role, " ", index, " has type ", type, ", but the op has a meaning only for ",
             ListView<DataType>(names));
}

void checkArgumentCount(const char* kind, int declared, size_t given) {
  const int least = declared == -1 ? 1 : declared;
  if (std::cmp_less(given, least)) {
    refuseWith(ND4J_STATUS_VALIDATION, "needs at least ", least, " ", kind, " arguments, but got ", given);
  }
}

}  // namespace

Long hashOpName(std::string_view name) {
  constexpr uint64_t kMultiplier = 7664345821815920749;
  uint64_t hash = 0xBB40E64DA205B064;
  for (const char character : name) {
    hash = (hash * kMultiplier) ^ kHashTable[static_cast<unsigned char>(character)];
    hash = (hash * kMultiplier) ^ kHashTable[0];
  }
  return static_cast<Long>(hash);
}

OpDescriptor::OpDescriptor(std::string_view name, int inputs, int outputs, bool inplace, int tArguments, int iArguments)
    : name_(name),
      hash_(hashOpName(name)),
      inputs_(inputs),
      outputs_(outputs),
      inplace_(inplace),
      tArguments_(tArguments),
      iArguments_(iArguments) {}

void OpDescriptor::TypeRules::set(int index, ListView<DataType> types) {
  if (index < 0) refuse("a type rule needs an index from 0 up, not ", index);
  byIndex.resize(std::max(byIndex.size(), static_cast<size_t>(index) + 1));
  byIndex[index] |= maskOf(types);
}

uint32_t OpDescriptor::TypeRules::at(int index) const {
  return std::cmp_less(index, byIndex.size()) && byIndex[index] != 0 ? byIndex[index] : all;
}

OpDescriptor* OpDescriptor::setAllowedInputTypes(ListView<DataType> types) {
  inputTypes_.all = maskOf(types);
  return this;
}

OpDescriptor* OpDescriptor::setAllowedInputTypes(int index, ListView<DataType> types) {
  inputTypes_.set(index, types);
  return this;
}

OpDescriptor* OpDescriptor::setAllowedOutputTypes(ListView<DataType> types) {
  outputTypes_.all = maskOf(types);
  return this;
}

OpDescriptor* OpDescriptor::setAllowedOutputTypes(int index, ListView<DataType> types) {
  outputTypes_.set(index, types);
  return this;
}

OpDescriptor* OpDescriptor::setSameMode(bool same) {
  sameMode_ = same;
  return this;
}

OpDescriptor* OpDescriptor::setResultType(ResultType rule) {
  resultType_ = rule;
  return this;
}

OpDescriptor* OpDescriptor::setOptionalInputs(int count) {
  optionalInputs_ = count;
  return this;
}

OpDescriptor* OpDescriptor::setOutputsOptional() {
  if (outputs_ < 0 || outputs_ > kMaxOptionalOutputs)
    refuse("only up to ", kMaxOptionalOutputs, " outputs can be optional");
  outputsOptional_ = true;
  return this;
}

OpDescriptor* OpDescriptor::setTensorFlowNames(std::vector<std::string> names) {
  tensorFlowNames_ = std::move(names);
  return this;
}

OpDescriptor* OpDescriptor::setOnnxNames(std::vector<std::string> names) {
  onnxNames_ = std::move(names);
  return this;
}

OpDescriptor DescriptorChecks::withArgumentCounts(OpDescriptor op, int tArguments, int iArguments) {
  op.tArguments_ = tArguments;
  op.iArguments_ = iArguments;
  return op;
}

void DescriptorChecks::checkArguments(const OpDescriptor& op, const Arguments& arguments) {
  checkArgumentCount("T", op.tArguments_, arguments.t.size());
  checkArgumentCount("I", op.iArguments_, arguments.i.size());
}

void DescriptorChecks::checkInputs(const OpDescriptor& op, ListView<PartialShape> inputs) {
  const auto count = static_cast<int>(inputs.size());
  const int most = op.inputs_ + op.optionalInputs_;
  if (op.inputs_ < 0 ? count == 0 : count < op.inputs_ || count > most) {
    const std::string wanted = op.inputs_ < 0       ? "1 or more"
                               : most == op.inputs_ ? concatenate(most)
                                                    : concatenate(op.inputs_, " to ", most);
    refuseWith(ND4J_STATUS_VALIDATION, "takes ", wanted, " inputs, but got ", count);
  }
  if (op.inputTypes_.all == ~0U && op.inputTypes_.byIndex.empty() && !op.sameMode_) return;
  for (int i = 0; i < count; ++i) {
    const uint32_t allowed = op.inputTypes_.at(i) & (op.sameMode_ && i > 0 ? bitOf(inputs[0].type) : ~0U);
    if ((allowed & bitOf(inputs[i].type)) == 0) refuseType("input", i, inputs[i].type, allowed);
  }
}

void DescriptorChecks::checkOutputType(const OpDescriptor& op, const Call& call, int index, DataType type) {
  uint32_t allowed = op.outputTypes_.at(index);
  if (allowed != ~0U && (allowed & bitOf(DataType::INHERIT)) != 0) {
    for (const PartialShape& input : call.inputs) allowed |= bitOf(input.type);
  }
  if (op.sameMode_ && call.size() > 0) allowed &= bitOf(call.inputs[0].type);
  if ((allowed & bitOf(type)) == 0) refuseType("output", index, type, allowed);
}

}  // namespace sd::ops
