// Tiles leave out the rows of the window that lie in the padding, also where they span two images.
// KERNEL: arith.cmpf uno
func.func @main(%x: tensor<2x5x9x4xf32>, %init: tensor<2x5x9x16xf32>) -> tensor<2x5x9x16xf32> {
  %zero = arith.constant 0.0 : f32
  %w_init = tensor.empty() : tensor<3x3x4x16xf32>
  %w = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
                        iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%w_init : tensor<3x3x4x16xf32>) {
  ^bb0(%unused: f32):
    %i0 = linalg.index 0 : index
    %i1 = linalg.index 1 : index
    %i2 = linalg.index 2 : index
    %i3 = linalg.index 3 : index
    %at = affine.apply affine_map<(d0, d1, d2, d3) -> (d0 * 37 + d1 * 11 + d2 * 5 + d3 * 3)>(%i0, %i1, %i2, %i3)
    %whole = arith.index_cast %at : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %weight = math.sin %angle : f32
    linalg.yield %weight : f32
  } -> tensor<3x3x4x16xf32>
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %a: index, %b: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<2x5x9x4xf32> to tensor<2x7x11x4xf32>
  %y = linalg.conv_2d_nhwc_hwcf
      ins(%padded, %w : tensor<2x7x11x4xf32>, tensor<3x3x4x16xf32>)
      outs(%init : tensor<2x5x9x16xf32>) -> tensor<2x5x9x16xf32>
  return %y : tensor<2x5x9x16xf32>
}

// -----

// The same with strides, dilations, and rows of the result that see nothing but padding.
// KERNEL: arith.cmpf uno
func.func @main(%x: tensor<1x4x17x4xf32>, %init: tensor<1x6x17x16xf32>) -> tensor<1x6x17x16xf32> {
  %zero = arith.constant 0.0 : f32
  %w_init = tensor.empty() : tensor<3x3x4x16xf32>
  %w = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
                        iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%w_init : tensor<3x3x4x16xf32>) {
  ^bb0(%unused: f32):
    %i0 = linalg.index 0 : index
    %i1 = linalg.index 1 : index
    %i2 = linalg.index 2 : index
    %i3 = linalg.index 3 : index
    %at = affine.apply affine_map<(d0, d1, d2, d3) -> (d0 * 37 + d1 * 11 + d2 * 5 + d3 * 3)>(%i0, %i1, %i2, %i3)
    %whole = arith.index_cast %at : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %weight = math.sin %angle : f32
    linalg.yield %weight : f32
  } -> tensor<3x3x4x16xf32>
  %padded = tensor.pad %x low[0, 7, 1, 0] high[0, 4, 1, 0] {
  ^bb0(%n: index, %a: index, %b: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x4x17x4xf32> to tensor<1x15x19x4xf32>
  %y = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : vector<2xi64>, dilations = dense<[2, 1]> : vector<2xi64>}
      ins(%padded, %w : tensor<1x15x19x4xf32>, tensor<3x3x4x16xf32>)
      outs(%init : tensor<1x6x17x16xf32>) -> tensor<1x6x17x16xf32>
  return %y : tensor<1x6x17x16xf32>
}

// -----

// The first weight is 0 / 0, which makes a NaN of the padding too.
// KERNEL: arith.cmpf uno
func.func @main(%x: tensor<1x3x16x4xf32>, %init: tensor<1x3x16x16xf32>) -> tensor<1x3x16x16xf32> {
  %zero = arith.constant 0.0 : f32
  %w_init = tensor.empty() : tensor<3x3x4x16xf32>
  %w = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
                        iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%w_init : tensor<3x3x4x16xf32>) {
  ^bb0(%unused: f32):
    %i0 = linalg.index 0 : index
    %i1 = linalg.index 1 : index
    %i2 = linalg.index 2 : index
    %i3 = linalg.index 3 : index
    %at = affine.apply affine_map<(d0, d1, d2, d3) -> (d0 * 37 + d1 * 11 + d2 * 5 + d3 * 3)>(%i0, %i1, %i2, %i3)
    %whole = arith.index_cast %at : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %weight = math.sin %angle : f32
    %inverse = arith.divf %weight, %angle : f32
    linalg.yield %inverse : f32
  } -> tensor<3x3x4x16xf32>
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %a: index, %b: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x3x16x4xf32> to tensor<1x5x18x4xf32>
  %y = linalg.conv_2d_nhwc_hwcf
      ins(%padded, %w : tensor<1x5x18x4xf32>, tensor<3x3x4x16xf32>)
      outs(%init : tensor<1x3x16x16xf32>) -> tensor<1x3x16x16xf32>
  return %y : tensor<1x3x16x16xf32>
}

// -----

// Padding with anything but zeros counts.
func.func @main(%x: tensor<1x3x16x4xf32>, %init: tensor<1x3x16x16xf32>) -> tensor<1x3x16x16xf32> {
  %one = arith.constant 1.0 : f32
  %w_init = tensor.empty() : tensor<3x3x4x16xf32>
  %w = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
                        iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%w_init : tensor<3x3x4x16xf32>) {
  ^bb0(%unused: f32):
    %i0 = linalg.index 0 : index
    %i1 = linalg.index 1 : index
    %i2 = linalg.index 2 : index
    %i3 = linalg.index 3 : index
    %at = affine.apply affine_map<(d0, d1, d2, d3) -> (d0 * 37 + d1 * 11 + d2 * 5 + d3 * 3)>(%i0, %i1, %i2, %i3)
    %whole = arith.index_cast %at : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %weight = math.sin %angle : f32
    linalg.yield %weight : f32
  } -> tensor<3x3x4x16xf32>
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %a: index, %b: index, %c: index):
    tensor.yield %one : f32
  } : tensor<1x3x16x4xf32> to tensor<1x5x18x4xf32>
  %y = linalg.conv_2d_nhwc_hwcf
      ins(%padded, %w : tensor<1x5x18x4xf32>, tensor<3x3x4x16xf32>)
      outs(%init : tensor<1x3x16x16xf32>) -> tensor<1x3x16x16xf32>
  return %y : tensor<1x3x16x16xf32>
}

// -----

// A residual lies inside the pad that the next convolution reads. A 1×1 convolution merges the rows
// and columns of that one's result, which stays channels last.
func.func @main(%x: tensor<1x3x8x8xf32>, %init: tensor<1x16x6x6xf32>, %flat: tensor<16x36xf32>)
    -> tensor<16x36xf32> {
  %zero = arith.constant 0.0 : f32
  %u_init = tensor.empty() : tensor<16x3x3x3xf32>
  %u = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
                        iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%u_init : tensor<16x3x3x3xf32>) {
  ^bb0(%unused: f32):
    %i0 = linalg.index 0 : index
    %i1 = linalg.index 1 : index
    %i2 = linalg.index 2 : index
    %i3 = linalg.index 3 : index
    %at = affine.apply affine_map<(d0, d1, d2, d3) -> (d0 * 37 + d1 * 11 + d2 * 5 + d3 * 3)>(%i0, %i1, %i2, %i3)
    %whole = arith.index_cast %at : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %weight = math.sin %angle : f32
    linalg.yield %weight : f32
  } -> tensor<16x3x3x3xf32>
  %v_init = tensor.empty() : tensor<16x16x3x3xf32>
  %v = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>],
                        iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%v_init : tensor<16x16x3x3xf32>) {
  ^bb0(%unused: f32):
    %i0 = linalg.index 0 : index
    %i1 = linalg.index 1 : index
    %i2 = linalg.index 2 : index
    %i3 = linalg.index 3 : index
    %at = affine.apply affine_map<(d0, d1, d2, d3) -> (d0 * 37 + d1 * 11 + d2 * 5 + d3 * 3)>(%i0, %i1, %i2, %i3)
    %whole = arith.index_cast %at : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %weight = math.sin %angle : f32
    linalg.yield %weight : f32
  } -> tensor<16x16x3x3xf32>
  %w_init = tensor.empty() : tensor<16x16xf32>
  %w = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>],
                        iterator_types = ["parallel", "parallel"]}
      outs(%w_init : tensor<16x16xf32>) {
  ^bb0(%unused: f32):
    %i0 = linalg.index 0 : index
    %i1 = linalg.index 1 : index
    %at = affine.apply affine_map<(d0, d1) -> (d0 * 37 + d1 * 11)>(%i0, %i1)
    %whole = arith.index_cast %at : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %weight = math.sin %angle : f32
    linalg.yield %weight : f32
  } -> tensor<16x16xf32>
  %first = linalg.conv_2d_nchw_fchw ins(%x, %u : tensor<1x3x8x8xf32>, tensor<16x3x3x3xf32>)
      outs(%init : tensor<1x16x6x6xf32>) -> tensor<1x16x6x6xf32>
  %padded = tensor.pad %first low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %a: index, %b: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x16x6x6xf32> to tensor<1x16x8x8xf32>
  %second = linalg.conv_2d_nchw_fchw ins(%padded, %v : tensor<1x16x8x8xf32>, tensor<16x16x3x3xf32>)
      outs(%first : tensor<1x16x6x6xf32>) -> tensor<1x16x6x6xf32>
  %merged = tensor.collapse_shape %second [[0, 1], [2, 3]] : tensor<1x16x6x6xf32> into tensor<16x36xf32>
  %y = linalg.matmul ins(%w, %merged : tensor<16x16xf32>, tensor<16x36xf32>)
      outs(%flat : tensor<16x36xf32>) -> tensor<16x36xf32>
  return %y : tensor<16x36xf32>
}

// -----

// The value of a pad comes from the tensor that lies inside its buffer.
func.func @main(%x: tensor<9x20xf32>) -> (tensor<12x20xf32>, tensor<9x20xf32>) {
  %c2 = arith.constant 2 : index
  %square = arith.mulf %x, %x : tensor<9x20xf32>
  %value = tensor.extract %square[%c2, %c2] : tensor<9x20xf32>
  %padded = tensor.pad %square low[1, 0] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %value : f32
  } : tensor<9x20xf32> to tensor<12x20xf32>
  %y = arith.negf %padded : tensor<12x20xf32>
  %z = arith.maximumf %square, %x : tensor<9x20xf32>
  return %y, %z : tensor<12x20xf32>, tensor<9x20xf32>
}
