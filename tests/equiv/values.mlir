// A named op and its generic.
// VERDICT: equal
// FP: strict
// USES: recognize-contraction-into
func.func @main(%x: tensor<?x?xf32>, %w: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%x, %w : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// =====
func.func @main(%x: tensor<?x?xf32>, %w: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) {
  ^bb0(%p: f32, %q: f32, %sum: f32):
    %product = arith.mulf %p, %q : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// -----

// Arguments are matched by position, not by name.
// VERDICT: different
func.func @main(%a: f32, %b: f32) -> f32 {
  %r = arith.subf %a, %b : f32
  return %r : f32
}
// =====
func.func @main(%b: f32, %a: f32) -> f32 {
  %r = arith.subf %a, %b : f32
  return %r : f32
}

// -----

// Adding zero changes only the sign of a zero.
// VERDICT: equal
func.func @main(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = arith.addf %x, %zero : f32
  return %r : f32
}
// =====
func.func @main(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = arith.addf %x, %zero : f32
  return %x : f32
}

// -----

// In strict mode that is a change.
// VERDICT: different
// FP: strict
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %zero = arith.constant dense<0.0> : tensor<64xf32>
  %r = arith.addf %x, %zero : tensor<64xf32>
  return %r : tensor<64xf32>
}
// =====
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %zero = arith.constant dense<0.0> : tensor<64xf32>
  %r = arith.addf %x, %zero : tensor<64xf32>
  return %x : tensor<64xf32>
}

// -----

// Each is the first constant of its file.
// VERDICT: different
func.func @main() -> tensor<2xi32> {
  %c = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %c : tensor<2xi32>
}
// =====
func.func @main() -> tensor<2xi32> {
  %c = arith.constant dense<[1, 3]> : tensor<2xi32>
  return %c : tensor<2xi32>
}

// -----

// Constants that are left out may hold anything.
// VERDICT: unknown
func.func @main() -> tensor<4xf32> {
  %c = arith.constant dense_resource<__elided__> : tensor<4xf32>
  return %c : tensor<4xf32>
}
// =====
func.func @main() -> tensor<4xf32> {
  %c = arith.constant dense_resource<__elided__> : tensor<4xf32>
  return %c : tensor<4xf32>
}

// -----

// The interpreter reads zeros from a tensor.empty, but nothing promises them.
// VERDICT: unknown
func.func @main() -> tensor<4xf32> {
  %r = tensor.empty() : tensor<4xf32>
  return %r : tensor<4xf32>
}
// =====
func.func @main() -> tensor<4xf32> {
  %r = arith.constant dense<0.0> : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// Only sizes that are not all alike tell these apart.
// VERDICT: different
func.func @main(%x: tensor<?x?xf32>) -> index {
  %axis = arith.constant 0 : index
  %size = tensor.dim %x, %axis : tensor<?x?xf32>
  return %size : index
}
// =====
func.func @main(%x: tensor<?x?xf32>) -> index {
  %axis = arith.constant 1 : index
  %size = tensor.dim %x, %axis : tensor<?x?xf32>
  return %size : index
}

// -----

// The same elements, as a row and as a column.
// VERDICT: different
func.func @main(%x: tensor<4xf32>) -> tensor<?x?xf32> {
  %e = tensor.expand_shape %x [[0, 1]] output_shape [1, 4] : tensor<4xf32> into tensor<1x4xf32>
  %r = tensor.cast %e : tensor<1x4xf32> to tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// =====
func.func @main(%x: tensor<4xf32>) -> tensor<?x?xf32> {
  %e = tensor.expand_shape %x [[0, 1]] output_shape [4, 1] : tensor<4xf32> into tensor<4x1xf32>
  %r = tensor.cast %e : tensor<4x1xf32> to tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// -----

// The signatures differ, though only in an argument that is not used.
// VERDICT: different
func.func @main(%x: f32, %unused: f32) -> f32 {
  return %x : f32
}
// =====
func.func @main(%x: f32, %unused: f64) -> f32 {
  return %x : f32
}

// -----

// No input is valid for both.
// VERDICT: unknown
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %fixed = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
  %r = tensor.cast %fixed : tensor<4xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
// =====
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %fixed = tensor.cast %x : tensor<?xf32> to tensor<5xf32>
  %r = tensor.cast %fixed : tensor<5xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// Sizes that come from data are matched by their values, in any order.
// VERDICT: equal
func.func @main(%m: index, %n: index, %v: f32) -> tensor<?x?xf32> {
  %size = arith.addi %m, %n : index
  %r = tensor.splat %v[%size, %n] : tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// =====
func.func @main(%m: index, %n: index, %v: f32) -> tensor<?x?xf32> {
  %size = arith.addi %n, %m : index
  %r = tensor.splat %v[%size, %n] : tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// -----

// They are not matched by their order.
// VERDICT: different
func.func @main(%m: index, %n: index, %v: f32) -> tensor<?xf32> {
  %r = tensor.splat %v[%m] : tensor<?xf32>
  return %r : tensor<?xf32>
}
// =====
func.func @main(%m: index, %n: index, %v: f32) -> tensor<?xf32> {
  %r = tensor.splat %v[%n] : tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// The index along a merged axis is rebuilt from the loops that it was split into.
// VERDICT: equal
func.func @main() -> tensor<6xindex> {
  %r = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<6xindex>
  return %r : tensor<6xindex>
}
// =====
func.func @main() -> tensor<6xindex> {
  %g = tensor.generate {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> (i * 3 + j)>(%i, %j)
    tensor.yield %k : index
  } : tensor<2x3xindex>
  %r = tensor.collapse_shape %g [[0, 1]] : tensor<2x3xindex> into tensor<6xindex>
  return %r : tensor<6xindex>
}
