// The collapse passes each op, and cancels with the expansion.
// FP: strict
// USES: unary-of-collapse
// LACKS: _shape
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %c = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %n = arith.negf %c : tensor<6xf32>
  %e = tensor.expand_shape %n [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  return %e : tensor<2x3xf32>
}

// -----

// Either operand may be the collapsed one, at any size.
// FP: strict
// FIRES: binary-of-collapse
// FIRES: binary-of-second-collapse
func.func @main(%x: tensor<?x3xf32>, %v: f32) -> tensor<?xf32> {
  %c = tensor.collapse_shape %x [[0, 1]] : tensor<?x3xf32> into tensor<?xf32>
  %f = linalg.fill ins(%v : f32) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  %a = arith.subf %c, %f : tensor<?xf32>
  %b = arith.subf %f, %c : tensor<?xf32>
  %r = arith.divf %a, %b : tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// Each collapse is of another shape, so each rule adds a form of its own.
// FP: strict
// FIRES: ternary-of-collapse
// FIRES: ternary-of-second-collapse
// FIRES: ternary-of-third-collapse
func.func @main(%p: tensor<2x6xi1>, %x: tensor<3x4xf32>, %y: tensor<4x3xf32>) -> tensor<12xf32> {
  %c = tensor.collapse_shape %p [[0, 1]] : tensor<2x6xi1> into tensor<12xi1>
  %a = tensor.collapse_shape %x [[0, 1]] : tensor<3x4xf32> into tensor<12xf32>
  %b = tensor.collapse_shape %y [[0, 1]] : tensor<4x3xf32> into tensor<12xf32>
  %r = arith.select %c, %a, %b : tensor<12xi1>, tensor<12xf32>
  return %r : tensor<12xf32>
}

// -----

// An expansion is left to the rules about views.
// FP: strict
// NEVER: unary-of-collapse
// NEVER: binary-of-collapse
func.func @main(%x: tensor<6xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %e = tensor.expand_shape %x [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %n = arith.negf %e : tensor<2x3xf32>
  %r = arith.subf %n, %y : tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// -----

// The splat shows only once a rule has found it.
// FP: strict
// FIRES: reshape-of-splat
// LACKS: collapse_shape
func.func @main(%x: tensor<2x3xi32>) -> tensor<6xi32> {
  %zero = arith.subi %x, %x : tensor<2x3xi32>
  %c = tensor.collapse_shape %zero [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  return %c : tensor<6xi32>
}

// -----

// The merged axes are both repeated, so the result is still a broadcast.
// FP: strict
// USES: collapse-of-view
// LACKS: collapse_shape
func.func @main(%x: tensor<5xf32>) -> tensor<6x5xf32> {
  %b_out = tensor.empty() : tensor<2x3x5xf32>
  %b = linalg.broadcast ins(%x : tensor<5xf32>) outs(%b_out : tensor<2x3x5xf32>) dimensions = [0, 1]
  %c = tensor.collapse_shape %b [[0, 1], [2]] : tensor<2x3x5xf32> into tensor<6x5xf32>
  return %c : tensor<6x5xf32>
}

// -----

// No single stride walks a transposed matrix.
// FP: strict
// NEVER: collapse-of-view
// NEVER: reshape-of-splat
func.func @main(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %t_out = tensor.empty() : tensor<3x2xf32>
  %t = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%t_out : tensor<3x2xf32>) permutation = [1, 0]
  %c = tensor.collapse_shape %t [[0, 1]] : tensor<3x2xf32> into tensor<6xf32>
  return %c : tensor<6xf32>
}

// -----

// FP: strict
// USES: reduction-of-reshape
// LACKS: collapse_shape
func.func @main(%x: tensor<5x2x3xf32>) -> tensor<5xf32> {
  %zero = arith.constant dense<0.0> : tensor<5xf32>
  %c = tensor.collapse_shape %x [[0], [1, 2]] : tensor<5x2x3xf32> into tensor<5x6xf32>
  %r = linalg.reduce { arith.addf } ins(%c : tensor<5x6xf32>) outs(%zero : tensor<5xf32>) dimensions = [1]
  return %r : tensor<5xf32>
}

// -----

// FP: strict
// USES: reduction-into-of-reshape
// LACKS: expand_shape
func.func @main(%x: tensor<5x6xf32>, %init: tensor<5xf32>) -> tensor<5xf32> {
  %e = tensor.expand_shape %x [[0], [1, 2]] output_shape [5, 2, 3] : tensor<5x6xf32> into tensor<5x2x3xf32>
  %r = linalg.reduce { arith.addf } ins(%e : tensor<5x2x3xf32>) outs(%init : tensor<5xf32>) dimensions = [1, 2]
  return %r : tensor<5xf32>
}

// -----

// Of the two axes that the expansion makes, one is reduced and one is kept.
// FP: strict
// NEVER: reduction-of-reshape
// NEVER: reduction-into-of-reshape
func.func @main(%x: tensor<6xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %zero = arith.constant dense<0.0> : tensor<2xf32>
  %e = tensor.expand_shape %x [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %a = linalg.reduce { arith.addf } ins(%e : tensor<2x3xf32>) outs(%zero : tensor<2xf32>) dimensions = [1]
  %b = linalg.reduce { arith.addf } ins(%e : tensor<2x3xf32>) outs(%init : tensor<2xf32>) dimensions = [1]
  %r = arith.subf %a, %b : tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

// A size of -1, as torch-mlir works it out, cancels even beside a large static size.
// LACKS: divsi
// LACKS: extract_slice
func.func @main(%x: tensor<?x?xi8>) -> tensor<?x?x?xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %words = arith.constant 33000 : index
  %batch = tensor.dim %x, %c0 : tensor<?x?xi8>
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %rows = tensor.dim %flat, %c0 : tensor<?xi8>
  %empty = tensor.empty(%rows) : tensor<?x33000xi8>
  %table = linalg.broadcast ins(%flat : tensor<?xi8>) outs(%empty : tensor<?x33000xi8>) dimensions = [1]
  %total = arith.muli %rows, %words : index
  %known = arith.muli %batch, %words : index
  %rest = arith.divsi %total, %known : index
  %shape = tensor.from_elements %batch, %rest, %words : tensor<3xindex>
  %y = tensor.reshape %table(%shape) : (tensor<?x33000xi8>, tensor<3xindex>) -> tensor<?x?x?xi8>
  return %y : tensor<?x?x?xi8>
}
