// The functions that an ONNX model defines for itself. Each call is replaced by its function's nodes.
#pragma once

#include <unordered_set>

#include "formats/onnx/NodeReader.h"

namespace sd::importers::onnx {

class Inliner {
 public:
  /// How deep calls may nest, and the nodes and the bytes of names and attributes that all calls may come to.
  static constexpr int kMostDepth = 100;
  static constexpr Long kMostNodes = 1'000'000;
  static constexpr Long kMostBytes = Long{1} << 30;

  /// `opset` is the model's, which also holds in a function that names none.
  Inliner(std::string_view model, Long opset, TensorReader& tensors, ForeignGraph& graph);

  /// Keeps an inlined value from getting this name, as those of the graph's sources, outputs and nodes are kept.
  void reserve(std::string_view name) { takenNames_.insert(name); }

  /// Adds the nodes to the graph. Refuses recursion and too many nodes before it inlines any.
  void addAll(std::vector<StoredNode> nodes);

 private:
  using Attributes = std::map<std::string_view, Attribute>;

  struct Function {
    std::string_view message;
    /// The rest is read at the first call.
    enum class State { Unread, Reading, Read } state = State::Unread;
    Long opset = 0;
    std::vector<std::string_view> inputs = {};
    std::vector<std::string_view> outputs = {};
    Attributes defaults = {};
    std::vector<StoredNode> nodes = {};
    /// With those of the functions that it calls.
    Long nodeCount = 0;
    int depth = 1;
  };

  /// Null for a node that is no call.
  Function* calleeOf(const StoredNode& stored);
  /// Reads and measures the function that a node calls from within `depth` others.
  const Function* measuredCalleeOf(const StoredNode& stored, int depth);
  void readBody(Function& function);
  void add(StoredNode stored, Long opset);
  void expand(const Function& function, const ForeignNode& call);
  std::string_view newName(std::string_view call, std::string_view local);
  void charge(Long bytes);

  Long opset_;
  TensorReader& tensors_;
  ForeignGraph& graph_;
  /// By qualified name and overload.
  std::map<std::pair<std::string, std::string_view>, Function> functions_;
  std::unordered_set<std::string_view> takenNames_;
  Long namesMade_ = 0;
  Long bytesLeft_;
};

}  // namespace sd::importers::onnx
