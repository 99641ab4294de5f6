// The suites' calls as they run on the CPU. tests_cuda has the same functions for a GPU.
#include <hwy/targets.h>

#include <cstdlib>
#include <memory>

#include "support/Calls.h"

namespace sd::test {

int tryExec(const std::string& op, const Arrays& inputs, const Arrays& outputs, const Args& args) {
  return callWhereTheyAre(op, inputs, outputs, args);
}

void forEachInstructionSet(const std::function<void()>& body) {
  const auto force = [](int64_t target) {
    hwy::SetSupportedTargetsForTest(target);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
  };
  const std::shared_ptr<void> restore(nullptr, [&](void* /*unused*/) { force(0); });
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    force(target);
    const bool portable = target == HWY_SCALAR || target == HWY_EMU128;
    ASSERT_STREQ(instructionSet(), portable ? "portable" : hwy::TargetName(target));
    SCOPED_TRACE(instructionSet());
    body();
    if (std::getenv("SD_TEST_BEST_ONLY") != nullptr) break;
  }
}

std::string testedKernels() { return instructionSet(); }

}  // namespace sd::test
