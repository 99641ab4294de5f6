// libnd4j's macros for declaring and defining ops. Use them inside namespace sd::ops.
#pragma once

#include "sd/OpRegistrator.h"
#include "sd/OpSelection.h"

// Declarations. Each op then needs its _IMPL and DECLARE_TYPES; a custom op also needs DECLARE_SHAPE_FN.

#define DECLARE_BROADCASTABLE_OP(NAME, TARGS, IARGS) SD_DETAIL_OP_CLASS(NAME, BroadcastableOp, )
#define DECLARE_BROADCASTABLE_BOOL_OP(NAME, TARGS, IARGS) SD_DETAIL_OP_CLASS(NAME, BroadcastableOp, )
#define DECLARE_CUSTOM_OP(NAME, NIN, NOUT, INPLACEABLE, TARGS, IARGS)                                    \
  SD_DETAIL_OP_CLASS(NAME, DeclarableOp,                                                                 \
                     ::sd::ShapeList calculateOutputShape(const ::sd::ShapeList*, ::sd::graph::Context&) \
                         const override;)

// Definitions. Each registers the op and is followed by its body, which sees `block` and returns a status.

#define BROADCASTABLE_OP_IMPL(NAME, TARGS, IARGS) \
  SD_DETAIL_OP_IMPL(NAME, BroadcastableOp(#NAME, TARGS, IARGS, ::sd::ResultType::Promoted))
#define BROADCASTABLE_BOOL_OP_IMPL(NAME, TARGS, IARGS) \
  SD_DETAIL_OP_IMPL(NAME, BroadcastableOp(#NAME, TARGS, IARGS, ::sd::ResultType::Comparison))
#define CUSTOM_OP_IMPL(NAME, NIN, NOUT, INPLACEABLE, TARGS, IARGS) \
  SD_DETAIL_OP_IMPL(NAME, DeclarableOp(::sd::ops::OpDescriptor(#NAME, NIN, NOUT, INPLACEABLE, TARGS, IARGS)))

/// Followed by a body that configures `getOpDescriptor()`.
#define DECLARE_TYPES(NAME) void NAME::registerTypes()

/// Followed by a body that sees `inputShape` and `block`, and returns a SHAPELIST.
#define DECLARE_SHAPE_FN(NAME)                                                                   \
  ::sd::ShapeList NAME::calculateOutputShape([[maybe_unused]] const ::sd::ShapeList* inputShape, \
                                             [[maybe_unused]] ::sd::graph::Context& block) const

#define DECLARE_SYN(NAME, ORIGINAL)                        \
  [[maybe_unused]] static const bool sdRegistered_##NAME = \
      ::sd::ops::detail::registerAtLoad(#NAME, ::sd::ops::detail::registeredInstance<ORIGINAL>())

// For the bodies.

#define INPUT_VARIABLE(INDEX) block.input(INDEX)
#define OUTPUT_VARIABLE(INDEX) block.output(INDEX)
#define OUTPUT_NULLIFIED(INDEX) block.zeroedOutput(INDEX)
#define T_ARG(INDEX) block.tArgument(INDEX)
#define I_ARG(INDEX) block.intArgument(INDEX)
#define INT_ARG(INDEX) block.intArgument(INDEX)
#define B_ARG(INDEX) block.bArgument(INDEX)
#define D_ARG(INDEX) block.dArgument(INDEX)
#define SHAPELIST(...) ::sd::ShapeList::of(__VA_ARGS__)
#define COPY_SHAPE(SOURCE, TARGET) ((TARGET) = block.copyShape(SOURCE))
#define CONSTANT(SHAPE_INFO) (SHAPE_INFO)

/// Refuses the call with a printf-style message unless the condition holds. The second parameter is not used.
#define REQUIRE_TRUE(CONDITION, ARGUMENT_NUMBER, ...) \
  ((CONDITION) ? void() : ::sd::detail::failRequirement(__VA_ARGS__))

#define BROADCAST_CHECK_EMPTY(X, Y, Z)                                           \
  do {                                                                           \
    if ((X)->isEmpty() || (Y)->isEmpty()) {                                      \
      REQUIRE_TRUE((Z)->isEmpty(), 0, "an empty operand needs an empty output"); \
      return ::sd::Status::OK();                                                 \
    }                                                                            \
  } while (false)

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are class names and declarations
#define SD_DETAIL_OP_CLASS(NAME, BASE, MEMBERS)                                \
  class SD_EXPORT NAME final : public ::sd::ops::BASE {                        \
   public:                                                                     \
    NAME();                                                                    \
                                                                               \
   private:                                                                    \
    void registerTypes();                                                      \
    Nd4jStatus validateAndExecute(::sd::graph::Context& block) const override; \
    MEMBERS                                                                    \
  }

#define SD_DETAIL_OP_IMPL(NAME, BASE_INITIALIZER)      \
  NAME::NAME() : BASE_INITIALIZER { registerTypes(); } \
  DECLARE_SYN(NAME, NAME);                             \
  Nd4jStatus NAME::validateAndExecute([[maybe_unused]] ::sd::graph::Context& block) const
// NOLINTEND(bugprone-macro-parentheses)
