// It frees its argument while it has memory of its own, and then asks for more of the same size.
func.func @f(%given: memref<16xf32>, %length: index) -> (memref<?xf32>, memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %first = memref.alloc(%length) : memref<?xf32>
  %x = memref.load %given[%c0] : memref<16xf32>
  memref.store %x, %first[%c0] : memref<?xf32>
  memref.dealloc %given : memref<16xf32>
  %second = memref.alloc(%length) : memref<?xf32>
  return %first, %second : memref<?xf32>, memref<?xf32>
}
