// FP: strict
// USES: recognize-contraction
// USES: contraction-of-repeats
// HAS: linalg.matmul ins
// LACKS: linalg.generic
func.func @main(%a: tensor<8x12xf32>, %b: tensor<12x16xf32>) -> tensor<8x16xf32> {
  %c_zero = arith.constant dense<0.0> : tensor<8x16xf32>
  %c = linalg.generic {
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                     affine_map<(m, n, k) -> (k, n)>,
                     affine_map<(m, n, k) -> (m, n)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %b : tensor<8x12xf32>, tensor<12x16xf32>) outs(%c_zero : tensor<8x16xf32>) {
  ^bb0(%p: f32, %q: f32, %sum: f32):
    %product = arith.mulf %p, %q : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<8x16xf32>
  return %c : tensor<8x16xf32>
}

// -----

// Square operands, so that only the maps say that B is transposed. The sum is the outer loop.
// FP: strict
// USES: recognize-contraction-into
// USES: contraction-into-of-view
// USES: swap-operands-into
// HAS: linalg.matmul indexing_maps
// LACKS: linalg.generic
func.func @main(%a: tensor<16x16xf32>, %b: tensor<16x16xf32>, %init: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %c = linalg.generic {
    indexing_maps = [affine_map<(k, m, n) -> (m, k)>,
                     affine_map<(k, m, n) -> (n, k)>,
                     affine_map<(k, m, n) -> (m, n)>],
    iterator_types = ["reduction", "parallel", "parallel"]
  } ins(%a, %b : tensor<16x16xf32>, tensor<16x16xf32>) outs(%init : tensor<16x16xf32>) {
  ^bb0(%p: f32, %q: f32, %sum: f32):
    %product = arith.mulf %p, %q : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<16x16xf32>
  return %c : tensor<16x16xf32>
}

// -----

// A batch of products with A transposed, on integers.
// USES: recognize-contraction
// USES: swap-operands
// HAS: linalg.batch_matmul indexing_maps
func.func @main(%a: tensor<3x12x8xi32>, %b: tensor<3x12x16xi32>) -> tensor<3x8x16xi32> {
  %c_zero = arith.constant dense<0> : tensor<3x8x16xi32>
  %c = linalg.generic {
    indexing_maps = [affine_map<(b, m, n, k) -> (b, k, m)>,
                     affine_map<(b, m, n, k) -> (b, k, n)>,
                     affine_map<(b, m, n, k) -> (b, m, n)>],
    iterator_types = ["parallel", "parallel", "parallel", "reduction"]
  } ins(%a, %b : tensor<3x12x8xi32>, tensor<3x12x16xi32>) outs(%c_zero : tensor<3x8x16xi32>) {
  ^bb0(%p: i32, %q: i32, %sum: i32):
    %product = arith.muli %p, %q : i32
    %next = arith.addi %sum, %product : i32
    linalg.yield %next : i32
  } -> tensor<3x8x16xi32>
  return %c : tensor<3x8x16xi32>
}

// -----

// A maximum of products is no contraction.
// NEVER: recognize-contraction
// NEVER: recognize-contraction-into
func.func @main(%a: tensor<8x12xf32>, %b: tensor<12x16xf32>) -> tensor<8x16xf32> {
  %c_zero = arith.constant dense<0.0> : tensor<8x16xf32>
  %c = linalg.generic {
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                     affine_map<(m, n, k) -> (k, n)>,
                     affine_map<(m, n, k) -> (m, n)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %b : tensor<8x12xf32>, tensor<12x16xf32>) outs(%c_zero : tensor<8x16xf32>) {
  ^bb0(%p: f32, %q: f32, %sum: f32):
    %product = arith.mulf %p, %q : f32
    %next = arith.maximumf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<8x16xf32>
  return %c : tensor<8x16xf32>
}

// -----

// (AᵀB)ᵀ needs no transpose at all.
// FP: strict
// USES: view-of-contraction
// LACKS: linalg.transpose
func.func @main(%a: tensor<12x32xf32>, %b: tensor<12x16xf32>) -> tensor<16x32xf32> {
  %at_out = tensor.empty() : tensor<32x12xf32>
  %at = linalg.transpose ins(%a : tensor<12x32xf32>) outs(%at_out : tensor<32x12xf32>) permutation = [1, 0]
  %c_zero = arith.constant dense<0.0> : tensor<32x16xf32>
  %c = linalg.matmul ins(%at, %b : tensor<32x12xf32>, tensor<12x16xf32>) outs(%c_zero : tensor<32x16xf32>) -> tensor<32x16xf32>
  %ct_out = tensor.empty() : tensor<16x32xf32>
  %ct = linalg.transpose ins(%c : tensor<32x16xf32>) outs(%ct_out : tensor<16x32xf32>) permutation = [1, 0]
  return %ct : tensor<16x32xf32>
}

// -----

// FP: strict
// USES: view-of-contraction
// HAS: extract_slice
// HAS: linalg.matmul
func.func @main(%a: tensor<32x12xf32>, %b: tensor<12x48xf32>) -> tensor<4x16xf32> {
  %c_zero = arith.constant dense<0.0> : tensor<32x48xf32>
  %c = linalg.matmul ins(%a, %b : tensor<32x12xf32>, tensor<12x48xf32>) outs(%c_zero : tensor<32x48xf32>) -> tensor<32x48xf32>
  %corner = tensor.extract_slice %c[28, 8] [4, 16] [1, 1] : tensor<32x48xf32> to tensor<4x16xf32>
  return %corner : tensor<4x16xf32>
}

// -----

// USES: regroup-products
// LACKS: 48x48
func.func @main(%a: tensor<48x32xf32>, %b: tensor<32x48xf32>, %c: tensor<48x2xf32>) -> tensor<48x2xf32> {
  %ab_zero = arith.constant dense<0.0> : tensor<48x48xf32>
  %ab = linalg.matmul ins(%a, %b : tensor<48x32xf32>, tensor<32x48xf32>) outs(%ab_zero : tensor<48x48xf32>) -> tensor<48x48xf32>
  %abc_zero = arith.constant dense<0.0> : tensor<48x2xf32>
  %abc = linalg.matmul ins(%ab, %c : tensor<48x48xf32>, tensor<48x2xf32>) outs(%abc_zero : tensor<48x2xf32>) -> tensor<48x2xf32>
  return %abc : tensor<48x2xf32>
}

// -----

// FP: strict
// NEVER: regroup-products
// HAS: 48x48
func.func @main(%a: tensor<48x32xf32>, %b: tensor<32x48xf32>, %c: tensor<48x2xf32>) -> tensor<48x2xf32> {
  %ab_zero = arith.constant dense<0.0> : tensor<48x48xf32>
  %ab = linalg.matmul ins(%a, %b : tensor<48x32xf32>, tensor<32x48xf32>) outs(%ab_zero : tensor<48x48xf32>) -> tensor<48x48xf32>
  %abc_zero = arith.constant dense<0.0> : tensor<48x2xf32>
  %abc = linalg.matmul ins(%ab, %c : tensor<48x48xf32>, tensor<48x2xf32>) outs(%abc_zero : tensor<48x2xf32>) -> tensor<48x2xf32>
  return %abc : tensor<48x2xf32>
}

// -----

// The outer product starts from an init, which is counted once.
// USES: split-init
// USES: regroup-products
// LACKS: 48x48
func.func @main(%a: tensor<48x32xf32>, %b: tensor<32x48xf32>, %c: tensor<48x2xf32>, %init: tensor<48x2xf32>) -> tensor<48x2xf32> {
  %ab_zero = arith.constant dense<0.0> : tensor<48x48xf32>
  %ab = linalg.matmul ins(%a, %b : tensor<48x32xf32>, tensor<32x48xf32>) outs(%ab_zero : tensor<48x48xf32>) -> tensor<48x48xf32>
  %abc = linalg.matmul ins(%ab, %c : tensor<48x48xf32>, tensor<48x2xf32>) outs(%init : tensor<48x2xf32>) -> tensor<48x2xf32>
  return %abc : tensor<48x2xf32>
}

// -----

// USES: factor-products
// HAS: arith.subf
// HAS: linalg.matmul
func.func @main(%a: tensor<32x32xf32>, %b: tensor<32x32xf32>, %c: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %ab_zero = arith.constant dense<0.0> : tensor<32x32xf32>
  %ab = linalg.matmul ins(%a, %b : tensor<32x32xf32>, tensor<32x32xf32>) outs(%ab_zero : tensor<32x32xf32>) -> tensor<32x32xf32>
  %ac_zero = arith.constant dense<0.0> : tensor<32x32xf32>
  %ac = linalg.matmul ins(%a, %c : tensor<32x32xf32>, tensor<32x32xf32>) outs(%ac_zero : tensor<32x32xf32>) -> tensor<32x32xf32>
  %y = arith.subf %ab, %ac : tensor<32x32xf32>
  return %y : tensor<32x32xf32>
}

// -----

// The shared operand is on the left of one product and on the right of the other.
// NEVER: factor-products
func.func @main(%a: tensor<16x16xf32>, %b: tensor<16x16xf32>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %ab_zero = arith.constant dense<0.0> : tensor<16x16xf32>
  %ab = linalg.matmul ins(%a, %b : tensor<16x16xf32>, tensor<16x16xf32>) outs(%ab_zero : tensor<16x16xf32>) -> tensor<16x16xf32>
  %ca_zero = arith.constant dense<0.0> : tensor<16x16xf32>
  %ca = linalg.matmul ins(%c, %a : tensor<16x16xf32>, tensor<16x16xf32>) outs(%ca_zero : tensor<16x16xf32>) -> tensor<16x16xf32>
  %y = arith.addf %ab, %ca : tensor<16x16xf32>
  return %y : tensor<16x16xf32>
}

// -----

// USES: factor-products-past-bias
func.func @main(%a: tensor<32x32xf32>, %b: tensor<32x32xf32>, %c: tensor<32x32xf32>, %x: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %ab_zero = arith.constant dense<0.0> : tensor<32x32xf32>
  %ab = linalg.matmul ins(%a, %b : tensor<32x32xf32>, tensor<32x32xf32>) outs(%ab_zero : tensor<32x32xf32>) -> tensor<32x32xf32>
  %biased = arith.addf %ab, %x : tensor<32x32xf32>
  %ac_zero = arith.constant dense<0.0> : tensor<32x32xf32>
  %ac = linalg.matmul ins(%a, %c : tensor<32x32xf32>, tensor<32x32xf32>) outs(%ac_zero : tensor<32x32xf32>) -> tensor<32x32xf32>
  %y = arith.addf %biased, %ac : tensor<32x32xf32>
  return %y : tensor<32x32xf32>
}

// -----

// Halves have too little range to be regrouped unasked.
// NEVER: regroup-products
func.func @main(%a: tensor<48x32xf16>, %b: tensor<32x48xf16>, %c: tensor<48x2xf16>) -> tensor<48x2xf16> {
  %ab_zero = arith.constant dense<0.0> : tensor<48x48xf16>
  %ab = linalg.matmul ins(%a, %b : tensor<48x32xf16>, tensor<32x48xf16>) outs(%ab_zero : tensor<48x48xf16>) -> tensor<48x48xf16>
  %abc_zero = arith.constant dense<0.0> : tensor<48x2xf16>
  %abc = linalg.matmul ins(%ab, %c : tensor<48x48xf16>, tensor<48x2xf16>) outs(%abc_zero : tensor<48x2xf16>) -> tensor<48x2xf16>
  return %abc : tensor<48x2xf16>
}

// -----

// FP: strict
// USES: contraction-before-broadcast
// HAS: linalg.broadcast
func.func @main(%x: tensor<32xf32>, %w: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %empty = tensor.empty() : tensor<32x32xf32>
  %repeated = linalg.broadcast ins(%x : tensor<32xf32>) outs(%empty : tensor<32x32xf32>) dimensions = [0]
  %zeros = arith.constant dense<0.0> : tensor<32x32xf32>
  %product = linalg.matmul ins(%repeated, %w : tensor<32x32xf32>, tensor<32x32xf32>)
    outs(%zeros : tensor<32x32xf32>) -> tensor<32x32xf32>
  return %product : tensor<32x32xf32>
}

// -----

// The broadcast runs along the sum.
// NEVER: contraction-before-broadcast
func.func @main(%x: tensor<8xf32>, %w: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %empty = tensor.empty() : tensor<8x8xf32>
  %repeated = linalg.broadcast ins(%x : tensor<8xf32>) outs(%empty : tensor<8x8xf32>) dimensions = [1]
  %zeros = arith.constant dense<0.0> : tensor<8x8xf32>
  %product = linalg.matmul ins(%repeated, %w : tensor<8x8xf32>, tensor<8x8xf32>)
    outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %product : tensor<8x8xf32>
}

// -----

// A batch that shares its weights is more rows.
// FP: strict
// USES: fold-loops
// HAS: tensor.collapse_shape
// HAS: linalg.matmul
func.func @main(%x: tensor<4x16x32xf32>, %w: tensor<32x32xf32>) -> tensor<4x16x32xf32> {
  %empty = tensor.empty() : tensor<4x32x32xf32>
  %repeated = linalg.broadcast ins(%w : tensor<32x32xf32>) outs(%empty : tensor<4x32x32xf32>) dimensions = [0]
  %zeros = arith.constant dense<0.0> : tensor<4x16x32xf32>
  %product = linalg.batch_matmul ins(%x, %repeated : tensor<4x16x32xf32>, tensor<4x32x32xf32>)
    outs(%zeros : tensor<4x16x32xf32>) -> tensor<4x16x32xf32>
  return %product : tensor<4x16x32xf32>
}

// -----

// FP: strict
// FIRES: fold-loops
func.func @main(%x: tensor<?x16x32xf32>, %w: tensor<32x8xf32>) -> tensor<?x16x8xf32> {
  %c = arith.constant 0 : index
  %n = tensor.dim %x, %c : tensor<?x16x32xf32>
  %empty = tensor.empty(%n) : tensor<?x32x8xf32>
  %repeated = linalg.broadcast ins(%w : tensor<32x8xf32>) outs(%empty : tensor<?x32x8xf32>) dimensions = [0]
  %c2 = arith.constant 0.0 : f32
  %c3 = arith.constant 0 : index
  %n2 = tensor.dim %x, %c3 : tensor<?x16x32xf32>
  %zeros = tensor.splat %c2[%n2] : tensor<?x16x8xf32>
  %product = linalg.batch_matmul ins(%x, %repeated : tensor<?x16x32xf32>, tensor<?x32x8xf32>)
    outs(%zeros : tensor<?x16x8xf32>) -> tensor<?x16x8xf32>
  return %product : tensor<?x16x8xf32>
}

// -----

// Each batch has its own weights.
// NEVER: fold-loops
func.func @main(%x: tensor<4x6x8xf32>, %w: tensor<4x8x5xf32>) -> tensor<4x6x5xf32> {
  %zeros = arith.constant dense<0.0> : tensor<4x6x5xf32>
  %product = linalg.batch_matmul ins(%x, %w : tensor<4x6x8xf32>, tensor<4x8x5xf32>)
    outs(%zeros : tensor<4x6x5xf32>) -> tensor<4x6x5xf32>
  return %product : tensor<4x6x5xf32>
}
