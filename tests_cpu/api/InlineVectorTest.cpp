// The list that holds a call's arrays.
#include <gtest/gtest.h>

#include "libnd4j/InlineVector.h"

namespace sd::test {
namespace {

TEST(InlineVector, TakesItsCapacityAndNoMore) {
  for (const size_t capacity : {0, 3, 4, 5}) {
    InlineVector<size_t, 4> list(capacity);
    for (size_t i = 0; i < capacity; ++i) list.emplace(i);
    EXPECT_THROW(list.emplace(capacity), std::length_error);
    ASSERT_EQ(list.size(), capacity);
    for (size_t i = 0; i < capacity; ++i) EXPECT_EQ(list[i], i);
  }
}

}  // namespace
}  // namespace sd::test
