// Ops that put elements in order, or count them. Table.inc explains the rows.

// Sorting

SD_SCHEMA(Sort, (Long, axis, -1), (bool, descending, false))
SD_OP(sort, Sort, Sort)
SD_METHOD(sort, sort, "A copy that is sorted along the axis. NaN comes last.", (Optional, axis), (Optional, descending))
SD_OP(argsort, ArgSort, Sort)
SD_METHOD(argsort, argsort, "The indices that sort x along the axis. Equal elements keep their order.",
          (Optional, axis), (Optional, descending))
// Unless they are sorted, the elements keep their order in x.
SD_SCHEMA(TopK, (Long, k, 1), (Long, axis, -1), (bool, sorted, true), (bool, largest, true))
SD_OP(top_k, TopK, TopK)
SD_LIST_METHOD(topK, top_k, "The k largest or smallest along the axis, and their indices. NaN is the largest.",
               (Required, k), (Optional, axis), (Optional, largest))
SD_SCHEMA(SearchSorted, (bool, right, false))
SD_OP(searchsorted, SearchSorted, SearchSorted)
SD_METHOD(searchsorted, searchsorted, "Where each value would go in x, whose last axis is sorted.", (Array, values),
          (Optional, right))

// Quantiles

// No axes means all. No method means linear.
SD_SCHEMA(Quantile, (double, q, 0.5), (Integers, method), (Integers, axes), (bool, keepDims, false))
SD_OP(quantile, Quantile, Quantile)
SD_METHOD(median, quantile, "The middle element, or the mean of the two, over the given axes or over all.",
          (Optional, axes), (Optional, keepDims))
SD_METHOD(quantile, quantile, "The quantile for a q from 0 to 1, on the line between the two nearest elements.",
          (Required, q), (Optional, axes), (Optional, keepDims))
SD_METHOD(quantileBy, quantile, "The quantile by a method: linear, lower, higher, nearest or midpoint.", (Text, method),
          (Required, q), (Optional, axes), (Optional, keepDims))
// The interpolation is 0 for the lower element, 1 for the higher and 2 for the nearest.
SD_SCHEMA(Percentile, (double, percent, 0), (double, interpolation, 2), (bool, keepDims, false), (Integers, axes))
SD_OP(percentile, Percentile, Percentile)
SD_METHOD(percentile, percentile, "The element nearest to that percentile over the given axes, or over all.",
          (Required, percent), (Optional, axes))

// Distinct elements

SD_OP(unique_values, UniqueValues, None, .countsElements = true)
SD_METHOD(unique, unique_values, "The distinct elements, sorted. All NaNs count as one.")
SD_OP(unique_counts, UniqueCounts, None, .countsElements = true)
SD_LIST_METHOD(uniqueCounts, unique_counts, "The distinct elements, and how often each comes.")
// With no axis, x is flattened. Unless they are sorted, the results are in the order of their first places.
SD_SCHEMA(Unique, (bool, sorted, true), (bool, mergesNans, true), (Integers, axes))
SD_OP(unique_all, UniqueAll, Unique, .countsElements = true)
SD_LIST_METHOD(uniqueAll, unique_all, "The distinct elements, their first places, each element's number, and the counts.")
SD_LIST_METHOD(uniqueAll, unique_all, "Likewise for the slices along the axis.", (One, axis, axes))

// Counting

// The bins span the elements unless they are bounded. Their edges may be input 1.
SD_SCHEMA(Histogram, (Long, bins, 10), (double, low, 0), (double, high, 0), (bool, isBounded, false))
SD_OP(histogram_bins, Histogram, Histogram)
SD_LIST_METHOD(histogram, histogram_bins, "The counts in equal bins from the smallest to the largest, and the edges.",
               (Optional, bins))
SD_LIST_METHOD(histogram, histogram_bins, "Likewise between two bounds.", (Required, bins), (Required, low),
               (Required, high), (Fixed, isBounded, true))
SD_LIST_METHOD(histogram, histogram_bins, "Likewise between the given edges.", (Array, edges))
// The weights may be input 1.
SD_SCHEMA(BinCounts, (Long, minLength, 0))
SD_OP(bin_counts, BinCounts, BinCounts, .countsElements = true)
SD_METHOD(bincount, bin_counts, "How often each integer from 0 up comes in this vector.", (Optional, minLength))
SD_METHOD(bincount, bin_counts, "The sum of the weights for each such integer.", (Array, weights), (Optional, minLength))

// What only formulas emit

// The result keeps the axes.
SD_SCHEMA(OrderStatistic, (Long, rank, 0), (Integers, axes))
SD_OP(order_statistic, OrderStatistic, OrderStatistic, .listed = false)
SD_OP(slice_ranks, SliceRanks, Axis, .listed = false)
SD_OP(run_starts, RunStarts, Unique, .listed = false)
