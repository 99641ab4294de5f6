// Calls on a machine whose cores are shared.
#include <SdRuntime.h>
#include <gtest/gtest.h>
#include <omp.h>
#include <pthread.h>
#include <sd/sdops.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>

#include "libnd4j/CpuQuota.h"
#include "loops/cpu/elementwise/AwayFrom.h"

namespace sd {
namespace {

namespace fs = std::filesystem;

std::mutex seenMutex;
std::set<pthread_t> seenThreads;
std::map<pthread_t, pid_t> kernelIds;

/// Doubles x, and notes who did.
void notingLoop(const void* const* inputs, void* const* outputs, Long count) {
  for (Long i = 0; i < count; ++i) static_cast<float*>(outputs[0])[i] = 2 * static_cast<const float*>(inputs[0])[i];
  const std::scoped_lock lock(seenMutex);
  seenThreads.insert(pthread_self());
  kernelIds[pthread_self()] = gettid();
}

std::set<int> coresOf(pthread_t thread) {
  cpu_set_t mask;
  EXPECT_EQ(pthread_getaffinity_np(thread, sizeof mask, &mask), 0);
  std::set<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.insert(core);
  }
  return cores;
}

/// Whether a helper sleeps through a span that is longer than any of its rests, and so waits for a call.
bool sleepsUntilCalled(pthread_t helper) {
  // The lines of the thread's status that give its state, and count the times that it has left a core.
  const auto activity = [&] {
    std::ifstream status("/proc/self/task/" + std::to_string(kernelIds.at(helper)) + "/status");
    std::string lines;
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("State:") || line.find("ctxt_switches") != std::string::npos) lines += line;
    }
    return lines;
  };
  const std::string before = activity();
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  return before.starts_with("State:\tS") && activity() == before;
}

void bindTo(int core) {
  cpu_set_t mask{};
  CPU_SET(core, &mask);
  ASSERT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
}

class Busy : public testing::Test {
 protected:
  void SetUp() override {
    if (omp_get_num_procs() < 2 || cpuQuota() < 2) GTEST_SKIP() << "it needs two cores";
    kernels_.forward[DataType::FLOAT32] = notingLoop;
    seenThreads.clear();
  }

  void call() {
    applyBroadcast(kernels_, x_, x_, z_.assign(0));
    EXPECT_EQ(z_.sum().e<Long>(0), 6 * x_.lengthOf());
  }

  /// A helper comes only when it has a core, which may take a while here.
  void callUntilHelped() {
    while (seenThreads.size() < 2) call();
  }

 private:
  Kernels kernels_;
  NDArray x_ = NDArray(DataType::FLOAT32, {1 << 20}).assign(3);
  NDArray z_ = x_.dup();
};

std::atomic<int> held = 0;
std::atomic<bool> released = false;

TEST_F(Busy, ACallDoesNotWaitForAHelperThatCannotRun) {
  setMaxThreads(2);
  callUntilHelped();
  seenThreads.erase(pthread_self());
  const auto hold = [](int /*signal*/) {
    for (++held; !released;) usleep(1000);
  };
  ASSERT_NE(std::signal(SIGUSR1, hold), SIG_ERR);
  for (const pthread_t helper : seenThreads) pthread_kill(helper, SIGUSR1);
  while (held < std::ssize(seenThreads)) std::this_thread::yield();
  for (int i = 0; i < 20; ++i) call();
  released = true;
  seenThreads.clear();
  callUntilHelped();
}

TEST_F(Busy, MoreThreadsThanCoresAreNotUsed) {
  setMaxThreads(1000);
  callUntilHelped();
  for (int i = 0; i < 20; ++i) call();
  EXPECT_LE(seenThreads.size(), omp_get_num_procs());
}

TEST_F(Busy, TheProcessLimitHoldsForEveryThread) {
  ASSERT_EQ(sdSetThreadLimit(1), ND4J_STATUS_OK);
  EXPECT_NE(sdSetThreadLimit(0), ND4J_STATUS_OK);
  EXPECT_EQ(sdThreadLimit(), 1);
  std::thread([&] {
    setMaxThreads(2);
    EXPECT_EQ(maxThreads(), 1);
    for (int i = 0; i < 20; ++i) call();
    EXPECT_EQ(seenThreads.size(), 1);
    setThreadLimit(1024);
    EXPECT_EQ(maxThreads(), 2);
    callUntilHelped();
  }).join();
}

TEST_F(Busy, TheCallersOpenMpSettingsStay) {
  omp_set_num_threads(5);
  omp_set_dynamic(1);
  callUntilHelped();
  EXPECT_EQ(omp_get_max_threads(), 5);
  EXPECT_EQ(omp_get_dynamic(), 1);
}

TEST_F(Busy, AHelperSleepsAwayFromItsCallersCore) {
  setMaxThreads(2);
  callUntilHelped();
  std::set<int> others = coresOf(pthread_self());
  const int own = others.extract(others.begin()).value();
  std::thread([&] {
    // The library counts a thread's cores at its first call.
    call();
    bindTo(own);
    seenThreads.clear();
    callUntilHelped();
    seenThreads.erase(pthread_self());
  }).join();
  ASSERT_FALSE(seenThreads.empty());
  for (const pthread_t helper : seenThreads) {
    for (int looks = 1; !sleepsUntilCalled(helper); ++looks)
      ASSERT_LT(looks, 200) << "a helper with no work stays awake";
    EXPECT_EQ(coresOf(helper), others);
  }
}

TEST_F(Busy, AThreadGetsItsCoresBackUnlessItWasGivenOthers) {
  std::thread([] {
    const std::set<int> all = coresOf(pthread_self());
    const int first = *all.begin();
    {
      const cpu::AwayFrom away({-1, first, CPU_SETSIZE});
      EXPECT_EQ(coresOf(pthread_self()), std::set(++all.begin(), all.end()));
    }
    EXPECT_EQ(coresOf(pthread_self()), all);
    {
      const cpu::AwayFrom away({first});
      bindTo(first);
    }
    const cpu::AwayFrom fromTheOnlyOne({first});
    EXPECT_EQ(coresOf(pthread_self()), std::set{first});
  }).join();
}

TEST(CpuQuota, IsTheLeastOnTheWayToTheProcess) {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  struct Case {
    const char* why;
    const char* memberships;
    /// Each has the mount's top group, its folder, and what follows the options.
    std::vector<std::array<std::string, 3>> mounts;
    std::map<std::string, std::string> files;
    double quota;
  };
  const std::string v1 = "- cgroup cgroup rw,cpu,cpuacct";
  const std::string v2 = "shared:4 master:1 - cgroup2 cgroup2 rw,nsdelegate";
  const auto v1Files = [](const std::string& folder, const char* time) {
    return std::map<std::string, std::string>{{folder + "/cpu.cfs_quota_us", time},
                                              {folder + "/cpu.cfs_period_us", "100000\n"}};
  };
  const std::vector<Case> cases{
      {"no control groups", "", {}, {}, kNone},
      {"no limit", "0::/\n", {{"/", "/g", v2}}, {{"g/cpu.max", "max 100000\n"}}, kNone},
      {"a container", "0::/\n", {{"/", "/g", v2}}, {{"g/cpu.max", "150000 100000\n"}}, 1.5},
      {"a parent binds", "0::/a/b:c\n", {{"/", "/g", v2}}, {{"g/a/cpu.max", "2 1"}, {"g/a/b:c/cpu.max", "4 1"}}, 2},
      {"a child binds", "0::/a/b:c\n", {{"/", "/g", v2}}, {{"g/a/cpu.max", "max 1"}, {"g/a/b:c/cpu.max", "1 2"}}, 0.5},
      {"version 1, with the host's path",
       "5:memory:/x\n4:cpu,cpuacct:/docker/1f\n0::/\n",
       {{"/docker/1f", "/g/cpu", v1}},
       v1Files("g/cpu", "300000\n"),
       3},
      {"version 1, with no limit", "1:cpu:/\n", {{"/", "/g", v1}}, v1Files("g", "-1"), kNone},
      {"another controller", "1:cpuset:/a\n", {{"/", "/g", v1}}, v1Files("g/a", "9"), kNone},
      {"another controller's mount", "1:cpu:/a\n", {{"/", "/g", "- cgroup x rw,cpuset"}}, v1Files("g/a", "9"), kNone},
      {"a sub-group with no namespace", "1:cpu:/pod/job\n", {{"/pod", "/g", v1}}, v1Files("g/job", "200000"), 2},
      {"the same in version 2", "0::/pod/job\n", {{"/pod", "/g", v2}}, {{"g/job/cpu.max", "2 1"}}, 2},
      {"no cpu link", "1:cpu,cpuacct:/a\n", {{"/", "/cpu,cpuacct", v1}}, v1Files("cpu,cpuacct/a", "50000"), 0.5},
      {"version 2 under unified",
       "1:memory:/\n0::/a\n",
       {{"/", "/g", "- tmpfs tmpfs ro"}, {"/", "/g/unified", v2}},
       {{"g/unified/a/cpu.max", "3 1"}},
       3},
      {"another group's mount", "0::/pod2\n", {{"/pod", "/g", v2}}, {{"g/cpu.max", "1 1"}}, kNone},
      {"escapes", "0::/a\\x2db/c\n", {{"/a\\134x2db", "/my\\040g", v2}}, {{"my g/c/cpu.max", "4 1"}}, 4},
  };
  const fs::path root = fs::path(testing::TempDir()) / ("quota-" + std::to_string(getpid()));
  const auto write = [](const fs::path& file, const std::string& text) {
    fs::create_directories(file.parent_path());
    std::ofstream(file) << text;
  };
  for (const Case& c : cases) {
    write(root / "proc/self/cgroup", c.memberships);
    std::ostringstream mounts;
    for (const auto& [top, folder, end] : c.mounts)
      mounts << "33 25 0:29 " << top << ' ' << folder << " rw " << end << '\n';
    write(root / "proc/self/mountinfo", mounts.str());
    for (const auto& [name, text] : c.files) write(root / name, text);
    EXPECT_EQ(cpuQuota(root), c.quota) << c.why;
    fs::remove_all(root);
  }
}

}  // namespace
}  // namespace sd
