// A quotient that is exact stays so, though 41 times the reciprocal of 41 is 0.99999994.
func.func @main(%x: tensor<3x40xi8>) -> tensor<3x40xi32> {
  %divisors = arith.constant dense<[41.0, 47.0, 55.0]> : tensor<3xf32>
  %wide = arith.sitofp %x : tensor<3x40xi8> to tensor<3x40xf32>
  %spread = linalg.broadcast ins(%divisors : tensor<3xf32>) outs(%wide : tensor<3x40xf32>) dimensions = [1]
  %multiples = arith.mulf %wide, %spread : tensor<3x40xf32>
  %whole = math.floor %multiples : tensor<3x40xf32>
  %quotients = arith.divf %whole, %spread : tensor<3x40xf32>
  %y = arith.fptosi %quotients : tensor<3x40xf32> to tensor<3x40xi32>
  return %y : tensor<3x40xi32>
}
