#include "libnd4j/Files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <system_error>
#include <utility>
#include <vector>

#include "libnd4j/Entropy.h"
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

/// Runs `work`, and turns a system's error into a refusal that names the file.
template <class Work>
void writing(const fs::path& file, Work work) try {
  work();
} catch (const std::system_error& error) {
  refuse("cannot write ", file.string(), ": ", error.code().message());
}

/// The file, and each name that its links lead to. Nothing need be at the last one yet.
std::vector<fs::path> linkChainOf(fs::path file) {
  std::vector chain{fs::absolute(file)};
  // A circle of links makes `status` throw.
  while (fs::status(file).type() != fs::file_type::none && fs::is_symlink(file)) {
    file = file.parent_path() / fs::read_symlink(file);
    chain.push_back(fs::absolute(file));
  }
  return chain;
}

fs::path temporaryNameBeside(const fs::path& file) {
  return file.parent_path() / concatenate(".sdops-", getpid(), '-', randomBits());
}

/// A new file that takes another's place once it is whole. Until then it has no name, if the system allows that,
/// so a process that is killed leaves nothing behind.
class Draft {
 public:
  explicit Draft(fs::path target) : target_(std::move(target)), name_(temporaryNameBeside(target_)) {
    const bool canLink = access("/proc/self/fd", F_OK) == 0;
    const int unnamed = !canLink ? -1 : open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    stream_ = checked(unnamed < 0 ? std::fopen(name_.c_str(), "wbxe") : fdopen(unnamed, "wb"));
    named_ = unnamed < 0;
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (named_) unlink(name_.c_str());
    if (!backup_.empty()) unlink(backup_.c_str());
  }

  /// Only root may give a file away, and others only to their own groups.
  void inherit(const struct stat& old) const {
    for (const uid_t owner : {old.st_uid, geteuid()}) {
      if (fchown(descriptor(), owner, old.st_gid) == 0) break;
    }
    require(fchmod(descriptor(), old.st_mode & ALLPERMS) == 0);
  }

  void fill(const NewFile& file) const {
    file.write([&](ListView<uint8_t> part) {
      require(part.empty() || std::fwrite(part.data(), 1, part.size(), stream_.get()) == part.size());
    });
    require(std::fflush(stream_.get()) == 0 && fsync(descriptor()) == 0);
  }

  /// Gives the draft its temporary name, after which it needs no descriptor.
  void close() {
    if (stream_ == nullptr) return;
    const std::string self = concatenate("/proc/self/fd/", descriptor());
    require(named_ || linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    named_ = true;
    stream_.reset();
  }

  /// Keeps the old file under a second name, for `undo`. A file system without hard links must move it there.
  void keepOldFile() {
    if (!fs::exists(target_)) return;
    const fs::path backup = temporaryNameBeside(target_);
    if (link(target_.c_str(), backup.c_str()) != 0) fs::rename(target_, backup);
    backup_ = backup;
  }

  void commit() {
    close();
    fs::rename(name_, target_);
    named_ = false;
    committed_ = true;
  }

  /// An old file that cannot be put back stays under its second name.
  void undo() {
    if (!committed_ && access(target_.c_str(), F_OK) == 0) return;
    if (backup_.empty() && committed_) unlink(target_.c_str());
    if (!backup_.empty() && std::rename(backup_.c_str(), target_.c_str()) != 0) backup_.clear();
  }

 private:
  int descriptor() const { return fileno(stream_.get()); }

  fs::path target_;
  fs::path name_;
  fs::path backup_;
  Stream stream_{nullptr, &std::fclose};
  bool named_ = false;
  bool committed_ = false;
};

/// The status of the file that is to be replaced, if there is one. Refuses one that must stay.
std::optional<struct stat> replaceable(const fs::path& file, const fs::path& target) {
  struct stat old {};
  if (stat(target.c_str(), &old) != 0) return std::nullopt;
  if (!S_ISREG(old.st_mode)) refuse("cannot write ", file.string(), ": it is not a regular file");
  // A rename asks only the folder's permissions, and root is asked for none.
  if ((old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || eaccess(target.c_str(), W_OK) != 0)
    refuse("cannot write ", file.string(), ": it is read-only");
  return old;
}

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

bool hasExtension(const fs::path& file, std::string_view extension) {
  std::string name = file.filename().string();
  for (char& letter : name) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return name.ends_with(extension);
}

void requireSuitableName(const fs::path& file, std::string_view extension) {
  using Format = std::pair<std::string_view, std::string_view>;
  static constexpr std::array<Format, 4> kFormats{{{".onnx", "an ONNX model"},
                                                   {".pb", "a TensorFlow graph"},
                                                   {".fb", "a SameDiff file"},
                                                   {".npy", "a NumPy array"}}};
  std::vector<fs::path> chain;
  writing(file, [&] { chain = linkChainOf(file); });
  for (size_t step = 0; step < chain.size(); ++step) {
    for (const auto& [other, meaning] : kFormats) {
      if (other == extension || !hasExtension(chain[step], other)) continue;
      refuse("cannot write ", file.string(), ": ", step == 0 ? "" : "it links to " + chain[step].string() + ", and ",
             "a name that ends in ", other, " stands for ", meaning, ", but this would be ",
             std::ranges::find(kFormats, extension, &Format::first)->second, ". Use a name that ends in ", extension);
    }
  }
}

void replaceFiles(ListView<NewFile> files, std::string_view extension) {
  // Further drafts are closed at once, since a process has few descriptors.
  constexpr size_t kMostOpenDrafts = 64;
  std::deque<Draft> drafts;
  std::set<fs::path> targets;
  for (const NewFile& file : files) {
    requireSuitableName(file.path, extension);
    writing(file.path, [&] {
      const fs::path target = linkChainOf(file.path).back();
      if (!targets.insert(fs::weakly_canonical(target)).second)
        refuse("cannot write ", file.path.string(), ": through a link, it is also another of the files to write");
      const std::optional<struct stat> old = replaceable(file.path, target);
      Draft& draft = drafts.emplace_back(target);
      if (old.has_value()) draft.inherit(*old);
      draft.fill(file);
      if (drafts.size() > kMostOpenDrafts) draft.close();
    });
  }
  try {
    for (size_t i = 0; i < files.size(); ++i) {
      writing(files[i].path, [&] {
        if (i + 1 < files.size()) drafts[i].keepOldFile();
        drafts[i].commit();
      });
    }
  } catch (...) {
    for (Draft& draft : drafts) draft.undo();
    throw;
  }
}

}  // namespace sd
