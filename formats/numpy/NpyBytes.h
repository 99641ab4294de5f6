// The .npy format in memory.
#pragma once

#include "libnd4j/Files.h"
#include "sd/NDArray.h"

namespace sd {

/// As `loadNpy`. Bytes after the array's are not read.
NDArray readNpy(ListView<uint8_t> bytes);

void writeNpy(const NDArray& array, const ByteSink& sink);

}  // namespace sd
