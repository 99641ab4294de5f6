// Ops that read or update the places that indices name. Table.inc explains the rows.

// Gathers

// The listed indices serve a call that has none as an input. A single one then counts as a scalar.
SD_SCHEMA(Gather, (Long, axis, 0), (Integers, listedIndices), (bool, refusesNegative, false))
SD_OP(gather, Gather, Gather)
SD_METHOD(gather, gather, "The slices along the axis that the indices name.", (Array, indices), (Optional, axis))
SD_OP(gather_elements, GatherElements, Gather)
SD_METHOD(gatherElements, gather_elements, "For each index, the element that it names along the axis.",
          (Array, indices), (Optional, axis))
SD_SCHEMA(GatherNd, (Long, batchAxes, 0), (bool, refusesNegative, false))
SD_OP(gather_nd, GatherNd, GatherNd)
SD_METHOD(gatherNd, gather_nd, "The slices that each row of the indices names, with an index for each leading axis.",
          (Array, indices), (Optional, batchAxes))

// Masks

SD_OP(nonzero, Composite, None, .formula = SD_COMPOSITE(return trueIndicesOf(x);), .countsElements = true)
SD_METHOD(nonzero, nonzero, "The indices of the elements that are not 0, in C order, with a row for each axis.")
SD_OP(pick, Pick, None, .countsElements = true)
SD_METHOD(pick, pick, "The parts where a mask over the first axes is true, along one new first axis.", (Array, mask))

// Scatters

// The combination is 0 to assign, 1 to add, 2 to multiply, 3 for the minimum and 4 for the maximum.
SD_SCHEMA(Scatter, (Long, combination, 1), (Long, axis, 0), (bool, refusesNegative, false))
SD_OP(scatter_add, Scatter, Scatter)
SD_METHOD(scatterAdd, scatter_add, "A copy, with the updates added to the slices that the indices name.",
          (Array, indices), (Array, updates), (Optional, axis))
SD_OP(scatter_slices, Scatter, Scatter)
SD_METHOD(scatter, scatter_slices, "A copy, with the updates in the slices that the indices name. The last one wins.",
          (Array, indices), (Array, updates), (Optional, axis), (Fixed, combination, 0))
SD_METHOD(scatterMul, scatter_slices, "A copy, with those slices multiplied by the updates.", (Array, indices),
          (Array, updates), (Optional, axis), (Fixed, combination, 2))
SD_METHOD(scatterMin, scatter_slices, "A copy, with those slices lowered to the updates.", (Array, indices),
          (Array, updates), (Optional, axis), (Fixed, combination, 3))
SD_METHOD(scatterMax, scatter_slices, "A copy, with those slices raised to the updates.", (Array, indices),
          (Array, updates), (Optional, axis), (Fixed, combination, 4))
SD_OP(scatter_elements, ScatterElements, Scatter)
SD_METHOD(scatterElements, scatter_elements, "A copy, with the updates where gatherElements would take them from.",
          (Array, indices), (Array, updates), (Optional, axis), (Fixed, combination, 0))
SD_METHOD(scatterElementsAdd, scatter_elements, "A copy, with the updates added to those elements.", (Array, indices),
          (Array, updates), (Optional, axis))
SD_METHOD(scatterElementsMul, scatter_elements, "A copy, with those elements multiplied by the updates.",
          (Array, indices), (Array, updates), (Optional, axis), (Fixed, combination, 2))
SD_METHOD(scatterElementsMin, scatter_elements, "A copy, with those elements lowered to the updates.", (Array, indices),
          (Array, updates), (Optional, axis), (Fixed, combination, 3))
SD_METHOD(scatterElementsMax, scatter_elements, "A copy, with those elements raised to the updates.", (Array, indices),
          (Array, updates), (Optional, axis), (Fixed, combination, 4))
SD_SCHEMA(ScatterNd, (Long, combination, 1), (bool, refusesNegative, false))
SD_OP(scatter_tuples, ScatterNd, ScatterNd)
SD_METHOD(scatterNd, scatter_tuples, "A copy, with the updates where gatherNd would take them from.", (Array, indices),
          (Array, updates), (Fixed, combination, 0))
SD_METHOD(scatterNdAdd, scatter_tuples, "A copy, with the updates added to those slices.", (Array, indices),
          (Array, updates))
SD_METHOD(scatterNdMul, scatter_tuples, "A copy, with those slices multiplied by the updates.", (Array, indices),
          (Array, updates), (Fixed, combination, 2))
SD_METHOD(scatterNdMin, scatter_tuples, "A copy, with those slices lowered to the updates.", (Array, indices),
          (Array, updates), (Fixed, combination, 3))
SD_METHOD(scatterNdMax, scatter_tuples, "A copy, with those slices raised to the updates.", (Array, indices),
          (Array, updates), (Fixed, combination, 4))

// Segments

// The combination is as for a scatter. Integers and bools may widen to 64 bits. The count may be input 2.
SD_SCHEMA(Segments, (Long, combination, 1), (Long, count, 0), (bool, widens, false))
SD_OP(segment_reduce, SegmentReduction, Segments)
SD_METHOD(segmentSum, segment_reduce, "For each id below the count, the sum of the slices that have it.", (Array, ids),
          (Required, count), (Fixed, widens, true))
SD_METHOD(segmentProd, segment_reduce, "Likewise their product.", (Array, ids), (Required, count),
          (Fixed, combination, 2), (Fixed, widens, true))
SD_METHOD(segmentMin, segment_reduce, "Likewise their minimum.", (Array, ids), (Required, count),
          (Fixed, combination, 3))
SD_METHOD(segmentMax, segment_reduce, "Likewise their maximum.", (Array, ids), (Required, count),
          (Fixed, combination, 4))
SD_OP(segment_average, SegmentMean, Segments)
SD_METHOD(segmentMean, segment_average, "Likewise their mean, or 0 if there are none.", (Array, ids), (Required, count))

// What only formulas and gradients emit

SD_OP(true_indices, TrueIndices, None, .listed = false)
SD_OP(count_true, CountTrue, None, .listed = false)
SD_OP(gather_bp, GatherGradient, Gather, .listed = false)
SD_OP(gather_elements_bp, GatherElementsGradient, Gather, .listed = false)
SD_SCHEMA(Checked, (Integers, message))
SD_OP(checked, Checked, Checked, .listed = false)
