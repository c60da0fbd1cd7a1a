// USES: scale-into-weights
// HAS: -6.0
// LACKS: linalg.mul
func.func @main(%x: tensor<32x3xf32>) -> tensor<32x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<32x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<32x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<32x2xf32>) -> tensor<32x2xf32>
  %three = arith.constant dense<3.0> : tensor<32x2xf32>
  %y = arith.mulf %xw, %three : tensor<32x2xf32>
  return %y : tensor<32x2xf32>
}

// -----

// The weights are an argument.
// NEVER: scale-into-weights
func.func @main(%x: tensor<32x3xf32>, %w: tensor<3x2xf32>) -> tensor<32x2xf32> {
  %xw_zero = arith.constant dense<0.0> : tensor<32x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<32x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<32x2xf32>) -> tensor<32x2xf32>
  %three = arith.constant dense<3.0> : tensor<32x2xf32>
  %y = arith.mulf %xw, %three : tensor<32x2xf32>
  return %y : tensor<32x2xf32>
}

// -----

// A batch norm becomes new weights and one bias.
// USES: shift-as-bias
// USES: scale-past-bias
// USES: channel-scale-into-weights
// USES: merge-biases
// LACKS: mulf
// LACKS: subf
// LACKS: linalg.mul
// LACKS: linalg.sub
func.func @main(%x: tensor<32x3xf32>) -> tensor<32x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<32x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<32x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<32x2xf32>) -> tensor<32x2xf32>
  %mean = arith.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %mean_rows_out = tensor.empty() : tensor<32x2xf32>
  %mean_rows = linalg.broadcast ins(%mean : tensor<2xf32>) outs(%mean_rows_out : tensor<32x2xf32>) dimensions = [0]
  %with_mean = arith.subf %xw, %mean_rows : tensor<32x2xf32>
  %gain = arith.constant dense<[2.0, -3.0]> : tensor<2xf32>
  %gain_rows_out = tensor.empty() : tensor<32x2xf32>
  %gain_rows = linalg.broadcast ins(%gain : tensor<2xf32>) outs(%gain_rows_out : tensor<32x2xf32>) dimensions = [0]
  %with_gain = arith.mulf %with_mean, %gain_rows : tensor<32x2xf32>
  %bias = arith.constant dense<[0.25, 7.0]> : tensor<2xf32>
  %bias_rows_out = tensor.empty() : tensor<32x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<32x2xf32>) dimensions = [0]
  %with_bias = arith.addf %with_gain, %bias_rows : tensor<32x2xf32>
  return %with_bias : tensor<32x2xf32>
}

// -----

// The scale varies along the rows, which the weights do not have.
// NEVER: channel-scale-into-weights
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<2x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<2x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<2x2xf32>) -> tensor<2x2xf32>
  %gain = arith.constant dense<[2.0, -3.0]> : tensor<2xf32>
  %wide_out = tensor.empty() : tensor<2x2xf32>
  %wide = linalg.broadcast ins(%gain : tensor<2xf32>) outs(%wide_out : tensor<2x2xf32>) dimensions = [1]
  %y = arith.mulf %xw, %wide : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// USES: input-scale-into-weights
// LACKS: mulf
func.func @main(%x: tensor<64x3xf32>) -> tensor<64x2xf32> {
  %c = arith.constant dense<0.5> : tensor<64x3xf32>
  %mul = arith.mulf %x, %c : tensor<64x3xf32>
  %w = arith.constant dense<[[0.5, -1.0], [2.0, 4.0], [1.0, -2.0]]> : tensor<3x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<64x2xf32>
  %product = linalg.matmul ins(%mul, %w : tensor<64x3xf32>, tensor<3x2xf32>)
    outs(%zeros : tensor<64x2xf32>) -> tensor<64x2xf32>
  return %product : tensor<64x2xf32>
}

// -----

// USES: input-channel-scale-into-weights
// LACKS: mulf
func.func @main(%x: tensor<64x3xf32>) -> tensor<64x2xf32> {
  %scale = arith.constant dense<[-1.0, 2.0, 4.0]> : tensor<3xf32>
  %empty = tensor.empty() : tensor<64x3xf32>
  %repeated = linalg.broadcast ins(%scale : tensor<3xf32>) outs(%empty : tensor<64x3xf32>) dimensions = [0]
  %mul = arith.mulf %x, %repeated : tensor<64x3xf32>
  %w = arith.constant dense<[[3.0, 0.5], [-1.0, 2.0], [4.0, 1.0]]> : tensor<3x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<64x2xf32>
  %product = linalg.matmul ins(%mul, %w : tensor<64x3xf32>, tensor<3x2xf32>)
    outs(%zeros : tensor<64x2xf32>) -> tensor<64x2xf32>
  return %product : tensor<64x2xf32>
}

// -----

// The scale varies along the rows.
// NEVER: input-channel-scale-into-weights
// NEVER: input-scale-into-weights
func.func @main(%x: tensor<4x3xf32>) -> tensor<4x2xf32> {
  %scale = arith.constant dense<[-1.0, 2.0, 4.0, 1.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<4x3xf32>
  %repeated = linalg.broadcast ins(%scale : tensor<4xf32>) outs(%empty : tensor<4x3xf32>) dimensions = [1]
  %mul = arith.mulf %x, %repeated : tensor<4x3xf32>
  %w = arith.constant dense<[[3.0, 0.5], [-1.0, 2.0], [4.0, 1.0]]> : tensor<3x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x2xf32>
  %product = linalg.matmul ins(%mul, %w : tensor<4x3xf32>, tensor<3x2xf32>)
    outs(%zeros : tensor<4x2xf32>) -> tensor<4x2xf32>
  return %product : tensor<4x2xf32>
}

// -----

// The scale is no constant.
// NEVER: input-channel-scale-into-weights
func.func @main(%x: tensor<4x3xf32>, %y: tensor<3xf32>) -> tensor<4x2xf32> {
  %empty = tensor.empty() : tensor<4x3xf32>
  %repeated = linalg.broadcast ins(%y : tensor<3xf32>) outs(%empty : tensor<4x3xf32>) dimensions = [0]
  %mul = arith.mulf %x, %repeated : tensor<4x3xf32>
  %w = arith.constant dense<[[3.0, 0.5], [-1.0, 2.0], [4.0, 1.0]]> : tensor<3x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x2xf32>
  %product = linalg.matmul ins(%mul, %w : tensor<4x3xf32>, tensor<3x2xf32>)
    outs(%zeros : tensor<4x2xf32>) -> tensor<4x2xf32>
  return %product : tensor<4x2xf32>
}

// -----

// Nor are the weights.
// NEVER: input-channel-scale-into-weights
// NEVER: input-scale-into-weights
func.func @main(%x: tensor<4x3xf32>, %w: tensor<3x2xf32>) -> (tensor<4x2xf32>, tensor<4x2xf32>) {
  %scale = arith.constant dense<[-1.0, 2.0, 4.0]> : tensor<3xf32>
  %empty = tensor.empty() : tensor<4x3xf32>
  %repeated = linalg.broadcast ins(%scale : tensor<3xf32>) outs(%empty : tensor<4x3xf32>) dimensions = [0]
  %mul = arith.mulf %x, %repeated : tensor<4x3xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x2xf32>
  %product = linalg.matmul ins(%mul, %w : tensor<4x3xf32>, tensor<3x2xf32>)
    outs(%zeros : tensor<4x2xf32>) -> tensor<4x2xf32>
  %c = arith.constant dense<0.5> : tensor<4x3xf32>
  %mul2 = arith.mulf %x, %c : tensor<4x3xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<4x2xf32>
  %product2 = linalg.matmul ins(%mul2, %w : tensor<4x3xf32>, tensor<3x2xf32>)
    outs(%zeros2 : tensor<4x2xf32>) -> tensor<4x2xf32>
  return %product, %product2 : tensor<4x2xf32>, tensor<4x2xf32>
}

// -----

// Everything is constant.
// NEVER: input-scale-into-weights
func.func @main() -> tensor<2x2xf32> {
  %w = arith.constant dense<[[-2.0, 3.0, 0.5], [-1.0, 2.0, 4.0]]> : tensor<2x3xf32>
  %c = arith.constant dense<0.5> : tensor<2x3xf32>
  %mul = arith.mulf %w, %c : tensor<2x3xf32>
  %w2 = arith.constant dense<[[0.5, -1.0], [2.0, 4.0], [1.0, -2.0]]> : tensor<3x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>
  %product = linalg.matmul ins(%mul, %w2 : tensor<2x3xf32>, tensor<3x2xf32>)
    outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %product : tensor<2x2xf32>
}

// -----

// USES: windowed-scale-into-weights
// LACKS: mulf
func.func @main(%x: tensor<1x9x9x2xf32>) -> tensor<1x8x8x2xf32> {
  %scale = arith.constant dense<[-1.0, 2.0]> : tensor<2xf32>
  %empty = tensor.empty() : tensor<1x9x9x2xf32>
  %repeated = linalg.broadcast ins(%scale : tensor<2xf32>) outs(%empty : tensor<1x9x9x2xf32>) dimensions = [0, 1, 2]
  %mul = arith.mulf %x, %repeated : tensor<1x9x9x2xf32>
  %w = arith.constant dense<[[[[3.0, 0.5], [-1.0, 2.0]], [[4.0, 1.0], [-2.0, 3.0]]], [[[0.5, -1.0], [2.0, 4.0]], [[1.0, -2.0], [3.0, 0.5]]]]> : tensor<2x2x2x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x8x8x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%mul, %w : tensor<1x9x9x2xf32>, tensor<2x2x2x2xf32>)
    outs(%zeros : tensor<1x8x8x2xf32>) -> tensor<1x8x8x2xf32>
  return %conv : tensor<1x8x8x2xf32>
}

// -----

// The scale varies along the image.
// NEVER: windowed-scale-into-weights
func.func @main(%x: tensor<1x4x4x2xf32>) -> tensor<1x3x3x2xf32> {
  %scale = arith.constant dense<[-1.0, 2.0, 4.0, 1.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<1x4x4x2xf32>
  %repeated = linalg.broadcast ins(%scale : tensor<4xf32>) outs(%empty : tensor<1x4x4x2xf32>) dimensions = [0, 1, 3]
  %mul = arith.mulf %x, %repeated : tensor<1x4x4x2xf32>
  %w = arith.constant dense<[[[[3.0, 0.5], [-1.0, 2.0]], [[4.0, 1.0], [-2.0, 3.0]]], [[[0.5, -1.0], [2.0, 4.0]], [[1.0, -2.0], [3.0, 0.5]]]]> : tensor<2x2x2x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x3x3x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%mul, %w : tensor<1x4x4x2xf32>, tensor<2x2x2x2xf32>)
    outs(%zeros : tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  return %conv : tensor<1x3x3x2xf32>
}

// -----

// The bias is no constant.
// NEVER: bias-after-branches
// NEVER: biases-after-branches
func.func @main(%x: tensor<4x3xf32>, %y: tensor<4x2xf32>, %x2: tensor<4x3xf32>) -> tensor<4x2xf32> {
  %w = arith.constant dense<[[-1.0, 2.0], [4.0, 1.0], [-2.0, 3.0]]> : tensor<3x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x2xf32>
  %product = linalg.matmul ins(%x, %w : tensor<4x3xf32>, tensor<3x2xf32>)
    outs(%zeros : tensor<4x2xf32>) -> tensor<4x2xf32>
  %add = arith.addf %product, %y : tensor<4x2xf32>
  %w2 = arith.constant dense<[[2.0, 4.0], [1.0, -2.0], [3.0, 0.5]]> : tensor<3x2xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<4x2xf32>
  %product2 = linalg.matmul ins(%x2, %w2 : tensor<4x3xf32>, tensor<3x2xf32>)
    outs(%zeros2 : tensor<4x2xf32>) -> tensor<4x2xf32>
  %add2 = arith.addf %add, %product2 : tensor<4x2xf32>
  return %add2 : tensor<4x2xf32>
}
