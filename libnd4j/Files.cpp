#include "libnd4j/Files.h"

#include <fcntl.h>
#include <sys/stat.h>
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

Stream checked(std::FILE* opened) {
  require(opened != nullptr);
  return {opened, &std::fclose};
}

/// Where the links lead, even if nothing is there yet.
fs::path targetOf(fs::path file) {
  // A circle of links makes `status` throw.
  while (fs::status(file).type() != fs::file_type::none && fs::is_symlink(file))
    file = file.parent_path() / fs::read_symlink(file);
  return fs::absolute(file);
}

/// A new file that takes another's place once it is whole. Until then it has no name, if the system allows that,
/// so a process that is killed leaves nothing behind.
class Draft {
 public:
  explicit Draft(fs::path target)
      : target_(std::move(target)),
        name_(target_.parent_path() / concatenate(".sdops-", getpid(), '-', std::random_device()())) {
    const bool canLink = access("/proc/self/fd", F_OK) == 0;
    const int unnamed = !canLink ? -1 : open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    stream_ = checked(unnamed < 0 ? std::fopen(name_.c_str(), "wbxe") : fdopen(unnamed, "wb"));
    named_ = unnamed < 0;
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (named_) unlink(name_.c_str());
  }

  /// Only root may give a file away, and others only to their own groups.
  void inherit(const struct stat& old) const {
    for (const uid_t owner : {old.st_uid, geteuid()}) {
      if (fchown(descriptor(), owner, old.st_gid) == 0) break;
    }
    require(fchmod(descriptor(), old.st_mode & ALLPERMS) == 0);
  }

  void commit(ListView<ListView<uint8_t>> parts) {
    for (const ListView<uint8_t> part : parts)
      require(part.empty() || std::fwrite(part.data(), 1, part.size(), stream_.get()) == part.size());
    require(std::fflush(stream_.get()) == 0 && fsync(descriptor()) == 0);
    const std::string self = concatenate("/proc/self/fd/", descriptor());
    require(named_ || linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    named_ = true;
    fs::rename(name_, target_);
    named_ = false;
  }

 private:
  int descriptor() const { return fileno(stream_.get()); }

  fs::path target_;
  fs::path name_;
  Stream stream_{nullptr, &std::fclose};
  bool named_ = false;
};

}  // namespace

InputFile::InputFile(fs::path path) : path_(std::move(path)), stream_(nullptr, &std::fclose) {
  try {
    size_ = static_cast<Long>(fs::file_size(path_));
    stream_ = checked(std::fopen(path_.c_str(), "rbe"));
  } catch (const std::system_error& error) {
    refuse("cannot read ", path_.string(), ": ", error.code().message());
  }
}

void InputFile::requireBytes(Long offset, Long count) const {
  if (offset > size_ || count > size_ - offset)
    refuse(path_.string(), " is cut short: it has ", size_, " bytes, and ", count, " are wanted from byte ", offset);
}

void InputFile::read(Long offset, Long count, void* target) const {
  std::FILE* stream = stream_.get();
  if (count == 0 ||
      (fseeko(stream, offset, SEEK_SET) == 0 && std::cmp_equal(std::fread(target, 1, count, stream), count)))
    return;
  refuse("cannot read ", path_.string(), ": ",
         std::feof(stream) != 0 ? "it is cut short" : std::generic_category().message(errno));
}

void replaceFile(const fs::path& file, ListView<ListView<uint8_t>> parts) try {
  const fs::path target = targetOf(file);
  struct stat old {};
  const bool exists = stat(target.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) refuse("cannot write ", file.string(), ": it is not a regular file");
  // A rename asks only the folder's permissions, and root is asked for none.
  if (exists && ((old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || eaccess(target.c_str(), W_OK) != 0))
    refuse("cannot write ", file.string(), ": it is read-only");
  Draft draft(target);
  if (exists) draft.inherit(old);
  draft.commit(parts);
} catch (const std::system_error& error) {
  refuse("cannot write ", file.string(), ": ", error.code().message());
}

}  // namespace sd
