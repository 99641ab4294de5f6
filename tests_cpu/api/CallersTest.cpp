// The state of the calling thread or process changes no result.
#include <NativeOps.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <thread>

#include "support/Calls.h"

namespace sd::test {
namespace {

class Callers : public testing::Test {
 protected:
  Arrays inputs{parse("float64[300,200] 0.21 2.9 1.3 0.77 1.9 2.3 0.41"), parse("float64[200] 1.1 0.3 2.7"),
                parse("float64[300,200] 0.9 2.1 0.37 1.7 2.9 1.3 0.6 2.2 0.23 1.01 1.6")};
  Arrays expected = evaluate("Pow_bp", inputs);

  bool getsTheSameBits() const {
    const Arrays outputs = evaluate("Pow_bp", inputs);
    return matches(outputs[0], expected[0]) && matches(outputs[1], expected[1]);
  }
};

TEST_F(Callers, MayUseAnotherRoundingMode) {
  const Arrays outputs = outputsFor("Pow_bp", inputs);
  std::fesetround(FE_UPWARD);
  exec("Pow_bp", inputs, outputs);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(matches(outputs[0], expected[0]));
}

TEST_F(Callers, MayTrapFloatingPointExceptions) {
  const Arrays empty{parse("float32[0]")};
  const Arrays zeros{parse("float32[40] 0"), parse("float32[40] 0")};
  const Arrays mean{parse("float32[]")};
  const Arrays quotient{parse("float32[40]")};
  // A flag that an earlier test left would trap at once.
  std::feclearexcept(FE_ALL_EXCEPT);
  if (feenableexcept(FE_INVALID | FE_DIVBYZERO) < 0) GTEST_SKIP() << "this CPU cannot trap";
  exec("reduce_mean", empty, mean);
  exec("divide", zeros, quotient);
  EXPECT_EQ(fedisableexcept(FE_ALL_EXCEPT), FE_INVALID | FE_DIVBYZERO);
  EXPECT_TRUE(matches(mean[0], "float32[] nan"));
  EXPECT_TRUE(matches(quotient[0], "float32[40] nan"));
}

TEST_F(Callers, MayFork) {
  withThreads(2, [this] {
    ASSERT_TRUE(getsTheSameBits());
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(getsTheSameBits() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  });
}

TEST(BufferUsers, MayForkWhileAnotherThreadUsesTheBuffer) {
  OpaqueDataBuffer* buffer = allocateDataBuffer(4, static_cast<int>(DataType::FLOAT32), false);
  {
    const std::jthread user([buffer](const std::stop_token& stop) {
      while (!stop.stop_requested()) dbTickHostWrite(buffer);
    });
    for (int round = 0, status = 0; round < 20 && status == 0; ++round) {
      const pid_t child = fork();
      if (child == 0) {
        alarm(20);
        dbSyncToPrimary(buffer);
        _exit(0);
      }
      waitpid(child, &status, 0);
      EXPECT_EQ(status, 0);
    }
  }
  deleteDataBuffer(buffer);
}

}  // namespace
}  // namespace sd::test
