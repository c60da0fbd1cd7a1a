// A sort is stable, and carries a second tensor along.
// SIZES: 0 1 2 7 16 33
func.func @main(%keys: tensor<3x?xi8>, %values: tensor<3x?xf32>) -> (tensor<3x?xi8>, tensor<3x?xf32>) {
  %three = arith.constant 3 : i8
  %r:2 = tm_tensor.sort dimension(1) outs(%keys, %values : tensor<3x?xi8>, tensor<3x?xf32>) {
  ^bb0(%a: i8, %b: i8, %x: f32, %y: f32):
    %low_a = arith.andi %a, %three : i8
    %low_b = arith.andi %b, %three : i8
    %first = arith.cmpi sle, %low_a, %low_b : i8
    tm_tensor.yield %first : i1
  } -> tensor<3x?xi8>, tensor<3x?xf32>
  return %r#0, %r#1 : tensor<3x?xi8>, tensor<3x?xf32>
}

// -----

// A sort along the outer axis leaves its operand as it was.
func.func @main(%x: tensor<9x2xf32>) -> (tensor<9x2xf32>, tensor<9x2xf32>) {
  %r = tm_tensor.sort dimension(0) outs(%x : tensor<9x2xf32>) {
  ^bb0(%a: f32, %b: f32):
    %first = arith.cmpf oge, %a, %b : f32
    tm_tensor.yield %first : i1
  } -> tensor<9x2xf32>
  return %r, %x : tensor<9x2xf32>, tensor<9x2xf32>
}

// -----

// Rows that land in one place are combined in order.
// SIZES: 0 1 19
func.func @main(%x: tensor<4x?xf32>, %rows: tensor<3x1x?xf32>) -> tensor<4x?xf32> {
  %places = arith.constant dense<[[2], [0], [2]]> : tensor<3x1xi32>
  %r = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
    ins(%rows, %places : tensor<3x1x?xf32>, tensor<3x1xi32>) outs(%x : tensor<4x?xf32>) {
  ^bb0(%update: f32, %old: f32):
    %new = arith.subf %update, %old : f32
    tm_tensor.yield %new : f32
  } -> tensor<4x?xf32>
  return %r : tensor<4x?xf32>
}

// -----

// FAILS: out of bounds
func.func @main(%x: tensor<4xf32>, %updates: tensor<2xf32>) -> tensor<4xf32> {
  %places = arith.constant dense<[[1], [4]]> : tensor<2x1xi64>
  %r = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true)
    ins(%updates, %places : tensor<2xf32>, tensor<2x1xi64>) outs(%x : tensor<4xf32>) {
  ^bb0(%update: f32, %old: f32):
    tm_tensor.yield %update : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
