// Carried tensors trade places, one is updated in place, and the body reads the first one's init.
// FP: strict
func.func @main(%a: tensor<6x20xf32>, %b: tensor<6x20xf32>, %flag: i1) -> (tensor<6x20xf32>, tensor<6x20xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %r:2 = scf.for %i = %c0 to %c5 step %c1 iter_args(%x = %a, %y = %b) -> (tensor<6x20xf32>, tensor<6x20xf32>) {
    %next = arith.addi %i, %c1 : index
    %rows = tensor.extract_slice %x[%i, 0] [1, 20] [1, 1] : tensor<6x20xf32> to tensor<20xf32>
    %moved = tensor.insert_slice %rows into %x[%next, 0] [1, 20] [1, 1] : tensor<20xf32> into tensor<6x20xf32>
    %sum = scf.if %flag -> tensor<6x20xf32> {
      %added = func.call @add(%y, %a) : (tensor<6x20xf32>, tensor<6x20xf32>) -> tensor<6x20xf32>
      scf.yield %added : tensor<6x20xf32>
    } else {
      scf.yield %y : tensor<6x20xf32>
    }
    scf.yield %sum, %moved : tensor<6x20xf32>, tensor<6x20xf32>
  }
  return %r#0, %r#1 : tensor<6x20xf32>, tensor<6x20xf32>
}

func.func private @add(%a: tensor<6x20xf32>, %b: tensor<6x20xf32>) -> tensor<6x20xf32> {
  %sum = arith.addf %a, %b : tensor<6x20xf32>
  return %sum : tensor<6x20xf32>
}

// -----

// An argument and a constant are returned as copies, and so is a value that is returned twice.
func.func @main(%x: tensor<?xui8>, %y: tensor<3xi4>)
    -> (tensor<?xui8>, tensor<2xi1>, tensor<3xi4>, tensor<3xi4>) {
  %flags = arith.constant dense<[true, false]> : tensor<2xi1>
  %z = arith.muli %y, %y : tensor<3xi4>
  return %x, %flags, %z, %z : tensor<?xui8>, tensor<2xi1>, tensor<3xi4>, tensor<3xi4>
}

// -----

func.func @main(%x: tensor<8x12xf32>) -> tensor<8x12xf32> {
  %y = scf.forall (%i, %j) = (0, 0) to (8, 12) step (4, 6) shared_outs(%out = %x) -> tensor<8x12xf32> {
    %tile = tensor.extract_slice %x[%i, %j] [4, 6] [1, 1] : tensor<8x12xf32> to tensor<4x6xf32>
    %new = math.exp %tile : tensor<4x6xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[%i, %j] [4, 6] [1, 1] : tensor<4x6xf32> into tensor<8x12xf32>
    }
  }
  return %y : tensor<8x12xf32>
}

// -----

// An argmax does not split into terms.
// SIZES: 0 9
func.func @main(%x: tensor<?x?xf32>, %best: tensor<?xf32>, %place: tensor<?xindex>) -> tensor<?xindex> {
  %r:2 = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%x : tensor<?x?xf32>) outs(%best, %place : tensor<?xf32>, tensor<?xindex>) {
  ^bb0(%new: f32, %old: f32, %at: index):
    %j = linalg.index 1 : index
    %better = arith.cmpf ogt, %new, %old : f32
    %value = arith.select %better, %new, %old : f32
    %index = arith.select %better, %j, %at : index
    linalg.yield %value, %index : f32, index
  } -> (tensor<?xf32>, tensor<?xindex>)
  return %r#1 : tensor<?xindex>
}

// -----

// SIZES: 20
// FAILS: division by zero
func.func @main(%a: tensor<?xi64>, %b: tensor<?xi64>) -> tensor<?xi64> {
  %y = arith.divsi %a, %b : tensor<?xi64>
  return %y : tensor<?xi64>
}

// -----

// SIZES: 40
// FAILS: out of bounds
func.func @main(%table: tensor<4xi32>, %ids: tensor<?xi32>) -> tensor<?xi32> {
  %y = linalg.map ins(%ids : tensor<?xi32>) outs(%ids : tensor<?xi32>) (%id: i32, %unused: i32) {
    %at = arith.index_cast %id : i32 to index
    %value = tensor.extract %table[%at] : tensor<4xi32>
    linalg.yield %value : i32
  }
  return %y : tensor<?xi32>
}

// -----

// SIZES: 3
// FAILS: bounds
func.func @main(%x: tensor<?xf32>) -> tensor<4xf32> {
  %y = tensor.extract_slice %x[0] [4] [1] : tensor<?xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// A branch updates the carried tensor in place, the other passes it on, and two elements swap.
// SIZES: 2 9
func.func @main(%x: tensor<?xi32>, %spare: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %r:2 = scf.for %j = %c1 to %n step %c1 iter_args(%t = %x, %u = %spare) -> (tensor<?xi32>, tensor<?xi32>) {
    %i = arith.subi %j, %c1 : index
    %a = tensor.extract %t[%i] : tensor<?xi32>
    %b = tensor.extract %t[%j] : tensor<?xi32>
    %unordered = arith.cmpi sgt, %a, %b : i32
    %next:2 = scf.if %unordered -> (tensor<?xi32>, tensor<?xi32>) {
      %half = tensor.insert %b into %t[%i] : tensor<?xi32>
      %swapped = tensor.insert %a into %half[%j] : tensor<?xi32>
      scf.yield %swapped, %swapped : tensor<?xi32>, tensor<?xi32>
    } else {
      scf.yield %t, %u : tensor<?xi32>, tensor<?xi32>
    }
    scf.yield %next#0, %next#1 : tensor<?xi32>, tensor<?xi32>
  }
  %sum = arith.addi %r#0, %r#1 : tensor<?xi32>
  return %sum : tensor<?xi32>
}

// -----

// FAILS: deep
func.func @main(%x: i32) -> i32 {
  %y = func.call @main(%x) : (i32) -> i32
  %z = arith.addi %x, %y : i32
  return %z : i32
}

// -----

// Eight steps of this stride wrap to zero.
// SIZES: 9
// FAILS: bounds
func.func @main(%x: tensor<?xf32>, %one: index) -> tensor<9xf32> {
  %c61 = arith.constant 61 : index
  %stride = arith.shli %one, %c61 : index
  %y = tensor.extract_slice %x[0] [9] [%stride] : tensor<?xf32> to tensor<9xf32>
  return %y : tensor<9xf32>
}

// -----

// The padded size wraps to less than the source's.
// SIZES: 9
// FAILS: too large
func.func @main(%x: tensor<?xf32>, %one: index, %value: f32) -> tensor<?xf32> {
  %most = arith.constant 9223372036854775807 : index
  %amount = arith.muli %most, %one : index
  %y = tensor.pad %x low[%amount] high[%amount] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

// The zero is both a result and the border of a constant that is padded at compile time.
// FP: strict
func.func @main(%x: tensor<7xi32>) -> (i32, tensor<7xi32>) {
  %zero = arith.constant 0 : i32
  %weights = arith.constant dense<[3, 5]> : tensor<2xi32>
  %padded = tensor.pad %weights low[2] high[3] {
  ^bb0(%i: index):
    tensor.yield %zero : i32
  } : tensor<2xi32> to tensor<7xi32>
  %y = arith.addi %x, %padded : tensor<7xi32>
  return %zero, %y : i32, tensor<7xi32>
}

// -----

// Weights that cannot be computed are not packed ahead of time in a branch that is never taken.
func.func @main(%x: tensor<3xi32>, %init: tensor<32xi32>, %n: tensor<?xi1>) -> tensor<32xi32> {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %size = tensor.dim %n, %c0 : tensor<?xi1>
  %taken = arith.cmpi eq, %size, %c9 : index
  %y = scf.if %taken -> tensor<32xi32> {
    %w = tensor.generate {
    ^bb0(%i: index, %j: index):
      %top = arith.index_cast %i : index to i32
      %bottom = arith.index_cast %j : index to i32
      %quotient = arith.divsi %top, %bottom : i32
      tensor.yield %quotient : i32
    } : tensor<3x32xi32>
    %product = linalg.vecmat ins(%x, %w : tensor<3xi32>, tensor<3x32xi32>)
        outs(%init : tensor<32xi32>) -> tensor<32xi32>
    scf.yield %product : tensor<32xi32>
  } else {
    scf.yield %init : tensor<32xi32>
  }
  return %y : tensor<32xi32>
}
