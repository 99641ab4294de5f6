#pragma once

#include "ops/OpDefinition.h"

namespace sd {

/// What ties an array to the tape. The tape itself is in graph/, and ops reach it through this.
class detail::Track {
 public:
  Track() = default;
  Track(const Track&) = delete;
  Track& operator=(const Track&) = delete;
  virtual ~Track() = default;

  /// Tracks the outputs of a call that has run. The op must last for ever. Null outputs are passed over.
  virtual void record(const ops::OpDefinition& op, ListView<const NDArray*> inputs, const ops::Parameters& parameters,
                      ListView<NDArray*> outputs) const = 0;
};

}  // namespace sd
