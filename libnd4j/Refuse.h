#pragma once

#include <ostream>
#include <sstream>
#include <string>

#include "sd/Error.h"
#include "sd/ListView.h"

namespace sd {

/// Prints "[2,3]".
template <class T>
std::ostream& operator<<(std::ostream& out, ListView<T> items) {
  out << '[';
  for (size_t i = 0; i < items.size(); ++i) out << (i == 0 ? "" : ",") << items[i];
  return out << ']';
}

template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuseWith(Nd4jStatus status, const Parts&... parts) {
  throw Error(concatenate(parts...), status);
}

/// Throws an Error whose message is the parts, printed one after another.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  refuseWith(ND4J_STATUS_BAD_INPUT, parts...);
}

inline void requireWithin(Long value, Long lowest, Long highest, const char* what) {
  if (value < lowest || value > highest) refuse(what, " must be from ", lowest, " to ", highest, ", not ", value);
}

/// Runs `work`, and puts `place`, printed part by part, in front of any refusal.
template <class Work, class... Parts>
decltype(auto) within(Work work, const Parts&... place) {
  try {
    return work();
  } catch (const Error& error) {
    refuseWith(error.status(), place..., ": ", error.what());
  }
}

}  // namespace sd
