func.func @f(%a: tensor<4x6xf32>, %b: tensor<6x2xf32>, %n: tensor<?xi32>, %init: tensor<3xf32>)
    -> (tensor<3xf32>, tensor<?xi32>) {
  %zero = arith.constant 0.0 : f32
  %twos = arith.constant dense<2.0> : tensor<4x2xf32>
  %product = linalg.matmul ins(%a, %b : tensor<4x6xf32>, tensor<6x2xf32>)
                           outs(%twos : tensor<4x2xf32>) -> tensor<4x2xf32>
  %scaled = arith.mulf %product, %twos : tensor<4x2xf32>
  %slice = tensor.extract_slice %a[0, 1] [4, 2] [1, 2] : tensor<4x6xf32> to tensor<4x2xf32>
  %exp = math.exp %slice : tensor<4x2xf32>
  %both = tensor.concat dim(1) %scaled, %exp : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x4xf32>
  %padded = tensor.pad %both low[0, 1] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<4x4xf32> to tensor<4x6xf32>
  %patched = tensor.insert_slice %exp into %padded[0, 0] [4, 2] [1, 1] : tensor<4x2xf32> into tensor<4x6xf32>
  %flat = tensor.collapse_shape %patched [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
  %rows = tensor.expand_shape %flat [[0, 1]] output_shape [3, 8] : tensor<24xf32> into tensor<3x8xf32>
  %sums = linalg.reduce { arith.addf } ins(%rows : tensor<3x8xf32>) outs(%init : tensor<3xf32>) dimensions = [1]
  %double = arith.addi %n, %n : tensor<?xi32>
  return %sums, %double : tensor<3xf32>, tensor<?xi32>
}
