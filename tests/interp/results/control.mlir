// Calls, loops and branches.

// A function may call itself.
func.func private @factorial(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %done = arith.cmpi sle, %n, %one : i32
  %r = scf.if %done -> i32 {
    scf.yield %one : i32
  } else {
    %less = arith.subi %n, %one : i32
    %rest = func.call @factorial(%less) : (i32) -> i32
    %product = arith.muli %rest, %n : i32
    scf.yield %product : i32
  }
  return %r : i32
}
func.func @main() -> i32 {
  %n = arith.constant 5 : i32
  %r = call @factorial(%n) : (i32) -> i32
  // result: [120]
  return %r : i32
}

// -----

// A loop stops at its bound even where the next counter would wrap.
func.func @main() -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %step = arith.constant 100 : i8
  %end = arith.constant 127 : i8
  %high = arith.constant -1 : i8
  %signed = scf.for %i = %zero to %end step %step iter_args(%last = %zero) -> i8 : i8 {
    scf.yield %i : i8
  }
  %unsigned = scf.for unsigned %i = %zero to %high step %step iter_args(%last = %zero) -> i8 : i8 {
    scf.yield %i : i8
  }
  // result: [100]
  // result: [-56]
  return %signed, %unsigned : i8, i8
}

// -----

// A while loop returns what its condition passes.
func.func @main() -> index {
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %r = scf.while (%x = %c1) : (index) -> index {
    %twice = arith.addi %x, %x : index
    %more = arith.cmpi slt, %twice, %c100 : index
    scf.condition(%more) %twice : index
  } do {
^bb0(%x: index):
    scf.yield %x : index
  }
  // result: [128]
  return %r : index
}

// -----

// A forall writes only the slices that it inserts.
func.func @main() -> tensor<4xi32> {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %r = scf.forall (%i) = (1) to (4) step (2) shared_outs(%out = %v) -> tensor<4xi32> {
    %x = tensor.extract_slice %out[%i] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %square = arith.muli %x, %x : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %square into %out[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  // result: [1, 4, 3, 16]
  return %r : tensor<4xi32>
}

// -----

// A switch falls back on its default.
func.func private @pick(%i: index) -> index {
  %r = scf.index_switch %i -> index
  case 5 {
    %zero = arith.constant 0 : index
    scf.yield %zero : index
  }
  default {
    scf.yield %i : index
  }
  return %r : index
}
func.func @main() -> (index, index) {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %hit = call @pick(%c5) : (index) -> index
  %miss = call @pick(%c2) : (index) -> index
  // result: [0]
  // result: [2]
  return %hit, %miss : index, index
}

// -----

// A branch passes all its values at once.
func.func @main() -> index {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %false = arith.constant false
  %r = scf.execute_region -> index {
    cf.br ^swap(%c1, %c2, %true : index, index, i1)
^swap(%a: index, %b: index, %again: i1):
    cf.cond_br %again, ^swap(%b, %a, %false : index, index, i1), ^exit
^exit:
    scf.yield %b : index
  }
  // result: [1]
  return %r : index
}
