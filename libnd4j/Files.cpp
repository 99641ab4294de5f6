#include "libnd4j/Files.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include "libnd4j/Refuse.h"

namespace sd {
namespace {

namespace fs = std::filesystem;
using Stream = std::unique_ptr<std::FILE, decltype(&std::fclose)>;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

Stream open(const fs::path& file, const char* mode) {
  Stream stream(std::fopen(file.c_str(), mode), &std::fclose);
  require(stream != nullptr);
  return stream;
}

}  // namespace

std::vector<uint8_t> readFile(const fs::path& file, Long limit) try {
  const uintmax_t size = fs::file_size(file);
  if (std::cmp_greater(size, limit))
    refuse("cannot read ", file.string(), ": it has ", size, " bytes, and the limit is ", limit);
  const Stream stream = open(file, "rbe");
  std::vector<uint8_t> bytes(size);
  if (size > 0) bytes.resize(std::fread(bytes.data(), 1, size, stream.get()));
  require(std::ferror(stream.get()) == 0);
  return bytes;
} catch (const std::system_error& error) {
  refuse("cannot read ", file.string(), ": ", error.code().message());
}

void replaceFile(const fs::path& file, ListView<uint8_t> bytes) {
  fs::path draft;
  try {
    // A link keeps pointing at the file.
    const fs::path target = fs::weakly_canonical(file);
    const fs::file_status old = fs::status(target);
    if (fs::exists(old) && !fs::is_regular_file(old))
      refuse("cannot write ", file.string(), ": it is not a regular file");
    const fs::path name = target.parent_path() / concatenate(".sdops-", getpid(), '-', std::random_device()());
    const Stream stream = open(name, "wbxe");
    draft = name;
    if (fs::exists(old)) fs::permissions(draft, old.permissions());
    require(std::fwrite(bytes.data(), 1, bytes.size(), stream.get()) == bytes.size() &&
            std::fflush(stream.get()) == 0 && fsync(fileno(stream.get())) == 0);
    fs::rename(draft, target);
  } catch (const std::system_error& error) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    refuse("cannot write ", file.string(), ": ", error.code().message());
  }
}

}  // namespace sd
