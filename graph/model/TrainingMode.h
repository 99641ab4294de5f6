// The form that a model's dropouts and batch norms take.
#pragma once

#include "graph/model/Model.h"

namespace sd::graph {

/// The placeholder from which a run's dropout masks follow. It is fed by whoever counts the runs.
inline constexpr std::string_view kStepName = "number of the training step";

/// For a dropout or a batch norm: whether it takes its training form in an optimiser's step. A file keeps this, so that
/// training can go on from it, but no other run of it trains. It is empty if only the node's parameters decide.
std::optional<bool> trainsInSteps(const NamedModel& model, const Node& node);

/// Whether a node is a dropout or a batch norm that takes its training form, in an optimiser's step or in another run.
bool isInTraining(const NamedModel& model, const Node& node, bool isStep);

/// The arrays that hold a batch norm's mean and variance. Each is kNone if it is computed.
std::array<int, 2> statisticsOf(const Model& model, const Node& batchNorm);

/// Those of all the batch norms that an optimiser's step for this loss moves.
std::vector<int> movingStatistics(const NamedModel& model, int loss);

}  // namespace sd::graph
