#include "ops/nd4j/ArgumentLayout.h"

#include <sstream>

#include "libnd4j/InlineArray.h"
#include "libnd4j/Types.h"

namespace sd::ops::nd4j {
namespace {

template <class T>
constexpr bool kIsList = std::is_same_v<T, schema::Integers> || std::is_same_v<T, schema::Reals>;

bool isList(const FieldPointer& field) {
  return std::visit([]<class T>(T* /*value*/) { return kIsList<T>; }, field);
}

/// ND4J passes truth values and types as numbers too.
template <class To, class From>
To converted(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_same_v<To, DataType>) {
    return dataTypeFromNumber(static_cast<Long>(value));
  } else if constexpr (std::is_same_v<From, DataType>) {
    return static_cast<To>(static_cast<Long>(value));
  } else {
    return static_cast<To>(value);
  }
}

/// `field` has the type of the schema's `like`.
template <class T>
void setField(void* field, const FieldPointer& like, std::span<const T> values) {
  const auto set = [&]<class Own>(Own* /*like*/) {
    if constexpr (std::is_scalar_v<Own>) {
      *static_cast<Own*>(field) = converted<Own>(values[0]);
    } else if constexpr (std::is_same_v<Own, ArgumentList<T>>) {
      static_cast<Own*>(field)->assign(values);
    }
  };
  std::visit(set, like);
}

/// Bools are Longs here, since a vector of them is no list.
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, bool>, Long, T>;

template <class T>
std::vector<Wide<T>> valuesOf(const FieldPointer& field) {
  const auto get = []<class Own>(const Own* own) -> std::vector<Wide<T>> {
    if constexpr (std::is_scalar_v<Own>) {
      return {converted<T>(*own)};
    } else if constexpr (std::is_same_v<Own, ArgumentList<T>>) {
      return {own->begin(), own->end()};
    } else {
      return {};
    }
  };
  return std::visit(get, field);
}

}  // namespace

ArgumentLayout::ArgumentLayout(const Schema& schema) : schema_(&schema), isEmpty_(schema.fields.empty()) {
  for (int field = 0; field < std::ssize(schema.fields); ++field) {
    const auto add = [&]<class T>(T* /*value*/) {
      Slots& slots = std::is_same_v<T, double> || std::is_same_v<T, schema::Reals> ? t_
                     : std::is_same_v<T, bool>                                     ? b_
                     : std::is_same_v<T, DataType>                                 ? d_
                                                                                   : i_;
      slots.push_back({.field = field, .count = kIsList<T> ? kTakesRest : 1, .startsOptionalGroup = &slots == &d_});
    };
    std::visit(add, schema.fields[field].pointer);
  }
}

ArgumentLayout::ArgumentLayout(const Schema& schema, const Text& text)
    : schema_(&schema), t_(parse(text.t)), i_(parse(text.i)), b_(parse(text.b)), d_(parse(text.d)) {}

ArgumentLayout::Slots ArgumentLayout::parse(std::string_view text) const {
  Slots slots;
  std::istringstream words{std::string(text)};
  bool startsGroup = false;
  for (std::string word; words >> word; startsGroup = word == "|") {
    if (word == "|") continue;
    const size_t end = word.find_first_of(":=?!#");
    const std::string name = word.substr(0, end);
    const char sign = end == std::string::npos ? ' ' : word[end];
    const auto found = std::ranges::find(schema_->fields, name, &Schema::Field::name);
    if (name != "_" && found == schema_->fields.end()) refuse("a layout names '", name, "', which its schema lacks");
    Slot& slot = slots.emplace_back(Slot{.field = name == "_" ? -1 : static_cast<int>(found - schema_->fields.begin()),
                                         .isWritten = sign != '?',
                                         .isExtension = sign == '!',
                                         .startsOptionalGroup = startsGroup});
    if (slot.field >= 0 && isList(found->pointer))
      slot.count = sign == ':' ? std::stoi(word.substr(end + 1)) : sign == '#' ? kCounted : kTakesRest;
    if (sign == '=') slot.ownDefault = std::stoi(word.substr(end + 1));
  }
  return slots;
}

template <class T>
void ArgumentLayout::read(const Slots& slots, ListView<T> list, Parameters& parameters) const {
  const auto set = [&]<class Value>(const Slot& slot, std::span<const Value> values) {
    if (slot.field >= 0)
      setField(parameters.addressOf(*schema_, slot.field), schema_->fields[slot.field].pointer, values);
  };
  for (auto slot = slots.begin(); slot != slots.end(); ++slot) {
    size_t count = slot->count == kTakesRest ? list.size() : slot->count;
    if (slot->count == kTakesRest && slots.end() - slot > 1) count /= slots.end() - slot;
    if constexpr (std::is_same_v<T, Long>) {
      if (slot->count == kCounted && !list.empty()) {
        count = list[0];
        if (std::cmp_greater_equal(count, list.size()))
          refuse("a list of ", list[0], " I arguments is announced, but ", list.size() - 1, " follow");
        list = list.subspan(1);
      }
    }
    if (count <= list.size()) {
      set(*slot, std::span<const T>(list.data(), count));
    } else if (slot->ownDefault.has_value()) {
      set(*slot, std::span<const double>(&*slot->ownDefault, 1));
    }
    list = list.subspan(std::min(count, list.size()));
  }
}

[[gnu::flatten]] Parameters ArgumentLayout::decode(const Arguments& arguments) const {
  Parameters parameters = schema_->fields.empty() ? Parameters() : Parameters(*schema_);
  read(t_, arguments.t, parameters);
  read(i_, arguments.i, parameters);
  read(b_, arguments.b, parameters);
  read(d_, arguments.d, parameters);
  return parameters;
}

template <class T>
ArgumentList<T> ArgumentLayout::written(const Slots& slots, const Parameters& parameters) const {
  std::vector<Wide<T>> all;
  // Where the optional groups that have only defaults begin, if the list ends in such.
  std::optional<size_t> cut;
  for (const Slot& slot : slots) {
    if (!slot.isWritten) continue;
    if (slot.startsOptionalGroup && !cut.has_value()) cut = all.size();
    std::vector<Wide<T>> usual =
        slot.field < 0 ? std::vector{Wide<T>()} : valuesOf<T>(schema_->fields[slot.field].pointer);
    if (slot.ownDefault.has_value()) usual = {converted<T>(*slot.ownDefault)};
    const std::vector<Wide<T>> own = slot.field < 0 ? usual : valuesOf<T>(parameters.field(*schema_, slot.field));
    if (own != usual) cut.reset();
    if (slot.count == kCounted) all.push_back(converted<T>(std::ssize(own)));
    all.insert(all.end(), own.begin(), own.end());
  }
  InlineArray<T, 8> kept(all.size());
  std::ranges::transform(all, kept.data(), [](Wide<T> value) { return static_cast<T>(value); });
  return std::span<const T>(kept.data(), cut.value_or(all.size()));
}

bool ArgumentLayout::usesExtension(const Parameters& parameters) const {
  const auto isUsed = [&](const Slot& slot) {
    return slot.isExtension && valuesOf<double>(parameters.field(*schema_, slot.field)) !=
                                   valuesOf<double>(schema_->fields[slot.field].pointer);
  };
  return std::ranges::any_of(std::array{&t_, &i_, &b_, &d_},
                             [&](const Slots* slots) { return std::ranges::any_of(*slots, isUsed); });
}

Arguments ArgumentLayout::encode(const Parameters& parameters) const {
  return {written<double>(t_, parameters), written<Long>(i_, parameters), written<bool>(b_, parameters),
          written<DataType>(d_, parameters)};
}

}  // namespace sd::ops::nd4j
