// Each of four tiles is padded once, not three times.
// FP: strict
// FIRES: hoist-padding
// HAS: tensor<4x4x4xf32>
// HAS: tensor.pad
// HAS: nofold
// HAS: scf.for
// HAS: scf.for
// HAS: linalg.matmul
func.func @main(%a: tensor<14x12xf32>, %c: tensor<14x12xf32>) -> tensor<14x12xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c14 = arith.constant 14 : index
  %end = arith.constant 12 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %j = %c0 to %end step %c4 iter_args(%outer = %c) -> tensor<14x12xf32> {
    %s = scf.for %i = %c0 to %c14 step %c4 iter_args(%acc = %outer) -> tensor<14x12xf32> {
      %rows = affine.min affine_map<(d0) -> (14 - d0, 4)>(%i)
      %gap = arith.subi %c4, %rows : index
      %part = tensor.extract_slice %a[%i, 0] [%rows, 4] [1, 1] : tensor<14x12xf32> to tensor<?x4xf32>
      %tile = tensor.pad %part nofold low[0, 0] high[%gap, 0] {
      ^bb0(%p: index, %q: index):
        tensor.yield %zero : f32
      } : tensor<?x4xf32> to tensor<4x4xf32>
      %square = linalg.matmul ins(%tile, %tile : tensor<4x4xf32>, tensor<4x4xf32>)
        outs(%tile : tensor<4x4xf32>) -> tensor<4x4xf32>
      %kept = tensor.extract_slice %square[0, 0] [%rows, 4] [1, 1] : tensor<4x4xf32> to tensor<?x4xf32>
      %new = tensor.insert_slice %kept into %acc[%i, %j] [%rows, 4] [1, 1]
        : tensor<?x4xf32> into tensor<14x12xf32>
      scf.yield %new : tensor<14x12xf32>
    }
    scf.yield %s : tensor<14x12xf32>
  }
  return %r : tensor<14x12xf32>
}

// -----

// Two uses do not repay the packing.
// NEVER: hoist-padding
func.func @main(%a: tensor<14x12xf32>, %c: tensor<14x12xf32>) -> tensor<14x12xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c14 = arith.constant 14 : index
  %end = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %j = %c0 to %end step %c4 iter_args(%outer = %c) -> tensor<14x12xf32> {
    %s = scf.for %i = %c0 to %c14 step %c4 iter_args(%acc = %outer) -> tensor<14x12xf32> {
      %rows = affine.min affine_map<(d0) -> (14 - d0, 4)>(%i)
      %gap = arith.subi %c4, %rows : index
      %part = tensor.extract_slice %a[%i, 0] [%rows, 4] [1, 1] : tensor<14x12xf32> to tensor<?x4xf32>
      %tile = tensor.pad %part low[0, 0] high[%gap, 0] {
      ^bb0(%p: index, %q: index):
        tensor.yield %zero : f32
      } : tensor<?x4xf32> to tensor<4x4xf32>
      %square = linalg.matmul ins(%tile, %tile : tensor<4x4xf32>, tensor<4x4xf32>)
        outs(%tile : tensor<4x4xf32>) -> tensor<4x4xf32>
      %kept = tensor.extract_slice %square[0, 0] [%rows, 4] [1, 1] : tensor<4x4xf32> to tensor<?x4xf32>
      %new = tensor.insert_slice %kept into %acc[%i, %j] [%rows, 4] [1, 1]
        : tensor<?x4xf32> into tensor<14x12xf32>
      scf.yield %new : tensor<14x12xf32>
    }
    scf.yield %s : tensor<14x12xf32>
  }
  return %r : tensor<14x12xf32>
}

// -----

// The outer loop never runs.
// NEVER: hoist-padding
func.func @main(%a: tensor<14x12xf32>, %c: tensor<14x12xf32>) -> tensor<14x12xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c14 = arith.constant 14 : index
  %end = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %j = %c0 to %end step %c4 iter_args(%outer = %c) -> tensor<14x12xf32> {
    %s = scf.for %i = %c0 to %c14 step %c4 iter_args(%acc = %outer) -> tensor<14x12xf32> {
      %rows = affine.min affine_map<(d0) -> (14 - d0, 4)>(%i)
      %gap = arith.subi %c4, %rows : index
      %part = tensor.extract_slice %a[%i, 0] [%rows, 4] [1, 1] : tensor<14x12xf32> to tensor<?x4xf32>
      %tile = tensor.pad %part low[0, 0] high[%gap, 0] {
      ^bb0(%p: index, %q: index):
        tensor.yield %zero : f32
      } : tensor<?x4xf32> to tensor<4x4xf32>
      %square = linalg.matmul ins(%tile, %tile : tensor<4x4xf32>, tensor<4x4xf32>)
        outs(%tile : tensor<4x4xf32>) -> tensor<4x4xf32>
      %kept = tensor.extract_slice %square[0, 0] [%rows, 4] [1, 1] : tensor<4x4xf32> to tensor<?x4xf32>
      %new = tensor.insert_slice %kept into %acc[%i, %j] [%rows, 4] [1, 1]
        : tensor<?x4xf32> into tensor<14x12xf32>
      scf.yield %new : tensor<14x12xf32>
    }
    scf.yield %s : tensor<14x12xf32>
  }
  return %r : tensor<14x12xf32>
}

// -----

// The source depends on both loops.
// NEVER: hoist-padding
func.func @main(%a: tensor<14x12xf32>, %c: tensor<14x12xf32>) -> tensor<14x12xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c14 = arith.constant 14 : index
  %end = arith.constant 12 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %j = %c0 to %end step %c4 iter_args(%outer = %c) -> tensor<14x12xf32> {
    %s = scf.for %i = %c0 to %c14 step %c4 iter_args(%acc = %outer) -> tensor<14x12xf32> {
      %rows = affine.min affine_map<(d0) -> (14 - d0, 4)>(%i)
      %gap = arith.subi %c4, %rows : index
      %part = tensor.extract_slice %a[%i, %j] [%rows, 4] [1, 1] : tensor<14x12xf32> to tensor<?x4xf32>
      %tile = tensor.pad %part low[0, 0] high[%gap, 0] {
      ^bb0(%p: index, %q: index):
        tensor.yield %zero : f32
      } : tensor<?x4xf32> to tensor<4x4xf32>
      %square = linalg.matmul ins(%tile, %tile : tensor<4x4xf32>, tensor<4x4xf32>)
        outs(%tile : tensor<4x4xf32>) -> tensor<4x4xf32>
      %kept = tensor.extract_slice %square[0, 0] [%rows, 4] [1, 1] : tensor<4x4xf32> to tensor<?x4xf32>
      %new = tensor.insert_slice %kept into %acc[%i, %j] [%rows, 4] [1, 1]
        : tensor<?x4xf32> into tensor<14x12xf32>
      scf.yield %new : tensor<14x12xf32>
    }
    scf.yield %s : tensor<14x12xf32>
  }
  return %r : tensor<14x12xf32>
}

// -----

// The source is carried by the loops.
// NEVER: hoist-padding
func.func @main(%a: tensor<14x12xf32>, %c: tensor<14x12xf32>) -> tensor<14x12xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c14 = arith.constant 14 : index
  %end = arith.constant 12 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %j = %c0 to %end step %c4 iter_args(%outer = %c) -> tensor<14x12xf32> {
    %s = scf.for %i = %c0 to %c14 step %c4 iter_args(%acc = %outer) -> tensor<14x12xf32> {
      %rows = affine.min affine_map<(d0) -> (14 - d0, 4)>(%i)
      %gap = arith.subi %c4, %rows : index
      %part = tensor.extract_slice %acc[%i, 0] [%rows, 4] [1, 1] : tensor<14x12xf32> to tensor<?x4xf32>
      %tile = tensor.pad %part low[0, 0] high[%gap, 0] {
      ^bb0(%p: index, %q: index):
        tensor.yield %zero : f32
      } : tensor<?x4xf32> to tensor<4x4xf32>
      %square = linalg.matmul ins(%tile, %tile : tensor<4x4xf32>, tensor<4x4xf32>)
        outs(%tile : tensor<4x4xf32>) -> tensor<4x4xf32>
      %kept = tensor.extract_slice %square[0, 0] [%rows, 4] [1, 1] : tensor<4x4xf32> to tensor<?x4xf32>
      %new = tensor.insert_slice %kept into %acc[%i, %j] [%rows, 4] [1, 1]
        : tensor<?x4xf32> into tensor<14x12xf32>
      scf.yield %new : tensor<14x12xf32>
    }
    scf.yield %s : tensor<14x12xf32>
  }
  return %r : tensor<14x12xf32>
}

// -----

// A pad that depends on no loop just moves out.
// FP: strict
// FIRES: hoist-padding
// HAS: tensor.pad
// HAS: scf.for
func.func @main(%x: tensor<3xf32>, %init: tensor<4xf32>, %v: f32) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%acc = %init) -> tensor<4xf32> {
    %padded = tensor.pad %x low[1] high[0] {
    ^bb0(%p: index):
      tensor.yield %v : f32
    } : tensor<3xf32> to tensor<4xf32>
    %sum = arith.addf %acc, %padded : tensor<4xf32>
    scf.yield %sum : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

// A tile that is used transposed is packed transposed, before both loops.
// FP: strict
// FIRES: hoist-padding
// HAS: scf.for
// HAS: linalg.transpose
// HAS: scf.for
// HAS: scf.for
func.func @main(%x: tensor<56x30xf32>, %init: tensor<32x16xf32>) -> tensor<32x16xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c14 = arith.constant 14 : index
  %c56 = arith.constant 56 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c14 step %c1 iter_args(%outer = %init) -> tensor<32x16xf32> {
    %inner = scf.for %j = %c0 to %c56 step %c14 iter_args(%sum = %outer) -> tensor<32x16xf32> {
      %slice = tensor.extract_slice %x[%j, 0] [14, 30] [1, 1] : tensor<56x30xf32> to tensor<14x30xf32>
      %tile = tensor.pad %slice low[0, 0] high[2, 2] {
      ^bb0(%a: index, %b: index):
        tensor.yield %zero : f32
      } : tensor<14x30xf32> to tensor<16x32xf32>
      %room = tensor.empty() : tensor<32x16xf32>
      %turned = linalg.transpose ins(%tile : tensor<16x32xf32>) outs(%room : tensor<32x16xf32>) permutation = [1, 0]
      %next = arith.addf %sum, %turned : tensor<32x16xf32>
      scf.yield %next : tensor<32x16xf32>
    }
    scf.yield %inner : tensor<32x16xf32>
  }
  return %r : tensor<32x16xf32>
}

// -----

// The assertion may be what keeps the slice in bounds.
// NEVER: hoist-padding
func.func @main(%x: tensor<?x30xf32>, %init: tensor<4x32xf32>, %fits: i1) -> tensor<4x32xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c14 = arith.constant 14 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c14 step %c1 iter_args(%sum = %init) -> tensor<4x32xf32> {
    cf.assert %fits, "too few rows"
    %slice = tensor.extract_slice %x[0, 0] [2, 30] [1, 1] : tensor<?x30xf32> to tensor<2x30xf32>
    %tile = tensor.pad %slice low[0, 0] high[2, 2] {
    ^bb0(%a: index, %b: index):
      tensor.yield %zero : f32
    } : tensor<2x30xf32> to tensor<4x32xf32>
    %next = arith.addf %sum, %tile : tensor<4x32xf32>
    scf.yield %next : tensor<4x32xf32>
  }
  return %r : tensor<4x32xf32>
}
