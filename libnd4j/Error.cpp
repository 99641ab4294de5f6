#include "sd/Error.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace sd::detail {

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): REQUIRE_TRUE takes printf's arguments.
void failRequirement(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char* text = nullptr;
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) throw std::bad_alloc();
  const std::unique_ptr<char, decltype(&std::free)> owned(text, &std::free);
  throw Error(text);
}

}  // namespace sd::detail
