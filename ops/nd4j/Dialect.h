// ND4J's way of naming an op and passing its parameters. The C API, SameDiff's files and the JVM all come through here,
// and nothing behind it sees ND4J's positional lists.
#pragma once

#include "ops/nd4j/ArgumentLayout.h"

namespace sd::ops::nd4j {

/// What ND4J calls one op, and how it passes that op's parameters.
struct Rule {
  const OpDefinition* op;
  /// With ND4J's counts of T and I arguments.
  OpDescriptor descriptor;
  /// Whether the build has the op, and whether it has a name in the registry.
  bool selected;
  bool listed;
  std::vector<std::string_view> synonyms = {};
  ArgumentLayout layout = {};
  /// For what a layout cannot say. They run after it.
  void (*finishDecoding)(Parameters& parameters, const Arguments& arguments, int inputCount) = nullptr;
  void (*finishEncoding)(Arguments& arguments, const Parameters& parameters, int inputCount) = nullptr;
  /// The inputs that ND4J reads, if sdops takes more.
  std::optional<int> inputCount = {};
};

/// One for each built-in op, and for each op of ND4J's that is only a formula here.
std::span<const Rule> rules();

/// Null for a user's op, which takes the lists as they are.
const Rule* ruleOf(const OpDefinition& op);

/// An op's parameters from ND4J's lists. `descriptor` has the least numbers of arguments.
Parameters decode(const Rule* rule, const OpDescriptor& descriptor, const Arguments& arguments, int inputCount);
/// As `decode`, and a refusal names the op.
Parameters decodeNamed(const OpDefinition& op, const Arguments& arguments, int inputCount);

Arguments encode(const OpDefinition& op, const Parameters& parameters, int inputCount);

/// Whether a call has an input or an argument that only sdops reads, so that ND4J would give another result.
bool goesBeyondNd4j(const OpDefinition& op, const Parameters& parameters, int inputCount);

/// The names in TensorFlow and ONNX that libnd4j gives an op, where no importer's rule leads to it.
struct Namesake {
  std::string_view tensorFlow;
  std::string_view onnx;
  std::string_view op;
};

std::span<const Namesake> namesakes();

}  // namespace sd::ops::nd4j
