// FP: strict
// USES: view-inside-first-part
// LACKS: concat
func.func @main(%x: tensor<4x6xf32>, %y: tensor<5x6xf32>) -> tensor<3x6xf32> {
  %joined = tensor.concat dim(0) %x, %y : (tensor<4x6xf32>, tensor<5x6xf32>) -> tensor<9x6xf32>
  %slice = tensor.extract_slice %joined[1, 0] [3, 6] [1, 1] : tensor<9x6xf32> to tensor<3x6xf32>
  return %slice : tensor<3x6xf32>
}

// -----

// FP: strict
// USES: view-inside-second-part
// LACKS: concat
func.func @main(%x: tensor<4x6xf32>, %y: tensor<5x6xf32>) -> tensor<3x4xf32> {
  %joined = tensor.concat dim(0) %x, %y : (tensor<4x6xf32>, tensor<5x6xf32>) -> tensor<9x6xf32>
  %slice = tensor.extract_slice %joined[4, 1] [3, 4] [1, 1] : tensor<9x6xf32> to tensor<3x4xf32>
  return %slice : tensor<3x4xf32>
}

// -----

// FP: strict
// USES: view-across-concat
// NEVER: view-inside-first-part
// NEVER: view-inside-second-part
func.func @main(%x: tensor<4x6xf32>, %y: tensor<5x6xf32>) -> tensor<3x6xf32> {
  %joined = tensor.concat dim(0) %x, %y : (tensor<4x6xf32>, tensor<5x6xf32>) -> tensor<9x6xf32>
  %slice = tensor.extract_slice %joined[3, 0] [3, 6] [1, 1] : tensor<9x6xf32> to tensor<3x6xf32>
  return %slice : tensor<3x6xf32>
}

// -----

// Where the slice lies is known only at run time.
// FP: strict
// FIRES: view-across-concat
func.func @main(%x: tensor<4x6xf32>, %y: tensor<5x6xf32>, %at: index) -> tensor<3x6xf32> {
  %joined = tensor.concat dim(0) %x, %y : (tensor<4x6xf32>, tensor<5x6xf32>) -> tensor<9x6xf32>
  %c = arith.constant 7 : index
  %offset = arith.remui %at, %c : index
  %slice = tensor.extract_slice %joined[%offset, 0] [3, 6] [1, 1] : tensor<9x6xf32> to tensor<3x6xf32>
  return %slice : tensor<3x6xf32>
}

// -----

// A broadcast would only make the concat larger.
// NEVER: view-across-concat
func.func @main(%x: tensor<4x6xf32>, %y: tensor<5x6xf32>) -> tensor<2x9x6xf32> {
  %joined = tensor.concat dim(0) %x, %y : (tensor<4x6xf32>, tensor<5x6xf32>) -> tensor<9x6xf32>
  %empty = tensor.empty() : tensor<2x9x6xf32>
  %repeated = linalg.broadcast ins(%joined : tensor<9x6xf32>) outs(%empty : tensor<2x9x6xf32>) dimensions = [0]
  return %repeated : tensor<2x9x6xf32>
}

// -----

// FP: strict
// USES: concat-of-views
// LACKS: concat
func.func @main(%x: tensor<9xf32>) -> tensor<4xf32> {
  %slice = tensor.extract_slice %x[1] [1] [1] : tensor<9xf32> to tensor<1xf32>
  %slice2 = tensor.extract_slice %x[3] [3] [2] : tensor<9xf32> to tensor<3xf32>
  %joined = tensor.concat dim(0) %slice, %slice2 : (tensor<1xf32>, tensor<3xf32>) -> tensor<4xf32>
  return %joined : tensor<4xf32>
}

// -----

// There is a gap between the slices.
// NEVER: concat-of-views
func.func @main(%x: tensor<9xf32>) -> tensor<6xf32> {
  %slice = tensor.extract_slice %x[0] [3] [1] : tensor<9xf32> to tensor<3xf32>
  %slice2 = tensor.extract_slice %x[4] [3] [1] : tensor<9xf32> to tensor<3xf32>
  %joined = tensor.concat dim(0) %slice, %slice2 : (tensor<3xf32>, tensor<3xf32>) -> tensor<6xf32>
  return %joined : tensor<6xf32>
}

// -----

// FP: strict
// USES: concat-of-views
// LACKS: concat
func.func @main(%v: f32) -> tensor<5xf32> {
  %fill = tensor.splat %v : tensor<2xf32>
  %fill2 = tensor.splat %v : tensor<3xf32>
  %joined = tensor.concat dim(0) %fill, %fill2 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %joined : tensor<5xf32>
}

// -----

// FP: strict
// USES: concat-of-splats
// LACKS: concat
func.func @main() -> tensor<5xf32> {
  %c = arith.constant dense<2.0> : tensor<2xf32>
  %c2 = arith.constant dense<2.0> : tensor<3xf32>
  %joined = tensor.concat dim(0) %c, %c2 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %joined : tensor<5xf32>
}

// -----

// The zeros differ in sign.
// NEVER: concat-of-splats
func.func @main() -> tensor<5xf32> {
  %c = arith.constant dense<0.0> : tensor<2xf32>
  %c2 = arith.constant dense<-0.0> : tensor<3xf32>
  %joined = tensor.concat dim(0) %c, %c2 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %joined : tensor<5xf32>
}

// -----

// FP: strict
// FIRES: reduction-beside-seam
func.func @main(%x: tensor<4x6xf32>, %y: tensor<5x6xf32>) -> tensor<9xf32> {
  %joined = tensor.concat dim(0) %x, %y : (tensor<4x6xf32>, tensor<5x6xf32>) -> tensor<9x6xf32>
  %start = arith.constant dense<0.0> : tensor<9xf32>
  %reduced = linalg.reduce { arith.addf } ins(%joined : tensor<9x6xf32>) outs(%start : tensor<9xf32>) dimensions = [1]
  return %reduced : tensor<9xf32>
}

// -----

// USES: reduction-across-seam
// LACKS: concat
func.func @main(%x: tensor<?x6xf32>, %y: tensor<5x6xf32>) -> tensor<6xf32> {
  %joined = tensor.concat dim(0) %x, %y : (tensor<?x6xf32>, tensor<5x6xf32>) -> tensor<?x6xf32>
  %start = arith.constant dense<0xFF800000> : tensor<6xf32>
  %reduced = linalg.reduce { arith.maximumf } ins(%joined : tensor<?x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  return %reduced : tensor<6xf32>
}

// -----

// FP: strict
// NEVER: reduction-across-seam
func.func @main(%x: tensor<4x6xf32>, %y: tensor<5x6xf32>) -> tensor<6xf32> {
  %joined = tensor.concat dim(0) %x, %y : (tensor<4x6xf32>, tensor<5x6xf32>) -> tensor<9x6xf32>
  %start = arith.constant dense<0.0> : tensor<6xf32>
  %reduced = linalg.reduce { arith.addf } ins(%joined : tensor<9x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  return %reduced : tensor<6xf32>
}

// -----

// A part has a unit axis.
// NEVER: reduction-across-seam
// NEVER: reduction-beside-seam
func.func @main(%x: tensor<1x6xf32>, %y: tensor<5x6xf32>) -> (tensor<6xf32>, tensor<6xf32>) {
  %joined = tensor.concat dim(0) %x, %y : (tensor<1x6xf32>, tensor<5x6xf32>) -> tensor<6x6xf32>
  %start = arith.constant dense<0.0> : tensor<6xf32>
  %reduced = linalg.reduce { arith.addf } ins(%joined : tensor<6x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  %start2 = arith.constant dense<0.0> : tensor<6xf32>
  %reduced2 = linalg.reduce { arith.addf } ins(%joined : tensor<6x6xf32>) outs(%start2 : tensor<6xf32>) dimensions = [1]
  return %reduced, %reduced2 : tensor<6xf32>, tensor<6xf32>
}

// -----

// So has the other.
// NEVER: reduction-across-seam
// NEVER: reduction-beside-seam
func.func @main(%x: tensor<5x6xf32>, %y: tensor<1x6xf32>) -> (tensor<6xf32>, tensor<6xf32>) {
  %joined = tensor.concat dim(0) %x, %y : (tensor<5x6xf32>, tensor<1x6xf32>) -> tensor<6x6xf32>
  %start = arith.constant dense<0.0> : tensor<6xf32>
  %reduced = linalg.reduce { arith.addf } ins(%joined : tensor<6x6xf32>) outs(%start : tensor<6xf32>) dimensions = [0]
  %start2 = arith.constant dense<0.0> : tensor<6xf32>
  %reduced2 = linalg.reduce { arith.addf } ins(%joined : tensor<6x6xf32>) outs(%start2 : tensor<6xf32>) dimensions = [1]
  return %reduced, %reduced2 : tensor<6xf32>, tensor<6xf32>
}

// -----

// FP: strict
// FIRES: contraction-beside-seam
// NEVER: contraction-across-seam
func.func @main(%x: tensor<4x6xf32>, %y: tensor<5x6xf32>, %w: tensor<6x3xf32>) -> tensor<9x3xf32> {
  %joined = tensor.concat dim(0) %x, %y : (tensor<4x6xf32>, tensor<5x6xf32>) -> tensor<9x6xf32>
  %zeros = arith.constant dense<0.0> : tensor<9x3xf32>
  %product = linalg.matmul ins(%joined, %w : tensor<9x6xf32>, tensor<6x3xf32>)
    outs(%zeros : tensor<9x3xf32>) -> tensor<9x3xf32>
  return %product : tensor<9x3xf32>
}

// -----

// FIRES: contraction-across-seam
// NEVER: contraction-beside-seam
func.func @main(%w: tensor<3x9xf32>, %x: tensor<4x6xf32>, %y: tensor<5x6xf32>) -> tensor<3x6xf32> {
  %joined = tensor.concat dim(0) %x, %y : (tensor<4x6xf32>, tensor<5x6xf32>) -> tensor<9x6xf32>
  %zeros = arith.constant dense<0.0> : tensor<3x6xf32>
  %product = linalg.matmul ins(%w, %joined : tensor<3x9xf32>, tensor<9x6xf32>)
    outs(%zeros : tensor<3x6xf32>) -> tensor<3x6xf32>
  return %product : tensor<3x6xf32>
}

// -----

// A part has a unit axis.
// NEVER: contraction-across-seam
// NEVER: contraction-beside-seam
func.func @main(%x: tensor<1x6xf32>, %y: tensor<5x6xf32>, %w: tensor<6x6xf32>)
    -> (tensor<6x6xf32>, tensor<6x6xf32>) {
  %joined = tensor.concat dim(0) %x, %y : (tensor<1x6xf32>, tensor<5x6xf32>) -> tensor<6x6xf32>
  %zeros = arith.constant dense<0.0> : tensor<6x6xf32>
  %product = linalg.matmul ins(%joined, %w : tensor<6x6xf32>, tensor<6x6xf32>)
    outs(%zeros : tensor<6x6xf32>) -> tensor<6x6xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<6x6xf32>
  %product2 = linalg.matmul ins(%w, %joined : tensor<6x6xf32>, tensor<6x6xf32>)
    outs(%zeros2 : tensor<6x6xf32>) -> tensor<6x6xf32>
  return %product, %product2 : tensor<6x6xf32>, tensor<6x6xf32>
}

// -----

// FP: strict
// USES: concat-of-contractions
// HAS: tensor.concat
// HAS: linalg.matmul
func.func @main(%x: tensor<64x64xf32>, %w: tensor<64x4xf32>, %w2: tensor<64x4xf32>)
    -> tensor<64x8xf32> {
  %zeros = arith.constant dense<0.0> : tensor<64x4xf32>
  %product = linalg.matmul ins(%x, %w : tensor<64x64xf32>, tensor<64x4xf32>)
    outs(%zeros : tensor<64x4xf32>) -> tensor<64x4xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<64x4xf32>
  %product2 = linalg.matmul ins(%x, %w2 : tensor<64x64xf32>, tensor<64x4xf32>)
    outs(%zeros2 : tensor<64x4xf32>) -> tensor<64x4xf32>
  %joined = tensor.concat dim(1) %product, %product2 : (tensor<64x4xf32>, tensor<64x4xf32>) -> tensor<64x8xf32>
  return %joined : tensor<64x8xf32>
}

// -----

// The batch runs along both operands.
// NEVER: concat-of-contractions
func.func @main(%x: tensor<2x4x4xf32>, %w: tensor<2x4x4xf32>, %w2: tensor<2x4x4xf32>)
    -> tensor<4x4x4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2x4x4xf32>
  %product = linalg.batch_matmul ins(%w, %x : tensor<2x4x4xf32>, tensor<2x4x4xf32>)
    outs(%zeros : tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<2x4x4xf32>
  %product2 = linalg.batch_matmul ins(%w2, %x : tensor<2x4x4xf32>, tensor<2x4x4xf32>)
    outs(%zeros2 : tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
  %joined = tensor.concat dim(0) %product, %product2 : (tensor<2x4x4xf32>, tensor<2x4x4xf32>) -> tensor<4x4x4xf32>
  return %joined : tensor<4x4x4xf32>
}

// -----

// Narrow products that share an operand fill the lanes together.
// FP: strict
// USES: view-inside-first-part
// HAS: tensor.concat
// HAS: tensor<64x12xf32>
// HAS: tensor.extract_slice
func.func @main(%x: tensor<64x64xf32>, %w: tensor<64x4xf32>, %w2: tensor<64x4xf32>, %w3: tensor<64x4xf32>)
    -> (tensor<64x4xf32>, tensor<64x4xf32>, tensor<64x4xf32>) {
  %zeros = arith.constant dense<0.0> : tensor<64x4xf32>
  %product = linalg.matmul ins(%x, %w : tensor<64x64xf32>, tensor<64x4xf32>)
    outs(%zeros : tensor<64x4xf32>) -> tensor<64x4xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<64x4xf32>
  %product2 = linalg.matmul ins(%x, %w2 : tensor<64x64xf32>, tensor<64x4xf32>)
    outs(%zeros2 : tensor<64x4xf32>) -> tensor<64x4xf32>
  %zeros3 = arith.constant dense<0.0> : tensor<64x4xf32>
  %product3 = linalg.matmul ins(%x, %w3 : tensor<64x64xf32>, tensor<64x4xf32>)
    outs(%zeros3 : tensor<64x4xf32>) -> tensor<64x4xf32>
  return %product, %product2, %product3 : tensor<64x4xf32>, tensor<64x4xf32>, tensor<64x4xf32>
}

// -----

// Wide ones gain less than the slices cost.
// FP: strict
// FIRES: view-inside-first-part
// LACKS: tensor.concat
func.func @main(%x: tensor<64x8xf32>, %w: tensor<8x64xf32>, %w2: tensor<8x64xf32>, %w3: tensor<8x64xf32>)
    -> (tensor<64x64xf32>, tensor<64x64xf32>, tensor<64x64xf32>) {
  %zeros = arith.constant dense<0.0> : tensor<64x64xf32>
  %product = linalg.matmul ins(%x, %w : tensor<64x8xf32>, tensor<8x64xf32>)
    outs(%zeros : tensor<64x64xf32>) -> tensor<64x64xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<64x64xf32>
  %product2 = linalg.matmul ins(%x, %w2 : tensor<64x8xf32>, tensor<8x64xf32>)
    outs(%zeros2 : tensor<64x64xf32>) -> tensor<64x64xf32>
  %zeros3 = arith.constant dense<0.0> : tensor<64x64xf32>
  %product3 = linalg.matmul ins(%x, %w3 : tensor<64x8xf32>, tensor<8x64xf32>)
    outs(%zeros3 : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %product, %product2, %product3 : tensor<64x64xf32>, tensor<64x64xf32>, tensor<64x64xf32>
}

// -----

// The second product needs the first, so they are no siblings.
// NEVER: view-inside-first-part
func.func @main(%x: tensor<8x8xf32>, %w: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %zeros = arith.constant dense<0.0> : tensor<8x8xf32>
  %product = linalg.matmul ins(%x, %w : tensor<8x8xf32>, tensor<8x8xf32>)
    outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32>
  %zeros2 = arith.constant dense<0.0> : tensor<8x8xf32>
  %product2 = linalg.matmul ins(%x, %product : tensor<8x8xf32>, tensor<8x8xf32>)
    outs(%zeros2 : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %product2 : tensor<8x8xf32>
}

// -----

// The second part has a unit axis.
// NEVER: contraction-across-seam
func.func @main(%x: tensor<5x6xf32>, %y: tensor<1x6xf32>, %w: tensor<3x6xf32>) -> tensor<3x6xf32> {
  %joined = tensor.concat dim(0) %x, %y : (tensor<5x6xf32>, tensor<1x6xf32>) -> tensor<6x6xf32>
  %product_zero = arith.constant dense<0.0> : tensor<3x6xf32>
  %product = linalg.matmul ins(%w, %joined : tensor<3x6xf32>, tensor<6x6xf32>) outs(%product_zero : tensor<3x6xf32>) -> tensor<3x6xf32>
  return %product : tensor<3x6xf32>
}
