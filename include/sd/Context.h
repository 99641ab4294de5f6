#pragma once

#include <forward_list>
#include <vector>

#include "sd/Arguments.h"
#include "sd/NDArray.h"

namespace sd::graph {

/// What one call of an op sees, as `block`. It borrows everything; accessors refuse an index out of range.
class SD_EXPORT Context {
 public:
  Context(ListView<const NDArray*> inputs, ListView<NDArray*> outputs, const Arguments& arguments)
      : inputs_(inputs), outputs_(outputs), arguments_(arguments) {}
  Context(ListView<const NDArray*> inputs, ListView<NDArray*> outputs, Arguments&& arguments) = delete;

  /// The number of inputs.
  int width() const { return static_cast<int>(inputs_.size()); }
  int outputWidth() const { return static_cast<int>(outputs_.size()); }

  /// Not const, as in libnd4j, but an op must not write to it.
  NDArray* input(int index) const { return const_cast<NDArray*>(at(inputs_, index, "input")); }
  /// Null for an output that the caller does not want.
  NDArray* output(int index) const { return at(outputs_, index, "output"); }
  NDArray* zeroedOutput(int index) const;

  double tArgument(int index) const { return at(arguments_.t, index, "T argument"); }
  Long iArgument(int index) const { return at(arguments_.i, index, "I argument"); }
  /// Refuses an I argument that is too large for an int.
  int intArgument(int index) const;
  bool bArgument(int index) const { return at(arguments_.b, index, "B argument"); }
  DataType dArgument(int index) const { return at(arguments_.d, index, "D argument"); }

  const Arguments& arguments() const { return arguments_; }
  const ListView<double>* getTArguments() const { return &arguments_.t; }
  const ListView<Long>* getIArguments() const { return &arguments_.i; }
  const ListView<bool>* getBArguments() const { return &arguments_.b; }
  const ListView<DataType>* getDArguments() const { return &arguments_.d; }

  /// A copy of a shapeInfo that lives as long as this context.
  Long* copyShape(const Long* shapeInfo);

 private:
  template <class T>
  static T at(ListView<T> items, int index, const char* what) {
    if (static_cast<size_t>(index) >= items.size()) refuseIndex(what, index, items.size());
    return items[static_cast<size_t>(index)];
  }
  [[noreturn]] static void refuseIndex(const char* what, int index, size_t count);

  ListView<const NDArray*> inputs_;
  ListView<NDArray*> outputs_;
  const Arguments& arguments_;
  std::forward_list<std::vector<Long>> copiedShapes_;
};

}  // namespace sd::graph
