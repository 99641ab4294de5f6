// Graph handles, and libnd4j's executeFlatGraph.
#include "blas/Handles.h"
#include "formats/samediff/Format.h"
#include "graph/model/Bodies.h"
#include "libnd4j/Types.h"

using sd::capi::arrayOf;
using sd::capi::guarded;
using sd::capi::handOver;
using sd::capi::listOf;
using sd::capi::namesOf;
using sd::capi::numberOf;
using sd::capi::required;
using sd::capi::statusOf;
using sd::capi::textOf;
using sd::capi::variableOf;
using sd::graph::Graph;
using sd::graph::kMaxVariables;

namespace {

Graph graphOf(const SdGraph* handle) { return required(handle, "the graph").graph; }

const char* orEmpty(const char* name) { return name == nullptr ? "" : name; }

sd::ListView<uint8_t> bytesOf(const void* bytes, Nd4jLong length) {
  if (length < 0 || length > sd::graph::flat::kMaxBytes)
    sd::refuse("a graph has 0 to ", sd::graph::flat::kMaxBytes, " bytes, not ", length);
  return std::span(&required(static_cast<const uint8_t*>(bytes), "the graph"), length);
}

int handOverAll(const SdGraph* graph, std::vector<sd::graph::Variable> (Graph::*list)() const, SdVariable** variables,
                int capacity) {
  return numberOf([&] {
    listOf(variables, capacity, kMaxVariables, "variables");
    return handOver((graphOf(graph).*list)(), variables, capacity);
  });
}

sd::graph::ControlCall controlCallOf(const SdGraph* graph, const char* op, const SdVariable* const* inputs,
                                     int inputCount, int states) {
  using sd::ops::BuiltIn;
  for (const BuiltIn id : {BuiltIn::if_else, BuiltIn::loop, BuiltIn::scan}) {
    const int count = id == BuiltIn::scan ? states : id == BuiltIn::loop ? inputCount - 2 : 0;
    if (builtIn(id).name() == textOf(op, "the op"))
      return {graphOf(graph), id, sd::capi::variablesOf(inputs, inputCount), count};
  }
  sd::refuse("'", op, "' is none of if_else, loop and scan");
}

template <class Run>
int runInto(const SdPreparedGraph* prepared, SdArray** results, int resultCount, Run run) {
  return statusOf([&] {
    const sd::graph::Request& request = required(prepared, "the prepared graph").request;
    const size_t wanted = request.outputs.size() + request.gradients.size();
    if (listOf(results, resultCount, 2 * kMaxVariables, "results").size() != wanted)
      sd::refuse("the graph gives ", wanted, " results, not ", resultCount);
    const sd::graph::Results computed = run(prepared->prepared);
    std::vector<sd::NDArray> ordered;
    for (const std::string& name : request.outputs) ordered.push_back(computed.outputs.at(name));
    for (const std::string& name : request.gradients) ordered.push_back(computed.gradients.at(name));
    handOver(ordered, results, resultCount);
  });
}

}  // namespace

SdGraph* sdGraphCreate() {
  return guarded([] { return new SdGraph; });
}

void sdGraphDelete(SdGraph* graph) { delete graph; }

SdVariable* sdGraphPlaceholder(SdGraph* graph, const char* name, int dataType, const Nd4jLong* extents, int rank) {
  return guarded([&] {
    const auto shape = rank == -1 ? std::nullopt : std::optional(listOf(extents, rank, sd::kMaxRank, "extents"));
    return new SdVariable{graphOf(graph).placeholder(orEmpty(name), sd::dataTypeFromNumber(dataType), shape)};
  });
}

SdVariable* sdGraphVariable(SdGraph* graph, const char* name, const SdArray* value) {
  return guarded([&] { return new SdVariable{graphOf(graph).variable(orEmpty(name), arrayOf(value))}; });
}

SdVariable* sdGraphConstant(SdGraph* graph, const char* name, const SdArray* value) {
  return guarded([&] { return new SdVariable{graphOf(graph).constant(orEmpty(name), arrayOf(value))}; });
}

int sdGraphApply(SdGraph* graph, const char* op, const SdVariable* const* inputs, int inputCount,
                 const SdArguments* arguments, SdVariable** outputs, int capacity) {
  return numberOf([&] {
    listOf(outputs, capacity, sd::capi::kMaxArrays, "outputs");
    const auto variables = sd::capi::variablesOf(inputs, inputCount, sd::capi::kMaxArrays);
    return handOver(graphOf(graph).apply(textOf(op, "the op"), variables, sd::capi::argumentsOf(arguments)), outputs,
                    capacity);
  });
}

SdGraph* sdGraphCreateBody(SdGraph* graph, const char* op, const SdVariable* const* inputs, int inputCount,
                           int states) {
  return guarded([&] { return new SdGraph{controlCallOf(graph, op, inputs, inputCount, states).newBody()}; });
}

int sdGraphApplyBodies(SdGraph* graph, const char* op, const SdVariable* const* inputs, int inputCount, int states,
                       const SdGraph* const* bodies, const SdVariable* const* results, int resultCount,
                       SdVariable** outputs, int capacity) {
  return numberOf([&] {
    listOf(outputs, capacity, kMaxVariables, "outputs");
    const sd::graph::ControlCall call = controlCallOf(graph, op, inputs, inputCount, states);
    std::vector<sd::graph::ControlCall::BuiltBody> built;
    for (const SdGraph* body : listOf(bodies, call.op == sd::ops::BuiltIn::if_else ? 2 : 1, 2, "bodies")) {
      built.push_back({graphOf(body), sd::capi::variablesOf(results, resultCount)});
      results += resultCount;
    }
    return handOver(call.finish(built), outputs, capacity);
  });
}

SdVariable* sdGraphFind(const SdGraph* graph, const char* name) {
  return guarded([&] { return new SdVariable{graphOf(graph)[textOf(name, "the name")]}; });
}

bool sdGraphHas(const SdGraph* graph, const char* name) {
  return guarded([&] { return graphOf(graph).has(textOf(name, "the name")); });
}

int sdGraphVariables(const SdGraph* graph, SdVariable** variables, int capacity) {
  return handOverAll(graph, &Graph::variables, variables, capacity);
}

int sdGraphInputs(const SdGraph* graph, SdVariable** inputs, int capacity) {
  return handOverAll(graph, &Graph::inputs, inputs, capacity);
}

int sdGraphOutputs(const SdGraph* graph, SdVariable** outputs, int capacity) {
  return handOverAll(graph, &Graph::outputs, outputs, capacity);
}

int sdGraphLosses(const SdGraph* graph, SdVariable** losses, int capacity) {
  return numberOf([&] {
    listOf(losses, capacity, kMaxVariables, "losses");
    std::vector<sd::graph::Variable> variables;
    for (const std::string& name : graphOf(graph).losses()) variables.push_back(graphOf(graph)[name]);
    return handOver(variables, losses, capacity);
  });
}

int sdGraphSetOutputs(SdGraph* graph, const char* const* names, int count) {
  return statusOf([&] { graphOf(graph).setOutputs(namesOf(names, count, "outputs")); });
}

int sdGraphSetLosses(SdGraph* graph, const char* const* names, int count) {
  return statusOf([&] { graphOf(graph).setLosses(namesOf(names, count, "losses")); });
}

int sdGraphSetTrainable(SdGraph* graph, const char* nameOrPattern, bool trainable) {
  return statusOf([&] { graphOf(graph).setTrainable(textOf(nameOrPattern, "the name"), trainable); });
}

int sdGraphSetLoopLimit(SdGraph* graph, Nd4jLong turns) {
  return statusOf([&] { graphOf(graph).setLoopLimit(turns); });
}

int sdGraphSetBFloat16Products(SdGraph* graph, bool allowed) {
  return statusOf([&] { graphOf(graph).setBFloat16Products(allowed); });
}

int sdGraphSetTrainingMode(SdGraph* graph, bool training) {
  return statusOf([&] { graphOf(graph).setTrainingMode(training); });
}

int sdGraphTo(SdGraph* graph, int device) {
  return statusOf([&] { graphOf(graph).to(sd::capi::deviceNumbered(device)); });
}

int sdGraphDevice(const SdGraph* graph) {
  return sd::capi::numberOf([&] { return sd::capi::deviceNumber(graphOf(graph).device()); });
}

void sdVariableDelete(SdVariable* variable) { delete variable; }

const char* sdVariableName(const SdVariable* variable) {
  static thread_local std::string name;
  return guarded([&] { return (name = variableOf(variable).name()).c_str(); });
}

int sdVariableRename(SdVariable* variable, const char* name) {
  return statusOf([&] { variableOf(variable).rename(textOf(name, "the name")); });
}

int sdVariableType(const SdVariable* variable) {
  return numberOf([&] { return static_cast<int>(variableOf(variable).variableType()); });
}

int sdVariableTraining(const SdVariable* variable) {
  return numberOf([&] { return static_cast<int>(variableOf(variable).training()); });
}

int sdVariableDataType(const SdVariable* variable) {
  return numberOf([&] { return static_cast<int>(variableOf(variable).dataType()); });
}

int sdVariableExtents(const SdVariable* variable, Nd4jLong* extents, int capacity) {
  return numberOf([&] {
    listOf(extents, capacity, std::numeric_limits<int>::max(), "extents");
    const std::optional<std::vector<Nd4jLong>> known = variableOf(variable).extents();
    if (!known.has_value()) return -1;
    std::copy_n(known->begin(), std::min<size_t>(known->size(), capacity), extents);
    return static_cast<int>(known->size());
  });
}

SdArray* sdVariableValue(const SdVariable* variable) {
  return sd::capi::handleOn([&] { return variableOf(variable).value(); });
}

int sdVariableSetValue(SdVariable* variable, const SdArray* value) {
  return statusOf([&] { variableOf(variable).setValue(arrayOf(value)); });
}

SdPreparedGraph* sdGraphPrepare(const SdGraph* graph, const char* const* outputs, int outputCount,
                                const char* const* gradients, int gradientCount, const char* const* losses,
                                int lossCount, bool fuse) {
  return guarded([&] {
    const sd::graph::Request request{namesOf(outputs, outputCount, "outputs"),
                                     namesOf(gradients, gradientCount, "gradients"),
                                     namesOf(losses, lossCount, "losses"), fuse};
    return new SdPreparedGraph{request, graphOf(graph).prepare(request)};
  });
}

int sdPreparedGraphRun(const SdPreparedGraph* prepared, const char* const* feedNames, const SdArray* const* feeds,
                       int feedCount, SdArray** results, int resultCount) {
  return runInto(prepared, results, resultCount, [&](const sd::graph::PreparedGraph& graph) {
    return graph.run(sd::capi::namedArraysOf(feedNames, feeds, feedCount));
  });
}

int sdPreparedGraphRunOnStream(const SdPreparedGraph* prepared, void* stream, const char* const* feedNames,
                               const SdArray* const* feeds, int feedCount, SdArray** results, int resultCount) {
  return runInto(prepared, results, resultCount, [&](const sd::graph::PreparedGraph& graph) {
    return graph.runOnStream(stream, sd::capi::namedArraysOf(feedNames, feeds, feedCount));
  });
}

void sdPreparedGraphDelete(SdPreparedGraph* prepared) { delete prepared; }

SdGraph* sdGraphLoad(const char* path) {
  return guarded([&] { return new SdGraph{Graph::load(textOf(path, "the path"))}; });
}

SdGraph* sdGraphFromBytes(const void* bytes, Nd4jLong length) {
  return guarded([&] { return new SdGraph{Graph::fromBytes(bytesOf(bytes, length))}; });
}

SdGraph* sdGraphFromBytesAs(const void* bytes, Nd4jLong length, int format) {
  return guarded([&] { return new SdGraph{Graph::fromBytes(bytesOf(bytes, length), sd::graph::FileFormat{format})}; });
}

int sdGraphSave(const SdGraph* graph, const char* path) {
  return statusOf([&] { graphOf(graph).save(textOf(path, "the path")); });
}

OpaqueResultWrapper* sdGraphToBytes(const SdGraph* graph) {
  return guarded([&] { return new OpaqueResultWrapper{graphOf(graph).toBytes()}; });
}

OpaqueResultWrapper* sdGraphToBytesAs(const SdGraph* graph, int format) {
  return guarded([&] { return new OpaqueResultWrapper{graphOf(graph).toBytes(sd::graph::FileFormat{format})}; });
}

OpaqueResultWrapper* executeFlatGraphSized(Nd4jPointer* /*extraPointers*/, const void* flatGraph, Nd4jLong length) {
  return guarded([&] {
    return new OpaqueResultWrapper{sd::graph::flat::execute(sd::graph::flat::read(bytesOf(flatGraph, length)))};
  });
}

OpaqueResultWrapper* executeFlatGraph(Nd4jPointer* /*extraPointers*/, Nd4jPointer flatGraph) {
  return guarded([&] {
    return new OpaqueResultWrapper{
        sd::graph::flat::execute(sd::graph::flat::readUnsized(bytesOf(flatGraph, 0).data()))};
  });
}

Nd4jLong getResultWrapperSize(OpaqueResultWrapper* wrapper) {
  return guarded([&] { return static_cast<Nd4jLong>(required(wrapper, "the result").bytes.size()); });
}

Nd4jPointer getResultWrapperPointer(OpaqueResultWrapper* wrapper) {
  return guarded([&]() -> Nd4jPointer { return required(wrapper, "the result").bytes.data(); });
}

void deleteResultWrapper(Nd4jPointer wrapper) { delete static_cast<OpaqueResultWrapper*>(wrapper); }
