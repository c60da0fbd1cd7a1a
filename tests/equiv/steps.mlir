// The bodies capture the same values in another order.
// VERDICT: equal
// USES: commute
func.func @main(%x: f32, %y: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> f32 {
    %term = arith.mulf %x, %y : f32
    %next = arith.addf %sum, %term : f32
    scf.yield %next : f32
  }
  return %r : f32
}
// =====
func.func @main(%x: f32, %y: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> f32 {
    %term = arith.mulf %y, %x : f32
    %next = arith.addf %sum, %term : f32
    scf.yield %next : f32
  }
  return %r : f32
}

// -----

// Here the order matters.
// VERDICT: different
func.func @main(%x: f32, %y: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> f32 {
    %term = arith.subf %x, %y : f32
    %next = arith.addf %sum, %term : f32
    scf.yield %next : f32
  }
  return %r : f32
}
// =====
func.func @main(%x: f32, %y: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> f32 {
    %term = arith.subf %y, %x : f32
    %next = arith.addf %sum, %term : f32
    scf.yield %next : f32
  }
  return %r : f32
}

// -----

// The callees are equal.
// VERDICT: equal
// USES: commute
func.func private @helper(%x: f32, %y: f32) -> f32 {
  %r = arith.addf %x, %y : f32
  return %r : f32
}
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = call @helper(%x, %y) : (f32, f32) -> f32
  return %r : f32
}
// =====
func.func private @helper(%x: f32, %y: f32) -> f32 {
  %r = arith.addf %y, %x : f32
  return %r : f32
}
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = call @helper(%x, %y) : (f32, f32) -> f32
  return %r : f32
}

// -----

// The callees have only their name in common.
// VERDICT: different
func.func private @helper(%x: f32, %y: f32) -> f32 {
  %r = arith.addf %x, %y : f32
  return %r : f32
}
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = call @helper(%x, %y) : (f32, f32) -> f32
  return %r : f32
}
// =====
func.func private @helper(%x: f32, %y: f32) -> f32 {
  %r = arith.subf %x, %y : f32
  return %r : f32
}
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = call @helper(%x, %y) : (f32, f32) -> f32
  return %r : f32
}

// -----

// A generic that does not split is compared whole.
// VERDICT: equal
func.func @main(%x: tensor<8xf32>, %best: tensor<f32>, %at: tensor<index>) -> tensor<index> {
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<8xf32>) outs(%best, %at : tensor<f32>, tensor<index>) {
  ^bb0(%in: f32, %max: f32, %place: index):
    %i = linalg.index 0 : index
    %wins = arith.cmpf ogt, %in, %max : f32
    %new_max = arith.select %wins, %in, %max : f32
    %new_place = arith.select %wins, %i, %place : index
    linalg.yield %new_max, %new_place : f32, index
  } -> (tensor<f32>, tensor<index>)
  return %r#1 : tensor<index>
}
// =====
func.func @main(%x: tensor<8xf32>, %best: tensor<f32>, %at: tensor<index>) -> tensor<index> {
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<8xf32>) outs(%best, %at : tensor<f32>, tensor<index>) {
  ^bb0(%in: f32, %max: f32, %place: index):
    %i = linalg.index 0 : index
    %wins = arith.cmpf ogt, %in, %max : f32
    %new_max = arith.select %wins, %in, %max : f32
    %new_place = arith.select %wins, %i, %place : index
    linalg.yield %new_max, %new_place : f32, index
  } -> (tensor<f32>, tensor<index>)
  return %r#1 : tensor<index>
}

// -----

// So is its body.
// VERDICT: different
func.func @main(%x: tensor<8xf32>, %best: tensor<f32>, %at: tensor<index>) -> tensor<index> {
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<8xf32>) outs(%best, %at : tensor<f32>, tensor<index>) {
  ^bb0(%in: f32, %max: f32, %place: index):
    %i = linalg.index 0 : index
    %wins = arith.cmpf ogt, %in, %max : f32
    %new_max = arith.select %wins, %in, %max : f32
    %new_place = arith.select %wins, %i, %place : index
    linalg.yield %new_max, %new_place : f32, index
  } -> (tensor<f32>, tensor<index>)
  return %r#1 : tensor<index>
}
// =====
func.func @main(%x: tensor<8xf32>, %best: tensor<f32>, %at: tensor<index>) -> tensor<index> {
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<8xf32>) outs(%best, %at : tensor<f32>, tensor<index>) {
  ^bb0(%in: f32, %max: f32, %place: index):
    %i = linalg.index 0 : index
    %wins = arith.cmpf olt, %in, %max : f32
    %new_max = arith.select %wins, %in, %max : f32
    %new_place = arith.select %wins, %i, %place : index
    linalg.yield %new_max, %new_place : f32, index
  } -> (tensor<f32>, tensor<index>)
  return %r#1 : tensor<index>
}

// -----

// Parallel insertions are compared.
// VERDICT: equal
func.func @main(%x: tensor<1xf32>, %y: tensor<1xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) in (2) shared_outs(%shared = %out) -> tensor<4xf32> {
    %j = affine.apply affine_map<(i) -> (i + 2)>(%i)
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %shared[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %y into %shared[%j] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}
// =====
func.func @main(%x: tensor<1xf32>, %y: tensor<1xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) in (2) shared_outs(%shared = %out) -> tensor<4xf32> {
    %j = affine.apply affine_map<(i) -> (i + 2)>(%i)
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %shared[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %y into %shared[%j] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}

// -----

// Each of them counts, not only the last.
// VERDICT: different
func.func @main(%x: tensor<1xf32>, %y: tensor<1xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) in (2) shared_outs(%shared = %out) -> tensor<4xf32> {
    %j = affine.apply affine_map<(i) -> (i + 2)>(%i)
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %shared[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %y into %shared[%j] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}
// =====
func.func @main(%x: tensor<1xf32>, %y: tensor<1xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) in (2) shared_outs(%shared = %out) -> tensor<4xf32> {
    %j = affine.apply affine_map<(i) -> (i + 2)>(%i)
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %y into %shared[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %y into %shared[%j] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}

// -----

// An assertion is part of what a function does.
// VERDICT: different
func.func @main(%c: i1, %x: f32) -> f32 {
  cf.assert %c, "refused"
  return %x : f32
}
// =====
func.func @main(%c: i1, %x: f32) -> f32 {
  // Nothing is checked.
  return %x : f32
}

// -----

// Its message is not.
// VERDICT: equal
func.func @main(%c: i1, %x: f32) -> f32 {
  cf.assert %c, "refused"
  return %x : f32
}
// =====
func.func @main(%c: i1, %x: f32) -> f32 {
  cf.assert %c, "no"
  return %x : f32
}

// -----

// Where the first stops, the second is undefined.
// VERDICT: unknown
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %x, %c0 : tensor<?xf32>
  %n = tensor.dim %y, %c0 : tensor<?xf32>
  %same = arith.cmpi eq, %m, %n : index
  cf.assert %same, "sizes differ"
  %r = arith.addf %x, %y : tensor<?xf32>
  return %r : tensor<?xf32>
}
// =====
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %x, %c0 : tensor<?xf32>
  %n = tensor.dim %y, %c0 : tensor<?xf32>
  %same = arith.cmpi eq, %m, %n : index
  // Nothing is checked.
  %r = arith.addf %x, %y : tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// Unknown ops are equal if all about them is.
// VERDICT: equal
func.func @main(%x: f32) -> f32 {
  "my.log"(%x) {level = 1} : (f32) -> ()
  return %x : f32
}
// =====
func.func @main(%x: f32) -> f32 {
  "my.log"(%x) {level = 1} : (f32) -> ()
  return %x : f32
}

// -----

// Their attributes count.
// VERDICT: unknown
func.func @main(%x: f32) -> f32 {
  "my.log"(%x) {level = 1} : (f32) -> ()
  return %x : f32
}
// =====
func.func @main(%x: f32) -> f32 {
  "my.log"(%x) {level = 2} : (f32) -> ()
  return %x : f32
}

// -----

// So does their order.
// VERDICT: unknown
func.func @main(%x: f32) -> f32 {
  "my.open"() : () -> ()
  "my.close"() : () -> ()
  return %x : f32
}
// =====
func.func @main(%x: f32) -> f32 {
  "my.close"() : () -> ()
  "my.open"() : () -> ()
  return %x : f32
}

// -----

// Two runs of one may give two results.
// VERDICT: unknown
func.func @main() -> f32 {
  %a = "my.random"() : () -> f32
  %b = "my.random"() : () -> f32
  return %a : f32
}
// =====
func.func @main() -> f32 {
  %a = "my.random"() : () -> f32
  %b = "my.random"() : () -> f32
  return %b : f32
}

// -----

// A loop that runs once changes nothing.
// VERDICT: equal
func.func @main(%x: tensor<8xf32>, %best: tensor<f32>, %at: tensor<index>) -> tensor<index> {
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<8xf32>) outs(%best, %at : tensor<f32>, tensor<index>) {
  ^bb0(%in: f32, %max: f32, %place: index):
    %i = linalg.index 0 : index
    %wins = arith.cmpf ogt, %in, %max : f32
    %new_max = arith.select %wins, %in, %max : f32
    %new_place = arith.select %wins, %i, %place : index
    linalg.yield %new_max, %new_place : f32, index
  } -> (tensor<f32>, tensor<index>)
  return %r#1 : tensor<index>
}
// =====
func.func @main(%x: tensor<8xf32>, %best: tensor<f32>, %at: tensor<index>) -> tensor<index> {
  %row = tensor.expand_shape %x [[0, 1]] output_shape [1, 8] : tensor<8xf32> into tensor<1x8xf32>
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(u, i) -> (u, i)>, affine_map<(u, i) -> ()>, affine_map<(u, i) -> ()>],
      iterator_types = ["parallel", "reduction"]}
      ins(%row : tensor<1x8xf32>) outs(%best, %at : tensor<f32>, tensor<index>) {
  ^bb0(%in: f32, %max: f32, %place: index):
    %i = linalg.index 1 : index
    %wins = arith.cmpf ogt, %in, %max : f32
    %new_max = arith.select %wins, %in, %max : f32
    %new_place = arith.select %wins, %i, %place : index
    linalg.yield %new_max, %new_place : f32, index
  } -> (tensor<f32>, tensor<index>)
  return %r#1 : tensor<index>
}

// -----

// Unless it is the one whose index is taken.
// VERDICT: different
func.func @main(%x: tensor<8xf32>, %best: tensor<f32>, %at: tensor<index>) -> tensor<index> {
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<8xf32>) outs(%best, %at : tensor<f32>, tensor<index>) {
  ^bb0(%in: f32, %max: f32, %place: index):
    %i = linalg.index 0 : index
    %wins = arith.cmpf ogt, %in, %max : f32
    %new_max = arith.select %wins, %in, %max : f32
    %new_place = arith.select %wins, %i, %place : index
    linalg.yield %new_max, %new_place : f32, index
  } -> (tensor<f32>, tensor<index>)
  return %r#1 : tensor<index>
}
// =====
func.func @main(%x: tensor<8xf32>, %best: tensor<f32>, %at: tensor<index>) -> tensor<index> {
  %row = tensor.expand_shape %x [[0, 1]] output_shape [1, 8] : tensor<8xf32> into tensor<1x8xf32>
  %r:2 = linalg.generic {
      indexing_maps = [affine_map<(u, i) -> (u, i)>, affine_map<(u, i) -> ()>, affine_map<(u, i) -> ()>],
      iterator_types = ["parallel", "reduction"]}
      ins(%row : tensor<1x8xf32>) outs(%best, %at : tensor<f32>, tensor<index>) {
  ^bb0(%in: f32, %max: f32, %place: index):
    %i = linalg.index 0 : index
    %wins = arith.cmpf ogt, %in, %max : f32
    %new_max = arith.select %wins, %in, %max : f32
    %new_place = arith.select %wins, %i, %place : index
    linalg.yield %new_max, %new_place : f32, index
  } -> (tensor<f32>, tensor<index>)
  return %r#1 : tensor<index>
}

// -----

// Sizes prove equal in another order once `opt` has moved the assertion to the top.
// VERDICT: equal
!t = tensor<?xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> !t {
  %c0 = arith.constant 0 : index
  %sum = arith.addf %b, %c : !t
  %n = tensor.dim %a, %c0 : !t
  %m = tensor.dim %sum, %c0 : !t
  %same = arith.cmpi eq, %n, %m : index
  cf.assert %same, "sizes differ"
  %y = arith.mulf %a, %sum : !t
  return %y : !t
}
// =====
!t = tensor<?xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> !t {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : !t
  %m = tensor.dim %b, %c0 : !t
  %same = arith.cmpi eq, %n, %m : index
  cf.assert %same, "sizes differ"
  %sum = arith.addf %b, %c : !t
  %y = arith.mulf %a, %sum : !t
  return %y : !t
}
