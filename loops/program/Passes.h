// The passes that turn a recording into the stages of a program, in the order in which they run. Each has a file.
#pragma once

#include "loops/kernels/FusedJob.h"
#include "loops/program/Recording.h"

namespace sd {

/// Drops the instructions that no result needs, and the unneeded outputs of elementwise ones.
void dropUnneeded(Recording& recording);

/// Lays buffers out so that copies vanish: a reader takes a copy's source as it lies, or a writer writes straight to
/// its target. An elementwise result takes the order of its inputs. Every kernel's needs stay met.
void chooseLayouts(Recording& recording);

/// Makes post-ops of the bias, norm, residual, activation and quantising that follow a convolution or a product, if
/// nothing else reads the values between them.
void absorbPostOps(Recording& recording);

/// Moves into each kernel that takes an epilogue the elementwise instructions that follow from it, and then perhaps one
/// on its rows, such as a norm. They then run on each block of its result while that is in the cache.
void attachEpilogues(Recording& recording);

/// Elementwise instructions that make one pass over one domain, or else a single instruction.
struct Stage {
  /// In the order in which they run. A cheap one may be in several stages.
  std::vector<int> instructions;
  /// The buffers that the stage writes to memory. Its others live in the cache.
  std::vector<int> stored;
};

/// Returns the stages in the order in which they run.
std::vector<Stage> formStages(const Recording& recording);

/// Several elementwise instructions as one kernel, and the tensors that it reads and writes.
struct FusedInstructions {
  FusedJob job;
  std::vector<PackedTensor> inputs;
  std::vector<PackedTensor> outputs;
};

/// Of the buffers that the instructions compute, only the `stored` ones go to memory.
FusedInstructions fuseJobs(ListView<const Instruction*> instructions, ListView<int> stored);

}  // namespace sd
