#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sd::signatures {

inline std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string all;
  for (size_t i = 0; i < parts.size(); ++i) all.append(i == 0 ? "" : separator).append(parts[i]);
  return all;
}

/// `text` with `to` in place of each `from`.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace sd::signatures
