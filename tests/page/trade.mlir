// Of the two groupings, (AB)C multiplies less, and A(BC) stores less.
!a = tensor<512x64xf32>
!b = tensor<64x32xf32>
!c = tensor<32x128xf32>
!ab = tensor<512x32xf32>
!abc = tensor<512x128xf32>

func.func @trade(%a: !a, %b: !b, %c: !c) -> !abc {
  %no_ab = arith.constant dense<0.0> : !ab
  %ab = linalg.matmul ins(%a, %b : !a, !b) outs(%no_ab : !ab) -> !ab
  %no_abc = arith.constant dense<0.0> : !abc
  %abc = linalg.matmul ins(%ab, %c : !ab, !c) outs(%no_abc : !abc) -> !abc
  return %abc : !abc
}
