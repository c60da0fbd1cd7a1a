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
