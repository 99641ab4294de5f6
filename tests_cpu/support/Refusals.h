#pragma once

#include <gmock/gmock.h>
#include <sd/sdops.h>

#include <functional>
#include <string>
#include <vector>

namespace sd::test {

inline auto refusesWith(const std::string& cause) { return testing::ThrowsMessage<Error>(testing::HasSubstr(cause)); }

/// Expects each attempt to be refused with a message that contains its cause.
inline void expectRefusals(const std::vector<std::pair<std::function<void()>, std::string>>& cases) {
  for (const auto& [attempt, cause] : cases) EXPECT_THAT(attempt, refusesWith(cause));
}

}  // namespace sd::test
