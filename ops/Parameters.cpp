#include "ops/Parameters.h"

#include <bit>

#include "libnd4j/Memory.h"

namespace sd::ops {

[[gnu::noinline]] void Parameters::copyFrom(const Schema& schema, const void* from) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  if (schema.size > sizeof inline_) heap_ = std::make_unique_for_overwrite<Long[]>(schema.size / sizeof(Long) + 1);
  schema.copy(from, const_cast<void*>(values()));
  schema_ = &schema;
}

[[gnu::noinline]] void Parameters::clear() noexcept {
  std::exchange(schema_, nullptr)->destroy(const_cast<void*>(values()));
  heap_.reset();
}

Parameters& Parameters::operator=(Parameters&& other) noexcept {
  if (this == &other) return *this;
  if (schema_ != nullptr) clear();
  unwanted_ = other.unwanted_;
  schema_ = other.schema_;
  if (other.heap_ != nullptr) {
    heap_ = std::move(other.heap_);
    other.schema_ = nullptr;
  } else if (schema_ != nullptr) {
    schema_->move(other.inline_.data(), inline_.data());
  }
  return *this;
}

FieldPointer Parameters::field(const Schema& schema, size_t index) const {
  const auto typed = [own = addressOf(schema, index)]<class T>(T* /*inDefaults*/) -> FieldPointer {
    return static_cast<T*>(own);
  };
  return std::visit(typed, schema.fields[index].pointer);
}

void Parameters::setWantedOutputs(ListView<bool> wanted) {
  unwanted_ = 0;
  for (int i = 0; i < std::min<Long>(std::ssize(wanted), kMaxOptionalOutputs); ++i)
    unwanted_ |= static_cast<uint8_t>(wanted[i] ? 0 : 1 << i);
}

Parameters Parameters::withWantedOutputs(ListView<bool> wanted) const {
  Parameters changed = *this;
  changed.setWantedOutputs(wanted);
  return changed;
}

bool Parameters::describe(std::vector<Long>& words) const {
  words.push_back(unwanted_);
  if (schema_ == nullptr) return true;
  bool described = !schema_->fields.empty();
  const auto addNumber = [&]<class T>(T number) {
    if constexpr (std::is_same_v<T, double>) {
      words.push_back(std::bit_cast<Long>(number));
    } else {
      words.push_back(static_cast<Long>(number));
    }
  };
  const auto addList = [&](const auto& list) {
    words.push_back(std::ssize(list));
    std::ranges::for_each(list, addNumber);
  };
  if (schema_ == &schemaOf<Arguments>()) {
    const auto& lists = as<Arguments>();
    addList(lists.t), addList(lists.i), addList(lists.b), addList(lists.d);
    return true;
  }
  const auto add = [&]<class T>(const T* value) {
    if constexpr (std::is_same_v<T, schema::Regions>) {
      described = false;
    } else if constexpr (std::is_scalar_v<T>) {
      addNumber(*value);
    } else {
      addList(*value);
    }
  };
  for (size_t index = 0; index < schema_->fields.size(); ++index) std::visit(add, field(*schema_, index));
  return described;
}

schema::Integers codesOf(std::string_view text) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  return std::vector<Long>(bytes, bytes + text.size());
}

std::string textOf(ListView<Long> codes) { return {codes.begin(), codes.end()}; }

}  // namespace sd::ops
