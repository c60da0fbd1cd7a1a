// Allocations, views and globals.

memref.global "private" constant @table : memref<6xf32> = dense<[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]>
memref.global "private" constant @weights : memref<2xi32> = dense_resource<weights>
memref.global "private" @packed : memref<2xi32> = uninitialized
memref.global "private" @variable : memref<2xi8> = dense<[7, 8]>

func.func private @pack() attributes {linsat.initializer} {
  %weights = memref.get_global @weights : memref<2xi32>
  %packed = memref.get_global @packed : memref<2xi32>
  memref.copy %weights, %packed : memref<2xi32> to memref<2xi32>
  return
}

func.func @globals() -> (i32, i8) {
  %c1 = arith.constant 1 : index
  %packed = memref.get_global @packed : memref<2xi32>
  %variable = memref.get_global @variable : memref<2xi8>
  memref.prefetch %packed[%c1], read, locality<3>, data : memref<2xi32>
  %a = memref.load %packed[%c1] : memref<2xi32>
  %b = memref.load %variable[%c1] : memref<2xi8>
  return %a, %b : i32, i8
}
// gives: [258] [8]

func.func @strided_copy() -> (memref<2x?xf32>, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %table = memref.get_global @table : memref<6xf32>
  %columns = memref.reinterpret_cast %table to offset: [1], sizes: [2, %c2], strides: [1, 3]
      : memref<6xf32> to memref<2x?xf32, strided<[1, 3], offset: 1>>
  %erased = memref.cast %columns : memref<2x?xf32, strided<[1, 3], offset: 1>>
      to memref<?x?xf32, strided<[?, ?], offset: ?>>
  %out = memref.alloc(%c2) : memref<2x?xf32>
  memref.copy %erased, %out : memref<?x?xf32, strided<[?, ?], offset: ?>> to memref<2x?xf32>
  %size = memref.dim %erased, %c1 : memref<?x?xf32, strided<[?, ?], offset: ?>>
  return %out, %size : memref<2x?xf32>, index
}
// gives: [1, 4, 2, 5] [2]

func.func @views_of_an_arena() -> memref<2x3xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zeros = arith.constant dense<0> : vector<6xi8>
  %value = arith.constant 513 : i16
  %arena = memref.alloc() : memref<6xi8>
  vector.store %zeros, %arena[%c0] : memref<6xi8>, vector<6xi8>
  %view = memref.view %arena[%c2][%c2] : memref<6xi8> to memref<?xi16>
  memref.store %value, %view[%c1] : memref<?xi16>
  %out = memref.reinterpret_cast %arena to offset: [0], sizes: [2, 3], strides: [3, 1]
      : memref<6xi8> to memref<2x3xi8>
  return %out : memref<2x3xi8>
}
// gives: [0, 0, 0, 0, 1, 2]

func.func private @allocate(%rows: index, %columns: index) -> memref<?x?xf32> {
  %buffer = memref.alloc(%rows, %columns) : memref<?x?xf32> // <- here
  return %buffer : memref<?x?xf32>
}

func.func @empty() -> memref<?x?xf32> {
  %c0 = arith.constant 0 : index
  %huge = arith.constant 281474976710656 : index
  %buffer = func.call @allocate(%huge, %c0) : (index, index) -> memref<?x?xf32>
  return %buffer : memref<?x?xf32>
}
// gives: []

func.func @empty_with_a_huge_size() {
  %c0 = arith.constant 0 : index
  %huge = arith.constant 281474976710657 : index
  %buffer = func.call @allocate(%huge, %c0) : (index, index) -> memref<?x?xf32>
  return
}
// fails: out of memory: a size is negative or too large

func.func @negative_size() {
  %c0 = arith.constant 0 : index
  %size = arith.constant -1 : index
  %buffer = func.call @allocate(%c0, %size) : (index, index) -> memref<?x?xf32>
  return
}
// fails: out of memory: a size is negative or too large

func.func @overflowing_size() {
  %size = arith.constant 4294967296 : index
  %buffer = func.call @allocate(%size, %size) : (index, index) -> memref<?x?xf32>
  return
}
// fails: out of memory: a size is negative or too large

func.func @impossible_size() {
  %size = arith.constant 134217728 : index
  %buffer = func.call @allocate(%size, %size) : (index, index) -> memref<?x?xf32>
  return
}
// fails: out of memory: 72057594037927936 bytes is too large

{-#
  dialect_resources: {
    builtin: {
      weights: "0x040000000100000002010000"
    }
  }
#-}
