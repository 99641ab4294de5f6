#include "fitting/Checksum.h"

#define XXH_INLINE_ALL
// GCC fails at -Og on the functions that xxHash forces inline.
#define XXH_NO_INLINE_HINTS 1
#include <xxhash.h>

#include <array>

#include "libnd4j/Refuse.h"

namespace sd::fitting {
namespace {

struct Trailer {
  uint64_t hash = 0;
  std::array<char, 8> signature = {'s', 'd', 'o', 'p', 's', 's', 'u', 'm'};
};

}  // namespace

void writeWithChecksum(const std::function<void(const ByteSink&)>& write, const ByteSink& sink) {
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  write([&](ListView<uint8_t> bytes) {
    XXH3_64bits_update(&state, bytes.data(), bytes.size());
    sink(bytes);
  });
  const Trailer trailer{XXH3_64bits_digest(&state)};
  sink({reinterpret_cast<const uint8_t*>(&trailer), sizeof trailer});
}

bool verifyChecksum(const std::filesystem::path& path) {
  const InputFile file(path);
  const Long end = file.size() - Long{sizeof(Trailer)};
  if (end < 0) return false;
  Trailer trailer;
  file.read(end, sizeof trailer, &trailer);
  if (trailer.signature != Trailer().signature) return false;
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  std::vector<uint8_t> block(std::min<Long>(end, 1 << 20));
  for (Long first = 0; first < end; first += std::ssize(block)) {
    const Long count = std::min<Long>(std::ssize(block), end - first);
    file.read(first, count, block.data());
    XXH3_64bits_update(&state, block.data(), count);
  }
  if (XXH3_64bits_digest(&state) != trailer.hash) refuse(path.string(), ": it is damaged: its checksum does not match");
  return true;
}

}  // namespace sd::fitting
