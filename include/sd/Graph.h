// Formulas over named arrays: build one, prepare it for the outputs and gradients you want, and run it many times.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sd/Context.h"

namespace sd::graph {

inline constexpr Long kMaxNodes = 2'000'000;
inline constexpr Long kMaxVariables = 8'000'000;
inline constexpr Long kMaxNameBytes = 65'536;
inline constexpr Long kDefaultLoopLimit = 1'000'000;

/// With SameDiff's numbers. An Array is an op's output.
enum class VariableType : int { Variable = 0, Constant = 1, Array = 2, Placeholder = 3 };

/// Whether optimisers and fits change a value. An imported array is Undecided if its use does not tell whether it is a
/// parameter, and they then refuse to start.
enum class Training : int { Trained = 0, Frozen = 1, Undecided = 2 };

/// SameDiff's `.fb` files, ONNX models, and TensorFlow's frozen graphs.
enum class FileFormat : int { FlatBuffers = 0, Onnx = 1, TensorFlow = 2 };

class Term;
struct Internals;
struct SharedModel;

/// A named value in a graph, which it keeps alive. Its ops are in sd/Methods.h.
class SD_EXPORT Variable : public Methods<Variable, Term>, public Derivatives<Variable> {
 public:
  std::string name() const;
  VariableType variableType() const;
  /// Frozen for all but float variables. Graph::setTrainable changes it.
  Training training() const;
  DataType dataType() const;
  /// As far as they are known before a run, with -1 for any extent. There are none if the rank is unknown.
  std::optional<std::vector<Long>> extents() const;
  /// Gives it another name, and returns it. A variable that came from a file keeps its name.
  Variable rename(std::string_view name) const;

  /// A variable's own array, which may be updated in place between runs; or a copy of a constant's.
  NDArray value() const;
  /// Gives a variable a copy of an array of its type and shape: on that array's device, or on the GPU that the graph
  /// has been moved to.
  void setValue(const NDArray& value) const;

  Variable operator-() const { return neg(); }

 private:
  friend class Graph;
  friend struct Internals;
  friend struct sd::detail::Dispatch<Variable>;
  Variable(std::shared_ptr<SharedModel> model, int index) : model_(std::move(model)), index_(index) {}

  std::shared_ptr<SharedModel> model_;
  int index_;
};

/// A parameter that takes a variable or a C++ number. A number becomes a constant, by the rule of sd::Operand.
class SD_EXPORT Term {
 public:
  Term(const Variable& variable) : variable_(&variable) {}

  template <Element T>
  requires std::is_arithmetic_v<T> Term(T number) : number_(number) {}

  /// op(x, y). One of the two must be a variable.
  static Variable combine(std::string_view op, const Term& x, const Term& y);

 private:
  friend struct sd::detail::Dispatch<Variable>;

  const Variable* variable_ = nullptr;
  Operand number_ = 0;
};

// As NDArray's operators.
SD_EXPORT Variable operator+(const Term& x, const Term& y);
SD_EXPORT Variable operator-(const Term& x, const Term& y);
SD_EXPORT Variable operator*(const Term& x, const Term& y);
SD_EXPORT Variable operator/(const Term& x, const Term& y);
SD_EXPORT Variable operator<(const Term& x, const Term& y);
SD_EXPORT Variable operator<=(const Term& x, const Term& y);
SD_EXPORT Variable operator>(const Term& x, const Term& y);
SD_EXPORT Variable operator>=(const Term& x, const Term& y);

/// Builds a branch, or the body of a loop, from its arguments. It is called once. An op belongs to the body if one of
/// its inputs does, and may read any value from outside.
using Body = std::function<std::vector<Variable>(const std::vector<Variable>& arguments)>;

using NamedArrays = std::map<std::string, NDArray, std::less<>>;

/// What a prepared graph computes, by name.
struct Request {
  std::vector<std::string> outputs = {};
  /// The values for which the gradient of the loss is wanted.
  std::vector<std::string> gradients = {};
  /// The loss is the sum of all their elements. If there are none, the graph's own are taken.
  std::vector<std::string> losses = {};
  /// Whether neighbouring nodes run together.
  bool fuse = true;
};

struct SD_EXPORT Results {
  NamedArrays outputs;
  NamedArrays gradients;

  /// Waits for a run that `runOnStream` has queued, and refuses if that has met a bad index or label.
  void wait() const;
};

/// Any number of threads may run one at once. It sees later values of the graph's variables, but no later nodes.
class SD_EXPORT PreparedGraph {
 public:
  /// Feeds are the placeholders' arrays; they may also stand in for variables. It runs on the GPU if one of its arrays
  /// is there. The results are the caller's: their memory is used again only once no handle on it is left.
  Results run(const NamedArrays& feeds = {}) const;
  /// As `run`, but it only queues the work on a cudaStream_t of that GPU. Change no feed or variable until the results
  /// have been waited for. Any call that uses a result off that stream waits by itself, and so does dropping them all.
  /// Keep the results until your own kernels that read them have finished.
  Results runOnStream(void* stream, const NamedArrays& feeds = {}) const;

  /// Runs once, and gives the seconds that each op took. Ops that run together share an entry: "matmul + add".
  std::map<std::string, double> profile(const NamedArrays& feeds = {}) const;
  /// Runs once, and lists the kernels that ran with the ops of each. It is for people to read, and its form may change.
  std::string describePlan(const NamedArrays& feeds = {}) const;

 private:
  friend class Graph;
  friend struct Internals;
  class Runner;
  /// `isStep` says whether an optimiser runs it.
  PreparedGraph(const std::shared_ptr<SharedModel>& model, const Request& request, bool isStep);

  std::shared_ptr<Runner> runner_;
};

/// A handle: copies share the graph, and threads may share a handle. What is refused throws sd::Error and changes
/// nothing. An empty name asks for a new one.
class SD_EXPORT Graph {
 public:
  Graph();

  /// An extent of -1 takes any, and without extents any shape will do.
  Variable placeholder(std::string_view name, DataType type, std::optional<ListView<Long>> extents = std::nullopt);
  /// Both copy the array.
  Variable variable(std::string_view name, const NDArray& value);
  Variable constant(std::string_view name, const NDArray& value);

  /// Adds a node of any registered op, and returns the outputs that its arguments ask for.
  std::vector<Variable> apply(std::string_view op, ListView<Variable> inputs, const Arguments& arguments = {});

  /// The results of one branch on the operands. Only that branch runs.
  std::vector<Variable> ifElse(const Variable& condition, ListView<Variable> operands, const Body& whenTrue,
                               const Body& whenFalse);
  /// Runs the body while the condition holds, at most `turns` times. It gets the turn's number and the states. It gives
  /// the next condition, the next states, and any values to stack. The results are the last states, and the stacks.
  std::vector<Variable> loop(const Variable& turns, const Variable& condition, ListView<Variable> states,
                             const Body& body);
  /// Runs the body for each index along the sequences' first axis. It gets the states and a slice of each sequence. It
  /// gives the next states, and any values to stack. The results are the last states, and the stacks.
  std::vector<Variable> scan(ListView<Variable> states, ListView<Variable> sequences, const Body& body);

  Variable operator[](std::string_view name) const;
  /// Whether `operator[]` would find the name.
  bool has(std::string_view name) const;
  /// Placeholders, constants and outputs too, each after those that it is computed from.
  std::vector<Variable> variables() const;
  /// The placeholders that have no default.
  std::vector<Variable> inputs() const;
  /// The outputs that were set or that its file names, or else the results that no node reads. Refuses if one needs
  /// what is unsupported.
  std::vector<Variable> outputs() const;
  /// Chooses the outputs, which a saved file keeps.
  void setOutputs(const std::vector<std::string>& names);

  /// Lets optimisers and fits train a float array, or freezes it. A constant that is to train becomes a variable. In a
  /// pattern, * stands for any text; a pattern matches the variables, and the constants that an imported file names.
  void setTrainable(std::string_view nameOrPattern, bool trainable);

  /// Whether dropouts drop, and batch norms use the batch's statistics, in optimisers' steps and in graphs that are
  /// prepared from now on. Until this is called, the nodes that you add do so in an optimiser's steps alone, and those
  /// of an imported model only if it was exported in training mode.
  void setTrainingMode(bool training);

  // These two hold for the graphs that are prepared from now on. Files do not keep them.

  /// A run is refused if all its loops and scans together would take more turns. The default is kDefaultLoopLimit.
  void setLoopLimit(Long turns);
  /// Lets float32 matrix products with a weight round both factors to bfloat16, on a CPU that has instructions for
  /// those. The sums stay float32. It is off by default.
  void setBFloat16Products(bool allowed);

  /// Moves the variables to a GPU, or back to the host. A graph on a GPU runs there, also where it was prepared before,
  /// and takes feeds from any device. Arrays that `value()` gave earlier are no longer the variables' own.
  Graph& to(Device device);
  Device device() const;

  void setLosses(const std::vector<std::string>& names);
  std::vector<std::string> losses() const;

  PreparedGraph prepare(const Request& request) const { return {model_, request, false}; }

  /// A name that ends in .onnx or .pb, in any case, is ONNX's or TensorFlow's, and any other SameDiff's.
  static Graph load(const std::filesystem::path& file);
  /// Reads to the stream's end.
  static Graph load(std::istream& stream, FileFormat format);
  static Graph fromBytes(ListView<uint8_t> bytes);
  static Graph fromBytes(ListView<uint8_t> bytes, FileFormat format);
  /// For people to read: a file's inputs, outputs and ops, which arrays train, and what is unsupported.
  static std::string describe(const std::filesystem::path& file);
  /// A name that ends in .onnx gets an ONNX model of `outputs()` and what they need. Any other gets the whole graph in
  /// SameDiff's format, but .pb and .npy are refused. A failed save leaves the old file whole. A graph of more than
  /// 2 GiB can be saved, but not turned into bytes.
  void save(const std::filesystem::path& file) const;
  std::vector<uint8_t> toBytes(FileFormat format = FileFormat::FlatBuffers) const;

 private:
  friend struct Internals;
  explicit Graph(std::shared_ptr<SharedModel> model) : model_(std::move(model)) {}

  std::shared_ptr<SharedModel> model_;
};

}  // namespace sd::graph
