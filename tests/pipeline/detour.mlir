// (AB)x + y, with y as the init of the second product. Adding y in an op of its own costs one more
// pass over the result, but frees the product to be regrouped as A(Bx), which needs no square matrix.
func.func @main(%a: tensor<256x8xf32>, %b: tensor<8x256xf32>, %x: tensor<256xf32>, %y: tensor<256xf32>) -> tensor<256xf32> {
  %zero = arith.constant dense<0.0> : tensor<256x256xf32>
  %ab = linalg.matmul ins(%a, %b : tensor<256x8xf32>, tensor<8x256xf32>) outs(%zero : tensor<256x256xf32>) -> tensor<256x256xf32>
  %r = linalg.matvec ins(%ab, %x : tensor<256x256xf32>, tensor<256xf32>) outs(%y : tensor<256xf32>) -> tensor<256xf32>
  return %r : tensor<256xf32>
}
