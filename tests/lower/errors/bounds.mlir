// A dynamic size is 3 in these cases.
// FAILS: `vector.load` reaches outside its allocation
func.func @f(%m: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %v = vector.load %m[%c0] : memref<?xf32>, vector<4xf32> // <- here
  return
}
// -----
// FAILS: `vector.store` reaches outside its allocation
func.func @f(%m: memref<3x2xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v = vector.broadcast %x : f32 to vector<2x2xf32>
  vector.store %v, %m[%c2, %c0] : memref<3x2xf32>, vector<2x2xf32> // <- here
  return
}
// -----
// FAILS: `vector.transfer_write` reaches outside its allocation
func.func @f(%m: memref<3x8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %v = vector.broadcast %x : f32 to vector<4xf32>
  vector.transfer_write %v, %m[%c0, %c0] {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} // <- here
    : vector<4xf32>, memref<3x8xf32>
  return
}
// -----
// FAILS: `vector.transfer_read` reaches outside its allocation
func.func @f(%m: memref<?xf32>, %x: f32) {
  %at = arith.constant -1 : index
  %v = vector.transfer_read %m[%at], %x : memref<?xf32>, vector<4xf32> // <- here
  return
}
// -----
// FAILS: `vector.maskedstore` reaches outside its allocation
func.func @f(%m: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %v = vector.broadcast %x : f32 to vector<4xf32>
  %on = arith.constant dense<[true, false, false, true]> : vector<4xi1>
  vector.maskedstore %m[%c0], %on, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> // <- here
  return
}
// -----
// FAILS: `vector.compressstore` reaches outside its allocation
func.func @f(%m: memref<?xf32>, %x: f32) {
  %c2 = arith.constant 2 : index
  %v = vector.broadcast %x : f32 to vector<4xf32>
  %on = arith.constant dense<[true, false, false, true]> : vector<4xi1>
  vector.compressstore %m[%c2], %on, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> // <- here
  return
}
// -----
// FAILS: `vector.gather` reaches outside its allocation
func.func @f(%m: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %v = vector.broadcast %x : f32 to vector<4xf32>
  %on = arith.constant dense<[true, false, false, true]> : vector<4xi1>
  %at = arith.constant dense<[0, 1, 2, -1]> : vector<4xi8>
  %w = vector.gather %m[%c0] [%at], %on, %v // <- here
    : memref<?xf32>, vector<4xi8>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}
// -----
// FAILS: `memref.store` reaches outside its allocation
func.func @f(%m: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %s = memref.subview %m[%c3] [2] [1] : memref<?xf32> to memref<2xf32, strided<[1], offset: ?>>
  memref.store %x, %s[%c0] : memref<2xf32, strided<[1], offset: ?>> // <- here
  return
}
// -----
// FAILS: `memref.load` reaches outside its allocation
func.func @f(%m: memref<8xi8>) {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %s = memref.view %m[%c6][] : memref<8xi8> to memref<1xf32>
  %x = memref.load %s[%c0] : memref<1xf32> // <- here
  return
}
// -----
// The first row and the last wrap around to one address.
// FAILS: `vector.load` reaches outside its allocation
!far = memref<5x1xf32, strided<[0x1000000000000000, 1]>>
func.func @f(%m: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %s = memref.reinterpret_cast %m to offset: [0], sizes: [5, 1], strides: [0x1000000000000000, 1]
    : memref<?xf32> to !far
  %v = vector.load %s[%c0, %c0] : !far, vector<5x1xf32> // <- here
  return
}
// -----
// FAILS: `memref.copy` reaches outside its allocation
func.func @f(%m: memref<?xf32>, %x: f32) {
  %s = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<?xf32> to memref<4xf32>
  %to = memref.alloca() : memref<4xf32>
  memref.copy %s, %to : memref<4xf32> to memref<4xf32> // <- here
  return
}
// -----
// FAILS: `func.call` reaches outside its allocation
func.func private @printMemrefF32(memref<*xf32>)
func.func @f(%m: memref<?xf32>, %x: f32) {
  %s = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<?xf32> to memref<4xf32>
  %u = memref.cast %s : memref<4xf32> to memref<*xf32>
  func.call @printMemrefF32(%u) : (memref<*xf32>) -> () // <- here
  return
}
// -----
// FAILS: `memref.store` writes to a constant
memref.global constant @g : memref<f32> = dense<1.0>
func.func private @set(%m: memref<f32>, %x: f32) {
  memref.store %x, %m[] : memref<f32> // <- here
  return
}
func.func @f(%x: f32) {
  %g = memref.get_global @g : memref<f32>
  func.call @set(%g, %x) : (memref<f32>, f32) -> ()
  return
}
// -----
// FAILS: `memref.store` reaches outside its allocation
func.func private @stack() -> memref<f32> {
  %m = memref.alloca() : memref<f32>
  return %m : memref<f32>
}
func.func @f(%x: f32) {
  %m = func.call @stack() : () -> memref<f32>
  memref.store %x, %m[] : memref<f32> // <- here
  return
}
// -----
// FAILS: `memref.store` reaches outside its allocation
func.func @f(%m: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %s = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<?xf32> to memref<4xf32>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    memref.store %x, %s[%i] : memref<4xf32> // <- here
  }
  return
}
// -----
// FAILS: reaches outside its allocation
func.func @f(%m: memref<?xf32>) -> memref<4xf32> { // <- here
  %s = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<?xf32> to memref<4xf32>
  return %s : memref<4xf32>
}
