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
