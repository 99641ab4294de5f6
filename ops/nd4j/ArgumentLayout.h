#pragma once

#include "ops/OpDefinition.h"

namespace sd::ops::nd4j {

/// Where an op's parameters stand in ND4J's lists of T, I, B and D arguments, for both reading and writing.
class ArgumentLayout {
 public:
  /// Each list has the names of parameters, between spaces.
  ///
  ///     axes        a parameter that is a list takes the rest; several such share it equally
  ///     kernel:2    a list of that length
  ///     strides#    a list of any length, after that length
  ///     first=1     ND4J's default, where it is not the schema's
  ///     keepDims?   it is read from here, but written elsewhere
  ///     axis!       an extension: a single value that only sdops reads
  ///     _           an argument that is not read, and is written as 0, or as given after =
  ///     |           what follows, up to the next |, is left out if all of it has ND4J's default
  struct Text {
    std::string_view t = {};
    std::string_view i = {};
    std::string_view b = {};
    std::string_view d = {};
  };

  /// For an op that takes the lists as they are.
  ArgumentLayout() = default;
  /// Each parameter goes into the list of its type, in the schema's order.
  explicit ArgumentLayout(const Schema& schema);
  ArgumentLayout(const Schema& schema, const Text& text);

  bool takesLists() const { return schema_ == nullptr; }
  /// Whether it is that of a schema with no parameters.
  bool isEmpty() const { return isEmpty_; }

  Parameters decode(const Arguments& arguments) const;
  Arguments encode(const Parameters& parameters) const;
  /// Whether an extension has another value than its default.
  bool usesExtension(const Parameters& parameters) const;

 private:
  static constexpr int kTakesRest = -1;
  static constexpr int kCounted = -2;

  struct Slot {
    /// Into the schema, or -1.
    int field;
    /// The arguments that it takes.
    int count = 1;
    std::optional<double> ownDefault = {};
    bool isWritten = true;
    bool isExtension = false;
    bool startsOptionalGroup = false;
  };

  using Slots = std::vector<Slot>;

  Slots parse(std::string_view text) const;
  template <class T>
  void read(const Slots& slots, ListView<T> list, Parameters& parameters) const;
  template <class T>
  ArgumentList<T> written(const Slots& slots, const Parameters& parameters) const;

  const Schema* schema_ = nullptr;
  bool isEmpty_ = false;
  Slots t_;
  Slots i_;
  Slots b_;
  Slots d_;
};

}  // namespace sd::ops::nd4j
