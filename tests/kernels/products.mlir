// Every edge of a tile, in all three loops.
// SIZES: 0 1 5 6 7 8 9 15 16 17 47 48 49 65
// KERNEL: _product
func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

// A sum too long for the cache is cut into blocks, and still runs in order.
// FP: strict
// KERNEL: _product
func.func @main(%a: tensor<7x4100xf32>, %b: tensor<4100x35xf32>, %c: tensor<7x35xf32>) -> tensor<7x35xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<7x4100xf32>, tensor<4100x35xf32>) outs(%c : tensor<7x35xf32>) -> tensor<7x35xf32>
  return %y : tensor<7x35xf32>
}

// -----

// Weights are folded and packed once, and the rows are dynamic.
// SIZES: 1 13
// KERNEL: memref.prefetch
// KERNEL: _prepared
func.func @main(%x: tensor<?x24xf32>, %c: tensor<?x150xf32>) -> tensor<?x150xf32> {
  %w = tensor.generate {
  ^bb0(%k: index, %n: index):
    %i = affine.apply affine_map<(k, n) -> ((k * 7 + n * 3) mod 11)>(%k, %n)
    %int = arith.index_cast %i : index to i32
    %weight = arith.sitofp %int : i32 to f32
    tensor.yield %weight : f32
  } : tensor<24x150xf32>
  %y = linalg.matmul ins(%x, %w : tensor<?x24xf32>, tensor<24x150xf32>) outs(%c : tensor<?x150xf32>) -> tensor<?x150xf32>
  %z = math.tanh %y : tensor<?x150xf32>
  return %z : tensor<?x150xf32>
}

// -----

// Narrow integers, doubles and halves.
// FP: strict
func.func @main(%a: tensor<9x20xi8>, %b: tensor<20x37xi8>, %c: tensor<9x37xi32>,
                %d: tensor<13x13xf64>, %h: tensor<18x18xf16>)
    -> (tensor<9x37xi32>, tensor<13x13xf64>, tensor<18x18xf16>) {
  %x = linalg.matmul ins(%a, %b : tensor<9x20xi8>, tensor<20x37xi8>) outs(%c : tensor<9x37xi32>) -> tensor<9x37xi32>
  %y = linalg.matmul ins(%d, %d : tensor<13x13xf64>, tensor<13x13xf64>) outs(%d : tensor<13x13xf64>) -> tensor<13x13xf64>
  %z = linalg.matmul ins(%h, %h : tensor<18x18xf16>, tensor<18x18xf16>) outs(%h : tensor<18x18xf16>) -> tensor<18x18xf16>
  return %x, %y, %z : tensor<9x37xi32>, tensor<13x13xf64>, tensor<18x18xf16>
}

// -----

// A padded, strided convolution, then a pooling and a depthwise convolution in its layout.
// KERNEL: _product
func.func @main(%x: tensor<1x3x15x15xf32>, %w: tensor<20x3x3x3xf32>, %init: tensor<1x20x8x8xf32>,
                %pooled_init: tensor<1x20x7x7xf32>, %taps: tensor<20x3x3xf32>, %last: tensor<1x20x5x5xf32>)
    -> tensor<1x20x5x5xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x3x15x15xf32> to tensor<1x3x17x17xf32>
  %y = linalg.conv_2d_nchw_fchw {strides = dense<2> : vector<2xi64>}
      ins(%padded, %w : tensor<1x3x17x17xf32>, tensor<20x3x3x3xf32>)
      outs(%init : tensor<1x20x8x8xf32>) -> tensor<1x20x8x8xf32>
  %window = tensor.empty() : tensor<2x2xf32>
  %pooled = linalg.pooling_nchw_max ins(%y, %window : tensor<1x20x8x8xf32>, tensor<2x2xf32>)
      outs(%pooled_init : tensor<1x20x7x7xf32>) -> tensor<1x20x7x7xf32>
  %z = linalg.depthwise_conv_2d_nchw_chw ins(%pooled, %taps : tensor<1x20x7x7xf32>, tensor<20x3x3xf32>)
      outs(%last : tensor<1x20x5x5xf32>) -> tensor<1x20x5x5xf32>
  return %z : tensor<1x20x5x5xf32>
}

// -----

// Columns that are read in place end with a panel that overlaps the one before.
// FP: strict
// KERNEL: _product
// KERNEL: arith.maxsi
func.func @main(%a: tensor<12x9xf32>, %b: tensor<9x203xf32>, %c: tensor<12x203xf32>) -> tensor<12x203xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<12x9xf32>, tensor<9x203xf32>) outs(%c : tensor<12x203xf32>) -> tensor<12x203xf32>
  return %y : tensor<12x203xf32>
}

// -----

// A few rows read a large operand once, across all its panels, of which the last overlaps.
// FP: strict
func.func @main(%a: tensor<1x1101xf32>, %b: tensor<1101x300xf32>, %c: tensor<1x300xf32>) -> tensor<1x300xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<1x1101xf32>, tensor<1101x300xf32>) outs(%c : tensor<1x300xf32>) -> tensor<1x300xf32>
  return %y : tensor<1x300xf32>
}

// -----

// Weights are turned to lie along the channels, and strided windows load whole rows and pick.
// FP: strict
// SIZES: 1 5 17
// KERNEL: vector.shuffle
func.func @main(%x: tensor<1x9x9x19xf32>, %taps: tensor<19x5x5xf32>, %init: tensor<1x5x5x19xf32>,
                %y: tensor<1x2x35x51xf32>, %pooled: tensor<1x2x?x?xf32>)
    -> (tensor<1x5x5x19xf32>, tensor<1x2x?x?xf32>) {
  %empty = tensor.empty() : tensor<5x5x19xf32>
  %turned = linalg.transpose ins(%taps : tensor<19x5x5xf32>) outs(%empty : tensor<5x5x19xf32>) permutation = [1, 2, 0]
  %z = linalg.depthwise_conv_2d_nhwc_hwc ins(%x, %turned : tensor<1x9x9x19xf32>, tensor<5x5x19xf32>)
      outs(%init : tensor<1x5x5x19xf32>) -> tensor<1x5x5x19xf32>
  %window = tensor.empty() : tensor<3x3xf32>
  %most = linalg.pooling_nchw_max {strides = dense<[2, 3]> : vector<2xi64>}
      ins(%y, %window : tensor<1x2x35x51xf32>, tensor<3x3xf32>) outs(%pooled : tensor<1x2x?x?xf32>) -> tensor<1x2x?x?xf32>
  return %z, %most : tensor<1x5x5x19xf32>, tensor<1x2x?x?xf32>
}
