// CUDA's asynchronous copies to shared memory. Here they happen only when the thread waits for them.
#pragma once

#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
void __pipeline_memcpy_async(void* target, const void* source, size_t bytes);
void __pipeline_commit();
void __pipeline_wait_prior(size_t batches);
// NOLINTEND(bugprone-reserved-identifier)
