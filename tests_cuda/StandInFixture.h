#pragma once

#include "Fixtures.h"
#include "standin/StandIn.h"

namespace sd::test {

/// Gives each test the stand-in's default settings.
class StandIn : public testing::Test {
 protected:
  void SetUp() override { standin::configure({}); }
  void TearDown() override { standin::configure({}); }
};

}  // namespace sd::test
