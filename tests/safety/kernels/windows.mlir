// A convolution of a padded image, which leaves out the rows that lie in the padding.
// WEIGHTS: 1
// KERNEL: _product
!y = tensor<1x$Nx3x$Mxf32>
!padded = tensor<1x3x5x$M+2xf32>
func.func @main(%x: tensor<1x3x3x$Mxf32>, %w: tensor<$Nx3x3x3xf32>, %init: !y) -> !y {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x3x3x$Mxf32> to !padded
  %y = linalg.conv_2d_nchw_fchw ins(%padded, %w : !padded, tensor<$Nx3x3x3xf32>) outs(%init : !y) -> !y
  return %y : !y
}

// -----

// A depthwise window slides over four rows at once, with its channels in the lanes.
// WEIGHTS: 1
!x = tensor<1x3x$M+2x$Nxf32>
!y = tensor<1x2x$Mx$Nxf32>
func.func @main(%x: !x, %w: tensor<2x3x$Nxf32>, %init: !y) -> !y {
  %y = linalg.depthwise_conv_2d_nhwc_hwc ins(%x, %w : !x, tensor<2x3x$Nxf32>) outs(%init : !y) -> !y
  return %y : !y
}

// -----

// A strided window loads whole rows and picks. Its last place is the last element of the image.
// KERNEL: vector.shuffle
!x = tensor<1x1x$2M+1x$2N+1xf32>
!y = tensor<1x1x$Mx$Nxf32>
func.func @main(%x: !x, %window: tensor<3x3xf32>, %init: !y) -> !y {
  %y = linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%x, %window : !x, tensor<3x3xf32>) outs(%init : !y) -> !y
  return %y : !y
}
