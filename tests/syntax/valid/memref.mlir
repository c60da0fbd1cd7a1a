memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]> {alignment = 64}
memref.global @scratch : memref<2xf32> = uninitialized
memref.global "private" @elsewhere : memref<2xf32>

func.func @buffers(%i: index, %bytes: memref<64xi8>, %shape: memref<1xindex>) {
  %m = memref.alloc(%i) {alignment = 64} : memref<?x4xf32>
  memref.alloca() : memref<f32>
  memref.get_global @table : memref<2xf32>
  %x = memref.load %m[%i, %i] : memref<?x4xf32>
  memref.store %x, %m[%i, %i] {nontemporal = true} : memref<?x4xf32>
  memref.prefetch %m[%i, %i], write, locality<2>, data : memref<?x4xf32>
  memref.copy %m, %m : memref<?x4xf32> to memref<?x4xf32>
  memref.dim %m, %i : memref<?x4xf32>
  memref.rank %m : memref<?x4xf32>
  memref.cast %m : memref<?x4xf32> to memref<*xf32>
  memref.memory_space_cast %m : memref<?x4xf32> to memref<?x4xf32, 1>
  memref.view %bytes[%i][%i] : memref<64xi8> to memref<?xf32>
  memref.subview %m[%i, 0] [1, 2] [1, 2] : memref<?x4xf32> to memref<2xf32, strided<[2], offset: ?>>
  memref.reinterpret_cast %m to offset: [0], sizes: [%i], strides: [1]
    : memref<?x4xf32> to memref<?xf32>
  memref.reshape %m(%shape) : (memref<?x4xf32>, memref<1xindex>) -> memref<?xf32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  memref.expand_shape %flat [[0, 1]] output_shape [%i, 2] : memref<?xf32> into memref<?x2xf32>
  memref.assume_alignment %m, 64 : memref<?x4xf32>
  memref.extract_aligned_pointer_as_index %m : memref<?x4xf32> -> index
  memref.extract_strided_metadata %flat : memref<?xf32> -> memref<f32>, index, index, index
  memref.dealloc %m : memref<?x4xf32>
  return
}
