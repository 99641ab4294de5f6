// The memory of the ND4J back end's arrays, and their bytes as .npy.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

#include "blas/Handles.h"
#include "formats/numpy/NpyBytes.h"
#include "libnd4j/HostHeap.h"
#include "libnd4j/Memory.h"

using HostBlock = std::shared_ptr<std::byte>;

/// Null after a refusal.
inline HostBlock* newHostBlock(Nd4jLong bytes, bool hasZeros) {
  return sd::capi::guarded([&] {
    const sd::ShapeInfo shape(sd::DataType::UINT8, {bytes});
    std::shared_ptr<std::byte> memory = sd::allocateHost(bytes);
    // An op shares a large block among the threads.
    constexpr sd::Long kFewestSharedBytes = 1 << 18;
    if (hasZeros && bytes >= kFewestSharedBytes) sd::NDArray(memory.get(), shape).assign(0);
    if (hasZeros && bytes < kFewestSharedBytes) std::fill_n(memory.get(), bytes, std::byte{0});
    return new HostBlock(std::move(memory));
  });
}

inline std::byte* addressOfBlock(const HostBlock* block) { return block->get(); }

inline void deleteHostBlock(HostBlock* block) { delete block; }

/// The file's first bytes, for reading and writing; or null after a refusal.
inline void* mapFile(const char* path, Nd4jLong bytes) {
  return sd::capi::guarded([&] {
    const int file = open(path, O_RDWR | O_CLOEXEC);
    void* address = file < 0 ? MAP_FAILED : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    const std::error_code reason(errno, std::generic_category());
    if (file >= 0) close(file);
    if (address == MAP_FAILED) sd::refuse("cannot map ", path, ": ", reason.message());
    return address;
  });
}

/// Null after a refusal.
inline SdArray* arrayFromNpy(const uint8_t* bytes, Nd4jLong count) {
  return sd::capi::guarded([&] { return new SdArray{sd::readNpy(std::span(bytes, count))}; });
}

/// The .npy file's bytes as a vector, or null after a refusal.
inline SdArray* arrayToNpy(void* elements, const Nd4jLong* shapeInfo) {
  return sd::capi::guarded([&] {
    std::vector<uint8_t> bytes;
    sd::writeNpy({elements, shapeInfo},
                 [&](sd::ListView<uint8_t> part) { bytes.insert(bytes.end(), part.begin(), part.end()); });
    return new SdArray{sd::NDArray::create<uint8_t>({std::ssize(bytes)}, bytes)};
  });
}
