// The launches of the general kernel that a fused job comes to. Most jobs take one.
#pragma once

#include "cuda/elementwise/Bytecode.h"

namespace sd::cuda {

class GeneralPasses {
 public:
  /// A register may be an input and an output at once. An output that is absent has no register.
  GeneralPasses(const FusedJob& job, const Operands& operands);

  Long scratchBytes = 0;

  void queue(const Bindings& bindings) const;

 private:
  /// In place of an operand's number.
  static constexpr int kScratch = kAddressSpace;

  struct Address {
    int operand;
    Long offset;
  };

  /// A uniform on the host is converted at each launch.
  struct Scalar {
    Address address;
    bool isOnHost;
    DataType type;
    FusedJob::Conversion conversion;
  };

  struct Pass {
    GeneralLaunch launch;
    Long blocks;
    std::vector<Address> operands;
    std::vector<Scalar> uniforms;
    /// Offsets into the scratch memory.
    Long parts;
    Long counters;
  };

  Long takeScratch(Long bytes);
  Tensor scratchTensor(DataType type, ListView<Long> extents);
  void add(const Stretch& stretch);
  void addInHalves(const Stretch& stretch);
  std::vector<Stretch> splitBySums(const Stretch& stretch);
  void addPass(const Bytecode& code);

  /// Only while the passes are made.
  ListView<FusedJob::Register> registers_;
  Device device_;
  /// Scratch memory is a stack, and this is its top.
  Long scratchInUse_ = 0;
  std::vector<Pass> passes_;
};

}  // namespace sd::cuda
