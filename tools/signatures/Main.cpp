// Writes the Java methods and the op reference's signatures from the op table.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "tools/signatures/JavaMethods.h"
#include "tools/signatures/Reference.h"
#include "tools/signatures/Text.h"

namespace sd::signatures {
namespace {

using std::filesystem::path;

constexpr const char* kUsage = R"(usage:
  sd_signatures java TEMPLATE OUTPUT   writes the template, with the methods in place of @methods@
  sd_signatures reference FOLDER       rewrites the table that ends each page of the op reference
  sd_signatures check FOLDER           fails if one of those tables is out of date
)";

std::string readFile(const path& file) {
  const std::ifstream in(file);
  std::ostringstream text;
  if (!(text << in.rdbuf())) throw std::runtime_error("cannot read " + file.string());
  return text.str();
}

void writeFile(const path& file, const std::string& text) {
  std::filesystem::create_directories(std::filesystem::absolute(file).parent_path());
  if (!(std::ofstream(file) << text << std::flush)) throw std::runtime_error("cannot write " + file.string());
}

/// The pages whose tables are out of date, each as it should be.
std::map<path, std::string> stalePages(const path& folder) {
  std::map<path, std::string> pages;
  for (const auto& [name, table] : referenceTables(opRows())) {
    const std::string page = readFile(folder / name);
    const size_t start = page.rfind(kTableStart);
    if (start == std::string::npos) throw std::runtime_error(name + " has no table of methods");
    if (page.substr(start) != table) pages[folder / name] = page.substr(0, start) + table;
  }
  return pages;
}

bool run(const std::vector<std::string>& words) {
  if (words.size() == 3 && words[0] == "java") {
    writeFile(words[2], replaced(readFile(words[1]), "@methods@", javaMethods(opRows())));
    return true;
  }
  if (words.size() == 2 && words[0] == "reference") {
    for (const auto& [file, page] : stalePages(words[1])) writeFile(file, page);
    return true;
  }
  if (words.size() == 2 && words[0] == "check") {
    const std::map<path, std::string> stale = stalePages(words[1]);
    for (const auto& [file, page] : stale)
      std::cerr << file.string() << ": its last table is out of date. Build the target op_reference.\n";
    return stale.empty();
  }
  std::cerr << kUsage;
  return false;
}

}  // namespace
}  // namespace sd::signatures

int main(int count, char** words) {
  try {
    return sd::signatures::run({words + 1, words + count}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
