#include "tools/signatures/OpRows.h"

#include <bit>
#include <filesystem>
#include <map>
#include <sstream>

#include "sd/Schemas.h"

namespace sd::signatures {
namespace {

Type typeOf(bool /*value*/) { return Type::Bool; }
Type typeOf(Long /*value*/) { return Type::Long; }
Type typeOf(double /*value*/) { return Type::Double; }
Type typeOf(DataType /*value*/) { return Type::DataType; }
Type typeOf(const schema::Integers& /*value*/) { return Type::Longs; }
Type typeOf(const schema::Reals& /*value*/) { return Type::Doubles; }

template <class T>
void appendValue(T value, Item& item) {
  std::ostringstream text;
  if constexpr (std::is_same_v<T, DataType>) {
    text << "DataType{" << static_cast<int>(value) << '}';
  } else {
    text << std::boolalpha << value;
  }
  item.text += text.str();
  if constexpr (std::is_same_v<T, double>) {
    item.words.push_back(std::bit_cast<Long>(value));
  } else {
    item.words.push_back(static_cast<Long>(value));
  }
}

template <class T>
void appendValue(const ArgumentList<T>& values, Item& item) {
  item.text += '{';
  for (const T value : values) {
    if (!item.words.empty()) item.text += ", ";
    appendValue(value, item);
  }
  item.text += '}';
}

/// The item for one parameter of a schema, with the value that it has in `values`.
template <class S, class T>
Item parameter(const char* name, Item::Use use, const S& values, T S::*member) {
  Item item{name, typeOf(values.*member), use};
  int index = 0;
  values.forEachField([&](const char* /*field*/, const auto& value) {
    if (static_cast<const void*>(&value) == &(values.*member)) item.field = index;
    ++index;
  });
  appendValue(values.*member, item);
  return item;
}

Item passedAs(Type type, Item list) {
  list.type = type;
  return list;
}

Item asOneInteger(Item list) {
  list.type = Type::Long;
  list.text = list.words.empty() ? "" : std::to_string(list.words[0]);
  return list;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types and names
#define SD_ITEM(OP, KIND, ...) SD_ITEM_##KIND(schema::of::OP, __VA_ARGS__),
#define SD_ITEM_Array(S, NAME) (Item{#NAME, Type::Array})
#define SD_ITEM_Arrays(S, NAME) (Item{#NAME, Type::Arrays})
#define SD_ITEM_Required(S, NAME) parameter(#NAME, Item::Use::Required, S(), &S::NAME)
#define SD_ITEM_Optional(S, NAME) parameter(#NAME, Item::Use::Optional, S(), &S::NAME)
#define SD_ITEM_One(S, NAME, LIST) asOneInteger(parameter(#NAME, Item::Use::Required, S(), &S::LIST))
#define SD_ITEM_OptionalOne(S, NAME, LIST) asOneInteger(parameter(#NAME, Item::Use::Optional, S(), &S::LIST))
#define SD_ITEM_Ints(S, NAME) passedAs(Type::Ints, SD_ITEM_Required(S, NAME))
#define SD_ITEM_Text(S, NAME) passedAs(Type::Text, SD_ITEM_Required(S, NAME))
#define SD_ITEM_Fixed(S, NAME, ...) \
  parameter(#NAME, Item::Use::Fixed, S{.NAME = decltype(S::NAME){__VA_ARGS__}}, &S::NAME)
#define SD_ITEM_Widened(S, NAME) parameter(#NAME, Item::Use::Widened, S(), &S::NAME)
// NOLINTEND(bugprone-macro-parentheses)

std::vector<OpRow> opRows() {
  std::vector<OpRow> rows;
  std::map<std::string, std::vector<MethodRow>> methods;
#define SD_OP(NAME, ...) rows.push_back({#NAME, std::filesystem::path(__FILE__).stem()});
#define SD_BINARY_METHOD(NAME, OP, DOC) methods[#OP].push_back({#NAME, MethodRow::Kind::Binary, DOC});
#define SD_METHOD(NAME, OP, DOC, ...) \
  methods[#OP].push_back({#NAME, MethodRow::Kind::OneOutput, DOC, {SD_DETAIL_EACH(SD_ITEM, OP, __VA_ARGS__)}});
#define SD_LIST_METHOD(NAME, OP, DOC, ...) \
  methods[#OP].push_back({#NAME, MethodRow::Kind::AllOutputs, DOC, {SD_DETAIL_EACH(SD_ITEM, OP, __VA_ARGS__)}});
#include "optable/Table.inc"
  for (OpRow& row : rows) row.methods = methods[row.name];
  return rows;
}

}  // namespace sd::signatures
