// `@old` must be read as `@new`.
func.func @old(%t: tensor<6x?xf32>) {
  tensor.expand_shape %t [[0, 1], [2, 3]] : tensor<6x?xf32> into tensor<2x3x4x?xf32>
  return
}

func.func @new(%t: tensor<6x?xf32>) {
  %known = arith.constant 4 : index
  %axis = arith.constant 1 : index
  %whole = tensor.dim %t, %axis : tensor<6x?xf32>
  %rest = arith.divui %whole, %known : index
  tensor.expand_shape %t [[0, 1], [2, 3]] output_shape [2, 3, 4, %rest]
    : tensor<6x?xf32> into tensor<2x3x4x?xf32>
  return
}
