// A loop's body is encoded too, with the constants that it uses made inside.
//! sizes: 0
//! sizes: 3
//! terms 1: keep scf.for
//! terms 1: Splat(Scalar { element: F32
//! terms 1: Map(Plain(MulF))
func.func @loop(%x: tensor<4xf32>, %y: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %half = arith.constant dense<0.5> : tensor<4xf32>
  %e = math.exp %y : tensor<4xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %x) -> tensor<4xf32> {
    %s = arith.addf %acc, %e : tensor<4xf32>
    %h = arith.mulf %s, %half : tensor<4xf32>
    scf.yield %h : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

// The results of a branch bring sizes of their own.
//! sizes: 2 3
//! terms 1: Result(0, f32[s2])
//! prints 2: scf.if
func.func @branches(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: i1) -> tensor<?xf32> {
  %p = scf.if %c -> tensor<?xf32> {
    scf.yield %a : tensor<?xf32>
  } else {
    scf.yield %b : tensor<?xf32>
  }
  scf.if %c {
    cf.assert %c, "unreachable"
  }
  %r = arith.negf %p : tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// A parallel loop inserts into its own argument.
//! terms 1: keep scf.forall.in_parallel
//! terms 0: opaque
func.func @parallel(%x: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %r = scf.forall (%i) in (3) shared_outs(%out = %x) -> tensor<3x4xf32> {
    %row = tensor.extract_slice %x[%i, 0] [1, 4] [1, 1] : tensor<3x4xf32> to tensor<1x4xf32>
    %e = math.exp %row : tensor<1x4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %e into %out[%i, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<3x4xf32>
    }
  }
  return %r : tensor<3x4xf32>
}

// -----

// Both regions of a while loop are encoded.
//! terms 1: keep scf.condition
//! terms 1: keep scf.yield
func.func @while(%n: index, %x: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.while (%i = %c0, %v = %x) : (index, tensor<4xf32>) -> (index, tensor<4xf32>) {
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i, %v : index, tensor<4xf32>
  } do {
  ^bb0(%i: index, %v: tensor<4xf32>):
    %next = arith.addi %i, %c1 : index
    %w = math.sin %v : tensor<4xf32>
    scf.yield %next, %w : index, tensor<4xf32>
  }
  return %r#1 : tensor<4xf32>
}

// -----

// Unknown ops stay in order, with what their regions capture, even if nothing uses them.
//! sizes: none
//! terms 1: opaque acme.trace
//! terms 1: opaque acme.open
//! prints 1: linalg.exp
//! prints 2: "acme.trace"
func.func @unknown(%x: tensor<4xf32>) -> tensor<4xf32> {
  %e = math.exp %x : tensor<4xf32>
  %file = "acme.open"() : () -> !acme.file
  "acme.trace"(%file) ({
    "acme.trace"(%e) : (tensor<4xf32>) -> ()
  }) : (!acme.file) -> ()
  return %x : tensor<4xf32>
}

// -----

// A call is a step, but is not opaque.
//! terms 1: keep func.call
//! terms 0: opaque
func.func @caller(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = func.call @callee(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func private @callee(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = arith.negf %x : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// An inclusive scan comes out in upstream's dialects.
//! prints 0: tm_tensor
//! terms 0: opaque
func.func @inclusive(%x: tensor<3x4xf32>, %acc: tensor<3xf32>) -> (tensor<3x4xf32>, tensor<3xf32>) {
  %r:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%x : tensor<3x4xf32>)
    outs(%x, %acc : tensor<3x4xf32>, tensor<3xf32>) {
  ^bb0(%sum: f32, %next: f32):
    %d = arith.subf %sum, %next : f32
    tm_tensor.yield %d : f32
  } -> tensor<3x4xf32>, tensor<3xf32>
  return %r#0, %r#1 : tensor<3x4xf32>, tensor<3xf32>
}

// -----

// An exclusive scan comes out in upstream's dialects.
//! sizes: 0
//! sizes: 1
//! sizes: 4
//! prints 0: tm_tensor
//! terms 0: opaque
func.func @exclusive(%x: tensor<3x?xf32>, %acc: tensor<3xf32>) -> (tensor<3x?xf32>, tensor<3xf32>) {
  %r:2 = tm_tensor.scan dimension(1) inclusive(false) ins(%x : tensor<3x?xf32>)
    outs(%x, %acc : tensor<3x?xf32>, tensor<3xf32>) {
  ^bb0(%sum: f32, %next: f32):
    %d = arith.subf %sum, %next : f32
    tm_tensor.yield %d : f32
  } -> tensor<3x?xf32>, tensor<3xf32>
  return %r#0, %r#1 : tensor<3x?xf32>, tensor<3xf32>
}
