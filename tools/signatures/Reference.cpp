#include "tools/signatures/Reference.h"

#include <cctype>

#include "tools/signatures/Text.h"

namespace sd::signatures {
namespace {

std::string shownType(Type type) {
  static const std::map<Type, std::string> kNames = {
      {Type::Array, "Array"},      {Type::Arrays, "Array[]"},    {Type::Bool, "bool"},  {Type::Long, "long"},
      {Type::Double, "double"},    {Type::DataType, "DataType"}, {Type::Ints, "int[]"}, {Type::Longs, "long[]"},
      {Type::Doubles, "double[]"}, {Type::Text, "string"}};
  return kNames.at(type);
}

std::string signatureOf(const MethodRow& method) {
  std::vector<std::string> parameters;
  if (method.kind == MethodRow::Kind::Binary) parameters.emplace_back("Operand y");
  for (const Item& item : method.items) {
    if (!item.isPassed()) continue;
    parameters.push_back(shownType(item.type) + " " + item.name);
    if (item.use == Item::Use::Optional) parameters.back() += " = " + item.text;
  }
  const std::string result = method.kind == MethodRow::Kind::AllOutputs ? "Array[] " : "";
  return "`" + result + method.name + "(" + joined(parameters, ", ") + ")`";
}

std::vector<std::string> signaturesOf(const OpRow& op) {
  // sd/Methods.h declares this one itself, since its receiver is not the op's first input.
  if (op.name == "select") return {"`where(Array mask, Operand y)`"};
  std::vector<std::string> all;
  for (const MethodRow& method : op.methods) all.push_back(signatureOf(method));
  return all;
}

/// SameDiff's name for a family's nodes: TRANSFORM_SAME for TransformSame.
std::string nodeTypeOf(const std::string& family) {
  std::string type;
  for (const char letter : family) {
    if (std::isupper(letter) != 0 && !type.empty() && family != "SummaryStats") type += '_';
    type += static_cast<char>(std::toupper(letter));
  }
  return type;
}

/// Empty for an op that a graph file holds by name.
std::string nodeOf(const OpRow& op) {
  static const std::map<std::string, std::string> kNodes = {
#define SD_FILE_NUMBER(FAMILY, NUMBER, OP) {#OP, "`" + nodeTypeOf(#FAMILY) + "` " #NUMBER},
#include "ops/nd4j/FileNumbers.inc"
#undef SD_FILE_NUMBER
  };
  return kNodes.contains(op.name) ? kNodes.at(op.name) : "";
}

std::string pageOf(const OpRow& op) {
  return static_cast<char>(std::tolower(op.family[0])) + op.family.substr(1) + ".md";
}

}  // namespace

std::map<std::string, std::string> referenceTables(const std::vector<OpRow>& ops) {
  std::map<std::string, std::string> tables;
  for (const OpRow& op : ops) {
    const std::string methods = joined(signaturesOf(op), ", ");
    if (methods.empty() && nodeOf(op).empty()) continue;
    std::string& table = tables[pageOf(op)];
    if (table.empty()) table.append(kTableStart).append(" SameDiff |\n| --- | --- | --- |\n");
    table += "| `" + op.name + "` | " + methods + " | " + nodeOf(op) + " |\n";
  }
  return tables;
}

}  // namespace sd::signatures
