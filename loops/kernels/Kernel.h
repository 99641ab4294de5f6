// The interface through which all work on elements runs, on any back end, in eager calls and in graphs.
//
// A kernel is described by a plain struct, such as `Gather`, which has its settings, a `kName`, and `needOf(operand)`.
// Each back end registers a PreparedKernel for that struct. That is made once for a set of shapes and strides, and can
// then be launched any number of times, by any number of threads.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "loops/kernels/Tensor.h"
#include "loops/kernels/WeightFormat.h"

namespace sd {

class Epilogue;
struct PackedFactor;
struct PostOps;

/// How an operand's elements must lie. All but Any are also aligned, and on the kernel's device.
enum class Layout {
  Any,
  Strided,
  Matrices,  ///< each matrix over the last two axes has dense rows or dense columns, as BLAS asks
  Pixels,    ///< the channels are dense, and the pixels evenly spaced in C order of the other axes
  Dense,     ///< in C order
};

/// What a kernel asks of one operand. A Lowering copies an operand that falls short, and the planner chooses layouts
/// that spare such copies.
struct Need {
  /// INHERIT takes any.
  DataType type = DataType::INHERIT;
  Layout layout = Layout::Dense;
  /// Whether an output may be the very same elements as an input. It never overlaps one in any other way.
  bool inPlace = false;
  /// Whether the kernel adds to what an output holds.
  bool accumulates = false;
  /// In elements, of the element at index 0.
  int alignment = 1;
  /// For Pixels. A negative axis counts from the end.
  int channelAxis = -1;

  bool isMetBy(const Tensor& tensor, Device device) const;
  /// A shape with no gaps that meets the need. It has the type `own` if any will do.
  ShapeInfo shapeFor(DataType own, ListView<Long> extents) const;
};

/// The elements from one pixel to the next, if the tensor has the layout Pixels, or else one pixel for all.
std::optional<Long> pixelStrideOf(const Tensor& tensor, int channelAxis);

/// What a kernel is prepared for. Its operands are numbered through the inputs and then the outputs.
struct Operands {
  ListView<Tensor> inputs;
  ListView<Tensor> outputs;
  Device device;
  /// The shape that an elementwise kernel walks.
  ListView<Long> domain = {};
  /// Whether the kernel will run as an epilogue, and so be launched on boxes.
  bool isEpilogue = false;
};

/// The memory of one launch.
struct Bindings {
  /// The address of each operand's element at index 0.
  std::span<std::byte* const> operands;
  /// The kernel's `scratchBytes`, from the start of a cache line, on the kernel's device.
  std::byte* scratch = nullptr;
  /// If it is given, it stands for the operand that Kernel::weightUse names.
  const PackedFactor* packedWeight = nullptr;
  Epilogue* epilogue = nullptr;

  template <class T>
  T* at(int operand) const {
    return reinterpret_cast<T*>(operands[operand]);
  }
};

/// Part of a domain: a range of indices along each axis.
struct Box {
  explicit Box(ListView<Long> whole) : domain(whole), count(whole) {
    while (first.size() < count.size()) first.push_back(0);
  }

  ListView<Long> domain;
  AxisValues first;
  AxisValues count;

  /// The place of its first element in the domain, in C order.
  Long firstElement() const {
    Long place = 0;
    for (int axis = 0; axis < first.size(); ++axis) place = place * domain[axis] + first[axis];
    return place;
  }
};

/// A back end's form of a kernel, for one set of shapes and strides. A launch neither infers nor allocates, and it
/// refuses only for what the elements hold or what a device reports.
class PreparedKernel {
 public:
  PreparedKernel() = default;
  PreparedKernel(const PreparedKernel&) = delete;
  PreparedKernel& operator=(const PreparedKernel&) = delete;
  virtual ~PreparedKernel() = default;

  Long scratchBytes = 0;
  /// Whether a launch only queues work on a GPU, and the same work whenever it has the same operands.
  bool canBeCaptured = false;

  virtual void launch(const Bindings& bindings) const = 0;
  /// Does a part of the work, for a kernel that was prepared as an epilogue.
  virtual void launchOn(const Box& box, const Bindings& bindings) const;
};

/// An operand that lies in a graph's weight, and that the kernel takes packed.
struct WeightUse {
  int operand;
  /// The view of the weight that is packed, as a PackedFactor takes it.
  Long offset;
  PackedShape matrices;
  WeightFormat format;
  /// Whether that view has each of the weight's elements once.
  bool isWhole;
  /// Whether the kernel can also take the operand as it lies.
  bool takesPlain = false;
};

/// Gets a kernel that is prepared for one launch, and so can lie on the stack.
class OneLaunch {
 public:
  virtual void launch(const PreparedKernel& prepared) const = 0;

 protected:
  ~OneLaunch() = default;
};

/// A kernel's description, whatever its struct.
class Kernel {
 public:
  virtual ~Kernel() = default;

  virtual std::unique_ptr<Kernel> clone() const = 0;
  virtual std::string_view name() const = 0;
  virtual Need needOf(int operand) const = 0;
  /// The operands meet their needs, and some output is not empty.
  virtual std::unique_ptr<PreparedKernel> prepare(const Operands& operands) const = 0;
  virtual void prepareFor(const OneLaunch& once, const Operands& operands) const { once.launch(*prepare(operands)); }

  /// Whether a launch hands the finished blocks of output 0 to an Epilogue.
  virtual bool takesEpilogue() const { return false; }
  /// The axis of output 0 that has a block's columns. Its rows are numbered through the other axes.
  virtual int columnAxis() const { return -1; }
  /// Whether it works on rows of this length one by one, so that it can end an epilogue.
  virtual bool mapsRows(Long /*length*/) const { return false; }
  virtual std::optional<WeightUse> weightUse() const { return std::nullopt; }
  /// Null if it takes none. With post-ops, output 0 must have the layout Pixels along `columnAxis`.
  virtual PostOps* postOps() { return nullptr; }
};

enum class Backend { Cpu, Cuda };

/// Where the back ends register their forms of the kernel `Description`.
template <class Description>
struct Implementations {
  /// As in Kernel. Both are null if the back end has no such kernel.
  struct Entry {
    std::unique_ptr<PreparedKernel> (*prepare)(const Description&, const Operands&);
    void (*prepareFor)(const OneLaunch&, const Description&, const Operands&);
  };

  static const Entry& on(Device device) {
    return table[static_cast<int>(device.isHost() ? Backend::Cpu : Backend::Cuda)];
  }

  static inline constinit std::array<Entry, 2> table{};
};

/// A back end registers a kernel by defining one of these. `Prepared` is made from the description and the operands.
template <class Description, class Prepared, Backend Where = Backend::Cpu>
struct Registration {
  Registration() noexcept {
    Implementations<Description>::table[static_cast<int>(Where)] = {
        [](const Description& kernel, const Operands& operands) -> std::unique_ptr<PreparedKernel> {
          return std::make_unique<Prepared>(kernel, operands);
        },
        [](const OneLaunch& once, const Description& kernel, const Operands& operands) {
          once.launch(Prepared(kernel, operands));
        }};
  }
};

[[noreturn]] void refuseMissingKernel(std::string_view name, Device device);

/// The Kernel of a description, which may leave out the functions that Kernel has defaults for.
template <class Description>
class KernelOf final : public Kernel {
 public:
  explicit KernelOf(Description given) : description(std::move(given)) {}

  Description description;

  std::unique_ptr<Kernel> clone() const override { return std::make_unique<KernelOf>(description); }
  std::string_view name() const override { return Description::kName; }
  Need needOf(int operand) const override { return description.needOf(operand); }

  std::unique_ptr<PreparedKernel> prepare(const Operands& operands) const override {
    return implementationOn(operands.device).prepare(description, operands);
  }

  void prepareFor(const OneLaunch& once, const Operands& operands) const override {
    implementationOn(operands.device).prepareFor(once, description, operands);
  }

  bool takesEpilogue() const override {
    return requires { Description::kTakesEpilogue; };
  }

  int columnAxis() const override {
    if constexpr (requires { description.columnAxis(); }) return description.columnAxis();
    return -1;
  }

  bool mapsRows([[maybe_unused]] Long length) const override {
    if constexpr (requires { description.mapsRows(length); }) return description.mapsRows(length);
    return false;
  }

  std::optional<WeightUse> weightUse() const override {
    if constexpr (requires { description.weightUse; }) return description.weightUse;
    return std::nullopt;
  }

  PostOps* postOps() override {
    if constexpr (requires { description.postOps; }) return description.takesPostOps() ? &description.postOps : nullptr;
    return nullptr;
  }

 private:
  const auto& implementationOn(Device device) const {
    const auto& entry = Implementations<Description>::on(device);
    if (entry.prepare == nullptr) refuseMissingKernel(name(), device);
    return entry;
  }
};

/// The most threads that a kernel gets if this thread prepares it now. Scratch memory is sized for them.
int usableThreads();

}  // namespace sd
