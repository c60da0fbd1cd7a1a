// Called by scale.c. The weights are too large to be written into LLVM's text.

memref.global "private" constant @weights : memref<20000xf32> = dense<1.5>
memref.global "private" @scale : memref<f32> = uninitialized
memref.global "private" @runs : memref<i32> = dense<0>

func.func private @prepare() attributes {linsat.initializer} {
  %last = arith.constant 19999 : index
  %one = arith.constant 1 : i32
  %weights = memref.get_global @weights : memref<20000xf32>
  %scale = memref.get_global @scale : memref<f32>
  %runs = memref.get_global @runs : memref<i32>
  %weight = memref.load %weights[%last] : memref<20000xf32>
  memref.store %weight, %scale[] : memref<f32>
  %before = memref.load %runs[] : memref<i32>
  %after = arith.addi %before, %one : i32
  memref.store %after, %runs[] : memref<i32>
  return
}

func.func @initializer_runs() -> i32 {
  %runs = memref.get_global @runs : memref<i32>
  %count = memref.load %runs[] : memref<i32>
  return %count : i32
}

func.func @main(%input: memref<?xf32>, %angle: f32) -> (index, memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %input, %c0 : memref<?xf32>
  %some = arith.cmpi sgt, %size, %c0 : index
  cf.assert %some, "the input is empty"
  %global = memref.get_global @scale : memref<f32>
  %scale = memref.load %global[] : memref<f32>
  %bias = math.cos %angle : f32
  %output = memref.alloc(%size) : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%size) step (%c1) {
    %x = memref.load %input[%i] : memref<?xf32>
    %y = math.fma %x, %scale, %bias : f32
    memref.store %y, %output[%i] : memref<?xf32>
    scf.reduce
  }
  return %size, %output : index, memref<?xf32>
}
