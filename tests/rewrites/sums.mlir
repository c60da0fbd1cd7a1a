// FIRES: split-reduction-init
func.func @main(%x: tensor<4x6xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %reduced = linalg.reduce { arith.addf } ins(%x : tensor<4x6xf32>) outs(%y : tensor<4xf32>) dimensions = [1]
  return %reduced : tensor<4xf32>
}

// -----

// FP: strict
// NEVER: split-reduction-init
func.func @main(%x: tensor<4x6xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %reduced = linalg.reduce { arith.addf } ins(%x : tensor<4x6xf32>) outs(%y : tensor<4xf32>) dimensions = [1]
  return %reduced : tensor<4xf32>
}

// -----

// A bias is summed as one product.
// USES: sum-of-addition
// USES: sum-of-copies
func.func @main(%x: tensor<64x64xf32>, %y: tensor<64xf32>) -> tensor<64xf32> {
  %empty = tensor.empty() : tensor<64x64xf32>
  %repeated = linalg.broadcast ins(%y : tensor<64xf32>) outs(%empty : tensor<64x64xf32>) dimensions = [0]
  %add = arith.addf %x, %repeated : tensor<64x64xf32>
  %start = arith.constant dense<0.0> : tensor<64xf32>
  %reduced = linalg.reduce { arith.addf } ins(%add : tensor<64x64xf32>) outs(%start : tensor<64xf32>) dimensions = [0]
  return %reduced : tensor<64xf32>
}

// -----

// A maximum does not distribute.
// NEVER: sum-of-addition
// FP: fast
// NEVER: sum-of-scaled
// NEVER: sum-of-multiple
func.func @main(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>, %y2: tensor<6xf32>)
    -> (tensor<6xf32>, tensor<6xf32>, tensor<6xf32>) {
  %add = arith.addf %x, %y : tensor<4x6xf32>
  %empty = tensor.empty() : tensor<4x6xf32>
  %repeated = linalg.broadcast ins(%y2 : tensor<6xf32>) outs(%empty : tensor<4x6xf32>) dimensions = [0]
  %mul = arith.mulf %x, %repeated : tensor<4x6xf32>
  %c = arith.constant dense<-2.0> : tensor<4x6xf32>
  %mul2 = arith.mulf %x, %c : tensor<4x6xf32>
  %start = arith.constant dense<0xFF800000> : tensor<6xf32>
  %reduced = linalg.reduce { arith.maximumf } ins(%add : tensor<4x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  %start2 = arith.constant dense<0xFF800000> : tensor<6xf32>
  %reduced2 = linalg.reduce { arith.maximumf } ins(%mul : tensor<4x6xf32>) outs(%start2 : tensor<6xf32>) dimensions = [0]
  %start3 = arith.constant dense<0xFF800000> : tensor<6xf32>
  %reduced3 = linalg.reduce { arith.maximumf } ins(%mul2 : tensor<4x6xf32>) outs(%start3 : tensor<6xf32>) dimensions = [0]
  return %reduced, %reduced2, %reduced3 : tensor<6xf32>, tensor<6xf32>, tensor<6xf32>
}

// -----

// FP: fast
// FIRES: sum-of-scaled
func.func @main(%x: tensor<64x64xf32>, %y: tensor<64xf32>) -> tensor<64xf32> {
  %empty = tensor.empty() : tensor<64x64xf32>
  %repeated = linalg.broadcast ins(%y : tensor<64xf32>) outs(%empty : tensor<64x64xf32>) dimensions = [0]
  %mul = arith.mulf %x, %repeated : tensor<64x64xf32>
  %start = arith.constant dense<0.0> : tensor<64xf32>
  %reduced = linalg.reduce { arith.addf } ins(%mul : tensor<64x64xf32>) outs(%start : tensor<64xf32>) dimensions = [0]
  return %reduced : tensor<64xf32>
}

// -----

// The factor varies along the sum.
// FP: fast
// NEVER: sum-of-scaled
func.func @main(%x: tensor<4x6xf32>, %y: tensor<6xf32>) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %repeated = linalg.broadcast ins(%y : tensor<6xf32>) outs(%empty : tensor<4x6xf32>) dimensions = [0]
  %mul = arith.mulf %x, %repeated : tensor<4x6xf32>
  %start = arith.constant dense<0.0> : tensor<4xf32>
  %reduced = linalg.reduce { arith.addf } ins(%mul : tensor<4x6xf32>) outs(%start : tensor<4xf32>) dimensions = [1]
  return %reduced : tensor<4xf32>
}

// -----

// The sum may be empty.
// FP: fast
// NEVER: sum-of-scaled
// NEVER: sum-of-copies
func.func @main(%x: tensor<?x6xf32>, %y: tensor<6xf32>) -> (tensor<6xf32>, tensor<6xf32>) {
  %c = arith.constant 0 : index
  %n = tensor.dim %x, %c : tensor<?x6xf32>
  %empty = tensor.empty(%n) : tensor<?x6xf32>
  %repeated = linalg.broadcast ins(%y : tensor<6xf32>) outs(%empty : tensor<?x6xf32>) dimensions = [0]
  %mul = arith.mulf %x, %repeated : tensor<?x6xf32>
  %start = arith.constant dense<0.0> : tensor<6xf32>
  %reduced = linalg.reduce { arith.addf } ins(%mul : tensor<?x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  %start2 = arith.constant dense<0.0> : tensor<6xf32>
  %reduced2 = linalg.reduce { arith.addf } ins(%repeated : tensor<?x6xf32>) outs(%start2 : tensor<6xf32>) dimensions = [0]
  return %reduced, %reduced2 : tensor<6xf32>, tensor<6xf32>
}

// -----

// USES: sum-of-multiple
func.func @main(%x: tensor<64x64xf32>) -> tensor<64xf32> {
  %c = arith.constant dense<3.0> : tensor<64x64xf32>
  %mul = arith.mulf %x, %c : tensor<64x64xf32>
  %start = arith.constant dense<0.0> : tensor<64xf32>
  %reduced = linalg.reduce { arith.addf } ins(%mul : tensor<64x64xf32>) outs(%start : tensor<64xf32>) dimensions = [0]
  return %reduced : tensor<64xf32>
}

// -----

// The factor may keep the sum finite.
// NEVER: sum-of-multiple
func.func @main(%x: tensor<4x6xf32>) -> tensor<6xf32> {
  %c = arith.constant dense<0.25> : tensor<4x6xf32>
  %mul = arith.mulf %x, %c : tensor<4x6xf32>
  %start = arith.constant dense<0.0> : tensor<6xf32>
  %reduced = linalg.reduce { arith.addf } ins(%mul : tensor<4x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  return %reduced : tensor<6xf32>
}

// -----

// The mean of a product is the product of a mean.
// USES: sum-of-contraction
// HAS: linalg.reduce
// LACKS: linalg.matmul
func.func @main(%x: tensor<32x16xf32>, %w: tensor<16x24xf32>) -> tensor<24xf32> {
  %zeros = arith.constant dense<0.0> : tensor<32x24xf32>
  %product = linalg.matmul ins(%x, %w : tensor<32x16xf32>, tensor<16x24xf32>)
    outs(%zeros : tensor<32x24xf32>) -> tensor<32x24xf32>
  %start = arith.constant dense<0.0> : tensor<24xf32>
  %reduced = linalg.reduce { arith.addf } ins(%product : tensor<32x24xf32>) outs(%start : tensor<24xf32>) dimensions = [0]
  %c = arith.constant dense<32.0> : tensor<24xf32>
  %div = arith.divf %reduced, %c : tensor<24xf32>
  return %div : tensor<24xf32>
}

// -----

// Pooling comes before the convolution.
// USES: sum-of-contraction
// LACKS: linalg.conv
func.func @main(%x: tensor<1x10x10x4xf32>, %w: tensor<3x3x4x32xf32>) -> tensor<1x32xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x8x8x32xf32>
  %conv = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x10x10x4xf32>, tensor<3x3x4x32xf32>)
    outs(%zeros : tensor<1x8x8x32xf32>) -> tensor<1x8x8x32xf32>
  %start = arith.constant dense<0.0> : tensor<1x32xf32>
  %reduced = linalg.reduce { arith.addf } ins(%conv : tensor<1x8x8x32xf32>) outs(%start : tensor<1x32xf32>) dimensions = [1, 2]
  return %reduced : tensor<1x32xf32>
}

// -----

// There may be no rows.
// NEVER: sum-of-contraction
// NEVER: sum-of-finite-contraction
func.func @main(%x: tensor<?x16xf32>, %w: tensor<16x24xf32>) -> tensor<24xf32> {
  %c = arith.constant 0.0 : f32
  %c2 = arith.constant 0 : index
  %n = tensor.dim %x, %c2 : tensor<?x16xf32>
  %zeros = tensor.splat %c[%n] : tensor<?x24xf32>
  %product = linalg.matmul ins(%x, %w : tensor<?x16xf32>, tensor<16x24xf32>)
    outs(%zeros : tensor<?x24xf32>) -> tensor<?x24xf32>
  %start = arith.constant dense<0.0> : tensor<24xf32>
  %reduced = linalg.reduce { arith.addf } ins(%product : tensor<?x24xf32>) outs(%start : tensor<24xf32>) dimensions = [0]
  return %reduced : tensor<24xf32>
}

// -----

// FP: fast
// USES: sum-of-finite-contraction
func.func @main(%x: tensor<?x16xf32>, %w: tensor<16x24xf32>) -> tensor<24xf32> {
  %c = arith.constant 0.0 : f32
  %c2 = arith.constant 0 : index
  %n = tensor.dim %x, %c2 : tensor<?x16xf32>
  %zeros = tensor.splat %c[%n] : tensor<?x24xf32>
  %product = linalg.matmul ins(%x, %w : tensor<?x16xf32>, tensor<16x24xf32>)
    outs(%zeros : tensor<?x24xf32>) -> tensor<?x24xf32>
  %start = arith.constant dense<0.0> : tensor<24xf32>
  %reduced = linalg.reduce { arith.addf } ins(%product : tensor<?x24xf32>) outs(%start : tensor<24xf32>) dimensions = [0]
  return %reduced : tensor<24xf32>
}

// -----

// A maximum is no sum.
// NEVER: sum-of-contraction
// NEVER: sum-rows-first
// NEVER: sum-over-batch
func.func @main(%x: tensor<2x4x3xf32>, %w: tensor<2x3x5xf32>)
    -> (tensor<4x5xf32>, tensor<2x5xf32>, tensor<2xf32>) {
  %zeros = arith.constant dense<0.0> : tensor<2x4x5xf32>
  %product = linalg.batch_matmul ins(%x, %w : tensor<2x4x3xf32>, tensor<2x3x5xf32>)
    outs(%zeros : tensor<2x4x5xf32>) -> tensor<2x4x5xf32>
  %start = arith.constant dense<0xFF800000> : tensor<4x5xf32>
  %reduced = linalg.reduce { arith.maximumf } ins(%product : tensor<2x4x5xf32>) outs(%start : tensor<4x5xf32>) dimensions = [0]
  %start2 = arith.constant dense<0xFF800000> : tensor<2x5xf32>
  %reduced2 = linalg.reduce { arith.maximumf } ins(%product : tensor<2x4x5xf32>) outs(%start2 : tensor<2x5xf32>) dimensions = [1]
  %start3 = arith.constant dense<0xFF800000> : tensor<2xf32>
  %reduced3 = linalg.reduce { arith.maximumf } ins(%product : tensor<2x4x5xf32>) outs(%start3 : tensor<2xf32>) dimensions = [1, 2]
  return %reduced, %reduced2, %reduced3 : tensor<4x5xf32>, tensor<2x5xf32>, tensor<2xf32>
}

// -----

// USES: sum-over-batch
// NEVER: sum-of-contraction
func.func @main(%x: tensor<3x8x4xf32>, %w: tensor<3x4x8xf32>) -> tensor<8x8xf32> {
  %zeros = arith.constant dense<0.0> : tensor<3x8x8xf32>
  %product = linalg.batch_matmul ins(%x, %w : tensor<3x8x4xf32>, tensor<3x4x8xf32>)
    outs(%zeros : tensor<3x8x8xf32>) -> tensor<3x8x8xf32>
  %start = arith.constant dense<0.0> : tensor<8x8xf32>
  %reduced = linalg.reduce { arith.addf } ins(%product : tensor<3x8x8xf32>) outs(%start : tensor<8x8xf32>) dimensions = [0]
  return %reduced : tensor<8x8xf32>
}

// -----

// USES: sum-rows-first
// LACKS: linalg.matmul
func.func @main(%x: tensor<32x32xf32>, %w: tensor<32x32xf32>) -> tensor<f32> {
  %zeros = arith.constant dense<0.0> : tensor<32x32xf32>
  %product = linalg.matmul ins(%x, %w : tensor<32x32xf32>, tensor<32x32xf32>)
    outs(%zeros : tensor<32x32xf32>) -> tensor<32x32xf32>
  %start = arith.constant dense<0.0> : tensor<f32>
  %reduced = linalg.reduce { arith.addf } ins(%product : tensor<32x32xf32>) outs(%start : tensor<f32>) dimensions = [0, 1]
  return %reduced : tensor<f32>
}

// -----

// FP: strict
// USES: reduction-before-broadcast
// HAS: linalg.reduce
// HAS: linalg.fill
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %empty = tensor.empty() : tensor<64x64xf32>
  %repeated = linalg.broadcast ins(%x : tensor<64xf32>) outs(%empty : tensor<64x64xf32>) dimensions = [0]
  %start = arith.constant dense<0.0> : tensor<64xf32>
  %reduced = linalg.reduce { arith.addf } ins(%repeated : tensor<64x64xf32>) outs(%start : tensor<64xf32>) dimensions = [1]
  return %reduced : tensor<64xf32>
}

// -----

// USES: sum-of-copies
// NEVER: extreme-of-copies
// LACKS: linalg.reduce
func.func @main(%x: tensor<6xf32>) -> tensor<6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %repeated = linalg.broadcast ins(%x : tensor<6xf32>) outs(%empty : tensor<4x6xf32>) dimensions = [0]
  %start = arith.constant dense<0.0> : tensor<6xf32>
  %reduced = linalg.reduce { arith.addf } ins(%repeated : tensor<4x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  return %reduced : tensor<6xf32>
}

// -----

// Repeated addition rounds at each step.
// FP: strict
// NEVER: sum-of-copies
func.func @main(%x: tensor<6xf32>) -> tensor<6xf32> {
  %empty = tensor.empty() : tensor<7x6xf32>
  %repeated = linalg.broadcast ins(%x : tensor<6xf32>) outs(%empty : tensor<7x6xf32>) dimensions = [0]
  %start = arith.constant dense<0.0> : tensor<6xf32>
  %reduced = linalg.reduce { arith.addf } ins(%repeated : tensor<7x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  return %reduced : tensor<6xf32>
}

// -----

// FP: strict
// USES: extreme-of-copies
// HAS: return %x
func.func @main(%x: tensor<6xf32>) -> tensor<6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %repeated = linalg.broadcast ins(%x : tensor<6xf32>) outs(%empty : tensor<4x6xf32>) dimensions = [0]
  %start = arith.constant dense<0xFF800000> : tensor<6xf32>
  %reduced = linalg.reduce { arith.maximumf } ins(%repeated : tensor<4x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  return %reduced : tensor<6xf32>
}

// -----

// A product of copies is a power.
// FP: fast
// NEVER: sum-of-copies
// NEVER: extreme-of-copies
func.func @main(%x: tensor<6xf32>) -> tensor<6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %repeated = linalg.broadcast ins(%x : tensor<6xf32>) outs(%empty : tensor<4x6xf32>) dimensions = [0]
  %start = arith.constant dense<1.0> : tensor<6xf32>
  %reduced = linalg.reduce { arith.mulf } ins(%repeated : tensor<4x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  return %reduced : tensor<6xf32>
}

// -----

// A product that starts from zero stays zero, where that of `%x` alone may overflow.
// NEVER: split-reduction-init
func.func @main(%x: tensor<4x6xf32>, %start: tensor<6xf32>) -> tensor<6xf32> {
  %reduced = linalg.reduce { arith.mulf } ins(%x : tensor<4x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  return %reduced : tensor<6xf32>
}

// -----

// There may be no copies.
// NEVER: extreme-of-copies
func.func @main(%y: tensor<?xf32>, %x: tensor<6xf32>) -> tensor<6xf32> {
  %c = arith.constant 0 : index
  %n = tensor.dim %y, %c : tensor<?xf32>
  %empty = tensor.empty(%n) : tensor<?x6xf32>
  %repeated = linalg.broadcast ins(%x : tensor<6xf32>) outs(%empty : tensor<?x6xf32>) dimensions = [0]
  %start = arith.constant dense<0xFF800000> : tensor<6xf32>
  %reduced = linalg.reduce { arith.maximumf } ins(%repeated : tensor<?x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  return %reduced : tensor<6xf32>
}

// -----

// USES: reduce-copies-first
func.func @main(%x: tensor<64xf32>) -> tensor<f32> {
  %empty = tensor.empty() : tensor<64x64xf32>
  %repeated = linalg.broadcast ins(%x : tensor<64xf32>) outs(%empty : tensor<64x64xf32>) dimensions = [0]
  %start = arith.constant dense<0.0> : tensor<f32>
  %reduced = linalg.reduce { arith.addf } ins(%repeated : tensor<64x64xf32>) outs(%start : tensor<f32>) dimensions = [0, 1]
  return %reduced : tensor<f32>
}

// -----

// A slice of a softmax is the softmax of the slice.
// USES: broadcast-after-reduction
// USES: view-of-reduction
// HAS: tensor.extract_slice
// LACKS: -> tensor<64x64xf32>
func.func @main(%x: tensor<64x64xf32>) -> tensor<4x64xf32> {
  %empty = tensor.empty() : tensor<64x64xf32>
  %softmax = linalg.softmax dimension(1) ins(%x : tensor<64x64xf32>) outs(%empty : tensor<64x64xf32>) -> tensor<64x64xf32>
  %slice = tensor.extract_slice %softmax[8, 0] [4, 64] [1, 1] : tensor<64x64xf32> to tensor<4x64xf32>
  return %slice : tensor<4x64xf32>
}

// -----

// Not along its axis: the maximum and the sum still need whole rows.
// NEVER: broadcast-after-reduction
// HAS: ins(%x : tensor<8x64xf32>)
func.func @main(%x: tensor<8x64xf32>) -> tensor<8x4xf32> {
  %empty = tensor.empty() : tensor<8x64xf32>
  %softmax = linalg.softmax dimension(1) ins(%x : tensor<8x64xf32>) outs(%empty : tensor<8x64xf32>) -> tensor<8x64xf32>
  %slice = tensor.extract_slice %softmax[0, 8] [8, 4] [1, 1] : tensor<8x64xf32> to tensor<8x4xf32>
  return %slice : tensor<8x4xf32>
}

// -----

// Centred data stays centred.
// NEVER: sum-of-difference
func.func @main(%x: tensor<8x16xf32>, %y: tensor<8x16xf32>) -> tensor<8xf32> {
  %zero = arith.constant dense<0.0> : tensor<8xf32>
  %d = arith.subf %x, %y : tensor<8x16xf32>
  %sum = linalg.reduce { arith.addf } ins(%d : tensor<8x16xf32>) outs(%zero : tensor<8xf32>) dimensions = [1]
  return %sum : tensor<8xf32>
}

// -----

// FIRES: sum-of-difference
func.func @main(%x: tensor<8x16xi32>, %y: tensor<8x16xi32>) -> tensor<8xi32> {
  %zero = arith.constant dense<0> : tensor<8xi32>
  %d = arith.subi %x, %y : tensor<8x16xi32>
  %sum = linalg.reduce { arith.addi } ins(%d : tensor<8x16xi32>) outs(%zero : tensor<8xi32>) dimensions = [1]
  return %sum : tensor<8xi32>
}

// -----

// The sum may be empty.
// NEVER: sum-of-multiple
func.func @main(%x: tensor<4x?xf32>) -> tensor<4xf32> {
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c1 : tensor<4x?xf32>
  %three = arith.constant 3.0 : f32
  %scale = tensor.splat %three[%n] : tensor<4x?xf32>
  %scaled = arith.mulf %x, %scale : tensor<4x?xf32>
  %sums_zero = arith.constant dense<0.0> : tensor<4xf32>
  %sums = linalg.reduce { arith.addf } ins(%scaled : tensor<4x?xf32>) outs(%sums_zero : tensor<4xf32>) dimensions = [1]
  return %sums : tensor<4xf32>
}
