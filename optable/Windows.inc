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

// As Im2Col. Only a mean reads countsPadding, and only a norm p.
SD_SCHEMA(Pooling, (Integers, kernel), (Integers, strides), (Integers, padding), (Integers, dilation, 1, 1),
          (Long, paddingMode, 0), (bool, countsPadding, false), (Long, p, 2), (bool, channelsLast, false))
SD_OP(maxpool2d, MaxPool, Pooling)
SD_METHOD(maxPool, maxpool2d, "The largest in each window of images [n, c, h, w]. NaN wins.", (Required, kernel),
          (Required, strides), (Required, padding))
SD_OP(avgpool2d, AveragePool, Pooling)
SD_METHOD(avgPool, avgpool2d, "The mean of each window of images [n, c, h, w]. The padding does not count.",
          (Required, kernel), (Required, strides), (Required, padding))
SD_OP(pnormpool2d, NormPool, Pooling)
SD_METHOD(normPool, pnormpool2d, "The p-norm of each window of images [n, c, h, w].", (Required, p), (Required, kernel),
          (Required, strides), (Required, padding))

// What only gradients emit

SD_OP(maxpool2d_pick, MaxPoolPick, Pooling, .listed = false)
