#include "blas/Boundary.h"

#include <array>
#include <cstdio>
#include <new>

#include "NativeOps.h"

namespace {

/// A fixed buffer, so that running out of memory can be reported.
struct LastError {
  int code;
  std::array<char, 4096> message;
};

thread_local LastError lastError;

Nd4jStatus record(const char* message, Nd4jStatus status) {
  lastError.code = 1;
  static_cast<void>(std::snprintf(lastError.message.data(), lastError.message.size(), "%s", message));
  return status;
}

}  // namespace

Nd4jStatus sd::capi::recordCurrentException() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(error.what(), error.status());
  } catch (const std::bad_alloc&) {
    return record("out of memory", ND4J_STATUS_BAD_INPUT);
  } catch (const std::exception& error) {
    return record(error.what(), ND4J_STATUS_BAD_INPUT);
  } catch (...) {
    return record("an op threw something that is not a std::exception", ND4J_STATUS_BAD_INPUT);
  }
}

int lastErrorCode() { return lastError.code; }

const char* lastErrorMessage() {
  lastError.code = 0;
  return lastError.message.data();
}
