#pragma once

#include <string>
#include <string_view>

namespace sd {

/// With \xNN for each control character, so that a name from a file can neither break a line nor steer a terminal.
inline std::string printable(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string shown;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    shown += byte >= ' ' && byte != 0x7f ? std::string{letter}
                                         : std::string{'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
  }
  return shown;
}

}  // namespace sd
