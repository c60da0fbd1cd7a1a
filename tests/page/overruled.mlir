// The grouping that stores least in sum is not the one that holds least at once.
func.func @chain(%p0: tensor<16x44xf32>, %m1: tensor<44x62xf32>, %m2: tensor<62x59xf32>,
                 %m3: tensor<59x56xf32>, %m4: tensor<56x12xf32>) -> tensor<16x12xf32> {
  %z1 = arith.constant dense<0.0> : tensor<16x62xf32>
  %p1 = linalg.matmul ins(%p0, %m1 : tensor<16x44xf32>, tensor<44x62xf32>)
        outs(%z1 : tensor<16x62xf32>) -> tensor<16x62xf32>
  %z2 = arith.constant dense<0.0> : tensor<16x59xf32>
  %p2 = linalg.matmul ins(%p1, %m2 : tensor<16x62xf32>, tensor<62x59xf32>)
        outs(%z2 : tensor<16x59xf32>) -> tensor<16x59xf32>
  %z3 = arith.constant dense<0.0> : tensor<16x56xf32>
  %p3 = linalg.matmul ins(%p2, %m3 : tensor<16x59xf32>, tensor<59x56xf32>)
        outs(%z3 : tensor<16x56xf32>) -> tensor<16x56xf32>
  %z4 = arith.constant dense<0.0> : tensor<16x12xf32>
  %p4 = linalg.matmul ins(%p3, %m4 : tensor<16x56xf32>, tensor<56x12xf32>)
        outs(%z4 : tensor<16x12xf32>) -> tensor<16x12xf32>
  return %p4 : tensor<16x12xf32>
}
