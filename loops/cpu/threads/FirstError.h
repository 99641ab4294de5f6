#pragma once

#include <atomic>
#include <exception>

namespace sd::cpu {

/// Takes an exception from a team's members, who must not throw, to their caller.
class FirstError {
 public:
  template <class Work>
  void catching(Work work) noexcept {
    try {
      work();
    } catch (...) {
      if (!caught_.exchange(true)) error_ = std::current_exception();
    }
  }

  /// Once all the members have finished.
  void rethrow() const {
    if (error_ != nullptr) std::rethrow_exception(error_);
  }

 private:
  std::atomic<bool> caught_ = false;
  std::exception_ptr error_;
};

}  // namespace sd::cpu
