// The first transpose is hidden behind an op, and cancels once it has passed that.
// FP: strict
// USES: view-of-view
// LACKS: transpose
func.func @main(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %t_out = tensor.empty() : tensor<6x4xf32>
  %t = linalg.transpose ins(%x : tensor<4x6xf32>) outs(%t_out : tensor<6x4xf32>) permutation = [1, 0]
  %y = arith.negf %t : tensor<6x4xf32>
  %back_out = tensor.empty() : tensor<4x6xf32>
  %back = linalg.transpose ins(%y : tensor<6x4xf32>) outs(%back_out : tensor<4x6xf32>) permutation = [1, 0]
  return %back : tensor<4x6xf32>
}

// -----

// Two rotations of a cube make a third, not the identity.
// FP: strict
// HAS: (d0, d1, d2) -> (d1, d2, d0)
func.func @main(%x: tensor<3x3x3xf32>) -> tensor<3x3x3xf32> {
  %t_out = tensor.empty() : tensor<3x3x3xf32>
  %t = linalg.transpose ins(%x : tensor<3x3x3xf32>) outs(%t_out : tensor<3x3x3xf32>) permutation = [1, 2, 0]
  %y = arith.negf %t : tensor<3x3x3xf32>
  %again_out = tensor.empty() : tensor<3x3x3xf32>
  %again = linalg.transpose ins(%y : tensor<3x3x3xf32>) outs(%again_out : tensor<3x3x3xf32>) permutation = [1, 2, 0]
  return %again : tensor<3x3x3xf32>
}

// -----

// FP: strict
// USES: view-of-splat
// LACKS: broadcast
func.func @main(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %four = arith.constant dense<4.0> : tensor<6xf32>
  %two = math.sqrt %four : tensor<6xf32>
  %wide_out = tensor.empty() : tensor<4x6xf32>
  %wide = linalg.broadcast ins(%two : tensor<6xf32>) outs(%wide_out : tensor<4x6xf32>) dimensions = [0]
  %y = arith.addf %x, %wide : tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

// -----

// FP: strict
// FIRES: reshape-of-reshape
// LACKS: _shape
func.func @main(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
  %one = arith.constant dense<1.0> : tensor<24xf32>
  %same = arith.mulf %flat, %one : tensor<24xf32>
  %back = tensor.expand_shape %same [[0, 1]] output_shape [4, 6] : tensor<24xf32> into tensor<4x6xf32>
  return %back : tensor<4x6xf32>
}

// -----

// Only the slice is computed, through a split and two ops.
// USES: split-as-view
// USES: view-of-unary
// USES: view-of-binary
// HAS: tensor<64xf32>
// HAS: math.exp
func.func @main(%x: tensor<256xf32>, %y: tensor<256xf32>) -> tensor<64xf32> {
  %sum = arith.addf %x, %y : tensor<256xf32>
  %e = math.exp %sum : tensor<256xf32>
  %rows = tensor.expand_shape %e [[0, 1]] output_shape [4, 64] : tensor<256xf32> into tensor<4x64xf32>
  %row = tensor.extract_slice %rows[2, 0] [1, 64] [1, 1] : tensor<4x64xf32> to tensor<64xf32>
  return %row : tensor<64xf32>
}

// -----

// FP: strict
// FIRES: view-as-split
func.func @main(%x: tensor<24xf32>, %y: tensor<24xf32>) -> tensor<4x6xf32> {
  %sum = arith.addf %x, %y : tensor<24xf32>
  %rows = tensor.expand_shape %sum [[0, 1]] output_shape [4, 6] : tensor<24xf32> into tensor<4x6xf32>
  return %rows : tensor<4x6xf32>
}

// -----

// FP: strict
// USES: view-of-ternary
func.func @main(%a: tensor<256xf32>, %b: tensor<256xf32>, %c: tensor<256xf32>) -> tensor<16xf32> {
  %y = math.fma %a, %b, %c : tensor<256xf32>
  %part = tensor.extract_slice %y[8] [16] [1] : tensor<256xf32> to tensor<16xf32>
  return %part : tensor<16xf32>
}

// -----

// USES: view-of-reshape
// HAS: extract_slice
// HAS: exp
func.func @main(%x: tensor<16x4x8xf32>) -> tensor<2x32xf32> {
  %e = math.exp %x : tensor<16x4x8xf32>
  %flat = tensor.collapse_shape %e [[0], [1, 2]] : tensor<16x4x8xf32> into tensor<16x32xf32>
  %row = tensor.extract_slice %flat[3, 0] [2, 32] [1, 1] : tensor<16x32xf32> to tensor<2x32xf32>
  return %row : tensor<2x32xf32>
}

// -----

// The slice cuts across the merged axes.
// NEVER: view-of-reshape
func.func @main(%x: tensor<16x4x8xf32>) -> tensor<2x20xf32> {
  %e = math.exp %x : tensor<16x4x8xf32>
  %flat = tensor.collapse_shape %e [[0], [1, 2]] : tensor<16x4x8xf32> into tensor<16x32xf32>
  %row = tensor.extract_slice %flat[3, 5] [2, 20] [1, 1] : tensor<16x32xf32> to tensor<2x20xf32>
  return %row : tensor<2x20xf32>
}

// -----

// FP: strict
// USES: view-of-reduction
// HAS: extract_slice
// HAS: "reduction"
func.func @main(%x: tensor<32x16xf32>) -> tensor<3xf32> {
  %sums_zero = arith.constant dense<0.0> : tensor<16xf32>
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<32x16xf32>) outs(%sums_zero : tensor<16xf32>) dimensions = [0]
  %part = tensor.extract_slice %sums[4] [3] [1] : tensor<16xf32> to tensor<3xf32>
  return %part : tensor<3xf32>
}

// -----

// Transposes rise above the ops that read them, so that two become one.
// FIRES: unary-of-view
// FIRES: binary-of-views
// FIRES: binary-of-view-and-splat
func.func @main(%a: tensor<16x32xf32>, %b: tensor<16x32xf32>) -> tensor<32x16xf32> {
  %out = tensor.empty() : tensor<32x16xf32>
  %at = linalg.transpose ins(%a : tensor<16x32xf32>) outs(%out : tensor<32x16xf32>) permutation = [1, 0]
  %bt = linalg.transpose ins(%b : tensor<16x32xf32>) outs(%out : tensor<32x16xf32>) permutation = [1, 0]
  %sum = arith.addf %at, %bt : tensor<32x16xf32>
  %three = arith.constant dense<3.0> : tensor<32x16xf32>
  %scaled = arith.mulf %sum, %three : tensor<32x16xf32>
  %y = math.exp %scaled : tensor<32x16xf32>
  return %y : tensor<32x16xf32>
}

// -----

// An op does not sink below a slice, where it would compute what nobody reads.
// NEVER: unary-of-view
// NEVER: binary-of-views
func.func @main(%a: tensor<16xf32>, %b: tensor<16xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %p = tensor.extract_slice %a[2] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %e = math.exp %p : tensor<4xf32>
  %q = tensor.extract_slice %b[2] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %sum = arith.addf %p, %q : tensor<4xf32>
  return %e, %sum : tensor<4xf32>, tensor<4xf32>
}

// -----

// Only the two quotients that are repeated are computed.
// FP: strict
// USES: broadcast-last
func.func @main(%x: tensor<64xf32>, %y: tensor<64xf32>) -> tensor<3x2xf32> {
  %s = arith.divf %x, %y : tensor<64xf32>
  %b_out = tensor.empty() : tensor<3x64xf32>
  %b = linalg.broadcast ins(%s : tensor<64xf32>) outs(%b_out : tensor<3x64xf32>) dimensions = [0]
  %r = tensor.extract_slice %b[0, 5] [3, 2] [1, 1] : tensor<3x64xf32> to tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// -----

// A plain broadcast has no part that could sink.
// FP: strict
// NEVER: broadcast-last
func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<3x4xf32> {
  %s = arith.divf %x, %y : tensor<4xf32>
  %b_out = tensor.empty() : tensor<3x4xf32>
  %b = linalg.broadcast ins(%s : tensor<4xf32>) outs(%b_out : tensor<3x4xf32>) dimensions = [0]
  return %b : tensor<3x4xf32>
}

// -----

// FP: strict
// USES: view-of-reduction-into
func.func @main(%x: tensor<64x32xf32>, %init: tensor<64xf32>) -> tensor<2xf32> {
  %s = linalg.reduce { arith.addf } ins(%x : tensor<64x32xf32>) outs(%init : tensor<64xf32>) dimensions = [1]
  %r = tensor.extract_slice %s[5] [2] [1] : tensor<64xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

// A broadcast would only repeat the sums.
// FP: strict
// NEVER: view-of-reduction-into
func.func @main(%x: tensor<4x5xf32>, %init: tensor<4xf32>) -> tensor<3x4xf32> {
  %s = linalg.reduce { arith.addf } ins(%x : tensor<4x5xf32>) outs(%init : tensor<4xf32>) dimensions = [1]
  %b_out = tensor.empty() : tensor<3x4xf32>
  %b = linalg.broadcast ins(%s : tensor<4xf32>) outs(%b_out : tensor<3x4xf32>) dimensions = [0]
  return %b : tensor<3x4xf32>
}

// -----

// Each element is negated once, not once for each window that holds it.
// FP: strict
// USES: unary-of-view
func.func @main(%x: tensor<6xf32>) -> tensor<4x3xf32> {
  %r_out = tensor.empty() : tensor<4x3xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<6xf32>) outs(%r_out : tensor<4x3xf32>) {
  ^bb0(%in: f32, %out: f32):
    %value = arith.negf %in : f32
    linalg.yield %value : f32
  } -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}

// -----

// FP: strict
// FIRES: binary-of-splat-and-view
// FIRES: binary-of-view-and-fill
func.func @main(%x: tensor<4x6xf32>, %v: f32) -> tensor<6x4xf32> {
  %one = arith.constant dense<1.0> : tensor<6x4xf32>
  %t_out = tensor.empty() : tensor<6x4xf32>
  %t = linalg.transpose ins(%x : tensor<4x6xf32>) outs(%t_out : tensor<6x4xf32>) permutation = [1, 0]
  %f_out = tensor.empty() : tensor<6x4xf32>
  %f = linalg.fill ins(%v : f32) outs(%f_out : tensor<6x4xf32>) -> tensor<6x4xf32>
  %a = arith.subf %one, %t : tensor<6x4xf32>
  %r = arith.subf %a, %f : tensor<6x4xf32>
  return %r : tensor<6x4xf32>
}

// -----

// A slice does not rise.
// FP: strict
// NEVER: binary-of-splat-and-view
// NEVER: binary-of-view-and-fill
func.func @main(%x: tensor<8xf32>, %v: f32) -> tensor<4xf32> {
  %one = arith.constant dense<1.0> : tensor<4xf32>
  %t = tensor.extract_slice %x[1] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %f_out = tensor.empty() : tensor<4xf32>
  %f = linalg.fill ins(%v : f32) outs(%f_out : tensor<4xf32>) -> tensor<4xf32>
  %a = arith.subf %one, %t : tensor<4xf32>
  %b = arith.subf %t, %f : tensor<4xf32>
  %r = arith.divf %a, %b : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// Nor does any view rise above a division that can fail.
// FP: strict
// NEVER: binary-of-splat-and-view
// NEVER: binary-of-view-and-fill
func.func @main(%x: tensor<4x6xi32>, %v: i32) -> tensor<6x4xi32> {
  %nine = arith.constant dense<9> : tensor<6x4xi32>
  %t_out = tensor.empty() : tensor<6x4xi32>
  %t = linalg.transpose ins(%x : tensor<4x6xi32>) outs(%t_out : tensor<6x4xi32>) permutation = [1, 0]
  %f_out = tensor.empty() : tensor<6x4xi32>
  %f = linalg.fill ins(%v : i32) outs(%f_out : tensor<6x4xi32>) -> tensor<6x4xi32>
  %a = arith.divsi %nine, %t : tensor<6x4xi32>
  %b = arith.divsi %t, %f : tensor<6x4xi32>
  %r = arith.subi %a, %b : tensor<6x4xi32>
  return %r : tensor<6x4xi32>
}

// -----

// The same window slides over tensors of two lengths.
// FP: strict
// NEVER: binary-of-views
func.func @main(%x: tensor<6xf32>, %y: tensor<7xf32>) -> tensor<4x3xf32> {
  %r_out = tensor.empty() : tensor<4x3xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %y : tensor<6xf32>, tensor<7xf32>) outs(%r_out : tensor<4x3xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %value = arith.subf %a, %b : f32
    linalg.yield %value : f32
  } -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}

// -----

// A shift saves next to nothing, and a stencil would have one for each of its steps.
// NEVER: view-of-unary
func.func @main(%x: tensor<32xf32>) -> tensor<31xf32> {
  %e = math.exp %x : tensor<32xf32>
  %y = tensor.extract_slice %e[1] [31] [1] : tensor<32xf32> to tensor<31xf32>
  return %y : tensor<31xf32>
}

// -----

// A broadcast does not sink, since that would only repeat work.
// NEVER: view-of-splat
// NEVER: view-of-unary
// NEVER: view-of-binary
// NEVER: view-of-ternary
// NEVER: view-of-reduction
// NEVER: view-of-contraction
func.func @main(%a: tensor<6xf32>, %b: tensor<6xf32>, %m: tensor<6x5xf32>, %v: tensor<5xf32>) -> (tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) {
  %sums_zero = arith.constant dense<0.0> : tensor<6xf32>
  %sums = linalg.reduce { arith.addf } ins(%m : tensor<6x5xf32>) outs(%sums_zero : tensor<6xf32>) dimensions = [1]
  %e = math.exp %a : tensor<6xf32>
  %d = arith.subf %a, %b : tensor<6xf32>
  %f = math.fma %a, %b, %a : tensor<6xf32>
  %mv_zero = arith.constant dense<0.0> : tensor<6xf32>
  %mv = linalg.matvec ins(%m, %v : tensor<6x5xf32>, tensor<5xf32>) outs(%mv_zero : tensor<6xf32>) -> tensor<6xf32>
  %e_rows_out = tensor.empty() : tensor<4x6xf32>
  %e_rows = linalg.broadcast ins(%e : tensor<6xf32>) outs(%e_rows_out : tensor<4x6xf32>) dimensions = [0]
  %d_rows_out = tensor.empty() : tensor<4x6xf32>
  %d_rows = linalg.broadcast ins(%d : tensor<6xf32>) outs(%d_rows_out : tensor<4x6xf32>) dimensions = [0]
  %f_rows_out = tensor.empty() : tensor<4x6xf32>
  %f_rows = linalg.broadcast ins(%f : tensor<6xf32>) outs(%f_rows_out : tensor<4x6xf32>) dimensions = [0]
  %sums_rows_out = tensor.empty() : tensor<4x6xf32>
  %sums_rows = linalg.broadcast ins(%sums : tensor<6xf32>) outs(%sums_rows_out : tensor<4x6xf32>) dimensions = [0]
  %mv_rows_out = tensor.empty() : tensor<4x6xf32>
  %mv_rows = linalg.broadcast ins(%mv : tensor<6xf32>) outs(%mv_rows_out : tensor<4x6xf32>) dimensions = [0]
  return %e_rows, %d_rows, %f_rows, %sums_rows, %mv_rows : tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>
}

// -----

// Nor does a shift sink past two or three operands.
// NEVER: view-of-binary
// NEVER: view-of-ternary
func.func @main(%a: tensor<32xf32>, %b: tensor<32xf32>) -> (tensor<31xf32>, tensor<31xf32>) {
  %d = arith.subf %a, %b : tensor<32xf32>
  %p = tensor.extract_slice %d[1] [31] [1] : tensor<32xf32> to tensor<31xf32>
  %f = math.fma %a, %b, %a : tensor<32xf32>
  %q = tensor.extract_slice %f[1] [31] [1] : tensor<32xf32> to tensor<31xf32>
  return %p, %q : tensor<31xf32>, tensor<31xf32>
}

// -----

// The other operand is no splat.
// NEVER: binary-of-view-and-splat
// NEVER: binary-of-splat-and-view
func.func @main(%x: tensor<4x6xf32>, %y: tensor<6x4xf32>) -> (tensor<6x4xf32>, tensor<6x4xf32>) {
  %t_out = tensor.empty() : tensor<6x4xf32>
  %t = linalg.transpose ins(%x : tensor<4x6xf32>) outs(%t_out : tensor<6x4xf32>) permutation = [1, 0]
  %a = arith.subf %t, %y : tensor<6x4xf32>
  %b = arith.subf %y, %t : tensor<6x4xf32>
  return %a, %b : tensor<6x4xf32>, tensor<6x4xf32>
}

// -----

// A slice does not rise.
// NEVER: binary-of-view-and-splat
func.func @main(%x: tensor<16xf32>) -> tensor<4xf32> {
  %part = tensor.extract_slice %x[2] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %three = arith.constant dense<3.0> : tensor<4xf32>
  %y = arith.subf %part, %three : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// No view rises above a division that can fail.
// NEVER: binary-of-view-and-splat
// NEVER: binary-of-views
func.func @main(%x: tensor<4x6xi32>, %y: tensor<4x6xi32>) -> (tensor<6x4xi32>, tensor<6x4xi32>) {
  %t_out = tensor.empty() : tensor<6x4xi32>
  %t = linalg.transpose ins(%x : tensor<4x6xi32>) outs(%t_out : tensor<6x4xi32>) permutation = [1, 0]
  %three = arith.constant dense<3> : tensor<6x4xi32>
  %a = arith.divsi %t, %three : tensor<6x4xi32>
  %u_out = tensor.empty() : tensor<6x4xi32>
  %u = linalg.transpose ins(%y : tensor<4x6xi32>) outs(%u_out : tensor<6x4xi32>) permutation = [1, 0]
  %b = arith.divsi %t, %u : tensor<6x4xi32>
  return %a, %b : tensor<6x4xi32>, tensor<6x4xi32>
}

// -----

// The view only gives a concat the unit axis that grows.
// NEVER: view-of-reshape
func.func @main(%x: tensor<2x3xf32>, %y: tensor<4x6xf32>) -> tensor<5x6xf32> {
  %row = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %one_row = tensor.expand_shape %row [[0, 1]] output_shape [1, 6] : tensor<6xf32> into tensor<1x6xf32>
  %joined = tensor.concat dim(0) %one_row, %y : (tensor<1x6xf32>, tensor<4x6xf32>) -> tensor<5x6xf32>
  return %joined : tensor<5x6xf32>
}

// -----

// A diagonal takes the merged axis whole, but moves along another with it.
// NEVER: view-of-reshape
func.func @main(%x: tensor<2x3x6xf32>) -> tensor<6xf32> {
  %square = tensor.collapse_shape %x [[0, 1], [2]] : tensor<2x3x6xf32> into tensor<6x6xf32>
  %empty = tensor.empty() : tensor<6xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%square : tensor<6x6xf32>) outs(%empty : tensor<6xf32>) {
  ^bb0(%element: f32, %out: f32):
    linalg.yield %element : f32
  } -> tensor<6xf32>
  return %y : tensor<6xf32>
}
