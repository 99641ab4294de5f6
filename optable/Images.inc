// Convolutions, and the layers around them. Table.inc explains the rows.

// Convolutions

// Each list is empty, or has one number, or one for each axis of an image. The padding may also have those before each
// axis, and then those after. PaddingMode lists the modes. With -1 groups, the weights tell how many there are. Only a
// transposed convolution reads the last two lists: what to add to the result's size, or else that size.
SD_SCHEMA(Convolution, (Integers, strides), (Integers, padding), (Integers, dilation), (Long, groups, 1),
          (bool, channelsLast, false), (Long, paddingMode, 0), (Integers, outputPadding), (Integers, size))
SD_OP(conv, Convolution, Convolution)
SD_METHOD(conv, conv, "Convolves images [n, c, ...] with weights [out, c / groups, taps...].", (Array, weights),
          (Optional, strides), (Optional, padding), (Optional, dilation), (Optional, groups), (Optional, channelsLast))
SD_METHOD(convWithBias, conv, "The same, plus a bias for each output channel.", (Array, weights), (Array, bias),
          (Optional, strides), (Optional, padding), (Optional, dilation), (Optional, groups), (Optional, channelsLast))
SD_METHOD(depthwiseConv, conv, "Convolves each channel by itself, with weights [c * multiplier, 1, taps...].",
          (Array, weights), (Optional, strides), (Optional, padding), (Optional, dilation), (Optional, channelsLast),
          (Fixed, groups, -1))
SD_OP(conv_transpose, TransposedConvolution, Convolution)
SD_METHOD(convTranspose, conv_transpose, "The transposed convolution, with weights [c, out / groups, taps...].",
          (Array, weights), (Optional, strides), (Optional, padding), (Optional, outputPadding), (Optional, dilation),
          (Optional, groups), (Optional, channelsLast))
SD_METHOD(convTransposeWithBias, conv_transpose, "The same, plus a bias for each output channel.", (Array, weights),
          (Array, bias), (Optional, strides), (Optional, padding), (Optional, outputPadding), (Optional, dilation),
          (Optional, groups), (Optional, channelsLast))

// Padding and resizing

// The amounts are before and after each of the last axes. PadMode lists the modes.
SD_SCHEMA(Pad, (Long, mode, 0), (Integers, amounts), (double, value, 0))
SD_OP(pad, Pad, Pad)
SD_METHOD(pad, pad, "Adds as many of the value as given before and after each of the last axes.", (Required, amounts),
          (Optional, value))
SD_METHOD(padReflect, pad, "Pads with the mirror image about the edge's element: c b a b c.", (Required, amounts),
          (Fixed, mode, 1))
SD_METHOD(padSymmetric, pad, "Pads with the mirror image, the edge's element included: b a a b.", (Required, amounts),
          (Fixed, mode, 2))
SD_METHOD(padEdge, pad, "Pads with the edge's element.", (Required, amounts), (Fixed, mode, 3))
SD_METHOD(padWrap, pad, "Pads with the elements from the other end.", (Required, amounts), (Fixed, mode, 4))

// No axes means the last. Interpolation.h lists the numbers of the four choices.
SD_SCHEMA(Resize, (Integers, sizes), (Integers, axes), (Long, filter, 0), (Long, coordinates, 0), (Long, rounding, 0),
          (Long, aspect, 0), (bool, antialias, false), (bool, excludesOutside, false), (Reals, numbers, -0.75, 0))
SD_OP(resize, Resize, Resize)
SD_METHOD(resizeNearest, resize, "Resizes the given axes, or the last ones, by repeating or leaving out elements.",
          (Required, sizes), (Optional, axes), (Fixed, coordinates, 2), (Fixed, rounding, 2))
SD_METHOD(resizeLinear, resize, "Resizes by linear interpolation. Coordinates 1 aligns the corners.", (Required, sizes),
          (Optional, axes), (Optional, antialias), (Optional, coordinates), (Fixed, filter, 1),
          (Fixed, excludesOutside, true))
SD_METHOD(resizeCubic, resize, "Resizes by cubic interpolation. Coordinates 1 aligns the corners.", (Required, sizes),
          (Optional, axes), (Optional, antialias), (Optional, coordinates), (Fixed, filter, 3))

// Moving blocks of pixels

// With blockLast, a block's pixels are neighbours among the channels, as in PyTorch's pixel_shuffle.
SD_SCHEMA(DepthAndSpace, (Long, block, 1), (bool, channelsLast, false), (bool, blockLast, false))
SD_OP(depth_to_space, DepthToSpace, DepthAndSpace)
SD_METHOD(depthToSpace, depth_to_space, "Makes a square block of pixels of each pixel's channels.", (Required, block),
          (Optional, channelsLast), (Optional, blockLast))
SD_OP(space_to_depth, SpaceToDepth, DepthAndSpace)
SD_METHOD(spaceToDepth, space_to_depth, "Makes one pixel of each square block of pixels.", (Required, block),
          (Optional, channelsLast), (Optional, blockLast))
SD_OP(batch_to_space_nd, BatchToSpace, None)
SD_METHOD(batchToSpace, batch_to_space_nd, "Interleaves images [n, ..., c] into blocks of pixels, and crops them.",
          (Array, block), (Array, crops))
SD_OP(space_to_batch_nd, SpaceToBatch, None)
SD_METHOD(spaceToBatch, space_to_batch_nd, "Pads images [n, ..., c], and makes an image of each place in a block.",
          (Array, block), (Array, padding))

// Norms and dropout

// The inputs are x, the mean and the variance, and then the gain and the bias if it has them. No axes means the last.
// In training, each step moves the statistics this share of the way to the batch's. With `trains`, training is the
// node's default in every run, as in a model that was exported in that mode.
SD_SCHEMA(BatchNorm, (double, epsilon, 1e-5), (Integers, axes, 1), (double, momentum, 0.1), (bool, hasGain, true),
          (bool, hasBias, true), (bool, trains, false))
SD_OP(batchnorm, BatchNorm, BatchNorm)
SD_METHOD(batchNorm, batchnorm, "Normalises each channel by the given statistics, or in training by the batch's.",
          (Array, mean), (Array, variance), (Array, gain), (Array, bias), (Optional, epsilon), (OptionalOne, axis, axes),
          (Optional, momentum))
SD_SCHEMA(ChannelNorm, (double, epsilon, 1e-5), (Long, axis, 1))
SD_OP(batchnorm_training, BatchNormTraining, ChannelNorm)
SD_LIST_METHOD(batchNormTraining, batchnorm_training, "Normalises by the batch's mean and variance, and gives those too.",
               (Array, gain), (Array, bias), (Optional, epsilon), (Optional, axis))
// With -1 groups, each channel is one.
SD_SCHEMA(GroupNorm, (Long, groups, -1), (double, epsilon, 1e-5), (bool, channelsLast, false))
SD_OP(group_norm, GroupNorm, GroupNorm)
SD_METHOD(groupNorm, group_norm, "Normalises each group of channels in each image.", (Required, groups), (Array, gain),
          (Array, bias), (Optional, epsilon), (Optional, channelsLast))
SD_METHOD(instanceNorm, group_norm, "Normalises each channel of each image.", (Array, gain), (Array, bias),
          (Optional, epsilon), (Optional, channelsLast))
SD_SCHEMA(ResponseNorm, (Long, size, 5), (double, alpha, 1e-4), (double, beta, 0.75), (double, bias, 1),
          (bool, channelsLast, false))
SD_OP(local_response_norm, ResponseNorm, ResponseNorm)
SD_METHOD(localResponseNorm, local_response_norm, "x / (bias + alpha * the mean square of nearby channels) ^ beta.",
          (Required, size), (Optional, alpha), (Optional, beta), (Optional, bias), (Optional, channelsLast))
// A second input is the number of the step, on which the mask then depends too. `trains` is as for BatchNorm.
SD_SCHEMA(Dropout, (double, rate, 0.5), (Long, seed, 0), (bool, trains, false))
SD_OP(seeded_dropout, Dropout, Dropout)
SD_METHOD(dropout, seeded_dropout, "Zeroes that share at random, and scales the rest up. A graph does so in training.",
          (Required, rate), (Required, seed))

// Regions of images

// GridSample.cpp lists the numbers of the two choices.
SD_SCHEMA(GridSample, (Long, filter, 1), (Long, border, 0), (bool, alignsCorners, false))
SD_OP(grid_sample, GridSample, GridSample)
SD_METHOD(gridSample, grid_sample, "Samples images [n, c, ...] at the points of a grid, which span -1 to 1.",
          (Array, grid), (Optional, filter), (Optional, border), (Optional, alignsCorners))
// With 0 samples, a bin has about one for each pixel.
SD_SCHEMA(RoiAlign, (Integers, size), (double, scale, 1), (Long, samples, 0), (bool, halfPixel, true),
          (bool, takesLargest, false))
SD_OP(roi_align, RoiAlign, RoiAlign)
SD_METHOD(roiAlign, roi_align, "Averages each box [x1, y1, x2, y2] of the image that its index names, to the given size.",
          (Array, boxes), (Array, images), (Required, size), (Optional, scale), (Optional, samples), (Optional, halfPixel))
// Three further inputs may take the place of the three numbers.
SD_SCHEMA(Suppression, (Long, most, 0), (double, overlap, 0.5), (double, leastScore, -HUGE_VAL))
SD_OP(select_boxes, Suppression, Suppression)
SD_METHOD(nonMaxSuppression, select_boxes, "The indices of the best boxes [n, 4] that do not overlap a better one.",
          (Array, scores), (Required, most), (Optional, overlap), (Optional, leastScore))

// What only gradients, graphs and formulas emit

SD_OP(conv_results, ConvolutionResults, Convolution, .listed = false)
SD_OP(conv_images, ConvolutionImages, Convolution, .listed = false)
SD_OP(conv_weights, ConvolutionWeights, Convolution, .listed = false)
SD_OP(dropout_layer, DropoutLayer, Dropout, .listed = false)
SD_OP(seeded_uniform, SeededUniform, Dropout, .listed = false)
SD_OP(kept_boxes, KeptBoxes, None, .listed = false)
