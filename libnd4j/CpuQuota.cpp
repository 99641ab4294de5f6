#include "libnd4j/CpuQuota.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace sd {
namespace {

namespace fs = std::filesystem;

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// A group without a limit has no such files, or "max" or -1 for its time.
double quotaOfGroup(const fs::path& group) {
  double time = 0;
  double period = 0;
  std::ifstream(group / "cpu.max") >> time >> period;
  std::ifstream(group / "cpu.cfs_quota_us") >> time;
  std::ifstream(group / "cpu.cfs_period_us") >> period;
  return time > 0 && period > 0 ? time / period : kUnlimited;
}

}  // namespace

double cpuQuota(const fs::path& root) {
  double quota = kUnlimited;
  std::ifstream memberships(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (getline(memberships, number, ':') && getline(memberships, controllers, ':') && getline(memberships, path)) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;
    // Every group on the way binds. A container sees its own at the top, whatever the path says.
    fs::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    for (const fs::path& step : fs::path(path)) {
      group /= step.relative_path();
      quota = std::min(quota, quotaOfGroup(group));
    }
  }
  return quota;
}

}  // namespace sd
