!tall = tensor<32x2xf32>
!wide = tensor<2x32xf32>
!square = tensor<32x32xf32>
func.func @chain(%a: !tall, %b: !wide, %c: !tall) -> !tall {
  %no_ab = arith.constant dense<0.0> : !square
  %ab = linalg.matmul ins(%a, %b : !tall, !wide) outs(%no_ab : !square) -> !square
  %no_abc = arith.constant dense<0.0> : !tall
  %abc = linalg.matmul ins(%ab, %c : !square, !tall) outs(%no_abc : !tall) -> !tall
  return %abc : !tall
}
