// FAILS: `memref.store` has an index that is out of bounds
func.func @f(%m: memref<?xf32>, %x: f32) {
  %at = arith.constant 3 : index
  memref.store %x, %m[%at] : memref<?xf32> // <- here
  return
}
// -----
// FAILS: divides by zero
func.func @f(%v: vector<2x2xi32>) -> vector<2x2xi32> {
  %by = arith.constant dense<[[1, 2], [3, 0]]> : vector<2x2xi32>
  %q = arith.divsi %v, %by : vector<2x2xi32> // <- here
  return %q : vector<2x2xi32>
}
// -----
// FAILS: has a step that is not positive
func.func @f(%m: memref<?xf32>, %one: index) {
  %zero = arith.subi %one, %one : index
  scf.for %i = %zero to %one step %zero { // <- here
    %x = memref.load %m[%i] : memref<?xf32>
  }
  return
}
// -----
// FAILS: changes the shape of its operand
func.func @f(%m: memref<?xf32>) -> memref<4xf32> {
  %fixed = memref.cast %m : memref<?xf32> to memref<4xf32> // <- here
  return %fixed : memref<4xf32>
}
// -----
// FAILS: calls nest more than 4096 deep
func.func @f(%v: vector<4xf32>) {
  %room = memref.alloca() : memref<4096xf32>
  func.call @f(%v) : (vector<4xf32>) -> () // <- here
  return
}
// -----
// FAILS: `@launch`, which has no body
func.func private @launch(memref<4xf32>)
func.func @f(%m: memref<4xf32>) {
  func.call @launch(%m) : (memref<4xf32>) -> () // <- here
  return
}
// -----
// FAILS: a vector may have 1 to 16384 lanes
func.func @f(%x: f32) {
  %v = vector.broadcast %x : f32 to vector<4096x4096xf32> // <- here
  return
}
// -----
// FAILS: cannot be passed as a tensor
func.func @f() -> memref<2xvector<4xf32>> { // <- here
  %m = memref.alloc() : memref<2xvector<4xf32>>
  return %m : memref<2xvector<4xf32>>
}
// -----
// FAILS: calls nest too deeply for the stack
func.func @f(%m: memref<16x128xf64>) {
  %c0 = arith.constant 0 : index
  %v = vector.load %m[%c0, %c0] : memref<16x128xf64>, vector<16x128xf64>
  func.call @f(%m) : (memref<16x128xf64>) -> () // <- here
  vector.store %v, %m[%c0, %c0] : memref<16x128xf64>, vector<16x128xf64>
  return
}
