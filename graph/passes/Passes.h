// The passes that a graph goes through when it is prepared. Each has a file of its name.
#pragma once

#include <array>

#include "graph/model/Subgraph.h"

namespace sd::graph {

/// Gives dropouts and batch norms the form that `inTraining` asks for. A result that is the statistic of such a batch
/// norm becomes its value after the step.
void enterTraining(Subgraph& graph);

/// With fusion, lets products, convolutions and gathers read the integers or 16-bit floats that their operands were
/// widened from.
void readNarrowOperands(Subgraph& graph);

/// Puts each composite op's formula in its place, unless the formula depends on elements that only a run computes.
void inlineComposites(Subgraph& graph);

/// Lets the readers of a copy read its source.
void skipCopies(Subgraph& graph);

/// Finds layer and RMS norms that are spelt out in other ops. One of 16-bit floats is then computed in float32.
void recognizeNorms(Subgraph& graph);

/// Finds GELUs that are spelt out with erf or tanh.
void recognizeGelus(Subgraph& graph);

/// Finds swishes and hard swishes that are spelt out.
void recognizeSwishes(Subgraph& graph);

/// With fusion, finds attention that is spelt out, with its scales and masks.
void recognizeAttention(Subgraph& graph);

/// Appends the backward pass, and adds the wanted gradients to the results.
void appendGradients(Subgraph& graph);

/// Removes the nodes that no result needs, and lets go of every array but the constants that are still read.
void removeDeadNodes(Subgraph& graph);

/// Runs the nodes that read only constants and have no effects, unless their results would take more memory.
void foldConstants(Subgraph& graph);

/// Lets products and convolutions pack constant weights, and makes equal lists of integers share one array.
void shareConstants(Subgraph& graph);

/// In the order in which they run.
inline constexpr std::array kPasses{enterTraining,      skipCopies,      readNarrowOperands, inlineComposites,
                                    skipCopies,         recognizeNorms,  recognizeGelus,     recognizeSwishes,
                                    recognizeAttention, appendGradients, removeDeadNodes,    foldConstants,
                                    removeDeadNodes,    shareConstants};

}  // namespace sd::graph
