#pragma once

#include <stdexcept>
#include <string>

#include "sd/Export.h"
#include "sd/Status.h"

namespace sd {

/// A refused call. The message names the cause; the status is what the C API returns for it.
class SD_EXPORT Error : public std::invalid_argument {
 public:
  explicit Error(const std::string& message, Nd4jStatus status = ND4J_STATUS_BAD_INPUT)
      : std::invalid_argument(message), status_(status) {}

  Nd4jStatus status() const noexcept { return status_; }

 private:
  Nd4jStatus status_;
};

struct Status {
  static constexpr Nd4jStatus OK() { return ND4J_STATUS_OK; }
};

namespace detail {
/// Throws an Error with a printf-style message.
[[noreturn]] SD_EXPORT __attribute__((format(printf, 1, 2))) void failRequirement(const char* format, ...);
}  // namespace detail

}  // namespace sd
