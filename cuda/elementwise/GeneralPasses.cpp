#include "cuda/elementwise/GeneralPasses.h"

#include <algorithm>
#include <set>
#include <utility>

#include "cuda/elementwise/Geometry.h"
#include "libnd4j/Memory.h"
#include "libnd4j/Types.h"

namespace sd::cuda {
namespace {

/// The domain's axes along which a tensor receives sums.
AxisSet summedAxes(const Tensor& tensor, const ShapeInfo& domain) {
  AxisSet axes;
  for (int axis = 0; axis < domain.rank(); ++axis) {
    const int own = axis - domain.rank() + tensor.rank();
    axes[axis] = domain.extents()[axis] != 1 && (own < 0 || tensor.extent(own) == 1);
  }
  return axes;
}

}  // namespace

GeneralPasses::GeneralPasses(const FusedJob& job, const Operands& operands)
    : registers_(job.registers), device_(operands.device) {
  Stretch whole{ShapeInfo(DataType::BOOL, operands.domain), job.steps, {}, {}};
  // From here on, a tensor's buffer is the number of its operand.
  const auto numbered = [](Tensor tensor, size_t operand) { return tensor.buffer = static_cast<int>(operand), tensor; };
  for (int number = 0; number < std::ssize(job.registers); ++number) {
    const auto [type, input, output] = job.registers[number];
    if (input != FusedJob::kUnused)
      whole.reads.push_back({number, numbered(operands.inputs[input], input), job.inputs[input]});
    if (output != FusedJob::kUnused)
      whole.writes.push_back(
          {number, numbered(operands.outputs[output], operands.inputs.size() + output), job.outputs[output]});
  }
  add(whole);
}

Long GeneralPasses::takeScratch(Long bytes) {
  const Long offset = std::exchange(scratchInUse_, scratchInUse_ + roundUp(bytes, kCacheLine));
  scratchBytes = std::max(scratchBytes, scratchInUse_);
  return offset;
}

Tensor GeneralPasses::scratchTensor(DataType type, ListView<Long> extents) {
  const ShapeInfo shape(type, extents);
  return {kScratch, takeScratch(shape.length() * sizeOf(type)), device_, shape};
}

void GeneralPasses::add(const Stretch& stretch) {
  const Long before = scratchInUse_;
  const std::vector<Stretch> stretches = splitBySums(stretch);
  std::vector<Bytecode> codes;
  for (const Stretch& one : stretches) codes.emplace_back(registers_, one);
  if (std::ranges::all_of(codes, &Bytecode::fits)) {
    for (const Bytecode& code : codes) addPass(code);
  } else {
    scratchInUse_ = before;
    addInHalves(stretch);
  }
  scratchInUse_ = before;
}

/// What the first half computes for the second goes through scratch memory.
void GeneralPasses::addInHalves(const Stretch& stretch) {
  const size_t middle = stretch.steps.size() / 2;
  std::array<Stretch, 2> halves{
      {{stretch.domain, stretch.steps.first(middle), {}, {}}, {stretch.domain, stretch.steps.subspan(middle), {}, {}}}};
  std::array<std::set<int>, 2> read;
  for (int half = 0; half < 2; ++half) {
    for (const FusedJob::Step& step : halves[half].steps)
      read[half].insert(step.inputs.begin(), step.inputs.begin() + step.inputCount);
    std::ranges::copy_if(stretch.reads, std::back_inserter(halves[half].reads),
                         [&](const Port& port) { return read[half].contains(port.number); });
  }
  std::set<int> computedFirst;
  for (const FusedJob::Step& step : halves[0].steps) computedFirst.insert(step.outputs.begin(), step.outputs.end());
  for (const Port& port : stretch.writes) halves[computedFirst.contains(port.number) ? 0 : 1].writes.push_back(port);
  for (const int number : read[1]) {
    if (!computedFirst.contains(number)) continue;
    const DataType type = registers_[number].type;
    const Port handedOn{number, scratchTensor(type, stretch.domain.extents()), {type, type}};
    halves[0].writes.push_back(handedOn);
    halves[1].reads.push_back(handedOn);
  }
  for (const Stretch& half : halves) {
    if (!half.writes.empty()) add(half);
  }
}

/// A launch sums over one set of axes. A sum over more axes can ride along as partial sums, which a short launch then
/// finishes. Any other takes a pass of its own. Only the last pass writes to the outputs, since those may be inputs.
std::vector<Stretch> GeneralPasses::splitBySums(const Stretch& stretch) {
  constexpr Long kFewestTermsToRideAlong = 16;
  const ShapeInfo& domain = stretch.domain;
  std::vector<Port> sums;
  std::vector<Stretch> passes{{domain, stretch.steps, stretch.reads, {}}};
  std::vector<Stretch> finishing;
  for (const Port& port : stretch.writes)
    (port.tensor.length() == domain.length() ? passes[0].writes : sums).push_back(port);

  for (bool isLast = true; !sums.empty(); isLast = false) {
    if (!isLast) passes.insert(passes.begin(), {domain, stretch.steps, stretch.reads, {}});
    const Tensor finest = std::ranges::max(sums, {}, [](const Port& port) { return port.tensor.length(); }).tensor;
    const AxisSet axes = summedAxes(finest, domain);
    const bool takesRiders = domain.length() >= kFewestTermsToRideAlong * finest.length();
    std::erase_if(sums, [&](const Port& port) {
      const AxisSet own = summedAxes(port.tensor, domain);
      if (own != axes && !(takesRiders && (own & axes) == axes)) return false;
      if (own == axes && isLast) return passes[0].writes.push_back(port), true;
      const auto [via, loopType, divisor] = port.conversion;
      const DataType type = sumType(addingType(loopType));
      const Tensor partial = scratchTensor(type, finest.extents());
      passes[0].writes.push_back({port.number, partial, {loopType, loopType}});
      finishing.push_back({partial.shape,
                           {},
                           {{port.number, partial, {type, type}}},
                           {{port.number, port.tensor, {via == loopType ? type : via, type, divisor}}}});
      return true;
    });
  }
  passes.insert(passes.end(), finishing.begin(), finishing.end());
  return passes;
}

void GeneralPasses::addPass(const Bytecode& code) {
  std::vector<LoopTensor> tensors;
  for (const Port* port : code.operands)
    tensors.push_back({&port->tensor, {port->conversion.via, port->conversion.loopType}});
  const LoopNest nest(code.domain, tensors, code.inputCount);

  Pass& pass = passes_.emplace_back();
  GeneralLaunch& launch = pass.launch;
  pass.blocks = layOut(nest, code.mostBatch(), launch);
  code.writeTo(launch);
  for (const LoopOperand& operand : nest.operands())
    pass.operands.push_back({operand.buffer, operand.buffer == kScratch ? operand.start : operand.shift});
  for (const Port* port : code.uniforms) {
    const Tensor& tensor = port->tensor;
    launch.uniforms[pass.uniforms.size()].size = sizeOf(port->conversion.loopType);
    pass.uniforms.push_back({{tensor.buffer, tensor.buffer == kScratch ? tensor.offset : 0},
                             tensor.device.isHost(),
                             tensor.dataType(),
                             port->conversion});
  }

  const Long before = scratchInUse_;
  const Long tiles = pass.blocks / launch.parts;
  pass.parts = takeScratch(tiles * launch.partsPerTile * launch.sumCount * launch.teams() * kGroupBytes);
  pass.counters = takeScratch(tiles * launch.countersPerTile * Long{sizeof(uint32_t)});
  scratchInUse_ = before;
}

void GeneralPasses::queue(const Bindings& bindings) const {
  const auto resolve = [&](const Address& address) {
    return (address.operand == kScratch ? bindings.scratch : bindings.operands[address.operand]) + address.offset;
  };
  for (const Pass& pass : passes_) {
    GeneralLaunch launch = pass.launch;
    for (size_t i = 0; i < pass.operands.size(); ++i) launch.operands[i].data = resolve(pass.operands[i]);
    for (size_t i = 0; i < pass.uniforms.size(); ++i) {
      const auto& [address, isOnHost, type, conversion] = pass.uniforms[i];
      if (isOnHost)
        launch.uniforms[i].bits = bitsInComputeType(resolve(address), type, conversion.via, conversion.loopType);
      if (!isOnHost) launch.uniforms[i].data = resolve(address);
    }
    launch.partMemory = bindings.scratch + pass.parts;
    launch.counters = reinterpret_cast<uint32_t*>(bindings.scratch + pass.counters);
    launchGeneral(pass.blocks, launch);
  }
}

}  // namespace sd::cuda
