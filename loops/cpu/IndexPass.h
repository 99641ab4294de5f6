#pragma once

#include "loops/IndexedRows.h"

namespace sd::cpu {

void runIndexed(const IndexedRows& rows);

}  // namespace sd::cpu
