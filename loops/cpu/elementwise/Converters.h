#pragma once

#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd::cpu {

/// Casts a dense block. Source and target are apart, or the same memory with elements of one size.
using Converter = void (*)(const void* source, void* target, Long count);

Converter converterFor(DataType from, DataType to);

}  // namespace sd::cpu
