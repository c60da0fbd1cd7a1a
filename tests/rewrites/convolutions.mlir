// A 3x3 and a 1x1 branch, whatever the border holds.
// USES: add-pointwise-branch
// LACKS: addf
func.func @main(%x: tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32> {
  %c = arith.constant 2.0 : f32
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %c : f32
  } : tensor<1x6x6x2xf32> to tensor<1x8x8x2xf32>
  %w = arith.constant dense<[[[[0.5, -1.0], [2.0, 4.0]], [[1.0, -2.0], [3.0, 0.5]], [[-1.0, 2.0], [4.0, 1.0]]], [[[-2.0, 3.0], [0.5, -1.0]], [[2.0, 4.0], [1.0, -2.0]], [[3.0, 0.5], [-1.0, 2.0]]], [[[4.0, 1.0], [-2.0, 3.0]], [[0.5, -1.0], [2.0, 4.0]], [[1.0, -2.0], [3.0, 0.5]]]]> : tensor<3x3x2x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x6x6x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%padded, %w : tensor<1x8x8x2xf32>, tensor<3x3x2x2xf32>)
    outs(%zeros : tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32>
  %w2 = arith.constant dense<[[[[2.0, 4.0], [1.0, -2.0]]]]> : tensor<1x1x2x2xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<1x6x6x2xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf ins(%x, %w2 : tensor<1x6x6x2xf32>, tensor<1x1x2x2xf32>)
    outs(%zeros2 : tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32>
  %add = arith.addf %conv, %conv2 : tensor<1x6x6x2xf32>
  return %add : tensor<1x6x6x2xf32>
}

// -----

// With a stride.
// USES: add-unpadded-branch
// LACKS: addf
func.func @main(%x: tensor<1x6x6x2xf32>) -> tensor<1x3x3x2xf32> {
  %c = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %c : f32
  } : tensor<1x6x6x2xf32> to tensor<1x8x8x2xf32>
  %w = arith.constant dense<[[[[0.5, -1.0], [2.0, 4.0]], [[1.0, -2.0], [3.0, 0.5]], [[-1.0, 2.0], [4.0, 1.0]]], [[[-2.0, 3.0], [0.5, -1.0]], [[2.0, 4.0], [1.0, -2.0]], [[3.0, 0.5], [-1.0, 2.0]]], [[[4.0, 1.0], [-2.0, 3.0]], [[0.5, -1.0], [2.0, 4.0]], [[1.0, -2.0], [3.0, 0.5]]]]> : tensor<3x3x2x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x3x3x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%padded, %w : tensor<1x8x8x2xf32>, tensor<3x3x2x2xf32>)
    outs(%zeros : tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %w2 = arith.constant dense<[[[[2.0, 4.0], [1.0, -2.0]]]]> : tensor<1x1x2x2xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<1x3x3x2xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%x, %w2 : tensor<1x6x6x2xf32>, tensor<1x1x2x2xf32>)
    outs(%zeros2 : tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %add = arith.addf %conv, %conv2 : tensor<1x3x3x2xf32>
  return %add : tensor<1x3x3x2xf32>
}

// -----

// With a bias on one branch, and the 1x1 at a corner.
// USES: bias-after-branches
// USES: add-pointwise-branch
func.func @main(%x: tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32> {
  %c = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 0, 0] high[0, 2, 2, 0] {
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %c : f32
  } : tensor<1x6x6x2xf32> to tensor<1x8x8x2xf32>
  %w = arith.constant dense<[[[[0.5, -1.0], [2.0, 4.0]], [[1.0, -2.0], [3.0, 0.5]], [[-1.0, 2.0], [4.0, 1.0]]], [[[-2.0, 3.0], [0.5, -1.0]], [[2.0, 4.0], [1.0, -2.0]], [[3.0, 0.5], [-1.0, 2.0]]], [[[4.0, 1.0], [-2.0, 3.0]], [[0.5, -1.0], [2.0, 4.0]], [[1.0, -2.0], [3.0, 0.5]]]]> : tensor<3x3x2x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x6x6x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%padded, %w : tensor<1x8x8x2xf32>, tensor<3x3x2x2xf32>)
    outs(%zeros : tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32>
  %w2 = arith.constant dense<[[[[2.0, 4.0], [1.0, -2.0]]]]> : tensor<1x1x2x2xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<1x6x6x2xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf ins(%x, %w2 : tensor<1x6x6x2xf32>, tensor<1x1x2x2xf32>)
    outs(%zeros2 : tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32>
  %bias = arith.constant dense<[2.0, 4.0]> : tensor<2xf32>
  %empty = tensor.empty() : tensor<1x6x6x2xf32>
  %repeated = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%empty : tensor<1x6x6x2xf32>) dimensions = [0, 1, 2]
  %add = arith.addf %conv, %repeated : tensor<1x6x6x2xf32>
  %add2 = arith.addf %add, %conv2 : tensor<1x6x6x2xf32>
  return %add2 : tensor<1x6x6x2xf32>
}

// -----

// With a bias on each.
// USES: biases-after-branches
// USES: add-pointwise-branch
func.func @main(%x: tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32> {
  %c = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %c : f32
  } : tensor<1x6x6x2xf32> to tensor<1x8x8x2xf32>
  %w = arith.constant dense<[[[[0.5, -1.0], [2.0, 4.0]], [[1.0, -2.0], [3.0, 0.5]], [[-1.0, 2.0], [4.0, 1.0]]], [[[-2.0, 3.0], [0.5, -1.0]], [[2.0, 4.0], [1.0, -2.0]], [[3.0, 0.5], [-1.0, 2.0]]], [[[4.0, 1.0], [-2.0, 3.0]], [[0.5, -1.0], [2.0, 4.0]], [[1.0, -2.0], [3.0, 0.5]]]]> : tensor<3x3x2x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x6x6x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%padded, %w : tensor<1x8x8x2xf32>, tensor<3x3x2x2xf32>)
    outs(%zeros : tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32>
  %w2 = arith.constant dense<[[[[2.0, 4.0], [1.0, -2.0]]]]> : tensor<1x1x2x2xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<1x6x6x2xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf ins(%x, %w2 : tensor<1x6x6x2xf32>, tensor<1x1x2x2xf32>)
    outs(%zeros2 : tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32>
  %bias = arith.constant dense<[2.0, 4.0]> : tensor<2xf32>
  %empty = tensor.empty() : tensor<1x6x6x2xf32>
  %repeated = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%empty : tensor<1x6x6x2xf32>) dimensions = [0, 1, 2]
  %add = arith.addf %conv, %repeated : tensor<1x6x6x2xf32>
  %bias2 = arith.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %empty2 = tensor.empty() : tensor<1x6x6x2xf32>
  %repeated2 = linalg.broadcast ins(%bias2 : tensor<2xf32>) outs(%empty2 : tensor<1x6x6x2xf32>) dimensions = [0, 1, 2]
  %add2 = arith.addf %conv2, %repeated2 : tensor<1x6x6x2xf32>
  %add3 = arith.addf %add, %add2 : tensor<1x6x6x2xf32>
  return %add3 : tensor<1x6x6x2xf32>
}

// -----

// A 3x3 and a 1x3 branch.
// FIRES: add-branches
func.func @main(%x: tensor<1x6x6x2xf32>, %w: tensor<3x3x2x2xf32>, %w2: tensor<1x3x2x2xf32>)
    -> tensor<1x4x4x2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x4x4x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x6x6x2xf32>, tensor<3x3x2x2xf32>)
    outs(%zeros : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %slice = tensor.extract_slice %x[0, 1, 0, 0] [1, 4, 6, 2] [1, 1, 1, 1] : tensor<1x6x6x2xf32> to tensor<1x4x6x2xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<1x4x4x2xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf ins(%slice, %w2 : tensor<1x4x6x2xf32>, tensor<1x3x2x2xf32>)
    outs(%zeros2 : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %add = arith.addf %conv, %conv2 : tensor<1x4x4x2xf32>
  return %add : tensor<1x4x4x2xf32>
}

// -----

// The 1x1 reads what falls between the dilated taps.
// NEVER: add-branches
func.func @main(%x: tensor<1x7x7x2xf32>, %w: tensor<2x2x2x2xf32>, %w2: tensor<1x1x2x2xf32>)
    -> tensor<1x5x5x2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x5x5x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf {strides = dense<1> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
    ins(%x, %w : tensor<1x7x7x2xf32>, tensor<2x2x2x2xf32>)
    outs(%zeros : tensor<1x5x5x2xf32>) -> tensor<1x5x5x2xf32>
  %slice = tensor.extract_slice %x[0, 1, 1, 0] [1, 5, 5, 2] [1, 1, 1, 1] : tensor<1x7x7x2xf32> to tensor<1x5x5x2xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<1x5x5x2xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf ins(%slice, %w2 : tensor<1x5x5x2xf32>, tensor<1x1x2x2xf32>)
    outs(%zeros2 : tensor<1x5x5x2xf32>) -> tensor<1x5x5x2xf32>
  %add = arith.addf %conv, %conv2 : tensor<1x5x5x2xf32>
  return %add : tensor<1x5x5x2xf32>
}

// -----

// The strides differ.
// NEVER: add-branches
func.func @main(%x: tensor<1x7x7x2xf32>, %w: tensor<3x3x2x2xf32>, %w2: tensor<1x1x2x2xf32>)
    -> tensor<1x3x3x2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x3x3x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%x, %w : tensor<1x7x7x2xf32>, tensor<3x3x2x2xf32>)
    outs(%zeros : tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %slice = tensor.extract_slice %x[0, 0, 0, 0] [1, 3, 3, 2] [1, 1, 1, 1] : tensor<1x7x7x2xf32> to tensor<1x3x3x2xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<1x3x3x2xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf ins(%slice, %w2 : tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>)
    outs(%zeros2 : tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  %add = arith.addf %conv, %conv2 : tensor<1x3x3x2xf32>
  return %add : tensor<1x3x3x2xf32>
}

// -----

// FP: strict
// NEVER: add-pointwise-branch
func.func @main(%x: tensor<1x6x6x2xf32>, %w: tensor<3x3x2x2xf32>, %w2: tensor<1x1x2x2xf32>)
    -> tensor<1x6x6x2xf32> {
  %c = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %c : f32
  } : tensor<1x6x6x2xf32> to tensor<1x8x8x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x6x6x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%padded, %w : tensor<1x8x8x2xf32>, tensor<3x3x2x2xf32>)
    outs(%zeros : tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<1x6x6x2xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf ins(%x, %w2 : tensor<1x6x6x2xf32>, tensor<1x1x2x2xf32>)
    outs(%zeros2 : tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32>
  %add = arith.addf %conv, %conv2 : tensor<1x6x6x2xf32>
  return %add : tensor<1x6x6x2xf32>
}

// -----

// A 1x1 convolution is a matmul.
// FP: strict
// USES: fold-loops
// HAS: linalg.matmul
// LACKS: linalg.conv
func.func @main(%x: tensor<2x8x8x16xf32>, %w: tensor<1x1x16x32xf32>) -> tensor<2x8x8x32xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2x8x8x32xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<2x8x8x16xf32>, tensor<1x1x16x32xf32>)
    outs(%zeros : tensor<2x8x8x32xf32>) -> tensor<2x8x8x32xf32>
  return %conv : tensor<2x8x8x32xf32>
}

// -----

// Any other is one after im2col, whose copy costs more than it saves.
// FP: strict
// FIRES: fold-loops
// HAS: linalg.conv_2d_nhwc_hwcf
func.func @main(%x: tensor<1x8x8x4xf32>, %w: tensor<3x3x4x16xf32>) -> tensor<1x6x6x16xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x6x6x16xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x8x8x4xf32>, tensor<3x3x4x16xf32>)
    outs(%zeros : tensor<1x6x6x16xf32>) -> tensor<1x6x6x16xf32>
  return %conv : tensor<1x6x6x16xf32>
}

// -----

// A convolution between changes of layout is one in the other layout.
// USES: sum-in-operand-order
// HAS: linalg.conv_2d_nchw_fchw
// LACKS: linalg.transpose
func.func @main(%x: tensor<2x4x18x18xf32>, %w: tensor<6x4x3x3xf32>) -> tensor<2x6x16x16xf32> {
  %empty = tensor.empty() : tensor<2x18x18x4xf32>
  %transposed = linalg.transpose ins(%x : tensor<2x4x18x18xf32>) outs(%empty : tensor<2x18x18x4xf32>) permutation = [0, 2, 3, 1]
  %empty2 = tensor.empty() : tensor<3x3x4x6xf32>
  %transposed2 = linalg.transpose ins(%w : tensor<6x4x3x3xf32>) outs(%empty2 : tensor<3x3x4x6xf32>) permutation = [2, 3, 1, 0]
  %zeros = arith.constant dense<0.0> : tensor<2x16x16x6xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%transposed, %transposed2 : tensor<2x18x18x4xf32>, tensor<3x3x4x6xf32>)
    outs(%zeros : tensor<2x16x16x6xf32>) -> tensor<2x16x16x6xf32>
  %empty3 = tensor.empty() : tensor<2x6x16x16xf32>
  %transposed3 = linalg.transpose ins(%conv : tensor<2x16x16x6xf32>) outs(%empty3 : tensor<2x6x16x16xf32>) permutation = [0, 3, 1, 2]
  return %transposed3 : tensor<2x6x16x16xf32>
}

// -----

// That reorders the sum.
// FP: strict
// NEVER: sum-in-operand-order
func.func @main(%x: tensor<2x4x6x6xf32>, %w: tensor<3x3x4x6xf32>) -> tensor<2x4x4x6xf32> {
  %empty = tensor.empty() : tensor<2x6x6x4xf32>
  %transposed = linalg.transpose ins(%x : tensor<2x4x6x6xf32>) outs(%empty : tensor<2x6x6x4xf32>) permutation = [0, 2, 3, 1]
  %zeros = arith.constant dense<0.0> : tensor<2x4x4x6xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%transposed, %w : tensor<2x6x6x4xf32>, tensor<3x3x4x6xf32>)
    outs(%zeros : tensor<2x4x4x6xf32>) -> tensor<2x4x4x6xf32>
  return %conv : tensor<2x4x4x6xf32>
}

// -----

// A slice of a convolution is the convolution of a slice.
// FP: strict
// USES: view-of-contraction
func.func @main(%x: tensor<1x18x18x4xf32>, %w: tensor<3x3x4x8xf32>) -> tensor<1x3x3x8xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x16x16x8xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x18x18x4xf32>, tensor<3x3x4x8xf32>)
    outs(%zeros : tensor<1x16x16x8xf32>) -> tensor<1x16x16x8xf32>
  %slice = tensor.extract_slice %conv[0, 2, 2, 0] [1, 3, 3, 8] [1, 1, 1, 1] : tensor<1x16x16x8xf32> to tensor<1x3x3x8xf32>
  return %slice : tensor<1x3x3x8xf32>
}

// -----

// With many channels and constant weights, Winograd pays. The edges are ragged.
// FP: fast
// USES: winograd-by-four
// LACKS: linalg.conv
func.func @main(%x: tensor<1x13x14x32xf32>) -> tensor<1x11x12x32xf32> {
  %w = arith.constant dense<[[-1.0, 2.0, 4.0], [1.0, -2.0, 3.0], [0.5, -1.0, 2.0]]> : tensor<3x3xf32>
  %empty = tensor.empty() : tensor<3x3x32x32xf32>
  %repeated = linalg.broadcast ins(%w : tensor<3x3xf32>) outs(%empty : tensor<3x3x32x32xf32>) dimensions = [2, 3]
  %w2 = arith.constant dense<[4.0, 1.0, -2.0, 3.0, 0.5, -1.0, 2.0, 4.0, 1.0, -2.0, 3.0, 0.5, -1.0, 2.0, 4.0, 1.0, -2.0, 3.0, 0.5, -1.0, 2.0, 4.0, 1.0, -2.0, 3.0, 0.5, -1.0, 2.0, 4.0, 1.0, -2.0, 3.0]> : tensor<32xf32>
  %empty2 = tensor.empty() : tensor<3x3x32x32xf32>
  %repeated2 = linalg.broadcast ins(%w2 : tensor<32xf32>) outs(%empty2 : tensor<3x3x32x32xf32>) dimensions = [0, 1, 2]
  %empty3 = tensor.empty() : tensor<3x3x32x32xf32>
  %repeated3 = linalg.broadcast ins(%w2 : tensor<32xf32>) outs(%empty3 : tensor<3x3x32x32xf32>) dimensions = [0, 1, 3]
  %add = arith.addf %repeated2, %repeated3 : tensor<3x3x32x32xf32>
  %mul = arith.mulf %repeated, %add : tensor<3x3x32x32xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x11x12x32xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %mul : tensor<1x13x14x32xf32>, tensor<3x3x32x32xf32>)
    outs(%zeros : tensor<1x11x12x32xf32>) -> tensor<1x11x12x32xf32>
  return %conv : tensor<1x11x12x32xf32>
}

// -----

// With few it does not.
// FP: fast
// FIRES: winograd-by-two
// FIRES: winograd-by-four
// HAS: linalg.conv_2d_nchw_fchw
func.func @main(%x: tensor<2x2x7x8xf32>, %w: tensor<3x2x3x3xf32>) -> tensor<2x3x5x6xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2x3x5x6xf32>
  %conv = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<2x2x7x8xf32>, tensor<3x2x3x3xf32>)
    outs(%zeros : tensor<2x3x5x6xf32>) -> tensor<2x3x5x6xf32>
  return %conv : tensor<2x3x5x6xf32>
}

// -----

// A 3x1 filter, and a dynamic batch.
// FP: fast
// FIRES: winograd-by-two
// FIRES: winograd-by-four
func.func @main(%x: tensor<?x7x4x2xf32>, %w: tensor<3x1x2x3xf32>) -> tensor<?x5x4x3xf32> {
  %c = arith.constant 0.0 : f32
  %c2 = arith.constant 0 : index
  %n = tensor.dim %x, %c2 : tensor<?x7x4x2xf32>
  %zeros = tensor.splat %c[%n] : tensor<?x5x4x3xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<?x7x4x2xf32>, tensor<3x1x2x3xf32>)
    outs(%zeros : tensor<?x5x4x3xf32>) -> tensor<?x5x4x3xf32>
  return %conv : tensor<?x5x4x3xf32>
}

// -----

// A 1x3 filter, and a single tile.
// FP: fast
// FIRES: winograd-by-two
// FIRES: winograd-by-four
func.func @main(%x: tensor<1x4x6x2xf32>, %w: tensor<1x3x2x3xf32>) -> tensor<1x4x4x3xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x4x4x3xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x4x6x2xf32>, tensor<1x3x2x3xf32>)
    outs(%zeros : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %conv : tensor<1x4x4x3xf32>
}

// -----

// MLIR has no F(4, 5).
// FP: fast
// FIRES: winograd-by-two
// NEVER: winograd-by-four
func.func @main(%x: tensor<1x8x7x2xf32>, %w: tensor<5x5x2x3xf32>) -> tensor<1x4x3x3xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x4x3x3xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x8x7x2xf32>, tensor<5x5x2x3xf32>)
    outs(%zeros : tensor<1x4x3x3xf32>) -> tensor<1x4x3x3xf32>
  return %conv : tensor<1x4x3x3xf32>
}

// -----

// A stride, a dilation, and a filter of another size.
// FP: fast
// NEVER: winograd-by-two
// NEVER: winograd-by-four
func.func @main(%x: tensor<1x9x9x2xf32>, %w: tensor<3x3x2x2xf32>, %w2: tensor<2x2x2x2xf32>)
    -> (tensor<1x4x4x2xf32>, tensor<1x5x5x2xf32>, tensor<1x8x8x2xf32>) {
  %zeros = arith.constant dense<0.0> : tensor<1x4x4x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%x, %w : tensor<1x9x9x2xf32>, tensor<3x3x2x2xf32>)
    outs(%zeros : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<1x5x5x2xf32>
  %conv2 = linalg.conv_2d_nhwc_hwcf {strides = dense<1> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
    ins(%x, %w : tensor<1x9x9x2xf32>, tensor<3x3x2x2xf32>)
    outs(%zeros2 : tensor<1x5x5x2xf32>) -> tensor<1x5x5x2xf32>
  %zeros3 = arith.constant dense<0.0> : tensor<1x8x8x2xf32>
  %conv3 = linalg.conv_2d_nhwc_hwcf ins(%x, %w2 : tensor<1x9x9x2xf32>, tensor<2x2x2x2xf32>)
    outs(%zeros3 : tensor<1x8x8x2xf32>) -> tensor<1x8x8x2xf32>
  return %conv, %conv2, %conv3 : tensor<1x4x4x2xf32>, tensor<1x5x5x2xf32>, tensor<1x8x8x2xf32>
}

// -----

// It costs accuracy.
// NEVER: winograd-by-two
// NEVER: winograd-by-four
func.func @main(%x: tensor<1x6x6x2xf32>, %w: tensor<3x3x2x2xf32>) -> tensor<1x4x4x2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x4x4x2xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x6x6x2xf32>, tensor<3x3x2x2xf32>)
    outs(%zeros : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  return %conv : tensor<1x4x4x2xf32>
}
