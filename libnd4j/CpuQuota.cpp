#include "libnd4j/CpuQuota.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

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

bool listsCpu(const std::string& controllers) { return (',' + controllers + ',').find(",cpu,") != std::string::npos; }

/// mountinfo writes a space in a path as \040, and a backslash as \134.
fs::path unescapedPath(std::string text) {
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos; ++at)
    text.replace(at, 4, 1, static_cast<char>(std::strtol(text.substr(at + 1, 3).c_str(), nullptr, 8)));
  return text;
}

/// A folder that shows the control group `top` and those below it.
struct GroupMount {
  bool isVersion2;
  fs::path top;
  fs::path folder;
};

/// A line reads "33 25 0:29 /top /folder rw shared:9 - cgroup cgroup rw,cpu,cpuacct".
std::vector<GroupMount> cpuMounts(const fs::path& root) {
  std::vector<GroupMount> mounts;
  std::ifstream lines(root / "proc/self/mountinfo");
  for (std::string line; getline(lines, line);) {
    std::istringstream words(line);
    std::string word;
    std::string top;
    std::string folder;
    std::string type;
    words >> word >> word >> word >> top >> folder;
    while (words >> word && word != "-") continue;
    words >> type;
    if (type == "cgroup2" || (type == "cgroup" && listsCpu(line.substr(line.rfind(' ') + 1))))
      mounts.push_back({type == "cgroup2", unescapedPath(top), root / unescapedPath(folder).relative_path()});
  }
  return mounts;
}

/// Every group on the way from the mount's top binds. A container that calls its own group "/" has it at the top.
double quotaUnder(const GroupMount& mount, const fs::path& group) {
  const fs::path way = group == "/" ? "." : group.lexically_relative(mount.top);
  fs::path folder = mount.folder;
  double quota = quotaOfGroup(folder);
  for (const fs::path& step : way) {
    if (step == "..") return kUnlimited;
    quota = std::min(quota, quotaOfGroup(folder /= step));
  }
  return quota;
}

}  // namespace

double cpuQuota(const fs::path& root) {
  const std::vector<GroupMount> mounts = cpuMounts(root);
  double quota = kUnlimited;
  std::ifstream memberships(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string group;
  while (getline(memberships, number, ':') && getline(memberships, controllers, ':') && getline(memberships, group)) {
    for (const GroupMount& mount : mounts) {
      if (mount.isVersion2 ? controllers.empty() : listsCpu(controllers))
        quota = std::min(quota, quotaUnder(mount, group));
    }
  }
  return quota;
}

}  // namespace sd
