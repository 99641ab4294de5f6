// An op's parameters beside its inputs, as the struct that the op table gives it.
#pragma once

#include <array>
#include <span>
#include <variant>

#include "libnd4j/Refuse.h"
#include "sd/Schemas.h"

namespace sd::ops {

/// The address of one parameter.
using FieldPointer =
    std::variant<bool*, Long*, double*, DataType*, schema::Integers*, schema::Reals*, schema::Regions*>;

/// What code that knows no struct by name needs of one.
struct Schema {
  struct Field {
    std::string_view name;
    /// In `defaults`.
    FieldPointer pointer;
    /// In bytes, from the start of the struct.
    size_t offset;
  };

  std::vector<Field> fields;
  const void* defaults;
  size_t size;
  void (*copy)(const void* from, void* to);
  void (*move)(void* from, void* to) noexcept;
  void (*destroy)(void* values) noexcept;
};

/// A struct of sd::schema; or Arguments, which is what a user's op and ND4J's own formulas take.
template <class S>
concept HasSchema = std::same_as<S, Arguments> || requires(const S values) {
  values.forEachField([](const char* /*name*/, const auto& /*value*/) {});
};

template <HasSchema S>
[[gnu::noinline, gnu::cold]] const Schema* newSchema() {
  // Never freed, so that other threads can still call ops while the process exits.
  const S* defaults = new S();
  auto* made = new Schema{{},
                          defaults,
                          sizeof(S),
                          [](const void* from, void* to) { new (to) S(*static_cast<const S*>(from)); },
                          [](void* from, void* to) noexcept { new (to) S(std::move(*static_cast<S*>(from))); },
                          [](void* values) noexcept { static_cast<S*>(values)->~S(); }};
  if constexpr (!std::same_as<S, Arguments>) {
    defaults->forEachField([&]<class T>(const char* name, const T& value) {
      const auto offset = reinterpret_cast<uintptr_t>(&value) - reinterpret_cast<uintptr_t>(defaults);
      made->fields.push_back({name, const_cast<T*>(&value), offset});
    });
  }
  return made;
}

template <HasSchema S>
const Schema& schemaOf() {
  static const Schema* const kSchema = newSchema<S>();
  return *kSchema;
}

// A text among the parameters is the list of its bytes, since ND4J's calls and files have only numbers.

schema::Integers codesOf(std::string_view text);
std::string textOf(ListView<Long> codes);

/// Holds the struct of any schema, without the heap if it is small. An empty one stands for the defaults of whichever
/// op it goes to.
class Parameters {
 public:
  Parameters() noexcept {}  // NOLINT(modernize-use-equals-default): "= default" would zero the storage
  /// The schema's defaults, to be changed through `field`.
  explicit Parameters(const Schema& schema) { copyFrom(schema, schema.defaults); }
  template <HasSchema S>
  Parameters(const S& values) {
    if constexpr (!std::is_empty_v<S>) copyFrom(schemaOf<S>(), &values);
  }

  Parameters(const Parameters& other) : unwanted_(other.unwanted_) {
    if (other.schema_ != nullptr) copyFrom(*other.schema_, other.values());
  }
  Parameters(Parameters&& other) noexcept { *this = std::move(other); }
  Parameters& operator=(const Parameters& other) { return *this = Parameters(other); }
  Parameters& operator=(Parameters&& other) noexcept;
  ~Parameters() {
    if (schema_ != nullptr) clear();
  }

  bool isEmpty() const { return schema_ == nullptr && unwanted_ == 0; }
  /// Null if it holds no struct.
  const Schema* schema() const { return schema_; }

  template <HasSchema S>
  const S& as() const {
    return *static_cast<const S*>(valuesFor(schemaOf<S>()));
  }

  /// The field of that number in an op's schema. Only a holder of that schema may be changed through it.
  FieldPointer field(const Schema& schema, size_t index) const;
  /// As `field`, for a caller that knows the type.
  void* addressOf(const Schema& schema, size_t index) const {
    return static_cast<std::byte*>(const_cast<void*>(valuesFor(schema))) + schema.fields[index].offset;
  }

  // For an op whose outputs are optional, as a gradient's are.

  bool wantsOutput(int index) const { return index >= kMaxOptionalOutputs || (unwanted_ >> index & 1) == 0; }
  void setWantedOutputs(ListView<bool> wanted);
  Parameters withWantedOutputs(ListView<bool> wanted) const;

  /// Appends words that are equal only for equal parameters. Says whether it could.
  bool describe(std::vector<Long>& words) const;

  static constexpr int kMaxOptionalOutputs = 8;

 private:
  const void* values() const { return heap_ == nullptr ? static_cast<const void*>(inline_.data()) : heap_.get(); }
  const void* valuesFor(const Schema& schema) const {
    if (schema_ == nullptr) return schema.defaults;
    if (schema_ != &schema) refuse("the op was given the parameters of another");
    return values();
  }
  void copyFrom(const Schema& schema, const void* from);
  void clear() noexcept;

  const Schema* schema_ = nullptr;
  /// A bit for each output.
  uint8_t unwanted_ = 0;
  std::unique_ptr<Long[]> heap_;  // NOLINT(modernize-avoid-c-arrays)
  std::array<Long, 16> inline_;
};

}  // namespace sd::ops
