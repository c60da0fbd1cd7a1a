// Parallel loops: what their bodies capture, allocate and report.

func.func @captures() -> memref<8xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %base = arith.constant dense<[10, 20]> : vector<2xi32>
  %zeros = arith.constant dense<0> : vector<8xi32>
  %twice = arith.addi %base, %base : vector<2xi32>
  %out = memref.alloc() : memref<8xi32>
  vector.store %zeros, %out[%c0] : memref<8xi32>, vector<8xi32>
  scf.parallel (%i) = (%c2) to (%c7) step (%c2) {
    %n = arith.index_cast %i : index to i32
    %v = vector.broadcast %n : i32 to vector<2xi32>
    %w = arith.addi %v, %twice : vector<2xi32>
    %x = arith.addi %w, %base : vector<2xi32>
    vector.store %x, %out[%i] : memref<8xi32>, vector<2xi32>
    scf.reduce
  }
  scf.parallel (%i) = (%c7) to (%c2) step (%c2) {
    vector.store %zeros, %out[%c0] : memref<8xi32>, vector<8xi32>
    scf.reduce
  }
  return %out : memref<8xi32>
}
// gives: [0, 0, 32, 62, 34, 64, 36, 66]

func.func @nested_with_scratch() -> memref<3x2xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %out = memref.alloc() : memref<3x2xindex>
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %heap = memref.alloc() : memref<index>
    memref.store %i, %heap[] : memref<index>
    scf.parallel (%j) = (%c0) to (%c2) step (%c1) {
      %stack = memref.alloca() : memref<index>
      memref.copy %heap, %stack : memref<index> to memref<index>
      %row = memref.load %stack[] : memref<index>
      %value = arith.shli %row, %j : index
      memref.store %value, %out[%i, %j] : memref<3x2xindex>
      scf.reduce
    }
    memref.dealloc %heap : memref<index>
    scf.reduce
  }
  return %out : memref<3x2xindex>
}
// gives: [0, 0, 1, 2, 2, 4]

func.func @failure_in_a_body() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c70 = arith.constant 70 : index
  %c100 = arith.constant 100 : index
  scf.parallel (%i) = (%c0) to (%c100) step (%c1) {
    %scratch = memref.alloc(%i) : memref<?xf32>
    %ok = arith.cmpi ne, %i, %c70 : index
    cf.assert %ok, "iteration 70" // <- here
    memref.dealloc %scratch : memref<?xf32>
    scf.reduce
  }
  return
}
// fails: iteration 70
