// Malformed arith, math and affine ops.

func.func @f(%a: f32) {
  // error: has 1 operands, expected 2
  %r = "arith.addf"(%a) : (f32) -> f32
  return
}

// -----

func.func @f(%a: f32) {
  // error: has 0 results, expected 1
  "math.exp"(%a) : (f32) -> ()
  return
}

// -----

func.func @f(%a: i32) {
  // error: cannot take (i32, i32) to i32
  %r = arith.addf %a, %a : i32
  return
}

// -----

func.func @f(%a: i32) {
  // error: cannot take (i32) to i8
  %r = arith.extsi %a : i32 to i8
  return
}

// -----

func.func @f(%a: f32) {
  // error: has results of type (f64), expected (f32)
  %r = "arith.negf"(%a) : (f32) -> f64
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: expected the shape of tensor<5xf32>
  %r = "arith.negf"(%a) : (tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: i32) {
  // error: needs a valid `predicate` attribute
  %r = "arith.cmpi"(%a, %a) <{predicate = 10}> : (i32, i32) -> i1
  return
}

// -----

func.func @f() {
  // error: has results of type (i32), expected (i64)
  %r = "arith.constant"() <{value = 1}> : () -> i32
  return
}

// -----

func.func @f(%a: i8) {
  // error: expected (i8, i1)
  %r:2 = "arith.addui_extended"(%a, %a) : (i8, i8) -> (i8, i8)
  return
}

// -----

func.func @f(%i: index) {
  // error: has 2 results in its map, expected 1
  %r = "affine.apply"(%i) <{map = affine_map<(d0) -> (d0, d0)>}> : (index) -> index
  return
}

// -----

func.func @f(%i: index) {
  // error: has 1 operands, expected 2
  %r = "affine.min"(%i) <{map = affine_map<(d0)[s0] -> (d0, s0)>}> : (index) -> index
  return
}
