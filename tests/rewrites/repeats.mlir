// FP: strict
// FIRES: contraction-of-splat
func.func @main(%x: tensor<4x5xf32>) -> tensor<4x6xf32> {
  %w = arith.constant dense<0.5> : tensor<5x6xf32>
  %zero = arith.constant dense<0.0> : tensor<4x6xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<4x5xf32>, tensor<5x6xf32>) outs(%zero : tensor<4x6xf32>) {
  ^bb0(%p: f32, %q: f32, %sum: f32):
    %product = arith.mulf %p, %q : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}

// -----

// FP: strict
// FIRES: contraction-into-of-splat
func.func @main(%x: tensor<4x5xf32>, %init: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %w = arith.constant dense<0.5> : tensor<5x6xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<4x5xf32>, tensor<5x6xf32>) outs(%init : tensor<4x6xf32>) {
  ^bb0(%p: f32, %q: f32, %sum: f32):
    %product = arith.mulf %p, %q : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}

// -----

// The left operand is the same in each row, and the right one has no rows.
// FP: strict
// FIRES: contraction-of-repeats
func.func @main(%x: tensor<5xf32>, %w: tensor<5x6xf32>) -> tensor<4x6xf32> {
  %zero = arith.constant dense<0.0> : tensor<4x6xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<5xf32>, tensor<5x6xf32>) outs(%zero : tensor<4x6xf32>) {
  ^bb0(%p: f32, %q: f32, %sum: f32):
    %product = arith.mulf %p, %q : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}

// -----

// FP: strict
// FIRES: contraction-into-of-repeats
func.func @main(%x: tensor<5xf32>, %w: tensor<5x6xf32>, %init: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<5xf32>, tensor<5x6xf32>) outs(%init : tensor<4x6xf32>) {
  ^bb0(%p: f32, %q: f32, %sum: f32):
    %product = arith.mulf %p, %q : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}

// -----

// A slice repeats nothing.
// FP: strict
// NEVER: contraction-of-splat
// NEVER: contraction-into-of-splat
// NEVER: contraction-of-repeats
// NEVER: contraction-into-of-repeats
func.func @main(%x: tensor<8x5xf32>, %w: tensor<5x6xf32>, %init: tensor<4x6xf32>) -> (tensor<4x6xf32>, tensor<4x6xf32>) {
  %zero = arith.constant dense<0.0> : tensor<4x6xf32>
  %rows = tensor.extract_slice %x[1, 0] [4, 5] [1, 1] : tensor<8x5xf32> to tensor<4x5xf32>
  %a = linalg.matmul ins(%rows, %w : tensor<4x5xf32>, tensor<5x6xf32>) outs(%zero : tensor<4x6xf32>) -> tensor<4x6xf32>
  %b = linalg.matmul ins(%rows, %w : tensor<4x5xf32>, tensor<5x6xf32>) outs(%init : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %a, %b : tensor<4x6xf32>, tensor<4x6xf32>
}

// -----

// Nor does a transpose, which the contraction takes in by another rule.
// FP: strict
// USES: contraction-of-view
// NEVER: contraction-of-repeats
func.func @main(%x: tensor<5x4xf32>, %w: tensor<5x6xf32>) -> tensor<4x6xf32> {
  %zero = arith.constant dense<0.0> : tensor<4x6xf32>
  %t_out = tensor.empty() : tensor<4x5xf32>
  %t = linalg.transpose ins(%x : tensor<5x4xf32>) outs(%t_out : tensor<4x5xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%t, %w : tensor<4x5xf32>, tensor<5x6xf32>) outs(%zero : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}
