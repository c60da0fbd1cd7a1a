// Enough work for threads, and a copy that the program never frees.
!matrix = tensor<192x192xf32>

func.func @main(%x: !matrix) -> (!matrix, f32) {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0.0> : !matrix
  %y = linalg.matmul ins(%x, %x : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %copy = bufferization.to_buffer %y : !matrix to memref<192x192xf32>
  %corner = memref.load %copy[%c0, %c0] : memref<192x192xf32>
  return %y, %corner : !matrix, f32
}
