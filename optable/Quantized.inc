// Quantised numbers, and products of them. Table.inc explains the rows.

// Scales and zero points

// A scale or a zero point is one number; or a vector along the axis; or with a block size, an array like x that has
// one element for each block along the axis.
SD_SCHEMA(Quantization, (Long, axis, 1), (Long, blockSize, 0))
SD_OP(quantize, Quantize, Quantization)
SD_METHOD(quantize, quantize, "rint(x / scale) + zeroPoint, in the zero point's type and within its range.",
          (Array, scale), (Array, zeroPoint), (Optional, axis), (Optional, blockSize))
SD_OP(dequantize, Dequantize, Quantization)
SD_METHOD(dequantize, dequantize, "(x - zeroPoint) * scale, in the scale's type.", (Array, scale), (Array, zeroPoint),
          (Optional, axis), (Optional, blockSize))
SD_OP(dynamic_quantize, DynamicQuantize, None)
SD_LIST_METHOD(dynamicQuantize, dynamic_quantize, "x in uint8, and the scale and the zero point that span its range.")

// Products

// A fifth input is a scale, by which an x of floats is quantised first.
SD_SCHEMA(IntegerMatMul, (bool, transposeY, false))
SD_OP(matmul_integer, IntegerMatMul, IntegerMatMul)
SD_METHOD(matmulInteger, matmul_integer, "The matrix product of bytes less their zero points, exactly, in int32.",
          (Array, y), (Array, zeroPoint), (Array, yZeroPoint))
SD_OP(conv_integer, IntegerConvolution, Convolution)
SD_METHOD(convInteger, conv_integer, "The convolution of bytes less their zero points, exactly, in int32.",
          (Array, weights), (Array, zeroPoint), (Array, weightZeroPoint), (Optional, strides), (Optional, padding),
          (Optional, dilation), (Optional, groups), (Optional, channelsLast))

// The inputs are x, y and the result, each but the last with its array first, and then its scale and its zero point. A
// convolution's bias, in int32, may follow.
SD_OP(quantized_matmul, QuantizedMatMul, None)
SD_METHOD(quantizedMatmul, quantized_matmul, "The product of quantised matrices, quantised again.",
          (Array, scale), (Array, zeroPoint), (Array, y), (Array, yScale), (Array, yZeroPoint),
          (Array, resultScale), (Array, resultZeroPoint))
SD_OP(quantized_conv, QuantizedConvolution, Convolution)
SD_METHOD(quantizedConv, quantized_conv, "Likewise a convolution. The list has those seven arrays, and perhaps a bias.",
          (Arrays, operands), (Optional, strides), (Optional, padding), (Optional, dilation), (Optional, groups),
          (Optional, channelsLast))
