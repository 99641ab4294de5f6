#include "sd/Npy.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "formats/numpy/NpyBytes.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Shapes.h"
#include "libnd4j/Types.h"

namespace sd {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
/// Far above the longest header of 32 axes.
constexpr Long kMostHeaderBytes = 1 << 16;
constexpr size_t kAlignment = 64;

/// Without the byte order: "f4".
std::string codeOf(DataType type) {
  const char kind = type == DataType::BOOL       ? 'b'
                    : type == DataType::BFLOAT16 ? 'V'
                    : isFloat(type)              ? 'f'
                    : isSigned(type)             ? 'i'
                                                 : 'u';
  return concatenate(kind, sizeOf(type));
}

/// A Python dictionary with three keys: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
class Header {
 public:
  explicit Header(std::string_view text) : rest_(text) {
    expect("{");
    readList("}", [&] { readEntry(); });
    if (!type_.has_value() || !order_.has_value() || !extents_.has_value()) refuseText();
  }

  bool isBigEndian = false;

  ShapeInfo shape() const { return {*type_, *extents_, *order_}; }

 private:
  [[noreturn]] static void refuseText() { refuse("its header is no dictionary of descr, fortran_order and shape"); }

  bool take(std::string_view word) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    const bool isThere = rest_.starts_with(word);
    if (isThere) rest_.remove_prefix(word.size());
    return isThere;
  }

  void expect(std::string_view word) {
    if (!take(word)) refuseText();
  }

  template <class ReadItem>
  void readList(std::string_view end, ReadItem readItem) {
    while (!take(end)) {
      readItem();
      if (!take(",")) return expect(end);
    }
  }

  std::string_view readString() {
    const std::string_view quote = take("'") ? "'" : take("\"") ? "\"" : "";
    if (quote.empty()) refuseText();
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  void readEntry() {
    const std::string_view key = readString();
    expect(":");
    if (key == "descr") return readType();
    if (key == "fortran_order") {
      order_ = take("True") ? 'f' : 'c';
      if (order_ == 'c') expect("False");
      return;
    }
    if (key != "shape") refuseText();
    expect("(");
    extents_.emplace();
    readList(")", [&] { readExtent(); });
  }

  void readType() {
    if (take("[")) refuse("it holds records, and only arrays of numbers load");
    const std::string_view descr = readString();
    isBigEndian = descr.starts_with('>');
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    const auto* found = std::ranges::find(kAllDataTypes, code, codeOf);
    if (found == kAllDataTypes.end())
      refuse("its type '", descr, "' is not bool, an integer or a float of up to 64 bits");
    type_ = *found;
  }

  void readExtent() {
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extents_->emplace_back());
    if (error != std::errc()) refuseText();
    rest_.remove_prefix(end - rest_.data());
    take("L");  // Python 2 wrote that.
  }

  std::string_view rest_;
  std::optional<DataType> type_;
  std::optional<char> order_;
  std::optional<std::vector<Long>> extents_;
};

/// Bytes in memory, with the methods of an InputFile.
struct InputBytes {
  ListView<uint8_t> bytes;

  Long size() const { return std::ssize(bytes); }
  void read(Long offset, Long count, void* target) const {
    std::copy_n(bytes.begin() + offset, count, static_cast<uint8_t*>(target));
  }
};

NDArray read(const auto& file) {
  std::string start(std::min<Long>(file.size(), 12), 0);
  file.read(0, std::ssize(start), start.data());
  if (!start.starts_with(kMagic) || start.size() < 12) refuse("it is no .npy file");
  const int version = static_cast<uint8_t>(start[6]);
  if (version < 1 || version > 3) refuse("it has version ", version, " of the .npy format, and only 1 to 3 load");
  const Long textStart = version == 1 ? 10 : 12;
  Long textBytes = 0;
  for (Long at = textStart; at-- > 8;) textBytes = textBytes * 256 + static_cast<uint8_t>(start[at]);
  if (textBytes > kMostHeaderBytes) refuse("its header has ", textBytes, " bytes, and the limit is ", kMostHeaderBytes);
  if (textStart + textBytes > file.size()) refuse("it is cut short in its header");
  std::string text(textBytes, 0);
  file.read(textStart, textBytes, text.data());

  const Header header(text);
  const Long size = sizeOf(header.shape().dataType());
  const Long bytes = header.shape().length() * size;
  const Long left = file.size() - textStart - textBytes;
  if (bytes > left) refuse("it is cut short: ", header.shape(), " takes ", bytes, " bytes, but it has ", left);
  NDArray array = NDArray::uninitialized(header.shape());
  auto* elements = static_cast<uint8_t*>(array.buffer());
  file.read(textStart + textBytes, bytes, elements);
  for (Long at = 0; header.isBigEndian && at < bytes; at += size) std::reverse(elements + at, elements + at + size);
  return array;
}

}  // namespace

NDArray readNpy(ListView<uint8_t> bytes) { return read(InputBytes{bytes}); }

void writeNpy(const NDArray& array, const ByteSink& sink) {
  const NDArray onHost = array.detach().to(Device::host());
  const NDArray dense = onHost.shape().isContiguous() ? onHost : onHost.dup();
  const DataType type = dense.dataType();
  std::string extents = isShapeless(dense.shape()) ? "0," : "";
  for (const Long extent : dense.extents()) extents += concatenate(extents.empty() ? "" : ", ", extent);
  // Only a tuple of one ends in a comma, as in NumPy's files. ND4J takes any other for one more axis.
  if (dense.rankOf() == 1) extents += ',';
  std::string text =
      concatenate("{'descr': '", sizeOf(type) == 1 ? '|' : '<', codeOf(type),
                  "', 'fortran_order': ", dense.shape().isDense() ? "False" : "True", ", 'shape': (", extents, "), }");
  text.append(kAlignment - 1 - (10 + text.size()) % kAlignment, ' ').push_back('\n');
  const std::string header =
      concatenate(kMagic, '\1', '\0', static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256), text);
  sink(std::span(reinterpret_cast<const uint8_t*>(header.data()), header.size()));
  sink(std::span(static_cast<const uint8_t*>(dense.buffer()), dense.lengthOf() * sizeOf(type)));
}

NDArray loadNpy(const std::filesystem::path& file) {
  const InputFile input(file);
  return within([&] { return read(input); }, file.string());
}

void saveNpy(const std::filesystem::path& file, const NDArray& array) { saveNpyFiles({{file, array}}); }

void saveNpyFiles(const NpyFiles& files) {
  std::vector<NewFile> contents;
  for (const auto& file : files)
    contents.push_back({file.first, [&](const ByteSink& sink) { writeNpy(file.second, sink); }});
  replaceFiles(contents, ".npy");
}

}  // namespace sd
