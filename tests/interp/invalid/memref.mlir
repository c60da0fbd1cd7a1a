// Malformed ops on memory, and affine and parallel control flow.

func.func @f() {
  // error: has 0 dynamic sizes, expected 1
  memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // error: expected a ranked memref, found f32
  memref.dealloc %x : f32
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // error: has 0 indices, expected 1
  memref.load %m[] : memref<8xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // error: has an element of type index, expected f32
  "memref.store"(%i, %m, %i) : (index, memref<8xf32>, index) -> ()
  return
}

// -----

func.func @f() {
  // error: reads `@g`, which is not a global
  memref.get_global @g : memref<2xf32>
  return
}

// -----

memref.global @g : memref<3xf32>
func.func @f() {
  // error: expected memref<3xf32>
  memref.get_global @g : memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // error: has a result of type memref<9xf32>, expected memref<8xf32>
  memref.cast %m : memref<8xf32> to memref<9xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %n: memref<9xf32>) {
  // error: has a target of type memref<9xf32>
  memref.copy %m, %n : memref<8xf32> to memref<9xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // error: expected memref<2xf32, strided<[2], offset: 1>>
  memref.subview %m[1] [2] [2] : memref<8xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // error: reaches position 8 on axis 0
  memref.subview %m[7] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: 7>>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // error: expected memref<2xf32, strided<[3]>>
  memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [3] : memref<8xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // error: has a source of type memref<8xf32>
  memref.expand_shape %m [[0, 1]] output_shape [3, 3] : memref<8xf32> into memref<3x3xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // error: expected memref<?xi8>
  memref.view %m[%i][] : memref<8xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // error: expected 2 integers
  memref.reshape %m(%m) : (memref<8xf32>, memref<8xf32>) -> memref<?x?xf32>
  return
}

// -----

func.func @f(%m: memref<2x2xf32>) {
  // error: needs a valid `permutation`
  memref.transpose %m (i, j) -> (i, i) : memref<2x2xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %x: f32) {
  // error: cannot combine f32 by `addi`
  memref.atomic_rmw addi %x, %m[%i] : (f32, memref<8xf32>) -> f32
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // error: has a tensor of type tensor<9xf32>, expected tensor<8xf32>
  bufferization.to_tensor %m : memref<8xf32> to tensor<9xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // error: cannot take (memref<8xf32>, memref<8xf32>)
  arith.addf %m, %m : memref<8xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %n: memref<9xf32>) {
  // error: expected size 8 on axis 0
  linalg.copy ins(%m : memref<8xf32>) outs(%n : memref<9xf32>)
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // error: has 2 subscripts, expected 1
  affine.load %m[%i, %i] : memref<8xf32>
  return
}

// -----

func.func @f() {
  // error: needs a valid `step`
  affine.for %i = 0 to 4 step -1 {}
  return
}

// -----

func.func @f(%x: f32) {
  affine.for %i = 0 to 4 {
    // error: has operands of type (f32), expected ()
    affine.yield %x : f32
  }
  return
}

// -----

func.func @f(%x: f32) {
  // error: cannot combine f32 by `muli`
  affine.parallel (%i) = (0) to (4) reduce ("muli") -> f32 {
    affine.yield %x : f32
  }
  return
}

// -----

func.func @f(%x: f32) {
  // error: needs a region of one block
  affine.if affine_set<() : (1 >= 0)>() -> f32 {
    affine.yield %x : f32
  }
  return
}

// -----

func.func @f(%i: index, %x: f32) {
  scf.parallel (%j) = (%i) to (%i) step (%i) init (%x) -> f32 {
    // error: has 0 regions, expected 1
    scf.reduce(%x : f32)
  }
  return
}

// -----

func.func @f(%n: i32) {
  // error: has operands of type (), expected (f32)
  cf.switch %n : i32, [default: ^a, 1: ^b]
^a:
  return
^b(%x: f32):
  return
}

// -----

func.func @f(%x: f32) {
  // error: expected an integer, found f32
  "cf.switch"(%x)[^a] <{case_operand_segments = array<i32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (f32) -> ()
^a:
  return
}

// -----

// error: has a value of type tensor<2xi8>, expected tensor<2xf32>
"memref.global"() <{sym_name = "g", type = memref<2xf32>, initial_value = dense<1> : tensor<2xi8>}> : () -> ()
func.func private @f()
