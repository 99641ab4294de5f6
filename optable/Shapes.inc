// Ops that move elements, or lay out a pattern. Table.inc explains the rows.

// Views

// With zeroCopies, a 0 in the shape stands for x's extent along that axis, as in ONNX. With ignoresZeros, zeros are
// left out when the -1 is worked out, as in TensorFlow.
SD_SCHEMA(Reshape, (Integers, shape), (bool, zeroCopies, false), (bool, ignoresZeros, false),
          (bool, fortranOrder, false))
SD_OP(reshape, Reshape, Reshape)
SD_METHOD(reshape, reshape, "The elements in C order under a new shape, of which one extent may be -1.",
          (Required, shape))
SD_SCHEMA(Axes, (Integers, axes))
SD_OP(permute, Permute, Axes)
SD_METHOD(permute, permute, "A view whose axis i is the given axis.", (Ints, axes))
SD_OP(transpose, Permute, Axes)
SD_METHOD(transpose, transpose, "A view with the axes in reverse order.")
// Bit i of each mask is about entry i of the three lists, as in TensorFlow.
SD_SCHEMA(StridedSlice, (Long, beginMask, 0), (Long, ellipsisMask, 0), (Long, endMask, 0), (Long, newAxisMask, 0),
          (Long, shrinkMask, 0), (Integers, begin), (Integers, end), (Integers, steps))
SD_OP(strided_slice, StridedSlice, StridedSlice)
SD_METHOD(stridedSlice, strided_slice, "A view of the first axes, each as Python's begin:end:step takes it.",
          (Required, begin), (Required, end), (Required, steps))
SD_SCHEMA(Slice, (Integers, starts), (Integers, sizes), (bool, refusesNegative, false))
SD_OP(slice, Slice, Slice)
SD_METHOD(block, slice, "A view with a start and a size for each axis. A size of -1 takes the rest.",
          (Required, starts), (Required, sizes))
SD_SCHEMA(Shape, (Integers, shape))
SD_OP(broadcast_to, BroadcastTo, Shape)
SD_METHOD(broadcastTo, broadcast_to, "A view in which unit axes are repeated, or axes added in front.",
          (Required, shape))
// The axes are counted in the result.
SD_SCHEMA(NewAxes, (Integers, axes, -1))
SD_OP(expand_dims, ExpandDims, NewAxes)
SD_METHOD(expandDims, expand_dims, "A view with a new axis of extent 1 at the given place, or at the end.",
          (OptionalOne, axis, axes))
SD_OP(squeeze, Squeeze, Axes)
SD_METHOD(squeeze, squeeze, "A view without the given axes of extent 1, or without all such.", (Optional, axes))
SD_OP(reverse, Reverse, Axes)
SD_METHOD(reverse, reverse, "A view that runs backwards along the given axes, or along all.", (Optional, axes))
SD_OP(stop_gradient, StopGradient, None)
SD_METHOD(stopGradient, stop_gradient, "A view through which no gradient flows.")
SD_SCHEMA(Split, (Long, count, 1), (Long, axis, 0))
SD_OP(split, Split, Split)
SD_LIST_METHOD(split, split, "Views of equal parts along the axis.", (Required, count), (Optional, axis))
SD_SCHEMA(Axis, (Long, axis, 0))
SD_OP(split_v, SplitBySizes, Axis)
SD_LIST_METHOD(splitInto, split_v, "Views of parts of the given sizes along the axis. One size may be -1.",
               (Array, sizes), (Optional, axis))
// A graph that does not know the extent along the axis needs the count.
SD_SCHEMA(Unstack, (Long, axis, 0), (Long, count, -1))
SD_OP(unstack, Unstack, Unstack)
SD_LIST_METHOD(unstack, unstack, "A view for each index along the axis.", (Optional, axis))

// Copies

// With axisIsInput, the last input is the axis.
SD_SCHEMA(Concat, (Long, axis, 0), (bool, axisIsInput, false))
SD_OP(concat, Concat, Concat)
SD_METHOD(concat, concat, "This and the others, joined along the axis.", (Required, axis), (Arrays, others))
SD_OP(stack, Stack, Axis)
SD_METHOD(stack, stack, "This and the others, side by side along a new axis.", (Required, axis), (Arrays, others))
SD_SCHEMA(Tile, (Integers, repeats))
SD_OP(tile, Tile, Tile)
SD_METHOD(tile, tile, "Repeated along each axis as often as given.", (Required, repeats))
SD_SCHEMA(BiasAdd, (bool, channelsFirst, false))
SD_OP(biasadd, BiasAdd, BiasAdd)
SD_BINARY_METHOD(biasAdd, biasadd, "x plus a vector along its last axis.")
SD_SCHEMA(Diagonal, (Long, diagonal, 0))
SD_OP(triu, UpperTriangle, Diagonal)
SD_METHOD(triu, triu, "With zeros below the given diagonal of the last two axes.", (Optional, diagonal))
SD_OP(tril, Composite, Diagonal, .formula = SD_COMPOSITE(
      return select(x.filledWith(1).triu(std::min(p.diagonal, Long{1} << 62) + 1), 0, x);))
SD_METHOD(tril, tril, "With zeros above the given diagonal of the last two axes.", (Optional, diagonal))

// With no axes, the elements move in C order. The shifts and the axes may be inputs 1 and 2.
SD_SCHEMA(Roll, (Integers, shifts), (Integers, axes))
SD_OP(roll_along, Roll, Roll)
SD_METHOD(roll, roll_along, "Each element moved on in C order. Those that leave at the end come in at the start.",
          (One, shift, shifts))
SD_METHOD(roll, roll_along, "Likewise along one axis.", (One, shift, shifts), (One, axis, axes))
// With no axis, x is flattened. The counts may be input 1.
SD_SCHEMA(Repeat, (Long, count, 1), (Integers, axes))
SD_OP(repeat_along, Repeat, Repeat)
SD_METHOD(repeat, repeat_along, "A vector with each element that many times in a row.", (Required, count))
SD_METHOD(repeat, repeat_along, "With each slice along the axis that many times in a row.", (Required, count),
          (One, axis, axes))
SD_METHOD(repeat, repeat_along, "Likewise with a count for each slice.", (Array, counts), (One, axis, axes))

// Diagonals

SD_SCHEMA(DiagonalOf, (Long, offset, 0), (Long, rowAxis, 0), (Long, columnAxis, 1))
SD_OP(diagonal, DiagonalOf, DiagonalOf)
SD_METHOD(diagonal, diagonal, "The elements [i, i + offset] over two axes, along a new last axis.", (Optional, offset),
          (Optional, rowAxis), (Optional, columnAxis))
SD_OP(diagonal_sum, Composite, DiagonalOf,
      .formula = SD_COMPOSITE(return x.diagonal(p.offset, p.rowAxis, p.columnAxis).sum({-1});))
SD_METHOD(trace, diagonal_sum, "The sum of that diagonal. Integers widen to 64 bits.", (Optional, offset),
          (Optional, rowAxis), (Optional, columnAxis))
SD_OP(diag_embed, DiagonalMatrices, Diagonal)
SD_METHOD(diagEmbed, diag_embed, "For each vector along the last axis, a matrix that has it on the given diagonal.",
          (Optional, diagonal))
SD_OP(diag_by_rank, Composite, Diagonal, .formula = SD_COMPOSITE(
      const PartialShape shape = x.shape();
      if (shape.rank() != 1 && shape.rank() != 2) refuse("it takes what is known to be a vector or a matrix");
      return shape.rank() == 1 ? x.diagEmbed(p.diagonal) : x.diagonal(p.diagonal);))
SD_METHOD(diag, diag_by_rank, "The diagonal matrix of a vector, or the diagonal of a matrix.", (Optional, diagonal))

// Patterns

// Either list is a limit; or a start, a limit and perhaps a step. A strict range has TensorFlow's rules: the step must
// lead to the limit, and floats are counted in their own type.
SD_SCHEMA(Range, (Integers, wholeBounds), (Reals, bounds), (bool, strict, false),
          (DataType, resultType, DataType::INHERIT))
SD_OP(range, Range, Range)
SD_METHOD(rangeTo, range, "From this one number up to the limit, which is left out.", (Array, limit), (Array, step))
SD_SCHEMA(Fill, (double, value, 0), (DataType, resultType, DataType::INHERIT))
SD_OP(fill, Fill, Fill)
SD_BINARY_METHOD(fill, fill, "An array whose shape this vector is, with y in each element.")
SD_SCHEMA(OneHot, (Long, axis, -1), (Long, depth, -1), (double, on, 1), (double, off, 0),
          (DataType, resultType, DataType::INHERIT))
SD_OP(onehot, OneHot, OneHot)
SD_METHOD(oneHot, onehot, "In float32 along a new last axis: 1 at each index, and 0 elsewhere.", (Required, depth))
// Cartesian order swaps the first two axes.
SD_SCHEMA(Meshgrid, (bool, cartesian, true))
SD_OP(meshgrid, Meshgrid, Meshgrid)
SD_LIST_METHOD(meshgrid, meshgrid, "The coordinates of the grid over this vector and the others, as NumPy gives them.",
               (Arrays, others))
SD_OP(size, Size, None)
SD_METHOD(elementCount, size, "The number of elements, in int64.")
SD_OP(shape_of, ShapeOf, None)
SD_METHOD(shapeOf, shape_of, "The shape, as a vector of int64.")

// What only gradients emit

SD_OP(inverse_permute, InversePermute, Axes, .listed = false)

// What imported models need

SD_SCHEMA(Uniform, (double, low, 0), (double, high, 1), (DataType, resultType, DataType::FLOAT32))
SD_OP(random_uniform, RandomUniform, Uniform, .listed = false)
