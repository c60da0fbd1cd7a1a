// FP: strict
// FORBID: tensor.pad
// HAS: linalg.fill
// HAS: tensor.insert_slice
func.func @main(%x: tensor<4xf32>) -> tensor<7xf32> {
  %zero = arith.constant 0.0 : f32
  %p = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<4xf32> to tensor<7xf32>
  return %p : tensor<7xf32>
}

// -----

// Even a pad that asks to stay goes.
// FP: strict
// FORBID: tensor.pad
// HAS: tensor.insert_slice
func.func @main(%x: tensor<4xf32>) -> tensor<7xf32> {
  %zero = arith.constant 0.0 : f32
  %p = tensor.pad %x nofold low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<4xf32> to tensor<7xf32>
  return %p : tensor<7xf32>
}

// -----

// FORBID: linalg.softmax
// HAS: arith.maximumf
// HAS: math.exp
// HAS: arith.divf
func.func @main(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %s_out = tensor.empty() : tensor<4x6xf32>
  %s = linalg.softmax dimension(1) ins(%x : tensor<4x6xf32>) outs(%s_out : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %s : tensor<4x6xf32>
}

// -----

// FORBID: linalg.softmax
// FORBID: linalg.generic
// HAS: linalg.reduce
// HAS: linalg.broadcast
// HAS: linalg.exp
// HAS: linalg.div
func.func @main(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %s_out = tensor.empty() : tensor<4x6xf32>
  %s = linalg.softmax dimension(1) ins(%x : tensor<4x6xf32>) outs(%s_out : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %s : tensor<4x6xf32>
}

// -----

// An op with no named form works on whole tensors.
// FORBID: linalg.generic
// HAS: math.sin
// HAS: linalg.mul
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %s = math.sin %x : tensor<?xf32>
  %r = arith.mulf %s, %x : tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// FP: strict
// FORBID: linalg.transpose
// HAS: linalg.generic
func.func @main(%x: tensor<4x6xf32>) -> tensor<6x4xf32> {
  %t_out = tensor.empty() : tensor<6x4xf32>
  %t = linalg.transpose ins(%x : tensor<4x6xf32>) outs(%t_out : tensor<6x4xf32>) permutation = [1, 0]
  return %t : tensor<6x4xf32>
}

// -----

// FP: strict
// FORBID: linalg.matmul
// HAS: linalg.generic
func.func @main(%x: tensor<4x5xf32>, %w: tensor<5x6xf32>, %init: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %r = linalg.matmul ins(%x, %w : tensor<4x5xf32>, tensor<5x6xf32>) outs(%init : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}
