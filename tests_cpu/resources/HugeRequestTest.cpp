// A small model may ask for any amount of memory or work. Under a cap, it is refused before it has taken much of
// either.
#include <gmock/gmock.h>
#include <sd/sdops.h>

#include "support/Heap.h"
#include "support/Models.h"

namespace sd::test {
namespace {

struct HugeRequest {
  std::string op;
  /// The first is fed, and the others are stored. An empty text leaves an input out.
  Names inputs;
  Attributes attributes = {};
  bool isOnnx = true;
};

/// Each asks for about `size` elements along one axis, or for its square along two.
std::vector<HugeRequest> requestsOf(Long size) {
  const std::string n = std::to_string(size);
  const std::string image = "float32[1,1,2,2] 1 2 3 4";
  const std::string pads = "int64[8] 0 0 0 0 0 0 " + n + " " + n;
  const std::string sizes = "int64[4] 1 1 " + n + " " + n;
  const Extents both{size, size};
  const Extents all{size, size, size, size};
  std::vector<HugeRequest> requests{
      {"Resize", {image, "", "float32[4] 1 1 " + n + " " + n}},
      {"Resize", {image, "", "", sizes}, {{"mode", "cubic"}, {"antialias", Long{1}}}},
      {"Tile", {image, sizes}},
      {"Expand", {"float32[] 1", sizes}},
      {"ConstantOfShape", {sizes}},
      {"Range",
       {"int64[] 0", "int64[] " + std::to_string(std::min(size, Long{1} << 30) * std::min(size, Long{1} << 30)),
        "int64[] 1"}},
      {"OneHot", {"int64[50000] 1", "int64[] " + n, "float32[2] 0 1"}},
      {"Conv", {image, "float32[1,1,1,1] 1"}, {{"pads", all}}},
      {"ConvTranspose", {image, "float32[1,1,1,1] 1"}, {{"strides", both}}},
      {"ConvTranspose", {image, "float32[1,1,1,1] 1"}, {{"output_shape", both}}},
      {"MaxPool", {image}, {{"kernel_shape", Extents{1, 1}}, {"pads", all}}},
      {"AveragePool", {image}, {{"kernel_shape", both}, {"pads", all}}},
      {"RoiAlign", {image, "float32[1,4] 0 0 1 1", "int64[1] 0"}, {{"output_height", size}, {"output_width", size}}},
      {"ResizeBilinear", {image, "int32[2] " + std::to_string(std::min<Long>(size, INT32_MAX))}, {}, false},
      {"MirrorPad", {"float32[2,2] 1", "int64[2,2] " + n}, {{"mode", "SYMMETRIC"}}, false},
      {"ScatterNd", {"int64[1,2] 0", "float32[1] 1", "int64[2] " + n}, {}, false},
  };
  for (const char* mode : {"constant", "reflect", "edge", "wrap"})
    requests.push_back({"Pad", {image, pads}, {{"mode", mode}}});
  for (const char* mode : {"nearest", "linear"})
    requests.push_back({"Resize", {image, "", "", sizes}, {{"mode", mode}}});
  return requests;
}

void loadAndRun(const HugeRequest& request) {
  Model model = request.isOnnx ? Model::onnx() : Model::tensorFlow();
  const NDArray x = parse(request.inputs[0]);
  Names names{"x"};
  model.input("x", x.dataType(), extentsOf(x));
  for (const std::string& text : std::span(request.inputs).subspan(1)) {
    names.push_back(text.empty() ? "" : "stored" + std::to_string(names.size()));
    if (!text.empty()) model.stored(names.back(), text);
  }
  const graph::Graph graph = model.node(request.op, names, {"z"}, request.attributes).load();
  graph.toBytes(graph::FileFormat::Onnx);
  graph.prepare({{"z"}}).run({{"x", x}});
}

TEST(HugeRequest, IsRefusedBeforeItTakesMemory) {
  constexpr Long kCap = 64 << 20;
  setMemoryLimit(memoryInUse() + kCap);
  for (const Long size : {Long{30'000}, Long{3'000'000}, Long{200'000'000}, Long{1} << 31, Long{1} << 61}) {
    for (const HugeRequest& request : requestsOf(size)) {
      SCOPED_TRACE(request.op + testing::PrintToString(request.inputs));
      const size_t before = bytesAllocated;
      EXPECT_THROW(loadAndRun(request), Error);
      EXPECT_LT(bytesAllocated - before, kCap);
    }
  }
  setMemoryLimit(0);
}

}  // namespace
}  // namespace sd::test
