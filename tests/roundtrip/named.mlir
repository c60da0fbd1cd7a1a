// A transposed operand goes into the maps of the matmul.
//! terms 1: Contract(ac,cb->ab)
//! prints 1: linalg.matmul indexing_maps
//! prints 0: linalg.transpose
func.func @transposed(%a: tensor<3x4xf32>, %b: tensor<3x4xf32>, %c: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %e = tensor.empty() : tensor<4x3xf32>
  %t = linalg.transpose ins(%b : tensor<3x4xf32>) outs(%e : tensor<4x3xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%a, %t : tensor<3x4xf32>, tensor<4x3xf32>) outs(%c : tensor<3x3xf32>) -> tensor<3x3xf32>
  return %r : tensor<3x3xf32>
}

// -----

// A matmul of one row stays a matmul, though its term is a vector.
//! terms 1: Contract(b,ba->a)
//! prints 1: linalg.matmul 
//! prints 0: _shape
//! prints 0: linalg.generic
func.func @one_row(%a: tensor<1x4xf32>, %b: tensor<4x3xf32>, %c: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<1x4xf32>, tensor<4x3xf32>)
    outs(%c : tensor<1x3xf32>) -> tensor<1x3xf32>
  return %r : tensor<1x3xf32>
}

// -----

// With nothing to sum, there is no contraction.
//! terms 0: Contract
//! terms 1: Map(Plain(AddF))
func.func @outer_product(%a: tensor<3x1xf32>, %b: tensor<1x4xf32>, %c: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<3x1xf32>, tensor<1x4xf32>)
    outs(%c : tensor<3x4xf32>) -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

// -----

// Widening keeps its signedness.
//! terms 2: ExtUI
//! prints 1: cast_unsigned
//! prints 0: arith.ext
func.func @unsigned(%a: tensor<3x4xi8>, %b: tensor<4x2xi8>, %c: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %r = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
    ins(%a, %b : tensor<3x4xi8>, tensor<4x2xi8>)
    outs(%c : tensor<3x2xi32>) -> tensor<3x2xi32>
  return %r : tensor<3x2xi32>
}

// -----

// On booleans a matmul is and/or, which no contraction is.
//! terms 0: Contract
//! terms 1: op: OrI
func.func @booleans(%a: tensor<3x4xi1>, %b: tensor<4x2xi1>, %c: tensor<3x2xi1>) -> tensor<3x2xi1> {
  %r = linalg.matmul
    ins(%a, %b : tensor<3x4xi1>, tensor<4x2xi1>)
    outs(%c : tensor<3x2xi1>) -> tensor<3x2xi1>
  return %r : tensor<3x2xi1>
}

// -----

// A sum into unspecified values starts from zero.
//! terms 1: warning `linalg.matmul` adds to
//! prints 1: linalg.fill
func.func @into_empty(%a: tensor<3x4xf32>, %b: tensor<4x2xf32>) -> tensor<3x2xf32> {
  %c = tensor.empty() : tensor<3x2xf32>
  %r = linalg.matmul
    ins(%a, %b : tensor<3x4xf32>, tensor<4x2xf32>)
    outs(%c : tensor<3x2xf32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// -----

// Strides, dilations and a batch of one come back.
//! terms 1: Contract
//! prints 1: strides = dense<[2, 1]>
//! prints 1: dilations = dense<[1, 2]>
//! prints 1: linalg.conv_2d_nhwc_hwcf 
//! prints 0: _shape
//! prints 0: linalg.generic
func.func @convolution(%a: tensor<1x7x6x2xf32>, %b: tensor<3x2x2x3xf32>, %c: tensor<1x3x4x3xf32>) -> tensor<1x3x4x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x7x6x2xf32>, tensor<3x2x2x3xf32>)
    outs(%c : tensor<1x3x4x3xf32>) -> tensor<1x3x4x3xf32>
  return %r : tensor<1x3x4x3xf32>
}

// -----

// So does a window of one element.
//! prints 1: linalg.conv_2d_nchw_fchw 
//! prints 0: _shape
//! prints 0: linalg.generic
func.func @pointwise_convolution(%a: tensor<1x2x5x5xf32>, %b: tensor<4x2x1x1xf32>, %c: tensor<1x4x3x3xf32>) -> tensor<1x4x3x3xf32> {
  %r = linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x2x5x5xf32>, tensor<4x2x1x1xf32>)
    outs(%c : tensor<1x4x3x3xf32>) -> tensor<1x4x3x3xf32>
  return %r : tensor<1x4x3x3xf32>
}

// -----

// Zero points and widening fold back into a quantized op.
//! prints 1: linalg.depthwise_conv_2d_nhwc_hwc_q 
//! prints 0: _shape
//! prints 0: linalg.generic
func.func @quantized(%a: tensor<1x4x4x2xi8>, %b: tensor<2x2x2xi8>, %p: i32, %q: i32, %c: tensor<1x3x3x2xi32>) -> tensor<1x3x3x2xi32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b, %p, %q : tensor<1x4x4x2xi8>, tensor<2x2x2xi8>, i32, i32)
    outs(%c : tensor<1x3x3x2xi32>) -> tensor<1x3x3x2xi32>
  return %r : tensor<1x3x3x2xi32>
}

// -----

// A pooling is a reduction of a windowed view.
//! terms 1: op: MaximumF
//! prints 1: linalg.pooling_nchw_max 
//! prints 0: _shape
//! prints 0: linalg.generic
func.func @pooling(%a: tensor<1x2x7x7xf32>, %b: tensor<3x3xf32>, %c: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %r = linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x2x7x7xf32>, tensor<3x3xf32>)
    outs(%c : tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32>
  return %r : tensor<1x2x3x3xf32>
}

// -----

// The windows of a dynamic convolution are checked, but not in print.
//! sizes: 6 3 4
//! terms 1: implied `linalg.conv_1d` reaches out of bounds
//! prints 0: cf.assert
//! prints 1: linalg.conv_1d 
//! prints 0: _shape
//! prints 0: linalg.generic
func.func @dynamic_convolution(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.conv_1d
    ins(%a, %b : tensor<?xf32>, tensor<?xf32>)
    outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// The Winograd transforms are contractions with constant matrices.
//! terms 6: Contract
//! terms 0: keep linalg
func.func @winograd(%x: tensor<1x6x6x2xf32>, %w: tensor<3x3x3x2xf32>, %t: tensor<4x4x2x2x1x3xf32>, %y: tensor<1x4x4x3xf32>) -> (tensor<4x4x2x3xf32>, tensor<4x4x2x2x1x2xf32>, tensor<1x4x4x3xf32>) {
  %e = tensor.empty() : tensor<4x4x2x3xf32>
  %f = linalg.winograd_filter_transform fmr(F_2_3) ins(%w : tensor<3x3x3x2xf32>)
    outs(%e : tensor<4x4x2x3xf32>) -> tensor<4x4x2x3xf32>
  %g = tensor.empty() : tensor<4x4x2x2x1x2xf32>
  %i = linalg.winograd_input_transform fmr(F_2_3) ins(%x : tensor<1x6x6x2xf32>)
    outs(%g : tensor<4x4x2x2x1x2xf32>) -> tensor<4x4x2x2x1x2xf32>
  %o = linalg.winograd_output_transform fmr(F_2_3) ins(%t : tensor<4x4x2x2x1x3xf32>)
    outs(%y : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %f, %i, %o : tensor<4x4x2x3xf32>, tensor<4x4x2x2x1x2xf32>, tensor<1x4x4x3xf32>
}
