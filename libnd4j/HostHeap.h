// The host's memory as a whole: what a binding with a garbage collector needs, and how pages go back to the system.
#pragma once

#include <cstddef>
#include <functional>

#include "sd/ListView.h"

namespace sd {

/// Adds to `memoryInUse()` what `allocateHost` did not obtain. A negative number takes it off again.
void countHostBytes(Long bytes);

/// `memoryInUse()` within 2 MiB, for the price of one load.
Long roughMemoryInUse();

/// Another try at an allocation that found no room. It returns whether it succeeded.
using AllocationRetry = std::function<bool()>;

/// `collect` runs before `allocateHost` refuses. It frees what the program has dropped, and calls `retry` before other
/// threads can take the room.
void setGarbageCollector(void (*collect)(const AllocationRetry& retry));

/// From now on, `allocateHost` keeps up to so many freed bytes for later arrays. They do not count as in use. Only the
/// first call sets the number.
void reuseFreedBlocks(Long mostBytes);

/// Gives the whole pages of a block back to the system, as `free` may not. The block's contents are lost.
void discardPages(std::byte* block, Long bytes);

/// Whether this thread does that to each large block that it frees. The C library would keep the block for the thread
/// that allocated it, up to 64 MiB for each thread.
void setDiscardsOnFree(bool on);

}  // namespace sd
