// USES: scale-into-weights
// HAS: -6.0
// LACKS: mulf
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

// Infinite weights of both signs would sum to a NaN, which `tanh` does not make a number again.
// NEVER: scale-into-weights
func.func @main(%x: tensor<32x3xf32>) -> tensor<32x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %zero = arith.constant dense<0.0> : tensor<32x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<32x3xf32>, tensor<3x2xf32>) outs(%zero : tensor<32x2xf32>) -> tensor<32x2xf32>
  %infinite = arith.divf %xw, %zero : tensor<32x2xf32>
  %y = math.tanh %infinite : tensor<32x2xf32>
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

// -----

// The weights are an argument.
// NEVER: channel-scale-into-weights
func.func @main(%x: tensor<8x3xf32>, %w: tensor<3x2xf32>) -> tensor<8x2xf32> {
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %gain = arith.constant dense<[2.0, -3.0]> : tensor<2xf32>
  %gain_rows_out = tensor.empty() : tensor<8x2xf32>
  %gain_rows = linalg.broadcast ins(%gain : tensor<2xf32>) outs(%gain_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_gain = arith.mulf %xw, %gain_rows : tensor<8x2xf32>
  return %with_gain : tensor<8x2xf32>
}

// -----

// The scale is an argument.
// NEVER: channel-scale-into-weights
// NEVER: scale-into-weights
func.func @main(%x: tensor<8x3xf32>, %gain: tensor<2xf32>) -> tensor<8x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %gain_rows_out = tensor.empty() : tensor<8x2xf32>
  %gain_rows = linalg.broadcast ins(%gain : tensor<2xf32>) outs(%gain_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_gain = arith.mulf %xw, %gain_rows : tensor<8x2xf32>
  return %with_gain : tensor<8x2xf32>
}

// -----

// The weights are an argument.
// NEVER: scale-past-bias
func.func @main(%x: tensor<8x3xf32>, %w: tensor<3x2xf32>) -> tensor<8x2xf32> {
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %bias = arith.constant dense<[0.25, 7.0]> : tensor<2xf32>
  %bias_rows_out = tensor.empty() : tensor<8x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_bias = arith.addf %xw, %bias_rows : tensor<8x2xf32>
  %gain = arith.constant dense<[2.0, -3.0]> : tensor<2xf32>
  %gain_rows_out = tensor.empty() : tensor<8x2xf32>
  %gain_rows = linalg.broadcast ins(%gain : tensor<2xf32>) outs(%gain_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_gain = arith.mulf %with_bias, %gain_rows : tensor<8x2xf32>
  return %with_gain : tensor<8x2xf32>
}

// -----

// The bias is an argument.
// NEVER: scale-past-bias
func.func @main(%x: tensor<8x3xf32>, %bias: tensor<2xf32>) -> tensor<8x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %bias_rows_out = tensor.empty() : tensor<8x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_bias = arith.addf %xw, %bias_rows : tensor<8x2xf32>
  %gain = arith.constant dense<[2.0, -3.0]> : tensor<2xf32>
  %gain_rows_out = tensor.empty() : tensor<8x2xf32>
  %gain_rows = linalg.broadcast ins(%gain : tensor<2xf32>) outs(%gain_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_gain = arith.mulf %with_bias, %gain_rows : tensor<8x2xf32>
  return %with_gain : tensor<8x2xf32>
}

// -----

// The scale is an argument.
// NEVER: scale-past-bias
func.func @main(%x: tensor<8x3xf32>, %gain: tensor<2xf32>) -> tensor<8x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %bias = arith.constant dense<[0.25, 7.0]> : tensor<2xf32>
  %bias_rows_out = tensor.empty() : tensor<8x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_bias = arith.addf %xw, %bias_rows : tensor<8x2xf32>
  %gain_rows_out = tensor.empty() : tensor<8x2xf32>
  %gain_rows = linalg.broadcast ins(%gain : tensor<2xf32>) outs(%gain_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_gain = arith.mulf %with_bias, %gain_rows : tensor<8x2xf32>
  return %with_gain : tensor<8x2xf32>
}

// -----

// The weights are an argument.
// NEVER: shift-as-bias
func.func @main(%x: tensor<8x3xf32>, %w: tensor<3x2xf32>) -> tensor<8x2xf32> {
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %mean = arith.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %mean_rows_out = tensor.empty() : tensor<8x2xf32>
  %mean_rows = linalg.broadcast ins(%mean : tensor<2xf32>) outs(%mean_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_mean = arith.subf %xw, %mean_rows : tensor<8x2xf32>
  return %with_mean : tensor<8x2xf32>
}

// -----

// The shift is an argument.
// NEVER: shift-as-bias
func.func @main(%x: tensor<8x3xf32>, %mean: tensor<2xf32>) -> tensor<8x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %mean_rows_out = tensor.empty() : tensor<8x2xf32>
  %mean_rows = linalg.broadcast ins(%mean : tensor<2xf32>) outs(%mean_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_mean = arith.subf %xw, %mean_rows : tensor<8x2xf32>
  return %with_mean : tensor<8x2xf32>
}

// -----

// The weights are an argument.
// NEVER: merge-biases
func.func @main(%x: tensor<8x3xf32>, %w: tensor<3x2xf32>) -> tensor<8x2xf32> {
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %bias = arith.constant dense<[0.25, 7.0]> : tensor<2xf32>
  %bias_rows_out = tensor.empty() : tensor<8x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_bias = arith.addf %xw, %bias_rows : tensor<8x2xf32>
  %shift = arith.constant dense<[1.5, -4.0]> : tensor<2xf32>
  %shift_rows_out = tensor.empty() : tensor<8x2xf32>
  %shift_rows = linalg.broadcast ins(%shift : tensor<2xf32>) outs(%shift_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_shift = arith.addf %with_bias, %shift_rows : tensor<8x2xf32>
  return %with_shift : tensor<8x2xf32>
}

// -----

// The first bias is an argument.
// NEVER: merge-biases
func.func @main(%x: tensor<8x3xf32>, %bias: tensor<2xf32>) -> tensor<8x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %bias_rows_out = tensor.empty() : tensor<8x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_bias = arith.addf %xw, %bias_rows : tensor<8x2xf32>
  %shift = arith.constant dense<[1.5, -4.0]> : tensor<2xf32>
  %shift_rows_out = tensor.empty() : tensor<8x2xf32>
  %shift_rows = linalg.broadcast ins(%shift : tensor<2xf32>) outs(%shift_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_shift = arith.addf %with_bias, %shift_rows : tensor<8x2xf32>
  return %with_shift : tensor<8x2xf32>
}

// -----

// The second bias is an argument.
// NEVER: merge-biases
func.func @main(%x: tensor<8x3xf32>, %shift: tensor<2xf32>) -> tensor<8x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %bias = arith.constant dense<[0.25, 7.0]> : tensor<2xf32>
  %bias_rows_out = tensor.empty() : tensor<8x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_bias = arith.addf %xw, %bias_rows : tensor<8x2xf32>
  %shift_rows_out = tensor.empty() : tensor<8x2xf32>
  %shift_rows = linalg.broadcast ins(%shift : tensor<2xf32>) outs(%shift_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_shift = arith.addf %with_bias, %shift_rows : tensor<8x2xf32>
  return %with_shift : tensor<8x2xf32>
}

// -----

// The weights of the first branch are an argument.
// NEVER: bias-after-branches
func.func @main(%x: tensor<8x3xf32>, %y: tensor<8x3xf32>, %w: tensor<3x2xf32>) -> tensor<8x2xf32> {
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %bias = arith.constant dense<[0.25, 7.0]> : tensor<2xf32>
  %bias_rows_out = tensor.empty() : tensor<8x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_bias = arith.addf %xw, %bias_rows : tensor<8x2xf32>
  %v = arith.constant dense<[[2.0, -1.0], [1.5, 3.0], [7.0, 0.5]]> : tensor<3x2xf32>
  %yv_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %yv = linalg.matmul ins(%y, %v : tensor<8x3xf32>, tensor<3x2xf32>) outs(%yv_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %sum = arith.addf %with_bias, %yv : tensor<8x2xf32>
  return %sum : tensor<8x2xf32>
}

// -----

// The same with a bias on each branch.
// NEVER: biases-after-branches
func.func @main(%x: tensor<8x3xf32>, %y: tensor<8x3xf32>, %w: tensor<3x2xf32>) -> tensor<8x2xf32> {
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %bias = arith.constant dense<[0.25, 7.0]> : tensor<2xf32>
  %bias_rows_out = tensor.empty() : tensor<8x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_bias = arith.addf %xw, %bias_rows : tensor<8x2xf32>
  %v = arith.constant dense<[[2.0, -1.0], [1.5, 3.0], [7.0, 0.5]]> : tensor<3x2xf32>
  %yv_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %yv = linalg.matmul ins(%y, %v : tensor<8x3xf32>, tensor<3x2xf32>) outs(%yv_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %shift = arith.constant dense<[1.5, -4.0]> : tensor<2xf32>
  %shift_rows_out = tensor.empty() : tensor<8x2xf32>
  %shift_rows = linalg.broadcast ins(%shift : tensor<2xf32>) outs(%shift_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_shift = arith.addf %yv, %shift_rows : tensor<8x2xf32>
  %sum = arith.addf %with_bias, %with_shift : tensor<8x2xf32>
  return %sum : tensor<8x2xf32>
}

// -----

// The weights of the second branch are an argument.
// NEVER: bias-after-branches
func.func @main(%x: tensor<8x3xf32>, %y: tensor<8x3xf32>, %v: tensor<3x2xf32>) -> tensor<8x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %bias = arith.constant dense<[0.25, 7.0]> : tensor<2xf32>
  %bias_rows_out = tensor.empty() : tensor<8x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_bias = arith.addf %xw, %bias_rows : tensor<8x2xf32>
  %yv_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %yv = linalg.matmul ins(%y, %v : tensor<8x3xf32>, tensor<3x2xf32>) outs(%yv_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %sum = arith.addf %with_bias, %yv : tensor<8x2xf32>
  return %sum : tensor<8x2xf32>
}

// -----

// The same with a bias on each branch.
// NEVER: biases-after-branches
func.func @main(%x: tensor<8x3xf32>, %y: tensor<8x3xf32>, %v: tensor<3x2xf32>) -> tensor<8x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %bias = arith.constant dense<[0.25, 7.0]> : tensor<2xf32>
  %bias_rows_out = tensor.empty() : tensor<8x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_bias = arith.addf %xw, %bias_rows : tensor<8x2xf32>
  %yv_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %yv = linalg.matmul ins(%y, %v : tensor<8x3xf32>, tensor<3x2xf32>) outs(%yv_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %shift = arith.constant dense<[1.5, -4.0]> : tensor<2xf32>
  %shift_rows_out = tensor.empty() : tensor<8x2xf32>
  %shift_rows = linalg.broadcast ins(%shift : tensor<2xf32>) outs(%shift_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_shift = arith.addf %yv, %shift_rows : tensor<8x2xf32>
  %sum = arith.addf %with_bias, %with_shift : tensor<8x2xf32>
  return %sum : tensor<8x2xf32>
}

// -----

// The bias of the second branch is an argument.
// NEVER: biases-after-branches
func.func @main(%x: tensor<8x3xf32>, %y: tensor<8x3xf32>, %shift: tensor<2xf32>) -> tensor<8x2xf32> {
  %w = arith.constant dense<[[1.0, -2.0], [0.5, 4.0], [3.0, 0.25]]> : tensor<3x2xf32>
  %xw_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x3xf32>, tensor<3x2xf32>) outs(%xw_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %bias = arith.constant dense<[0.25, 7.0]> : tensor<2xf32>
  %bias_rows_out = tensor.empty() : tensor<8x2xf32>
  %bias_rows = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%bias_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_bias = arith.addf %xw, %bias_rows : tensor<8x2xf32>
  %v = arith.constant dense<[[2.0, -1.0], [1.5, 3.0], [7.0, 0.5]]> : tensor<3x2xf32>
  %yv_zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %yv = linalg.matmul ins(%y, %v : tensor<8x3xf32>, tensor<3x2xf32>) outs(%yv_zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %shift_rows_out = tensor.empty() : tensor<8x2xf32>
  %shift_rows = linalg.broadcast ins(%shift : tensor<2xf32>) outs(%shift_rows_out : tensor<8x2xf32>) dimensions = [0]
  %with_shift = arith.addf %yv, %shift_rows : tensor<8x2xf32>
  %sum = arith.addf %with_bias, %with_shift : tensor<8x2xf32>
  return %sum : tensor<8x2xf32>
}

// -----

// The sum may be empty, and zero times an infinite scale is not zero.
// NEVER: scale-into-weights
// NEVER: channel-scale-into-weights
func.func @main(%x: tensor<8x?xf32>) -> (tensor<8x2xf32>, tensor<8x2xf32>) {
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c1 : tensor<8x?xf32>
  %w = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %sum = arith.addi %i, %j : index
    %int = arith.index_cast %sum : index to i32
    %weight = arith.sitofp %int : i32 to f32
    tensor.yield %weight : f32
  } : tensor<?x2xf32>
  %zero = arith.constant dense<0.0> : tensor<8x2xf32>
  %xw = linalg.matmul ins(%x, %w : tensor<8x?xf32>, tensor<?x2xf32>) outs(%zero : tensor<8x2xf32>) -> tensor<8x2xf32>
  %three = arith.constant dense<3.0> : tensor<8x2xf32>
  %a = arith.mulf %xw, %three : tensor<8x2xf32>
  %gain = arith.constant dense<[2.0, -3.0]> : tensor<2xf32>
  %gains = linalg.broadcast ins(%gain : tensor<2xf32>) outs(%zero : tensor<8x2xf32>) dimensions = [0]
  %b = arith.mulf %xw, %gains : tensor<8x2xf32>
  return %a, %b : tensor<8x2xf32>, tensor<8x2xf32>
}

// -----

// The weights are an argument.
// NEVER: windowed-scale-into-weights
func.func @main(%x: tensor<1x2x4xf32>, %w: tensor<3x2x2xf32>) -> tensor<1x3x3xf32> {
  %gain = arith.constant dense<[2.0, -3.0]> : tensor<2xf32>
  %gains_out = tensor.empty() : tensor<1x2x4xf32>
  %gains = linalg.broadcast ins(%gain : tensor<2xf32>) outs(%gains_out : tensor<1x2x4xf32>) dimensions = [0, 2]
  %scaled = arith.mulf %x, %gains : tensor<1x2x4xf32>
  %y_zero = arith.constant dense<0.0> : tensor<1x3x3xf32>
  %y = linalg.conv_1d_ncw_fcw ins(%scaled, %w : tensor<1x2x4xf32>, tensor<3x2x2xf32>) outs(%y_zero : tensor<1x3x3xf32>) -> tensor<1x3x3xf32>
  return %y : tensor<1x3x3xf32>
}

// -----

// The scale is an argument.
// NEVER: windowed-scale-into-weights
func.func @main(%x: tensor<1x2x4xf32>, %gain: tensor<2xf32>) -> tensor<1x3x3xf32> {
  %gains_out = tensor.empty() : tensor<1x2x4xf32>
  %gains = linalg.broadcast ins(%gain : tensor<2xf32>) outs(%gains_out : tensor<1x2x4xf32>) dimensions = [0, 2]
  %scaled = arith.mulf %x, %gains : tensor<1x2x4xf32>
  %w = arith.constant dense<[[[1.0, 2.0], [3.0, 4.0]], [[0.5, -1.0], [2.0, 8.0]], [[7.0, 1.0], [-2.0, 3.0]]]> : tensor<3x2x2xf32>
  %y_zero = arith.constant dense<0.0> : tensor<1x3x3xf32>
  %y = linalg.conv_1d_ncw_fcw ins(%scaled, %w : tensor<1x2x4xf32>, tensor<3x2x2xf32>) outs(%y_zero : tensor<1x3x3xf32>) -> tensor<1x3x3xf32>
  return %y : tensor<1x3x3xf32>
}

// -----

// The image is a constant too, so all of it folds as it is.
// NEVER: windowed-scale-into-weights
func.func @main() -> tensor<1x3x3xf32> {
  %x = arith.constant dense<[[[1.0, 2.0, 3.0, 4.0], [0.5, -1.0, 2.0, 8.0]]]> : tensor<1x2x4xf32>
  %gain = arith.constant dense<[2.0, -3.0]> : tensor<2xf32>
  %gains_out = tensor.empty() : tensor<1x2x4xf32>
  %gains = linalg.broadcast ins(%gain : tensor<2xf32>) outs(%gains_out : tensor<1x2x4xf32>) dimensions = [0, 2]
  %scaled = arith.mulf %x, %gains : tensor<1x2x4xf32>
  %w = arith.constant dense<[[[1.0, 2.0], [3.0, 4.0]], [[0.5, -1.0], [2.0, 8.0]], [[7.0, 1.0], [-2.0, 3.0]]]> : tensor<3x2x2xf32>
  %y_zero = arith.constant dense<0.0> : tensor<1x3x3xf32>
  %y = linalg.conv_1d_ncw_fcw ins(%scaled, %w : tensor<1x2x4xf32>, tensor<3x2x2xf32>) outs(%y_zero : tensor<1x3x3xf32>) -> tensor<1x3x3xf32>
  return %y : tensor<1x3x3xf32>
}

// -----

// The second weight is folded from the first, once that is.
// LACKS: math.absf
// LACKS: math.sqrt
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %w = arith.constant dense<[-4.0, 9.0]> : tensor<2xf32>
  %first = math.absf %w : tensor<2xf32>
  %second = math.sqrt %first : tensor<2xf32>
  %scaled = arith.mulf %x, %first : tensor<2xf32>
  %y = math.powf %second, %scaled : tensor<2xf32>
  return %y : tensor<2xf32>
}
