// FP: strict
// FIRES: pad-to-insert-slice
// HAS: tensor.pad
func.func @main(%x: tensor<4x6xf32>, %v: f32) -> tensor<7x9xf32> {
  %y = tensor.pad %x low[1, 0] high[2, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<4x6xf32> to tensor<7x9xf32>
  return %y : tensor<7x9xf32>
}

// -----

// Dynamic sizes take the same path.
// FP: strict
// FIRES: pad-to-insert-slice
func.func @main(%x: tensor<?x6xf32>, %v: f32) -> tensor<?x9xf32> {
  %y = tensor.pad %x low[1, 0] high[2, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<?x6xf32> to tensor<?x9xf32>
  return %y : tensor<?x9xf32>
}

// -----

// FP: strict
// USES: pad-of-pad
// HAS: low[3] high[4]
func.func @main(%x: tensor<4xf32>, %v: f32) -> tensor<11xf32> {
  %y = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<6xf32>
  %z = tensor.pad %y low[2] high[3] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<6xf32> to tensor<11xf32>
  return %z : tensor<11xf32>
}

// -----

// The values differ.
// NEVER: pad-of-pad
func.func @main(%x: tensor<4xf32>, %v: f32, %w: f32) -> tensor<11xf32> {
  %y = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<6xf32>
  %z = tensor.pad %y low[2] high[3] {
  ^bb0(%i: index):
    tensor.yield %w : f32
  } : tensor<6xf32> to tensor<11xf32>
  return %z : tensor<11xf32>
}

// -----

// Two pads meet once one has passed the collapse.
// FP: strict
// FIRES: pad-of-reshape
// FIRES: reshape-of-pad
// USES: pad-of-pad
// HAS: low[3, 0
func.func @main(%x: tensor<4x2x3xf32>, %v: f32) -> tensor<7x6xf32> {
  %y = tensor.pad %x low[1, 0, 0] high[0, 0, 0] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %v : f32
  } : tensor<4x2x3xf32> to tensor<5x2x3xf32>
  %flat = tensor.collapse_shape %y [[0], [1, 2]] : tensor<5x2x3xf32> into tensor<5x6xf32>
  %z = tensor.pad %flat low[2, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<5x6xf32> to tensor<7x6xf32>
  return %z : tensor<7x6xf32>
}

// -----

// The same through an expand.
// FP: strict
// FIRES: pad-of-reshape
// FIRES: reshape-of-pad
// USES: pad-of-pad
func.func @main(%x: tensor<4x6xf32>, %v: f32) -> tensor<7x2x3xf32> {
  %y = tensor.pad %x low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<4x6xf32> to tensor<5x6xf32>
  %split = tensor.expand_shape %y [[0], [1, 2]] output_shape [5, 2, 3] : tensor<5x6xf32> into tensor<5x2x3xf32>
  %z = tensor.pad %split low[2, 0, 0] high[0, 0, 0] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %v : f32
  } : tensor<5x2x3xf32> to tensor<7x2x3xf32>
  return %z : tensor<7x2x3xf32>
}

// -----

// Merged axes are padded, before the collapse and after it.
// NEVER: pad-of-reshape
// NEVER: reshape-of-pad
func.func @main(%x: tensor<4x2x3xf32>, %v: f32) -> tensor<4x12xf32> {
  %y = tensor.pad %x low[0, 0, 0] high[0, 0, 1] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %v : f32
  } : tensor<4x2x3xf32> to tensor<4x2x4xf32>
  %flat = tensor.collapse_shape %y [[0], [1, 2]] : tensor<4x2x4xf32> into tensor<4x8xf32>
  %z = tensor.pad %flat low[0, 0] high[0, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<4x8xf32> to tensor<4x12xf32>
  return %z : tensor<4x12xf32>
}

// -----

// FP: strict
// USES: view-inside-pad
// LACKS: tensor.pad
func.func @main(%x: tensor<8xf32>, %v: f32) -> tensor<7xf32> {
  %y = tensor.pad %x low[2] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<8xf32> to tensor<12xf32>
  %z = tensor.extract_slice %y[3] [7] [1] : tensor<12xf32> to tensor<7xf32>
  return %z : tensor<7xf32>
}

// -----

// The slice reaches one element into the border.
// NEVER: view-inside-pad
func.func @main(%x: tensor<8xf32>, %v: f32) -> tensor<8xf32> {
  %y = tensor.pad %x low[2] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<8xf32> to tensor<12xf32>
  %z = tensor.extract_slice %y[3] [8] [1] : tensor<12xf32> to tensor<8xf32>
  return %z : tensor<8xf32>
}

// -----

// FP: strict
// USES: view-inside-border
// LACKS: tensor.pad
func.func @main(%x: tensor<6x9xf32>, %v: f32) -> tensor<2x5xf32> {
  %padded = tensor.pad %x low[2, 1] high[3, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<6x9xf32> to tensor<11x14xf32>
  %slice = tensor.extract_slice %padded[8, 3] [2, 5] [1, 1] : tensor<11x14xf32> to tensor<2x5xf32>
  return %slice : tensor<2x5xf32>
}

// -----

// The slice holds one row of the source.
// FP: strict
// FIRES: view-across-pad
// NEVER: view-inside-border
func.func @main(%x: tensor<6x9xf32>, %v: f32) -> tensor<2x5xf32> {
  %padded = tensor.pad %x low[2, 1] high[3, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<6x9xf32> to tensor<11x14xf32>
  %slice = tensor.extract_slice %padded[7, 3] [2, 5] [1, 1] : tensor<11x14xf32> to tensor<2x5xf32>
  return %slice : tensor<2x5xf32>
}

// -----

// FP: strict
// USES: view-across-pad
// HAS: [0, 5] [4, 4]
// HAS: low[1, 0] high[0, 3]
func.func @main(%x: tensor<6x9xf32>, %v: f32) -> tensor<5x7xf32> {
  %padded = tensor.pad %x low[2, 1] high[3, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<6x9xf32> to tensor<11x14xf32>
  %slice = tensor.extract_slice %padded[1, 6] [5, 7] [1, 1] : tensor<11x14xf32> to tensor<5x7xf32>
  return %slice : tensor<5x7xf32>
}

// -----

// A stride steps over both edges.
// FP: strict
// USES: view-across-pad
// HAS: low[1, 1] high[1, 1]
func.func @main(%x: tensor<6x9xf32>, %v: f32) -> tensor<4x5xf32> {
  %padded = tensor.pad %x low[2, 1] high[3, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<6x9xf32> to tensor<11x14xf32>
  %slice = tensor.extract_slice %padded[1, 0] [4, 5] [3, 3] : tensor<11x14xf32> to tensor<4x5xf32>
  return %slice : tensor<4x5xf32>
}

// -----

// Where the slice lies is known only at run time: in the border, across an edge or inside.
// FP: strict
// FIRES: view-across-pad
func.func @main(%x: tensor<6x9xf32>, %v: f32, %at: index) -> tensor<2x14xf32> {
  %padded = tensor.pad %x low[2, 1] high[3, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<6x9xf32> to tensor<11x14xf32>
  %c = arith.constant 10 : index
  %offset = arith.remui %at, %c : index
  %slice = tensor.extract_slice %padded[%offset, 0] [2, 14] [1, 1] : tensor<11x14xf32> to tensor<2x14xf32>
  return %slice : tensor<2x14xf32>
}

// -----

// The size of the source is known only at run time.
// FP: strict
// FIRES: view-across-pad
func.func @main(%x: tensor<?x9xf32>, %v: f32) -> tensor<3x4xf32> {
  %padded = tensor.pad %x low[2, 1] high[3, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<?x9xf32> to tensor<?x14xf32>
  %slice = tensor.extract_slice %padded[1, 0] [3, 4] [1, 1] : tensor<?x14xf32> to tensor<3x4xf32>
  return %slice : tensor<3x4xf32>
}

// -----

// A broadcast would only make the pad larger.
// NEVER: view-across-pad
func.func @main(%x: tensor<6x9xf32>, %v: f32) -> tensor<3x11x14xf32> {
  %padded = tensor.pad %x low[2, 1] high[3, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<6x9xf32> to tensor<11x14xf32>
  %empty = tensor.empty() : tensor<3x11x14xf32>
  %repeated = linalg.broadcast ins(%padded : tensor<11x14xf32>) outs(%empty : tensor<3x11x14xf32>) dimensions = [0]
  return %repeated : tensor<3x11x14xf32>
}

// -----

// FP: strict
// USES: insert-slice-to-pad
// HAS: low[1, 2] high[2, 1]
func.func @main(%x: tensor<2x3xf32>, %v: f32) -> tensor<5x6xf32> {
  %fill = tensor.splat %v : tensor<5x6xf32>
  %inserted = tensor.insert_slice %x into %fill[1, 2] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<5x6xf32>
  return %inserted : tensor<5x6xf32>
}

// -----

// FP: strict
// USES: insert-slice-to-constant-pad
// HAS: low[1, 2] high[2, 1]
func.func @main(%x: tensor<2x3xf32>) -> tensor<5x6xf32> {
  %c = arith.constant dense<2.0> : tensor<5x6xf32>
  %inserted = tensor.insert_slice %x into %c[1, 2] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<5x6xf32>
  return %inserted : tensor<5x6xf32>
}

// -----

// A stride leaves gaps that no pad has.
// NEVER: insert-slice-to-constant-pad
func.func @main(%x: tensor<2x3xf32>) -> tensor<5x6xf32> {
  %c = arith.constant dense<2.0> : tensor<5x6xf32>
  %inserted = tensor.insert_slice %x into %c[1, 0] [2, 3] [1, 2] : tensor<2x3xf32> into tensor<5x6xf32>
  return %inserted : tensor<5x6xf32>
}

// -----

// The destination is a broadcast, but no fill.
// NEVER: insert-slice-to-pad
// NEVER: insert-slice-to-constant-pad
func.func @main(%x: tensor<2x3xf32>, %y: tensor<6xf32>) -> tensor<5x6xf32> {
  %empty = tensor.empty() : tensor<5x6xf32>
  %repeated = linalg.broadcast ins(%y : tensor<6xf32>) outs(%empty : tensor<5x6xf32>) dimensions = [0]
  %inserted = tensor.insert_slice %x into %repeated[1, 2] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<5x6xf32>
  return %inserted : tensor<5x6xf32>
}

// -----

// A pad of a fill is a fill.
// FP: strict
// USES: fill-into-fill
// LACKS: tensor.pad
func.func @main(%v: f32) -> tensor<6xf32> {
  %fill = tensor.splat %v : tensor<3xf32>
  %padded = tensor.pad %fill low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<3xf32> to tensor<6xf32>
  return %padded : tensor<6xf32>
}

// -----

// FP: strict
// USES: splat-into-splat
// LACKS: tensor.pad
func.func @main() -> tensor<6xf32> {
  %c = arith.constant dense<2.0> : tensor<3xf32>
  %c2 = arith.constant 2.0 : f32
  %padded = tensor.pad %c low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %c2 : f32
  } : tensor<3xf32> to tensor<6xf32>
  return %padded : tensor<6xf32>
}

// -----

// The zeros differ in sign.
// NEVER: splat-into-splat
func.func @main() -> tensor<6xf32> {
  %c = arith.constant dense<0.0> : tensor<3xf32>
  %c2 = arith.constant -0.0 : f32
  %padded = tensor.pad %c low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %c2 : f32
  } : tensor<3xf32> to tensor<6xf32>
  return %padded : tensor<6xf32>
}

// -----

// insert_slice(pad(x), fill) = insert_slice(x, fill), at any offset.
// FP: strict
// USES: insert-of-pad
// USES: fill-into-fill
// LACKS: tensor.pad
func.func @main(%v: f32, %x: tensor<3xf32>, %at: index) -> tensor<12xf32> {
  %padded = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<3xf32> to tensor<6xf32>
  %fill = tensor.splat %v : tensor<12xf32>
  %c = arith.constant 6 : index
  %offset = arith.remui %at, %c : index
  %inserted = tensor.insert_slice %padded into %fill[%offset] [6] [1] : tensor<6xf32> into tensor<12xf32>
  return %inserted : tensor<12xf32>
}

// -----

// FP: strict
// USES: fill-beside-insert
func.func @main(%v: f32, %x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<12xf32> {
  %padded = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<3xf32> to tensor<6xf32>
  %fill = tensor.splat %v : tensor<12xf32>
  %inserted = tensor.insert_slice %y into %fill[0] [3] [1] : tensor<3xf32> into tensor<12xf32>
  %inserted2 = tensor.insert_slice %padded into %inserted[5] [6] [1] : tensor<6xf32> into tensor<12xf32>
  return %inserted2 : tensor<12xf32>
}

// -----

// FP: strict
// USES: splat-beside-insert
func.func @main(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<12xf32> {
  %c = arith.constant 2.0 : f32
  %padded = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %c : f32
  } : tensor<3xf32> to tensor<6xf32>
  %fill = tensor.splat %c : tensor<12xf32>
  %inserted = tensor.insert_slice %y into %fill[0] [3] [1] : tensor<3xf32> into tensor<12xf32>
  %inserted2 = tensor.insert_slice %padded into %inserted[5] [6] [1] : tensor<6xf32> into tensor<12xf32>
  return %inserted2 : tensor<12xf32>
}

// -----

// The border covers the end of the earlier insert.
// NEVER: fill-beside-insert
func.func @main(%v: f32, %x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<12xf32> {
  %padded = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<3xf32> to tensor<6xf32>
  %fill = tensor.splat %v : tensor<12xf32>
  %inserted = tensor.insert_slice %y into %fill[0] [3] [1] : tensor<3xf32> into tensor<12xf32>
  %inserted2 = tensor.insert_slice %padded into %inserted[2] [6] [1] : tensor<6xf32> into tensor<12xf32>
  return %inserted2 : tensor<12xf32>
}

// -----

// The border covers the end of the earlier insert.
// NEVER: splat-beside-insert
func.func @main(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<12xf32> {
  %c = arith.constant 2.0 : f32
  %padded = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %c : f32
  } : tensor<3xf32> to tensor<6xf32>
  %fill = tensor.splat %c : tensor<12xf32>
  %inserted = tensor.insert_slice %y into %fill[0] [3] [1] : tensor<3xf32> into tensor<12xf32>
  %inserted2 = tensor.insert_slice %padded into %inserted[2] [6] [1] : tensor<6xf32> into tensor<12xf32>
  return %inserted2 : tensor<12xf32>
}

// -----

// The border differs from the fill.
// NEVER: splat-beside-insert
func.func @main(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<12xf32> {
  %c = arith.constant 2.0 : f32
  %padded = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %c : f32
  } : tensor<3xf32> to tensor<6xf32>
  %c2 = arith.constant dense<3.0> : tensor<12xf32>
  %inserted = tensor.insert_slice %y into %c2[0] [3] [1] : tensor<3xf32> into tensor<12xf32>
  %inserted2 = tensor.insert_slice %padded into %inserted[5] [6] [1] : tensor<6xf32> into tensor<12xf32>
  return %inserted2 : tensor<12xf32>
}

// -----

// The destination is no fill.
// NEVER: fill-into-fill
func.func @main(%v: f32, %y: tensor<12xf32>) -> tensor<8xf32> {
  %slice = tensor.extract_slice %y[0] [3] [1] : tensor<12xf32> to tensor<3xf32>
  %slice2 = tensor.extract_slice %y[1] [8] [1] : tensor<12xf32> to tensor<8xf32>
  %inserted = tensor.insert_slice %slice into %slice2[2] [3] [1] : tensor<3xf32> into tensor<8xf32>
  return %inserted : tensor<8xf32>
}

// -----

// FP: fast
// USES: contraction-of-zero-pad
// HAS: linalg.matmul
// HAS: tensor.pad
func.func @main(%x: tensor<4x6xf32>, %w: tensor<16x8xf32>) -> tensor<16x8xf32> {
  %c = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0] high[12, 10] {
  ^bb0(%i: index, %j: index):
    tensor.yield %c : f32
  } : tensor<4x6xf32> to tensor<16x16xf32>
  %zeros = arith.constant dense<0.0> : tensor<16x8xf32>
  %product = linalg.matmul ins(%padded, %w : tensor<16x16xf32>, tensor<16x8xf32>)
    outs(%zeros : tensor<16x8xf32>) -> tensor<16x8xf32>
  return %product : tensor<16x8xf32>
}

// -----

// Integers have no infinities.
// FP: strict
// USES: contraction-of-zero-pad
func.func @main(%x: tensor<4x6xi32>, %w: tensor<16x8xi32>) -> tensor<16x8xi32> {
  %c = arith.constant 0 : i32
  %padded = tensor.pad %x low[0, 0] high[12, 10] {
  ^bb0(%i: index, %j: index):
    tensor.yield %c : i32
  } : tensor<4x6xi32> to tensor<16x16xi32>
  %zeros = arith.constant dense<0> : tensor<16x8xi32>
  %product = linalg.matmul ins(%padded, %w : tensor<16x16xi32>, tensor<16x8xi32>)
    outs(%zeros : tensor<16x8xi32>) -> tensor<16x8xi32>
  return %product : tensor<16x8xi32>
}

// -----

// Zero times an infinite weight is NaN.
// NEVER: contraction-of-zero-pad
func.func @main(%x: tensor<4x6xf32>, %w: tensor<16x8xf32>) -> tensor<16x8xf32> {
  %c = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0] high[12, 10] {
  ^bb0(%i: index, %j: index):
    tensor.yield %c : f32
  } : tensor<4x6xf32> to tensor<16x16xf32>
  %zeros = arith.constant dense<0.0> : tensor<16x8xf32>
  %product = linalg.matmul ins(%padded, %w : tensor<16x16xf32>, tensor<16x8xf32>)
    outs(%zeros : tensor<16x8xf32>) -> tensor<16x8xf32>
  return %product : tensor<16x8xf32>
}

// -----

// A border of twos counts.
// FP: fast
// NEVER: contraction-of-zero-pad
func.func @main(%x: tensor<4x6xf32>, %w: tensor<16x8xf32>) -> tensor<16x8xf32> {
  %c = arith.constant 2.0 : f32
  %padded = tensor.pad %x low[0, 0] high[12, 10] {
  ^bb0(%i: index, %j: index):
    tensor.yield %c : f32
  } : tensor<4x6xf32> to tensor<16x16xf32>
  %zeros = arith.constant dense<0.0> : tensor<16x8xf32>
  %product = linalg.matmul ins(%padded, %w : tensor<16x16xf32>, tensor<16x8xf32>)
    outs(%zeros : tensor<16x8xf32>) -> tensor<16x8xf32>
  return %product : tensor<16x8xf32>
}

// -----

// The source has a unit axis.
// FP: fast
// NEVER: contraction-of-zero-pad
func.func @main(%x: tensor<1x6xf32>, %w: tensor<16x8xf32>) -> tensor<13x8xf32> {
  %c = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0] high[12, 10] {
  ^bb0(%i: index, %j: index):
    tensor.yield %c : f32
  } : tensor<1x6xf32> to tensor<13x16xf32>
  %zeros = arith.constant dense<0.0> : tensor<13x8xf32>
  %product = linalg.matmul ins(%padded, %w : tensor<13x16xf32>, tensor<16x8xf32>)
    outs(%zeros : tensor<13x8xf32>) -> tensor<13x8xf32>
  return %product : tensor<13x8xf32>
}

// -----

// A convolution absorbs the zeros around its filter.
// FP: fast
// USES: contraction-of-zero-pad
// LACKS: tensor.pad
func.func @main(%x: tensor<1x8x8x2xf32>, %w: tensor<2x2x2x4xf32>) -> tensor<1x5x5x4xf32> {
  %c = arith.constant 0.0 : f32
  %padded = tensor.pad %w low[1, 1, 0, 0] high[1, 1, 0, 0] {
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %c : f32
  } : tensor<2x2x2x4xf32> to tensor<4x4x2x4xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x5x5x4xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %padded : tensor<1x8x8x2xf32>, tensor<4x4x2x4xf32>)
    outs(%zeros : tensor<1x5x5x4xf32>) -> tensor<1x5x5x4xf32>
  return %conv : tensor<1x5x5x4xf32>
}

// -----

// A generic that copies into a fill at shifted indices is a pad.
// FP: strict
// FIRES: insert-slice-to-constant-pad
// LACKS: linalg.generic
func.func @main(%x: tensor<4x4xf32>) -> tensor<6x7xf32> {
  %border = arith.constant dense<2.0> : tensor<6x7xf32>
  %y = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + 1, j + 2)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%x : tensor<4x4xf32>) outs(%border : tensor<6x7xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<6x7xf32>
  return %y : tensor<6x7xf32>
}

// -----

// One that reads its init, with a stride and its loops in the other order, is an insert.
// FP: strict
// HAS: tensor.insert_slice
func.func @main(%x: tensor<4x3xf32>, %init: tensor<7x9xf32>) -> tensor<7x9xf32> {
  %y = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j + 1, i * 2)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%x : tensor<4x3xf32>) outs(%init : tensor<7x9xf32>) {
  ^bb0(%in: f32, %out: f32):
    %difference = arith.subf %in, %out : f32
    linalg.yield %difference : f32
  } -> tensor<7x9xf32>
  return %y : tensor<7x9xf32>
}

// -----

// A diagonal leaves the source along both axes at once.
// NEVER: view-across-pad
func.func @main(%x: tensor<4x4xf32>, %value: f32) -> tensor<7xf32> {
  %padded = tensor.pad %x low[1, 2] high[2, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %value : f32
  } : tensor<4x4xf32> to tensor<7x7xf32>
  %empty = tensor.empty() : tensor<7xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%padded : tensor<7x7xf32>) outs(%empty : tensor<7xf32>) {
  ^bb0(%element: f32, %out: f32):
    linalg.yield %element : f32
  } -> tensor<7xf32>
  return %y : tensor<7xf32>
}
