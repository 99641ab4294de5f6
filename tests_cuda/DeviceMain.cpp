#include <gtest/gtest.h>
#include <sd/sdops.h>

#include <iostream>

int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  if (sd::deviceCount() > 0) return RUN_ALL_TESTS();
  std::cout << "Skipped: there is no GPU, so no test ran.\n";
  return SD_SKIPPED;
}
