#pragma once

#include "loops/kernels/IndexedRows.h"

namespace sd::cpu {

void runIndexed(const IndexedRows& rows);

}  // namespace sd::cpu
