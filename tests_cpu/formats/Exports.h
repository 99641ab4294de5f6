// Checks of ONNX exports.
#pragma once

#include "support/Models.h"

namespace sd::test {

/// The graph, exported and imported again.
graph::Graph throughOnnx(const graph::Graph& graph);

/// Expects the export to give the graph's own results, within `ulps` of the larger of each and 1. Returns false if it
/// is refused for an op with no ONNX form.
///
/// If SD_TEST_EXPORTS names a folder, each export goes there with its feeds and results. tests_cpu/models/built.py
/// holds those to ONNX's checker and to ONNX Runtime.
bool exportsFaithfully(graph::Graph graph, const Names& outputs, const graph::NamedArrays& feeds, double ulps);

}  // namespace sd::test
