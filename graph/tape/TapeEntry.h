// What the tape keeps of a call on tracked arrays.
#pragma once

#include <memory>
#include <vector>

#include "libnd4j/PackedShape.h"
#include "libnd4j/WriteGuard.h"
#include "ops/Track.h"

namespace sd::graph {

class TapeTrack;

/// An untracked array in a fraction of an NDArray's room, or only its shape. While it has elements, it guards them.
class SavedArray {
 public:
  SavedArray(const NDArray& array, bool withElements);

  bool hasElements() const { return first_ != nullptr; }
  Device device() const { return device_; }
  NDArray array() const;

 private:
  void* first_;
  std::shared_ptr<void> owner_;
  Device device_;
  PackedShape shape_;
  WriteGuard guard_;
};

struct RecordedCall {
  struct Input {
    SavedArray saved;
    /// Null for an untracked input.
    std::shared_ptr<TapeTrack> track;
  };

  const ops::OpDefinition* op;
  /// Null for the defaults.
  std::unique_ptr<const ops::Parameters> parameters;
  std::vector<Input> inputs;
  /// Left empty for one output that the gradient does not read. Its readers tell its shape.
  std::vector<SavedArray> outputs;

  /// A call that guards nothing, such as a view, serves any number of backward passes.
  bool isSpentByBackward() const { return op->gradientReadsOperands() || op->gradientReadsOutputs(); }
};

struct TapeEntry {
  explicit TapeEntry(std::shared_ptr<const RecordedCall> recorded) : call(std::move(recorded)) {}
  TapeEntry(const TapeEntry&) = delete;
  TapeEntry& operator=(const TapeEntry&) = delete;
  ~TapeEntry();

  /// Null once a backward pass has spent it.
  std::shared_ptr<const RecordedCall> call;
  /// The last backward pass that came by.
  uint64_t visit = 0;
};

class TapeTrack final : public detail::Track {
 public:
  /// Null for an array that requires a gradient.
  std::shared_ptr<TapeEntry> entry;
  int output = 0;
  Device device = Device::host();
  std::unique_ptr<NDArray> gradient;

  static std::shared_ptr<TapeTrack> of(const NDArray& array) {
    return std::static_pointer_cast<TapeTrack>(ArrayInternals::trackOf(array));
  }

  static std::shared_ptr<TapeTrack> make(std::shared_ptr<TapeEntry> entry, int output, Device device);

  static void attach(NDArray& array, std::shared_ptr<TapeEntry> entry, int output) {
    ArrayInternals::setTrack(array, make(std::move(entry), output, array.device()));
  }

  void record(const ops::OpDefinition& op, ListView<const NDArray*> inputs, const ops::Parameters& parameters,
              ListView<NDArray*> outputs) const override;
};

}  // namespace sd::graph
