#include "ops/RowOps.h"

#include <map>
#include <typeinfo>

#include "libnd4j/Refuse.h"
#include "ops/Elementwise.h"
#include "sd/OpList.h"
#include "sd/OpRegistrator.h"

namespace sd::ops {
namespace {

class NumberedOp final : public BroadcastableOp {
 public:
  NumberedOp(std::string_view name, FunctorId row) : BroadcastableOp(name, 0, 0, ResultType::Promoted), row_(row) {}

 private:
  Nd4jStatus validateAndExecute(graph::Context& block) const override {
    applyBroadcast(kernelsOf(row_), *block.input(0), *block.input(1), *block.output(0));
    return Status::OK();
  }

  FunctorId row_;
};

}  // namespace

const DeclarableOp& opNamed(std::string_view name) {
  const DeclarableOp* op = OpRegistrator::getInstance().getOperation(name);
  if (op == nullptr) refuse("unknown op '", name, "'");
  return *op;
}

const DeclarableOp& lastingTwin(const DeclarableOp& op) {
  if (typeid(op) == typeid(NumberedOp)) return op;
  const DeclarableOp* registered = OpRegistrator::getInstance().getOperation(op.name());
  if (registered == nullptr || typeid(*registered) != typeid(op))
    refuse("only a registered op can be recorded on the tape");
  return *registered;
}

RowOp opOf(FunctorId row) {
  kernelsOf(row);
  static const auto& numbered = *new std::map<FunctorId, const NumberedOp*>{
      {FunctorId::Remainder, new NumberedOp("remainder", FunctorId::Remainder)},
      {FunctorId::FMod, new NumberedOp("fmod", FunctorId::FMod)},
      {FunctorId::LogicalNot, new NumberedOp("nand", FunctorId::LogicalNot)}};
  if (const auto found = numbered.find(row); found != numbered.end()) return {found->second, false};
  const char* name = row == FunctorId::PowDerivative ? "PowDerivative" : ownerOf(row);
  return {&opNamed(name), row == FunctorId::Atan2 || row == FunctorId::ReversePow};
}

std::optional<RowUse> rowUseOf(const DeclarableOp& op) {
  static const auto& uses = *[] {
    auto* all = new std::map<const DeclarableOp*, RowUse>;
    const OpRegistrator& registry = OpRegistrator::getInstance();
#define SD_ROW(FUNCTOR, ...) FunctorId::FUNCTOR,
    for (const FunctorId row : {SD_ALL_FUNCTORS(SD_ROW)}) {
#undef SD_ROW
      if (!isBuilt(row) || registry.getOperation(ownerOf(row)) == nullptr) continue;
      // An op's own row comes before those that are reached through it. `assign` only copies.
      const DeclarableOp* forward = opOf(row).op;
      if (row != FunctorId::CopyPws) all->emplace(forward, RowUse{row, false});
      if (const DeclarableOp* backward = registry.getOperation(forward->name() + "_bp");
          backward != nullptr && kernelsOf(row).gradients[DataType::FLOAT32] != nullptr) {
        all->emplace(backward, RowUse{row, true});
      }
    }
    return all;
  }();
  const auto found = uses.find(&op);
  return found == uses.end() ? std::nullopt : std::optional(found->second);
}

bool isArithmetic(const DeclarableOp& op) {
  const std::optional<RowUse> use = rowUseOf(op);
  return use.has_value() && !use->gradients && sd::isArithmetic(kernelsOf(use->row).resultType);
}

}  // namespace sd::ops
