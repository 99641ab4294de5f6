#include "support/Draws.h"

namespace sd::test {

const std::vector<ShapedOpRow>& shapedOpTable() {
  static const std::vector<ShapedOpRow> kRows = [] {
    std::vector<ShapedOpRow> all;
    for (const auto& rows :
         {arithmeticRows(), reducingRows(), layoutRows(), indexRows(), orderRows(), arrayRows(), windowRows(),
          imageRows(), resamplingRows(), channelNormRows(), quantizedRows(), sequenceRows()})
      all.insert(all.end(), rows.begin(), rows.end());
    return all;
  }();
  return kRows;
}

}  // namespace sd::test
