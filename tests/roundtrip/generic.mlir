// Each scalar op runs over only the loops that it depends on.
//! terms 1: Map(Plain(Exp)) %1 : f32[4]
//! terms 1: Map(Plain(AddF))
//! prints 1: linalg.exp
//! prints 1: linalg.generic
func.func @minimal_rank(%x: tensor<3x4xf32>, %b: tensor<4xf32>) -> tensor<3x4xf32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%x, %b : tensor<3x4xf32>, tensor<4xf32>) outs(%x : tensor<3x4xf32>) {
  ^bb0(%a: f32, %c: f32, %out: f32):
    %e = math.exp %c : f32
    %s = arith.addf %a, %e : f32
    linalg.yield %s : f32
  } -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

// -----

// A fused and an unfused spelling are the same terms, and print as one generic.
//! terms 1: Map(Plain(Tanh))
//! terms 1: Map(Plain(MulF))
//! prints 1: linalg.generic
func.func @spellings_meet(%x: tensor<3x4xf32>) -> (tensor<3x4xf32>, tensor<3x4xf32>) {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%x : tensor<3x4xf32>) outs(%x : tensor<3x4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %t = math.tanh %a : f32
    %p = arith.mulf %t, %a : f32
    linalg.yield %p : f32
  } -> tensor<3x4xf32>
  %t = math.tanh %x : tensor<3x4xf32>
  %u = arith.mulf %t, %x : tensor<3x4xf32>
  return %r, %u : tensor<3x4xf32>, tensor<3x4xf32>
}

// -----

// An argmax that only dead ops and a size query use leaves a plain reduction.
//! terms 1: Reduce(
//! terms 0: keep linalg
//! prints 1: linalg.reduce
func.func @dead_argmax(%x: tensor<3x4xf32>, %m: tensor<3xf32>, %p: tensor<3xi64>) -> (tensor<3xf32>, index) {
  %r:2 = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%x : tensor<3x4xf32>) outs(%m, %p : tensor<3xf32>, tensor<3xi64>) {
  ^bb0(%in: f32, %max: f32, %at: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %new = arith.maximumf %in, %max : f32
    %wins = arith.cmpf ogt, %in, %max : f32
    %where = arith.select %wins, %here, %at : i64
    linalg.yield %new, %where : f32, i64
  } -> (tensor<3xf32>, tensor<3xi64>)
  %c0 = arith.constant 0 : index
  %dead = arith.addi %r#1, %r#1 : tensor<3xi64>
  %n = tensor.dim %r#1, %c0 : tensor<3xi64>
  return %r#0, %n : tensor<3xf32>, index
}

// -----

// A live argmax stays whole, and is understood.
//! terms 1: keep linalg.generic
//! terms 0: opaque
func.func @live_argmax(%x: tensor<3x4xf32>, %m: tensor<3xf32>, %p: tensor<3xi64>) -> tensor<3xi64> {
  %r:2 = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%x : tensor<3x4xf32>) outs(%m, %p : tensor<3xf32>, tensor<3xi64>) {
  ^bb0(%in: f32, %max: f32, %at: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %new = arith.maximumf %in, %max : f32
    %wins = arith.cmpf ogt, %in, %max : f32
    %where = arith.select %wins, %here, %at : i64
    linalg.yield %new, %where : f32, i64
  } -> (tensor<3xf32>, tensor<3xi64>)
  return %r#1 : tensor<3xi64>
}

// -----

// Subtracting from the accumulator is no reduction.
//! terms 1: keep linalg.generic
func.func @subtracts(%x: tensor<3x4xf32>, %m: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%x : tensor<3x4xf32>) outs(%m : tensor<3xf32>) {
  ^bb0(%a: f32, %acc: f32):
    %d = arith.subf %acc, %a : f32
    linalg.yield %d : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// -----

// A reduction over one element still combines it with the init.
//! terms 0: Reduce(
//! terms 1: Map(Plain(AddF))
func.func @unit_reduction(%x: tensor<3x1xf32>, %m: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%x : tensor<3x1xf32>) outs(%m : tensor<3xf32>) {
  ^bb0(%a: f32, %acc: f32):
    %d = arith.addf %acc, %a : f32
    linalg.yield %d : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// -----

// A division by zero in a loop that never runs must not be hoisted out of it.
//! sizes: 0
//! terms 0: keep linalg
//! prints 1: arith.divsi
func.func @empty_loop_divides(%x: tensor<?xi32>, %n: i32) -> tensor<?xi32> {
  %zero = arith.subi %n, %n : i32
  %r = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]
  } outs(%x : tensor<?xi32>) {
  ^bb0(%out: i32):
    %q = arith.divsi %n, %zero : i32
    linalg.yield %q : i32
  } -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// Maps that are not linear become a gather.
//! terms 1: Gather
func.func @wrapping_map(%x: tensor<3x4xf32>, %y: tensor<12xf32>) -> tensor<12xf32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i floordiv 4, i mod 4)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]
  } ins(%x : tensor<3x4xf32>) outs(%y : tensor<12xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<12xf32>
  return %r : tensor<12xf32>
}

// -----

// An extraction at linear positions that stay in bounds is a view.
//! terms 0: Gather
//! terms 1: View([3]<-[-1*d0+3])
func.func @reversal(%x: tensor<4xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %c3 = arith.constant 3 : index
  %r = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]
  } outs(%y : tensor<3xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = arith.subi %c3, %i : index
    %v = tensor.extract %x[%j] : tensor<4xf32>
    linalg.yield %v : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// -----

// An assertion in a body holds for all elements, and comes before the gather that it guards.
//! terms 1: assert row is too large
//! terms 1: Gather
//! sizes: 3
//! fails 1: row is too large
func.func @embedding(%table: tensor<?x4xf32>, %ids: tensor<8xi64>) -> tensor<8x4xf32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %table, %c0 : tensor<?x4xf32>
  %e = tensor.empty() : tensor<8x4xf32>
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%ids : tensor<8xi64>) outs(%e : tensor<8x4xf32>) {
  ^bb0(%id: i64, %out: f32):
    %row = arith.index_cast %id : i64 to index
    %j = linalg.index 1 : index
    %ok = arith.cmpi slt, %row, %rows : index
    cf.assert %ok, "row is too large"
    %v = tensor.extract %table[%row, %j] : tensor<?x4xf32>
    linalg.yield %v : f32
  } -> tensor<8x4xf32>
  return %r : tensor<8x4xf32>
}

// -----

// A softmax is the ops that it stands for.
//! terms 2: Reduce(
//! terms 1: Map(Plain(Exp))
//! sizes: 0
//! sizes: 1
//! sizes: 5
func.func @softmax(%x: tensor<2x?xf32>) -> tensor<2x?xf32> {
  %r = linalg.softmax dimension(1) ins(%x : tensor<2x?xf32>) outs(%x : tensor<2x?xf32>) -> tensor<2x?xf32>
  return %r : tensor<2x?xf32>
}
