// libnd4jcuda in a process that has no driver, or is shown no GPU.
#include "Fixtures.h"

namespace sd::test {
namespace {

TEST(NoGpu, ReportsNoDevicesAndGivesTheReason) {
  EXPECT_EQ(deviceCount(), 0);
  EXPECT_EQ(getAvailableDevices(), 0);
  const NDArray x = parse("float32[2] 3");
  EXPECT_THAT([&] { x.to(kGpu); }, refusesWith("CUDA could not find a GPU: "));
  EXPECT_EQ(callWhereTheyAre("neg", {NDArray(x.buffer(), x.shape(), kGpu)}, {x}), ND4J_STATUS_KERNEL_FAILURE);
  EXPECT_THAT(lastErrorMessage(), testing::HasSubstr("neg: input 0: CUDA could not find a GPU"));
  EXPECT_TRUE(matches(x.pow(2), "float32[2] 9"));
}

TEST(NoGpu, DataBuffersLiveOnTheHost) {
  const Buffer x(2, false);
  x.write({3, 4});
  lastErrorMessage();
  dbAllocateSpecialBuffer(x.get());
  dbSyncToSpecial(x.get());
  dbTickDeviceWrite(x.get());
  EXPECT_EQ(lastErrorCode(), 0);
  EXPECT_EQ(dbSpecialBuffer(x.get()), nullptr);
  EXPECT_EQ(Context({x}, {x}).run("square"), "");
  EXPECT_TRUE(matches(x.read(), "float32[2] 9 16"));
}

}  // namespace
}  // namespace sd::test
