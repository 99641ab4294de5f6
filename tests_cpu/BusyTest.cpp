// Calls on a machine whose cores are shared.
#include <gtest/gtest.h>
#include <omp.h>
#include <pthread.h>
#include <sd/sdops.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <set>
#include <thread>

#include "libnd4j/CpuQuota.h"
#include "loops/cpu/AwayFrom.h"

namespace sd {
namespace {

namespace fs = std::filesystem;

std::mutex seenMutex;
std::set<pthread_t> seenThreads;

/// Doubles x, and notes who did.
void notingLoop(const void* const* inputs, void* const* outputs, Long count) {
  for (Long i = 0; i < count; ++i) static_cast<float*>(outputs[0])[i] = 2 * static_cast<const float*>(inputs[0])[i];
  const std::scoped_lock lock(seenMutex);
  seenThreads.insert(pthread_self());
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
  while (coresOf(*seenThreads.begin()) != others) usleep(1000);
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
    std::map<std::string, std::string> files;
    double quota;
  };
  const std::vector<Case> cases{
      {"no control groups", "", {}, kNone},
      {"no limit", "0::/\n", {{"cpu.max", "max 100000\n"}}, kNone},
      {"a container", "0::/\n", {{"cpu.max", "150000 100000\n"}}, 1.5},
      {"a parent binds", "0::/a/b:c\n", {{"a/cpu.max", "200000 100000"}, {"a/b:c/cpu.max", "400000 100000"}}, 2},
      {"a child binds", "0::/a/b:c\n", {{"a/cpu.max", "max 100000"}, {"a/b:c/cpu.max", "25000 50000"}}, 0.5},
      {"version 1, with the host's path",
       "5:memory:/x\n4:cpu,cpuacct:/docker/1f\n0::/\n",
       {{"cpu/cpu.cfs_quota_us", "300000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}},
       3},
      {"version 1, with no limit",
       "1:cpu:/\n",
       {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "9"}},
       kNone},
      {"another controller",
       "1:cpuset:/a\n",
       {{"cpu/a/cpu.cfs_quota_us", "9"}, {"cpu/a/cpu.cfs_period_us", "9"}},
       kNone},
  };
  const fs::path root = fs::path(testing::TempDir()) / ("quota-" + std::to_string(getpid()));
  const auto write = [](const fs::path& file, const std::string& text) {
    fs::create_directories(file.parent_path());
    std::ofstream(file) << text;
  };
  for (const Case& c : cases) {
    write(root / "proc/self/cgroup", c.memberships);
    for (const auto& [name, text] : c.files) write(root / "sys/fs/cgroup" / name, text);
    EXPECT_EQ(cpuQuota(root), c.quota) << c.why;
    fs::remove_all(root);
  }
}

}  // namespace
}  // namespace sd
