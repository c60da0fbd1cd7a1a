// Accesses that are out of bounds, too late, or not allowed.

func.func @main() {
  %m = memref.alloc() : memref<2x4xf32>
  %i = arith.constant 1 : index
  %j = arith.constant 4 : index
  // error: index [1, 4] is out of bounds for shape [2, 4]
  memref.load %m[%i, %j] : memref<2x4xf32>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<2x4xf32>
  %i = arith.constant 1 : index
  // error: byte 32 is out of bounds for an allocation of 32 bytes
  vector.load %m[%i, %i] : memref<2x4xf32>, vector<4xf32>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<2x4xf32>
  %i = arith.constant 1 : index
  %v = arith.constant dense<1.0> : vector<4xf32>
  // error: byte 32 is out of bounds
  vector.transfer_write %v, %m[%i, %i] {in_bounds = [true]} : vector<4xf32>, memref<2x4xf32>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<2x4xf32>
  %i = arith.constant 1 : index
  %at = arith.constant dense<-6> : vector<1xi8>
  %on = arith.constant dense<true> : vector<1xi1>
  %v = arith.constant dense<1.0> : vector<1xf32>
  // error: byte -4 is out of bounds
  vector.scatter %m[%i, %i] [%at], %on, %v : memref<2x4xf32>, vector<1xi8>, vector<1xi1>, vector<1xf32>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<2x4xf32>
  %i = arith.constant 1 : index
  memref.dealloc %m : memref<2x4xf32>
  // error: this memory is deallocated
  affine.load %m[0, 0] : memref<2x4xf32>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<2x4xf32>
  %i = arith.constant 1 : index
  memref.dealloc %m : memref<2x4xf32>
  // error: this memory is deallocated
  memref.dealloc %m : memref<2x4xf32>
  return
}

// -----

func.func @main() {
  %m = memref.alloca() : memref<f32>
  // error: only memory from the heap can be deallocated
  memref.dealloc %m : memref<f32>
  return
}

// -----

func.func @local() -> memref<f32> {
  %m = memref.alloca() : memref<f32>
  return %m : memref<f32>
}
func.func @main() {
  %m = call @local() : () -> memref<f32>
  // error: was on the stack of a scope that has ended
  memref.load %m[] : memref<f32>
  return
}

// -----

memref.global constant @g : memref<f32> = dense<1.0>
func.func @main() {
  %m = memref.get_global @g : memref<f32>
  %x = arith.constant 2.0 : f32
  // error: this memory is constant
  memref.store %x, %m[] : memref<f32>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<2x4xf32>
  %i = arith.constant 1 : index
  %any = memref.cast %m : memref<2x4xf32> to memref<*xf32>
  // error: expected memref<8xf32>, found f32 with sizes [2, 4], strides [4, 1] and offset 0
  memref.cast %any : memref<*xf32> to memref<8xf32>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<2x4xf32>
  %i = arith.constant 1 : index
  // error: the slice reaches position 2 on axis 0
  memref.subview %m[%i, 0] [2, 4] [1, 1] : memref<2x4xf32> to memref<2x4xf32, strided<[4, 1], offset: ?>>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<2x4xf32>
  %i = arith.constant 1 : index
  %s = memref.reinterpret_cast %m to offset: [0], sizes: [2, 2], strides: [%i, 1] : memref<2x4xf32> to memref<2x2xf32, strided<[?, 1]>>
  // error: axes 0..2 are not contiguous
  memref.collapse_shape %s [[0, 1]] : memref<2x2xf32, strided<[?, 1]>> into memref<4xf32, strided<[1]>>
  return
}

// -----

func.func @main() {
  %n = arith.constant 0x7000000000000000 : index
  // error: out of memory
  memref.alloc(%n) : memref<?xf32>
  return
}

// -----

func.func @main() {
  %v = vector.step : vector<4xindex>
  %i = arith.constant 4 : index
  // error: index [4] is out of bounds for shape [4]
  vector.extract %v[%i] : index from vector<4xindex>
  return
}

// -----

func.func @main() {
  %v = vector.step : vector<[2]xindex>
  // error: [4] lanes at [0] are out of bounds for shape [2]
  vector.scalable.extract %v[0] : vector<4xindex> from vector<[2]xindex>
  return
}

// -----

func.func private @printF32()
func.func @main() {
  // error: `@printF32` has no body to run
  call @printF32() : () -> ()
  return
}
