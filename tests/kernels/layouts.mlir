// Where a vector is half a cache line, a transpose still moves whole lines.
// CPU: x86-64-v3
// KERNEL: memref<256xf32>
// KERNEL: memref<256xi8>
// KERNEL: memref<64xf64>
func.func @main(%x: tensor<3x32x48xf32>, %bytes: tensor<48x16xi8>, %wide: tensor<16x32xf64>)
    -> (tensor<3x48x32xf32>, tensor<16x48xi8>, tensor<32x16xf64>) {
  %for_x = tensor.empty() : tensor<3x48x32xf32>
  %for_bytes = tensor.empty() : tensor<16x48xi8>
  %for_wide = tensor.empty() : tensor<32x16xf64>
  %turned = linalg.transpose ins(%x : tensor<3x32x48xf32>) outs(%for_x : tensor<3x48x32xf32>) permutation = [0, 2, 1]
  %a = math.tanh %turned : tensor<3x48x32xf32>
  %b = linalg.transpose ins(%bytes : tensor<48x16xi8>) outs(%for_bytes : tensor<16x48xi8>) permutation = [1, 0]
  %c = linalg.transpose ins(%wide : tensor<16x32xf64>) outs(%for_wide : tensor<32x16xf64>) permutation = [1, 0]
  return %a, %b, %c : tensor<3x48x32xf32>, tensor<16x48xi8>, tensor<32x16xf64>
}

// -----

// Threads split such a transpose between its blocks.
func.func @main(%x: tensor<272x336xf32>) -> tensor<336x272xf32> {
  %init = tensor.empty() : tensor<336x272xf32>
  %y = linalg.transpose ins(%x : tensor<272x336xf32>) outs(%init : tensor<336x272xf32>) permutation = [1, 0]
  return %y : tensor<336x272xf32>
}

// -----

// The rows of the left operand are broadcast, and not the columns of the right one, although those
// would fill their tiles a little better.
// CPU: x86-64-v3
// KERNEL: _16x64x16x768(
func.func @main(%a: tensor<64x768xf32>, %b: tensor<768x256xf32>) -> tensor<64x256xf32> {
  %zeros = arith.constant dense<0.0> : tensor<64x256xf32>
  %y = linalg.matmul ins(%a, %b : tensor<64x768xf32>, tensor<768x256xf32>) outs(%zeros : tensor<64x256xf32>) -> tensor<64x256xf32>
  return %y : tensor<64x256xf32>
}

// -----

// A convolution keeps its channels in the lanes, where a transposed one spreads out its result.
// CPU: x86-64-v3
// KERNEL: _6x6x16x
func.func @main(%x: tensor<1x4x8x8xf32>, %w: tensor<16x4x3x3xf32>) -> tensor<1x16x11x11xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x16x6x6xf32>
  %gaps = arith.constant dense<0.0> : tensor<1x16x11x11xf32>
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x4x8x8xf32>, tensor<16x4x3x3xf32>) outs(%zeros : tensor<1x16x6x6xf32>) -> tensor<1x16x6x6xf32>
  %spread = tensor.insert_slice %y into %gaps[0, 0, 0, 0] [1, 16, 6, 6] [1, 1, 2, 2] : tensor<1x16x6x6xf32> into tensor<1x16x11x11xf32>
  return %spread : tensor<1x16x11x11xf32>
}
