// The op table as data, for the programs that write signatures from it.
#pragma once

#include <string>
#include <vector>

#include "sd/ListView.h"

namespace sd::signatures {

enum class Type { Array, Arrays, Bool, Long, Double, DataType, Ints, Longs, Doubles, Text };

/// One item of a method's row. optable/Table.inc describes their kinds.
struct Item {
  enum class Use { Required, Optional, Fixed, Widened };

  std::string name;
  Type type;
  Use use = Use::Required;
  /// Its index in the op's schema, or -1 for an input.
  int field = -1;
  /// The default or the fixed value, as C++ writes it.
  std::string text = {};
  /// That value as integers. A double is its bits.
  std::vector<Long> words = {};

  bool isPassed() const { return use == Use::Required || use == Use::Optional; }
};

struct MethodRow {
  enum class Kind { Binary, OneOutput, AllOutputs };

  std::string name;
  Kind kind;
  std::string doc;
  std::vector<Item> items = {};
};

struct OpRow {
  std::string name;
  /// The name of its file in optable/, without the ending.
  std::string family;
  std::vector<MethodRow> methods = {};
};

/// In the table's order, so that an op's index is its ops::BuiltIn.
std::vector<OpRow> opRows();

}  // namespace sd::signatures
