// A check fails on any thread, while the call holds memory.
func.func @parallel(%x: memref<?xf32>, %start: index, %end: index, %step: index) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  scf.parallel (%i) = (%start) to (%end) step (%step) {
    %room = memref.alloc() : memref<1xf32>
    %value = memref.load %x[%i] : memref<?xf32>
    memref.store %value, %room[%c0] : memref<1xf32>
    %same = memref.load %room[%c0] : memref<1xf32>
    %square = arith.mulf %same, %same : f32
    memref.store %square, %x[%i] : memref<?xf32>
    memref.dealloc %room : memref<1xf32>
    scf.reduce
  }
  return %x : memref<?xf32>
}

// -----

func.func @allocate(%rows: index, %columns: index, %value: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloca(%rows, %columns) : memref<?x?xf32>
  memref.store %value, %m[%c0, %c0] : memref<?x?xf32>
  %y = memref.load %m[%c0, %c0] : memref<?x?xf32>
  return %y : f32
}

// -----

// An address that wraps all the way around is in its allocation again, so these stay short of that.
func.func @load(%x: memref<?x2xf32>, %any: index, %lanes: index) -> vector<3xf32> {
  %far = arith.constant 1000000007 : index
  %i = arith.remsi %any, %far : index
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0.0> : vector<3xf32>
  %on = vector.create_mask %lanes : vector<3xi1>
  %y = vector.maskedload %x[%i, %c1], %on, %zeros : memref<?x2xf32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  return %y : vector<3xf32>
}

// -----

func.func @gather(%x: memref<?xf32>, %a: index, %b: index) -> vector<2xf32> {
  %far = arith.constant 1000000007 : index
  %first = arith.remsi %a, %far : index
  %offset = arith.remsi %b, %far : index
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %on = arith.constant dense<true> : vector<2xi1>
  %offsets = vector.broadcast %offset : index to vector<2xindex>
  %y = vector.gather %x[%first] [%offsets], %on, %zeros
    : memref<?xf32>, vector<2xindex>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  return %y : vector<2xf32>
}

// -----

func.func @linalg_sizes(%x: memref<?xf32>, %y: memref<?xf32>, %size: index) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %least = arith.maxsi %size, %c0 : index
  %count = arith.minsi %least, %c4 : index
  %part = memref.subview %x[0] [%count] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
  linalg.copy ins(%part : memref<?xf32, strided<[1]>>) outs(%y : memref<?xf32>)
  return %y : memref<?xf32>
}
