#include "graph/runtime/Stages.h"

#include <atomic>

#include "libnd4j/InlineVector.h"
#include "loops/kernels/ProductJob.h"
#include "loops/kernels/RowJob.h"
#include "loops/program/FusedPass.h"
#include "loops/program/Weight.h"
#include "ops/Eager.h"

namespace sd::graph {
namespace {

using Kind = Instruction::Kind;

void runRows(const Instruction& rows, const Box& box, const Bindings& bindings) {
  const int inputs = traitsOf(*rows.functor).inputs;
  InlineVector<NDArray, 4> arrays(rows.inputs.size());
  InlineVector<const NDArray*, 4> pointers(rows.inputs.size());
  for (const Access& input : rows.inputs) pointers.emplace(&arrays.emplace(box.of(input.tensor, bindings)));
  const NDArray output = box.of(rows.outputs[0].tensor, bindings);
  const ListView<const NDArray*> all(pointers.items());
  run(RowJob{*rows.functor, rows.computeType, all.first(inputs), rows.rowAxes, &output, rows.attributes,
             all.subspan(inputs)});
}

class ElementStage final : public CompiledStage {
 public:
  explicit ElementStage(FusedPass pass) : pass_(std::move(pass)) {}

  void run(const Bindings& bindings) const override { pass_.run(Box(pass_.domain), bindings); }

 private:
  FusedPass pass_;
};

/// A copy, a call of an op, or a job on rows.
class WholeStage final : public CompiledStage {
 public:
  WholeStage(const Model& model, Instruction instruction) : model_(model), instruction_(std::move(instruction)) {}

  void run(const Bindings& bindings) const override {
    if (instruction_.kind == Kind::Rows) return runRows(instruction_, Box(instruction_.domain), bindings);
    InlineVector<NDArray, 5> arrays(instruction_.inputs.size() + instruction_.outputs.size());
    InlineVector<const NDArray*, 4> inputs(instruction_.inputs.size());
    InlineVector<NDArray*, 2> outputs(instruction_.outputs.size());
    // A user's op may keep a handle.
    const auto arrayOf = [&](const Access& access) { return &arrays.emplace(bindings.arrayOf(access.tensor, true)); };
    for (const Access& input : instruction_.inputs) inputs.emplace(arrayOf(input));
    for (const Access& output : instruction_.outputs)
      outputs.emplace(output.buffer() == kNone ? nullptr : arrayOf(output));
    if (instruction_.kind == Kind::Copy) return copyArray(*inputs[0], *outputs[0]);
    const Node& node = *instruction_.node;
    model_.naming(node, [&] {
      ops::execute({*node.op, inputs.items(), node.arguments, model_.typedAsArrays(node)}, outputs.items());
    });
  }

 private:
  const Model& model_;
  Instruction instruction_;
};

class ProductStage final : public CompiledStage {
 public:
  ProductStage(Instruction product, FusedCompiler compiler) : product_(std::move(product)) {
    std::vector<Instruction> followers = std::move(product_.followers);
    if (!followers.empty() && followers.back().kind == Kind::Rows) rows_ = std::move(followers.back());
    std::vector<const Instruction*> onElements;
    for (size_t i = 0; i + (rows_.has_value() ? 1 : 0) < followers.size(); ++i) onElements.push_back(&followers[i]);
    std::vector<int> stored;
    for (const Access& output : product_.outputs) stored.push_back(output.buffer());
    if (!onElements.empty()) elements_.emplace(onElements, stored, compiler);
    product_.inputs = {product_.inputs[0], product_.inputs[1]};
    product_.inputs.shrink_to_fit();
  }

  void run(const Bindings& bindings) const override {
    const NDArray a = bindings.arrayOf(product_.inputs[0].tensor);
    const NDArray c = bindings.arrayOf(product_.outputs[0].tensor);
    const auto [plain, packed] = rightFactor(bindings);
    const NDArray b = plain.value_or(NDArray::withoutData(product_.inputs[1].tensor.shape.unpacked()));
    Finisher finisher(*this, bindings, c.sizeAt(-1));
    const bool hasEpilogue = elements_.has_value() || rows_.has_value();
    sd::run(ProductJob{product_.computeType, &a, &b, &c, product_.attributes[0], 0, packed.get(),
                       hasEpilogue ? &finisher : nullptr});
    finisher.finishRest();
  }

 private:
  class Finisher final : public Epilogue {
   public:
    Finisher(const ProductStage& stage, const Bindings& bindings, Long columns)
        : Epilogue(stage.rows_.has_value()), stage_(stage), bindings_(bindings), columns_(columns) {}

    /// The block's rows are numbered over all the axes but the last, so it may take several boxes.
    void finish(const Block& block) override {
      const Extents& domain = stage_.product_.domain;
      const bool hasWholeRows = block.columns == columns_;
      for (Long row = block.firstRow, end = row + block.rows; row < end;) {
        Box box(domain);
        box.first[box.first.size() - 1] = block.firstColumn;
        box.count[box.count.size() - 1] = block.columns;
        Long taken = 1;
        Long inner = 1;
        for (int axis = box.first.size() - 2; axis >= 0; inner *= domain[axis--]) {
          box.first[axis] = row / inner % domain[axis];
          box.count[axis] = taken < inner ? 1 : std::min((end - row) / inner, domain[axis] - box.first[axis]);
          taken *= box.count[axis];
        }
        finishBox(box, true, hasWholeRows);
        row += taken;
      }
      elementsDone_.store(true, std::memory_order_relaxed);
      rowsDone_.store(hasWholeRows, std::memory_order_relaxed);
    }

    void finishRest() const { finishBox(Box(stage_.product_.domain), !elementsDone_, !rowsDone_); }

   private:
    void finishBox(const Box& box, bool elements, bool rows) const {
      if (elements && stage_.elements_.has_value()) stage_.elements_->run(box, bindings_);
      if (rows && stage_.rows_.has_value()) runRows(*stage_.rows_, box, bindings_);
    }

    const ProductStage& stage_;
    const Bindings& bindings_;
    Long columns_;
    std::atomic<bool> elementsDone_ = false;
    std::atomic<bool> rowsDone_ = false;
  };

  /// Only the whole of a weight is packed, as it is or transposed.
  Weight::Factor rightFactor(const Bindings& bindings) const {
    const Tensor& b = product_.inputs[1].tensor;
    const ShapeInfo shape = b.shape.unpacked();
    Weight* weight = bindings.weightOf(b.buffer);
    const std::optional<bool> isTransposed = weight == nullptr ? std::nullopt : weight->isTransposedIn(shape);
    const ShapeInfo c = product_.outputs[0].tensor.shape.unpacked();
    if (!isTransposed.has_value() || !takesPackedFactor(product_.inputs[0].tensor.shape.unpacked(), c))
      return {bindings.arrayOf(b), nullptr};
    Weight::Factor factor = weight->asFactor(*isTransposed, product_.computeType);
    if (factor.plain.has_value()) factor.plain = viewOf(*factor.plain, {0, shape});
    if (factor.packed == nullptr) return factor;
    if (bindings.lastPacked != nullptr) bindings.lastPacked->isFollowedBy(*factor.packed);
    bindings.lastPacked = factor.packed;
    return factor;
  }

  Instruction product_;
  std::optional<FusedPass> elements_;
  std::optional<Instruction> rows_;
};

}  // namespace

std::unique_ptr<CompiledStage> compile(const Model& model, LoweredGraph& graph, const Stage& stage,
                                       FusedCompiler compiler) {
  std::vector<const Instruction*> members;
  std::vector<const Node*> nodes;
  for (const int index : stage.instructions) nodes.push_back(members.emplace_back(&graph.instructions[index])->node);
  Instruction& first = graph.instructions[stage.instructions[0]];
  for (const Instruction& follower : first.followers) nodes.push_back(follower.node);
  std::unique_ptr<CompiledStage> compiled;
  if (first.kind == Kind::Elements) {
    compiled = std::make_unique<ElementStage>(FusedPass(members, stage.stored, compiler));
  } else if (first.kind == Kind::Product) {
    compiled = std::make_unique<ProductStage>(std::move(first), compiler);
  } else {
    compiled = std::make_unique<WholeStage>(model, std::move(first));
  }
  compiled->nodes = std::move(nodes);
  return compiled;
}

}  // namespace sd::graph
