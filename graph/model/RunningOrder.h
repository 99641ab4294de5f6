#pragma once

#include <algorithm>
#include <vector>

#include "libnd4j/Refuse.h"

namespace sd::graph {

/// Sorts a file's nodes, by their places in it, so that each comes after those that it reads from.
class RunningOrder {
 public:
  explicit RunningOrder(size_t count) : readers_(count), waitingFor_(count) {}

  void putAfter(int reader, int maker) {
    readers_[maker].push_back(reader);
    ++waitingFor_[reader];
  }

  /// Nodes that are in order already stay so. Refuses a cycle, with the name that `nameOf(place)` gives.
  template <class NameOf>
  std::vector<int> sorted(NameOf nameOf) && {
    std::vector<int> order;
    size_t next = 0;
    for (int place = 0; place < std::ssize(readers_); ++place) {
      if (waitingFor_[place] == 0) order.push_back(place);
      for (; next < order.size(); ++next) {
        for (const int reader : readers_[order[next]]) {
          if (--waitingFor_[reader] == 0 && reader < place) order.push_back(reader);
        }
      }
    }
    const auto stuck = std::find_if(waitingFor_.begin(), waitingFor_.end(), [](int inputs) { return inputs > 0; });
    if (stuck != waitingFor_.end()) {
      refuseWith(ND4J_STATUS_BAD_GRAPH, "the graph has a cycle, on which node '",
                 nameOf(static_cast<int>(stuck - waitingFor_.begin())), "' depends");
    }
    return order;
  }

 private:
  std::vector<std::vector<int>> readers_;
  std::vector<int> waitingFor_;
};

}  // namespace sd::graph
