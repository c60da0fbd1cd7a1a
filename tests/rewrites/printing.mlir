// A softmax as PyTorch expands it. It keeps its result's name.
// HAS: %weights = linalg.softmax dimension(1)
// LACKS: linalg.reduce
func.func @main(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %low = arith.constant dense<0xFF800000> : tensor<4xf32>
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %max = linalg.reduce { arith.maximumf } ins(%x : tensor<4x4xf32>) outs(%low : tensor<4xf32>) dimensions = [1]
  %maxima_out = tensor.empty() : tensor<4x4xf32>
  %maxima = linalg.broadcast ins(%max : tensor<4xf32>) outs(%maxima_out : tensor<4x4xf32>) dimensions = [1]
  %shifted = arith.subf %x, %maxima : tensor<4x4xf32>
  %power = math.exp %shifted : tensor<4x4xf32>
  %sum = linalg.reduce { arith.addf } ins(%power : tensor<4x4xf32>) outs(%zero : tensor<4xf32>) dimensions = [1]
  %sums_out = tensor.empty() : tensor<4x4xf32>
  %sums = linalg.broadcast ins(%sum : tensor<4xf32>) outs(%sums_out : tensor<4x4xf32>) dimensions = [1]
  %weights = arith.divf %power, %sums : tensor<4x4xf32>
  return %weights : tensor<4x4xf32>
}

// -----

// As upstream decomposes it.
// HAS: linalg.softmax
func.func @main(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %low = arith.constant dense<0xFFC00000> : tensor<4xf32>
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %max = linalg.reduce { arith.maxnumf } ins(%x : tensor<4x4xf32>) outs(%low : tensor<4xf32>) dimensions = [1]
  %maxima_out = tensor.empty() : tensor<4x4xf32>
  %maxima = linalg.broadcast ins(%max : tensor<4xf32>) outs(%maxima_out : tensor<4x4xf32>) dimensions = [1]
  %shifted = arith.subf %x, %maxima : tensor<4x4xf32>
  %power = math.exp %shifted : tensor<4x4xf32>
  %sum = linalg.reduce { arith.addf } ins(%power : tensor<4x4xf32>) outs(%zero : tensor<4xf32>) dimensions = [1]
  %sums_out = tensor.empty() : tensor<4x4xf32>
  %sums = linalg.broadcast ins(%sum : tensor<4xf32>) outs(%sums_out : tensor<4x4xf32>) dimensions = [1]
  %weights = arith.divf %power, %sums : tensor<4x4xf32>
  return %weights : tensor<4x4xf32>
}

// -----

// The sum runs along the other axis.
// LACKS: linalg.softmax
func.func @main(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %low = arith.constant dense<0xFF800000> : tensor<4xf32>
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %max = linalg.reduce { arith.maximumf } ins(%x : tensor<4x4xf32>) outs(%low : tensor<4xf32>) dimensions = [1]
  %maxima_out = tensor.empty() : tensor<4x4xf32>
  %maxima = linalg.broadcast ins(%max : tensor<4xf32>) outs(%maxima_out : tensor<4x4xf32>) dimensions = [1]
  %shifted = arith.subf %x, %maxima : tensor<4x4xf32>
  %power = math.exp %shifted : tensor<4x4xf32>
  %sum = linalg.reduce { arith.addf } ins(%power : tensor<4x4xf32>) outs(%zero : tensor<4xf32>) dimensions = [0]
  %sums_out = tensor.empty() : tensor<4x4xf32>
  %sums = linalg.broadcast ins(%sum : tensor<4xf32>) outs(%sums_out : tensor<4x4xf32>) dimensions = [0]
  %weights = arith.divf %power, %sums : tensor<4x4xf32>
  return %weights : tensor<4x4xf32>
}

// -----

// The maximum starts from zero.
// LACKS: linalg.softmax
func.func @main(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %low = arith.constant dense<0.0> : tensor<4xf32>
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %max = linalg.reduce { arith.maximumf } ins(%x : tensor<4x4xf32>) outs(%low : tensor<4xf32>) dimensions = [1]
  %maxima_out = tensor.empty() : tensor<4x4xf32>
  %maxima = linalg.broadcast ins(%max : tensor<4xf32>) outs(%maxima_out : tensor<4x4xf32>) dimensions = [1]
  %shifted = arith.subf %x, %maxima : tensor<4x4xf32>
  %power = math.exp %shifted : tensor<4x4xf32>
  %sum = linalg.reduce { arith.addf } ins(%power : tensor<4x4xf32>) outs(%zero : tensor<4xf32>) dimensions = [1]
  %sums_out = tensor.empty() : tensor<4x4xf32>
  %sums = linalg.broadcast ins(%sum : tensor<4xf32>) outs(%sums_out : tensor<4x4xf32>) dimensions = [1]
  %weights = arith.divf %power, %sums : tensor<4x4xf32>
  return %weights : tensor<4x4xf32>
}

// -----

// A loop that runs once and a branch on a constant leave no trace, and nor does dead code.
// FP: strict
// HAS: arith.negf
// LACKS: scf.
// LACKS: exp
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %no = arith.constant false
  %dead = math.exp %x : tensor<4xf32>
  %r = scf.for %i = %c0 to %c1 step %c1 iter_args(%carried = %x) -> tensor<4xf32> {
    %chosen = scf.if %no -> tensor<4xf32> {
      scf.yield %dead : tensor<4xf32>
    } else {
      %n = arith.negf %carried : tensor<4xf32>
      scf.yield %n : tensor<4xf32>
    }
    scf.yield %chosen : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

// A generic that writes tiles back in place undoes the pack.
// FP: strict
// HAS: return %x
func.func @main(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %tiles_out = tensor.empty() : tensor<2x2x2x3xf32>
  %tiles = linalg.pack %x inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %tiles_out : tensor<4x6xf32> -> tensor<2x2x2x3xf32>
  %r_out = tensor.empty() : tensor<4x6xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(a, b, c, d) -> (a, b, c, d)>, affine_map<(a, b, c, d) -> (a * 2 + c, b * 3 + d)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%tiles : tensor<2x2x2x3xf32>) outs(%r_out : tensor<4x6xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}

// -----

// A pad of a fill with the same value is a fill.
// FP: strict
// HAS: linalg.fill
// LACKS: tensor.pad
func.func @main(%v: f32) -> tensor<7xf32> {
  %x_out = tensor.empty() : tensor<4xf32>
  %x = linalg.fill ins(%v : f32) outs(%x_out : tensor<4xf32>) -> tensor<4xf32>
  %p = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<7xf32>
  return %p : tensor<7xf32>
}

// -----

// The two zeros differ.
// FP: strict
// HAS: tensor.pad
func.func @main() -> tensor<7xf32> {
  %x = arith.constant dense<-0.0> : tensor<4xf32>
  %zero = arith.constant 0.0 : f32
  %p = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<4xf32> to tensor<7xf32>
  return %p : tensor<7xf32>
}

// -----

// Each channel is summed alone, which costs less as a reduction than as a contraction.
// FP: strict
// HAS: linalg.depthwise_conv_1d_nwc_wc
func.func @main(%x: tensor<1x10x32xf32>, %w: tensor<3x32xf32>, %init: tensor<1x8x32xf32>) -> tensor<1x8x32xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(n, i, c, k) -> (n, i + k, c)>, affine_map<(n, i, c, k) -> (k, c)>, affine_map<(n, i, c, k) -> (n, i, c)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<1x10x32xf32>, tensor<3x32xf32>) outs(%init : tensor<1x8x32xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<1x8x32xf32>
  return %r : tensor<1x8x32xf32>
}

// -----

// Two dynamic axes stay apart, since upstream could not lower the expansion that restores them.
// FP: strict
// NEVER: fold-loops
// LACKS: expand_shape
func.func @main(%x: tensor<?x?x10xf32>, %w: tensor<10x10xf32>) -> tensor<?x?x10xf32> {
  %zero = arith.constant 0.0 : f32
  %init = linalg.fill ins(%zero : f32) outs(%x : tensor<?x?x10xf32>) -> tensor<?x?x10xf32>
  %r = linalg.contract
      indexing_maps = [affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> (k, n)>, affine_map<(b, m, n, k) -> (b, m, n)>]
      ins(%x, %w : tensor<?x?x10xf32>, tensor<10x10xf32>) outs(%init : tensor<?x?x10xf32>) -> tensor<?x?x10xf32>
  return %r : tensor<?x?x10xf32>
}

// -----

// Later versions of MLIR lack the named elementwise ops, so none is brought in.
// HAS: math.exp
// LACKS: linalg.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %out = tensor.empty() : tensor<4xf32>
  %y = linalg.map { math.exp } ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>)
  return %y : tensor<4xf32>
}

// -----

// An input that has one is for a version that knows them.
// HAS: linalg.exp
// HAS: linalg.add
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %out = tensor.empty() : tensor<4xf32>
  %y = linalg.exp ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  %z = arith.addf %x, %y : tensor<4xf32>
  return %y, %z : tensor<4xf32>, tensor<4xf32>
}

// -----

// A split is printed as one, since other compilers do not vectorize a map with a product in it.
// HAS: tensor.expand_shape
// LACKS: d0 * 4
func.func @main(%x: tensor<16x6xf32>) -> tensor<2x4x5xf32> {
  %split = tensor.expand_shape %x [[0, 1], [2]] output_shape [4, 4, 6] : tensor<16x6xf32> into tensor<4x4x6xf32>
  %tanh = math.tanh %split : tensor<4x4x6xf32>
  %sum = arith.addf %tanh, %split : tensor<4x4x6xf32>
  %y = tensor.extract_slice %sum[0, 0, 0] [2, 4, 5] [1, 1, 1] : tensor<4x4x6xf32> to tensor<2x4x5xf32>
  return %y : tensor<2x4x5xf32>
}
