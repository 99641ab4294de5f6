// Ops on the windows of images. Table.inc explains the rows.

// Columns

// Each list has a number for the height and one for the width. Padding mode 0 takes the windows that fit the padded
// image, and 1 or 2 (SAME and CAUSAL) one for each stride.
SD_SCHEMA(Im2Col, (Integers, kernel), (Integers, strides), (Integers, padding), (Integers, dilation, 1, 1),
          (Long, paddingMode, 0), (double, paddingValue, 0))
SD_OP(im2col, Im2Col, Im2Col)
SD_METHOD(im2col, im2col, "The windows of images [n, c, h, w], as [n, c, kernel h, kernel w, down, across].",
          (Required, kernel), (Required, strides), (Required, padding))
SD_SCHEMA(Col2Im, (Integers, size), (Integers, strides), (Integers, padding), (Integers, dilation, 1, 1))
SD_OP(col2im, Col2Im, Col2Im)
SD_METHOD(col2im, col2im, "Adds such windows up into images of the given height and width.", (Required, size),
          (Required, strides), (Required, padding))

// Pooling

// The lists and the padding mode are as for a convolution, but that no strides means the kernel's size. In ceil mode
// the last window may reach past the padding. Only a mean reads countsPadding, and only a norm p.
SD_SCHEMA(Pool, (Integers, kernel), (Integers, strides), (Integers, padding), (Integers, dilation),
          (Long, paddingMode, 0), (bool, ceilMode, false), (bool, countsPadding, false), (Long, p, 2),
          (bool, channelsLast, false))
SD_OP(max_pool, MaxPool, Pool)
SD_METHOD(maxPool, max_pool, "The largest in each window of images [n, c, ...]. NaN wins.", (Required, kernel),
          (Optional, strides), (Optional, padding), (Optional, dilation), (Optional, ceilMode), (Optional, channelsLast))
SD_OP(max_pool_indices, MaxPoolIndices, Pool)
SD_METHOD(maxPoolIndices, max_pool_indices, "Where maxPool finds each result, in C order among its image's pixels.",
          (Required, kernel), (Optional, strides), (Optional, padding), (Optional, dilation), (Optional, ceilMode),
          (Optional, channelsLast))
SD_OP(avg_pool, AveragePool, Pool)
SD_METHOD(avgPool, avg_pool, "The mean of each window of images [n, c, ...]. The padding counts only if asked.",
          (Required, kernel), (Optional, strides), (Optional, padding), (Optional, dilation), (Optional, ceilMode),
          (Optional, channelsLast), (Optional, countsPadding))
SD_OP(norm_pool, NormPool, Pool)
SD_METHOD(normPool, norm_pool, "The p-norm of each window of images [n, c, ...].", (Required, p), (Required, kernel),
          (Optional, strides), (Optional, padding), (Optional, dilation), (Optional, ceilMode), (Optional, channelsLast))

// The same ops, to which the dialect gives ND4J's arguments

SD_OP(maxpool2d, MaxPool, Pool)
SD_OP(avgpool2d, AveragePool, Pool)
SD_OP(pnormpool2d, NormPool, Pool)
SD_OP(maxpool3dnew, MaxPool, Pool)
SD_OP(avgpool3dnew, AveragePool, Pool)

// What only gradients emit

SD_OP(max_pool_pick, MaxPoolPick, Pool, .listed = false)
// Stored graphs have this one, with the arguments of maxpool2d.
SD_OP(maxpool2d_pick, MaxPoolPick, Pool, .listed = false)
