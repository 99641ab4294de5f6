#include "tools/signatures/JavaMethods.h"

#include <algorithm>
#include <map>

#include "tools/signatures/Text.h"

namespace sd::signatures {
namespace {

using Use = Item::Use;

std::string javaType(Type type) {
  static const std::map<Type, std::string> kNames = {
      {Type::Array, "T"},          {Type::Arrays, "List<T>"},    {Type::Bool, "boolean"}, {Type::Long, "long"},
      {Type::Double, "double"},    {Type::DataType, "DataType"}, {Type::Ints, "int[]"},   {Type::Longs, "long[]"},
      {Type::Doubles, "double[]"}, {Type::Text, "String"}};
  return kNames.at(type);
}

/// The item that becomes varargs, or null. Empty varargs cannot stand for a default that has elements.
const Item* varargsOf(const MethodRow& method) {
  std::vector<const Item*> lists;
  for (const Item& item : method.items) {
    if (item.isPassed() && (item.type == Type::Ints || item.type == Type::Longs)) lists.push_back(&item);
  }
  return lists.size() == 1 && (lists[0]->use == Use::Required || lists[0]->words.empty()) ? lists[0] : nullptr;
}

std::string javadoc(const std::string& doc) {
  return replaced(replaced(replaced(doc, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string definition(const MethodRow& method, const std::string& parameters, const std::string& result) {
  const std::string type = method.kind == MethodRow::Kind::AllOutputs ? "List<T>" : "T";
  return "\n    /** " + javadoc(method.doc) + " */\n    default " + type + " " + method.name + "(" + parameters +
         ") {\n        return " + result + ";\n    }\n";
}

/// The step of a BuiltInCall that passes one item.
std::string stepFor(const Item& item) {
  const std::string field = std::to_string(item.field);
  if (item.field < 0) return (item.type == Type::Array ? ".input(" : ".inputs(") + item.name + ")";
  if (item.use == Use::Widened) return ".widened(" + field + ")";
  if (item.isPassed()) return ".set(" + field + ", " + item.name + ")";
  std::vector<std::string> words;
  for (const Long word : item.words) words.push_back(std::to_string(word) + "L");
  return ".set(" + field + ", new long[] {" + joined(words, ", ") + "})";
}

bool mayBeLeftOut(const Item& item, const MethodRow& method) {
  return item.use == Use::Optional && &item != varargsOf(method);
}

/// The overload that takes the first `optionalCount` of the parameters that may be left out.
std::string overload(const std::string& op, const MethodRow& method, Long optionalCount) {
  const Item* varargs = varargsOf(method);
  std::vector<std::string> parameters;
  std::string call = "new BuiltInCall<T>(" + op + ", this)";
  for (const Item& item : method.items) {
    if (mayBeLeftOut(item, method) && optionalCount-- <= 0) continue;
    if (item.isPassed() && &item != varargs) parameters.push_back(javaType(item.type) + " " + item.name);
    call += stepFor(item);
  }
  if (varargs != nullptr) parameters.push_back(replaced(javaType(varargs->type), "[]", "... ") + varargs->name);
  return definition(method, joined(parameters, ", "),
                    call + (method.kind == MethodRow::Kind::AllOutputs ? ".outputs()" : ".output()"));
}

std::string overloads(const std::string& op, const MethodRow& method) {
  if (method.kind == MethodRow::Kind::Binary) {
    return definition(method, "T y", "new BuiltInCall<T>(" + op + ", this).input(y).output()") +
           definition(method, "Number y", "BuiltInCall.withNumber(" + op + ", this, y)");
  }
  const Long most = std::ranges::count_if(method.items, [&](const Item& item) { return mayBeLeftOut(item, method); });
  std::string all;
  for (Long count = 0; count <= most; ++count) all += overload(op, method, count);
  return all;
}

}  // namespace

std::string javaMethods(const std::vector<OpRow>& ops) {
  std::string all;
  for (size_t id = 0; id < ops.size(); ++id) {
    const std::string op = "/* " + ops[id].name + " */ " + std::to_string(id);
    for (const MethodRow& method : ops[id].methods) all += overloads(op, method);
  }
  return all;
}

}  // namespace sd::signatures
