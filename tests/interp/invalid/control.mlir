// Malformed functions, loops and branches.

func.func private @f()
// error: `@f` is defined twice
func.func private @f()

// -----

func.func @f() {
  // error: calls `@g`, which is not defined
  call @g() : () -> ()
  return
}

// -----

func.func @f(%x: f32) {
  // error: has operands of type (), expected (f32)
  call @f() : () -> ()
  return
}

// -----

func.func @f(%x: f32) {
  // error: `func.return` has operands of type (f32), expected ()
  return %x : f32
}

// -----

// error: needs a block that ends in `func.return`
func.func @f() {
  %x = arith.constant 1 : i32
}

// -----

func.func @f() {
  // error: must be the last op of its block
  "func.return"() : () -> ()
  return
}

// -----

func.func @f(%x: i32) {
  // error: has a condition of type (i32), expected (i1)
  "cf.assert"(%x) <{msg = "no"}> : (i32) -> ()
  return
}

// -----

func.func @f(%x: i32) {
  // error: has operands of type (i32), expected (f32)
  cf.br ^next(%x : i32)
^next(%y: f32):
  return
}

// -----

func.func @f(%c: i1) {
  // error: needs a region of one block
  %r = scf.if %c -> i1 {
    scf.yield %c : i1
  }
  return
}

// -----

func.func @f(%i: index, %x: f32) {
  %r = scf.for %j = %i to %i step %i iter_args(%y = %x) -> f32 {
    // error: `scf.yield` has operands of type (index), expected (f32)
    scf.yield %j : index
  }
  return
}

// -----

func.func @f(%i: index) {
  // error: has case 1 twice
  scf.index_switch %i
  case 1 { scf.yield }
  case 1 { scf.yield }
  default { scf.yield }
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = scf.forall (%i) in (1) shared_outs(%out = %a) -> tensor<4xf32> {
    scf.forall.in_parallel {
      // error: must insert into one of its loop's `shared_outs`
      tensor.parallel_insert_slice %out into %a[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}
