// Every built-in op, with its parameters and its methods. The table is no part of the API, and may change in any
// release. Each group of ops has a file here, and a page in docs/ops.
//
// SD_SCHEMA(Name, (Type, name, default...)...)
//     The struct schema::Name: an op's parameters, with their types and defaults. sd/Schemas.h lists the types.
// SD_OP(name, Kind, Schema, fields...)
//     An op. `defineKind`, in ops/declarable, makes its definition from the fields, which OpRow lists.
// SD_BINARY_METHOD(name, op, "doc")
//     A method of arrays and variables, in C++ and Java, that takes an operand or a number `y`.
// SD_METHOD(name, op, "doc", items...), and SD_LIST_METHOD for one that returns all the op's outputs
//     Any other method. Its receiver is the op's first input, and each item is one of these:
//       (Array, name)                a further input
//       (Arrays, name)               a list of further inputs
//       (Required, parameter)        a parameter of the op's schema
//       (Optional, parameter)        likewise, with the schema's default
//       (One, name, parameter)       a single integer for a parameter that is a list; or (OptionalOne, ...)
//       (Ints, parameter)            a list of ints for one of Longs
//       (Text, parameter)            a string, whose bytes a list of integers holds
//       (Fixed, parameter, value)    a value that the method always gives
//       (Widened, parameter)         asks for a 64-bit result from integers and bools, as NumPy gives one
//
// Whoever includes the table defines the macros that they need. A row's further lines are indented, by which
// cmake/OpTable.cmake tells them.

#ifndef SD_SCHEMA
#define SD_SCHEMA(...)
#endif
#ifndef SD_OP
#define SD_OP(...)
#endif
#ifndef SD_BINARY_METHOD
#define SD_BINARY_METHOD(...)
#endif
#ifndef SD_METHOD
#define SD_METHOD(...)
#endif
#ifndef SD_LIST_METHOD
#define SD_LIST_METHOD(...)
#endif

#include "Arithmetic.inc"
#include "Functions.inc"
#include "Activations.inc"
#include "Reductions.inc"
#include "Order.inc"
#include "Products.inc"
#include "Matrices.inc"
#include "Shapes.inc"
#include "Indices.inc"
#include "Windows.inc"
#include "Images.inc"
#include "Quantized.inc"
#include "Sequences.inc"

#undef SD_SCHEMA
#undef SD_OP
#undef SD_BINARY_METHOD
#undef SD_METHOD
#undef SD_LIST_METHOD
