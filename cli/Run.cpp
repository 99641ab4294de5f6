// The commands that write files.
#include <iostream>

#include "cli/Commands.h"
#include "libnd4j/Printable.h"
#include "libnd4j/Refuse.h"

namespace sd::cli {
namespace {

/// As in a URL, what is unsafe becomes %NN. A name that is too long is cut, and ends in %~ and its number, which no
/// other does.
std::string fileNameOf(const std::string& name, int number) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  constexpr size_t kLongest = 251;
  std::string safe;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool isUnsafe = byte < ' ' || byte == 0x7f ||
                          std::string_view("/\\%").find(letter) != std::string_view::npos ||
                          (safe.empty() && letter == '.');
    safe += isUnsafe ? std::string{'%', kDigits[byte / 16], kDigits[byte % 16]} : std::string{letter};
  }
  if (safe.size() <= kLongest) return safe + ".npy";
  size_t cut = kLongest - 12;
  while (cut > 0 && (safe[cut] & 0xc0) == 0x80) --cut;  // Not within a character of UTF-8.
  return concatenate(safe.substr(0, cut), "%~", number, ".npy");
}

/// Makes the folder too. After a failure, the folders that were made are removed again.
void saveInto(const std::filesystem::path& folder, const NpyFiles& files) {
  namespace fs = std::filesystem;
  std::vector<fs::path> made;
  std::error_code error;
  try {
    fs::path place;
    for (const fs::path& part : folder) {
      place /= part;
      if (fs::create_directory(place, error)) made.push_back(place);
      if (error) refuse("cannot make the folder ", folder.string(), ": ", error.message());
    }
    if (folder.empty()) refuse("the output folder has no name");
    saveNpyFiles(files);
  } catch (...) {
    for (; !made.empty(); made.pop_back()) fs::remove(made.back(), error);
    throw;
  }
}

}  // namespace

void convert(const Options& options) {
  std::error_code isNew;
  if (std::filesystem::equivalent(options.model, options.output, isNew))
    refuse("converting would replace the model ", options.model.string(), " itself");
  graph::Graph graph = graph::Graph::load(options.model);
  if (!options.fetches.empty()) graph.setOutputs(options.fetches);
  graph.save(options.output);
}

void run(const Options& options) {
  const graph::Graph graph = loadModel(options);
  const graph::Results results = graph.prepare(requestOf(graph, options)).run(feedsOf(graph, options));
  NpyFiles files;
  std::string report;
  for (int number = 0; const auto& [name, array] : results.outputs) {
    const std::filesystem::path file = options.output / fileNameOf(name, number++);
    files.emplace_back(file, array.to(Device::host()));
    report += printable(concatenate(name, "  ", array.shape(), "  ", file.string())) + '\n';
  }
  saveInto(options.output, files);
  std::cout << report;
}

}  // namespace sd::cli
