#pragma once

#include <map>

#include "tools/signatures/OpRows.h"

namespace sd::signatures {

/// How each of the tables starts.
inline constexpr std::string_view kTableStart = "| Op | Method |";

/// The table that ends each page of docs/ops, by the page's file name.
std::map<std::string, std::string> referenceTables(const std::vector<OpRow>& ops);

}  // namespace sd::signatures
