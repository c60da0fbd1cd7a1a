// Calls, loops and branches, carrying scalars and memrefs.

func.func private @divide(%a: i32, %b: i32) -> (i32, i32) {
  %quotient = arith.divsi %a, %b : i32
  %remainder = arith.remsi %a, %b : i32
  return %quotient, %remainder : i32, i32
}

func.func @call_with_two_results() -> (i32, i32) {
  %a = arith.constant 17 : i32
  %b = arith.constant 5 : i32
  %r:2 = func.call @divide(%a, %b) : (i32, i32) -> (i32, i32)
  return %r#0, %r#1 : i32, i32
}
// gives: [3] [2]

func.func @for_loops() -> (index, index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c11 = arith.constant 11 : index
  %sum = scf.for %i = %c1 to %c11 step %c3 iter_args(%s = %c1) -> (index) {
    %next = arith.addi %s, %i : index
    scf.yield %next : index
  }
  %never = scf.for %i = %c11 to %c3 step %c1 iter_args(%s = %c3) -> (index) {
    scf.yield %i : index
  }
  return %sum, %never : index, index
}
// gives: [23] [3]

func.func @collatz_steps() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %start = arith.constant 27 : i64
  %r:2 = scf.while (%n = %start, %steps = %c0) : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ne, %n, %c1 : i64
    scf.condition(%more) %n, %steps : i64, i64
  } do {
  ^bb0(%n: i64, %steps: i64):
    %odd = arith.trunci %n : i64 to i1
    %next = scf.if %odd -> (i64) {
      %triple = arith.muli %n, %c3 : i64
      %up = arith.addi %triple, %c1 : i64
      scf.yield %up : i64
    } else {
      %down = arith.shrui %n, %c1 : i64
      scf.yield %down : i64
    }
    %count = arith.addi %steps, %c1 : i64
    scf.yield %next, %count : i64, i64
  }
  return %r#1 : i64
}
// gives: [111]

func.func private @filled(%size: index) -> memref<?xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %buffer = memref.alloc(%size) : memref<?xindex>
  scf.for %i = %c0 to %size step %c1 {
    memref.store %size, %buffer[%i] : memref<?xindex>
  }
  return %buffer : memref<?xindex>
}

func.func @carried_memrefs() -> (memref<?xindex>, memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %a = func.call @filled(%c1) : (index) -> memref<?xindex>
  %b = func.call @filled(%c3) : (index) -> memref<?xindex>
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a, %y = %b)
      -> (memref<?xindex>, memref<?xindex>) {
    scf.yield %y, %x : memref<?xindex>, memref<?xindex>
  }
  %size = memref.dim %r#0, %c0 : memref<?xindex>
  %short = arith.cmpi eq, %size, %c1 : index
  %shorter = arith.select %short, %r#0, %r#1 : memref<?xindex>
  return %r#0, %shorter : memref<?xindex>, memref<?xindex>
}
// gives: [3, 3, 3] [1]

func.func private @check(%ok: i1) -> i1 {
  cf.assert %ok, "the \22index\22 is out of range" // <- here
  return %ok : i1
}

func.func @failure_in_a_callee() -> memref<?xindex> {
  %c3 = arith.constant 3 : index
  %false = arith.constant false
  %buffer = func.call @filled(%c3) : (index) -> memref<?xindex>
  %ok = func.call @check(%false) : (i1) -> i1
  return %buffer : memref<?xindex>
}
// fails: the "index" is out of range
