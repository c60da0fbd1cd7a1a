func.func @pick(%x: tensor<?xf32>, %w: tensor<2xi32>, %at: index) -> (tensor<?xf32>, tensor<2xi32>, f32) {
  %squares = arith.mulf %x, %x : tensor<?xf32>
  %twice = arith.addi %w, %w : tensor<2xi32>
  %one = tensor.extract %squares[%at] : tensor<?xf32>
  return %squares, %twice, %one : tensor<?xf32>, tensor<2xi32>, f32
}
