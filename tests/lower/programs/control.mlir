// Branches, recursion, and the loops and choices of scf and affine.

func.func @fibonacci(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %cell = memref.alloca() : memref<100xi32>
  %c0 = arith.constant 0 : index
  %small = arith.cmpi sle, %n, %one : i32
  cf.cond_br %small, ^done(%n : i32), ^first
^second(%m: i32):
  %k = arith.subi %m, %one : i32
  %b = func.call @fibonacci(%k) : (i32) -> i32
  %a = memref.load %cell[%c0] : memref<100xi32>
  %sum = arith.addi %a, %b : i32
  cf.br ^done(%sum : i32)
^first:
  %less = arith.subi %n, %one : i32
  %x = func.call @fibonacci(%less) : (i32) -> i32
  memref.store %x, %cell[%c0] : memref<100xi32>
  cf.br ^second(%less : i32)
^done(%result: i32):
  return %result : i32
}

func.func @pick(%n: i32, %v: vector<2x2xi8>) -> vector<2x2xi8> {
  %twice = arith.addi %v, %v : vector<2x2xi8>
  %square = arith.muli %v, %v : vector<2x2xi8>
  cf.switch %n : i32, [default: ^out(%v : vector<2x2xi8>), -1: ^out(%twice : vector<2x2xi8>), 1: ^out(%square : vector<2x2xi8>)]
^out(%result: vector<2x2xi8>):
  return %result : vector<2x2xi8>
}

// LLVM cannot return a mask of one lane as it is. Upstream aborts on it with AVX-512, so the last
// expected line is worked out: `%x`, flipped four times.
func.func @parity(%x: vector<i1>, %n: index) -> vector<i1> {
  %one = arith.constant 1 : index
  %done = arith.cmpi slt, %n, %one : index
  cf.cond_br %done, ^stop, ^again
^stop:
  return %x : vector<i1>
^again:
  %m = arith.subi %n, %one : index
  %y = call @parity(%x, %m) : (vector<i1>, index) -> vector<i1>
  %z = arith.xori %x, %y : vector<i1>
  return %z : vector<i1>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %ten = arith.constant 10 : i32
  %f = call @fibonacci(%ten) : (i32) -> i32
  vector.print %f : i32

  %v = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi8>
  affine.for %i = -1 to 2 {
    %n = arith.index_cast %i : index to i32
    %picked = func.call @pick(%n, %v) : (i32, vector<2x2xi8>) -> vector<2x2xi8>
    vector.print %picked : vector<2x2xi8>
    %chosen = scf.index_switch %i -> i32
    case 0 {
      scf.yield %ten : i32
    }
    case 1 {
      scf.yield %f : i32
    }
    default {
      scf.yield %n : i32
    }
    vector.print %chosen : i32
  }

  %grid = memref.alloc() : memref<3x4xindex>
  scf.parallel (%i, %j) = (%c0, %c0) to (%c3, %c4) step (%c1, %c1) {
    %x = affine.apply affine_map<(i, j) -> ((i * 4 + j - 5) mod 7 + (j - 2) floordiv 3 + i ceildiv 2 + 1)>(%i, %j)
    memref.store %x, %grid[%i, %j] : memref<3x4xindex>
    scf.reduce
  }
  %all = vector.transfer_read %grid[%c0, %c0], %c0 : memref<3x4xindex>, vector<3x4xindex>
  vector.print %all : vector<3x4xindex>
  %total = scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %c4) step (%c1, %c1) init (%c3) -> index {
    %x = memref.load %grid[%i, %j] : memref<3x4xindex>
    scf.reduce(%x : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  vector.print %total : index
  %all_added = affine.parallel (%i, %j) = (0, 0) to (3, 4) reduce ("addi") -> i64 {
    %x = affine.load %grid[%i, 3 - %j] : memref<3x4xindex>
    %y = arith.index_cast %x : index to i64
    affine.yield %y : i64
  }
  vector.print %all_added : i64
  affine.for %i = max affine_map<()[n] -> (n - 3, 0)>()[%c4] to min affine_map<()[n] -> (n, 9)>()[%c4] {
    affine.if affine_set<(i) : (i mod 2 - 1 == 0, 2 - i >= 0)>(%i) {
      vector.print str "odd and small\n"
    } else {
      vector.print %i : index
    }
  }
  scf.forall (%i) in (2) {
    vector.print %i : index
  }
  %scoped = memref.alloca_scope -> i64 {
    %cell = memref.alloca(%c3) : memref<?xi64>
    memref.store %all_added, %cell[%c1] : memref<?xi64>
    %x = memref.load %cell[%c1] : memref<?xi64>
    memref.alloca_scope.return %x : i64
  }
  vector.print %scoped : i64
  %least = scf.execute_region -> index {
    %less = arith.cmpi ult, %total, %c4 : index
    cf.cond_br %less, ^out(%total : index), ^out(%c4 : index)
  ^out(%x: index):
    scf.yield %x : index
  }
  vector.print %least : index
  %on = arith.constant dense<true> : vector<i1>
  %even = call @parity(%on, %least) : (vector<i1>, index) -> vector<i1>
  vector.print %even : vector<i1>
  return
}
