#pragma once

#include <mutex>

namespace sd {

/// A mutex that no thread holds in a forked child: a fork waits until all of them are free.
class Mutex {
 public:
  void lock();
  void unlock();

 private:
  std::mutex mutex_;
};

}  // namespace sd
