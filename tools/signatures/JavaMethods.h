#pragma once

#include "tools/signatures/OpRows.h"

namespace sd::signatures {

/// The default methods of org.sdops.Operand. Each row gives one with all its items, and one without the optional ones.
/// A row's only list of integers comes last in both, as varargs.
std::string javaMethods(const std::vector<OpRow>& ops);

}  // namespace sd::signatures
