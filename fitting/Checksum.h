// A checksum at the end of a file: the XXH3 hash of all the bytes before it, and then a signature.
#pragma once

#include "libnd4j/Files.h"

namespace sd::fitting {

/// Passes on what `write` gives its sink, and then the checksum.
void writeWithChecksum(const std::function<void(const ByteSink&)>& write, const ByteSink& sink);

/// Whether the file ends in a checksum. Refuses a file that does not match its own.
bool verifyChecksum(const std::filesystem::path& path);

}  // namespace sd::fitting
