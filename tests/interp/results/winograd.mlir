// The three transforms together make a convolution.

// F_2_3 with a 3x3 filter adds the convolution to its init.
func.func @main() -> tensor<1x2x2x1xf64> {
  %g0 = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 1.0, 2.0, 3.0, 4.0, 1.0]> : tensor<9xf64>
  %g = tensor.expand_shape %g0 [[0, 1, 2, 3]] output_shape [1, 3, 3, 1]
      : tensor<9xf64> into tensor<1x3x3x1xf64>
  %d0 = arith.constant dense<[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 1.0]> : tensor<16xf64>
  %d = tensor.expand_shape %d0 [[0, 1, 2, 3]] output_shape [1, 4, 4, 1]
      : tensor<16xf64> into tensor<1x4x4x1xf64>
  %init = arith.constant dense<1.0> : tensor<1x2x2x1xf64>
  %eu = tensor.empty() : tensor<4x4x1x1xf64>
  %ev = tensor.empty() : tensor<4x4x1x1x1x1xf64>
  %u0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%g : tensor<1x3x3x1xf64>)
      outs(%eu : tensor<4x4x1x1xf64>) -> tensor<4x4x1x1xf64>
  %u = tensor.expand_shape %u0 [[0], [1], [2], [3, 4, 5]] output_shape [4, 4, 1, 1, 1, 1]
      : tensor<4x4x1x1xf64> into tensor<4x4x1x1x1x1xf64>
  %v = linalg.winograd_input_transform fmr(F_2_3) ins(%d : tensor<1x4x4x1xf64>)
      outs(%ev : tensor<4x4x1x1x1x1xf64>) -> tensor<4x4x1x1x1x1xf64>
  %p = arith.mulf %u, %v : tensor<4x4x1x1x1x1xf64>
  %y = linalg.winograd_output_transform fmr(F_2_3) ins(%p : tensor<4x4x1x1x1x1xf64>)
      outs(%init : tensor<1x2x2x1xf64>) -> tensor<1x2x2x1xf64>
  %r = math.round %y : tensor<1x2x2x1xf64>
  // result: [56.0, 63.0, 84.0, 56.0]
  return %r : tensor<1x2x2x1xf64>
}

// -----

// F_4_3 with a 3x3 filter adds the convolution to its init.
func.func @main() -> tensor<1x4x4x1xf64> {
  %g0 = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 1.0, 2.0, 3.0, 4.0, 1.0]> : tensor<9xf64>
  %g = tensor.expand_shape %g0 [[0, 1, 2, 3]] output_shape [1, 3, 3, 1]
      : tensor<9xf64> into tensor<1x3x3x1xf64>
  %d0 = arith.constant dense<[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0]> : tensor<36xf64>
  %d = tensor.expand_shape %d0 [[0, 1, 2, 3]] output_shape [1, 6, 6, 1]
      : tensor<36xf64> into tensor<1x6x6x1xf64>
  %init = arith.constant dense<1.0> : tensor<1x4x4x1xf64>
  %eu = tensor.empty() : tensor<6x6x1x1xf64>
  %ev = tensor.empty() : tensor<6x6x1x1x1x1xf64>
  %u0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%g : tensor<1x3x3x1xf64>)
      outs(%eu : tensor<6x6x1x1xf64>) -> tensor<6x6x1x1xf64>
  %u = tensor.expand_shape %u0 [[0], [1], [2], [3, 4, 5]] output_shape [6, 6, 1, 1, 1, 1]
      : tensor<6x6x1x1xf64> into tensor<6x6x1x1x1x1xf64>
  %v = linalg.winograd_input_transform fmr(F_4_3) ins(%d : tensor<1x6x6x1xf64>)
      outs(%ev : tensor<6x6x1x1x1x1xf64>) -> tensor<6x6x1x1x1x1xf64>
  %p = arith.mulf %u, %v : tensor<6x6x1x1x1x1xf64>
  %y = linalg.winograd_output_transform fmr(F_4_3) ins(%p : tensor<6x6x1x1x1x1xf64>)
      outs(%init : tensor<1x4x4x1xf64>) -> tensor<1x4x4x1xf64>
  %r = math.round %y : tensor<1x4x4x1xf64>
  // result: [74.0, 39.0, 39.0, 60.0, 74.0, 74.0, 39.0, 39.0, 81.0, 74.0, 74.0, 39.0, 81.0, 81.0, 74.0, 74.0]
  return %r : tensor<1x4x4x1xf64>
}

// -----

// F_2_5 with a 5x5 filter adds the convolution to its init.
func.func @main() -> tensor<1x2x2x1xf64> {
  %g0 = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 1.0, 2.0, 3.0, 4.0, 1.0, 2.0, 3.0, 4.0, 1.0, 2.0, 3.0, 4.0, 1.0, 2.0, 3.0, 4.0, 1.0, 2.0, 3.0, 4.0, 1.0]> : tensor<25xf64>
  %g = tensor.expand_shape %g0 [[0, 1, 2, 3]] output_shape [1, 5, 5, 1]
      : tensor<25xf64> into tensor<1x5x5x1xf64>
  %d0 = arith.constant dense<[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0]> : tensor<36xf64>
  %d = tensor.expand_shape %d0 [[0, 1, 2, 3]] output_shape [1, 6, 6, 1]
      : tensor<36xf64> into tensor<1x6x6x1xf64>
  %init = arith.constant dense<1.0> : tensor<1x2x2x1xf64>
  %eu = tensor.empty() : tensor<6x6x1x1xf64>
  %ev = tensor.empty() : tensor<6x6x1x1x1x1xf64>
  %u0 = linalg.winograd_filter_transform fmr(F_2_5) ins(%g : tensor<1x5x5x1xf64>)
      outs(%eu : tensor<6x6x1x1xf64>) -> tensor<6x6x1x1xf64>
  %u = tensor.expand_shape %u0 [[0], [1], [2], [3, 4, 5]] output_shape [6, 6, 1, 1, 1, 1]
      : tensor<6x6x1x1xf64> into tensor<6x6x1x1x1x1xf64>
  %v = linalg.winograd_input_transform fmr(F_2_5) ins(%d : tensor<1x6x6x1xf64>)
      outs(%ev : tensor<6x6x1x1x1x1xf64>) -> tensor<6x6x1x1x1x1xf64>
  %p = arith.mulf %u, %v : tensor<6x6x1x1x1x1xf64>
  %y = linalg.winograd_output_transform fmr(F_2_5) ins(%p : tensor<6x6x1x1x1x1xf64>)
      outs(%init : tensor<1x2x2x1xf64>) -> tensor<1x2x2x1xf64>
  %r = math.round %y : tensor<1x2x2x1xf64>
  // result: [183.0, 160.0, 185.0, 183.0]
  return %r : tensor<1x2x2x1xf64>
}

// -----

// F_4_3 with a 3x1 filter adds the convolution to its init.
func.func @main() -> tensor<1x4x1x1xf64> {
  %g0 = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  %g = tensor.expand_shape %g0 [[0, 1, 2, 3]] output_shape [1, 3, 1, 1]
      : tensor<3xf64> into tensor<1x3x1x1xf64>
  %d0 = arith.constant dense<[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]> : tensor<6xf64>
  %d = tensor.expand_shape %d0 [[0, 1, 2, 3]] output_shape [1, 6, 1, 1]
      : tensor<6xf64> into tensor<1x6x1x1xf64>
  %init = arith.constant dense<1.0> : tensor<1x4x1x1xf64>
  %eu = tensor.empty() : tensor<6x1x1x1xf64>
  %ev = tensor.empty() : tensor<6x1x1x1x1x1xf64>
  %u0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%g : tensor<1x3x1x1xf64>)
      outs(%eu : tensor<6x1x1x1xf64>) -> tensor<6x1x1x1xf64>
  %u = tensor.expand_shape %u0 [[0], [1], [2], [3, 4, 5]] output_shape [6, 1, 1, 1, 1, 1]
      : tensor<6x1x1x1xf64> into tensor<6x1x1x1x1x1xf64>
  %v = linalg.winograd_input_transform fmr(F_4_3) ins(%d : tensor<1x6x1x1xf64>)
      outs(%ev : tensor<6x1x1x1x1x1xf64>) -> tensor<6x1x1x1x1x1xf64>
  %p = arith.mulf %u, %v : tensor<6x1x1x1x1x1xf64>
  %y = linalg.winograd_output_transform fmr(F_4_3) ins(%p : tensor<6x1x1x1x1x1xf64>)
      outs(%init : tensor<1x4x1x1xf64>) -> tensor<1x4x1x1xf64>
  %r = math.round %y : tensor<1x4x1x1xf64>
  // result: [9.0, 15.0, 21.0, 27.0]
  return %r : tensor<1x4x1x1xf64>
}
