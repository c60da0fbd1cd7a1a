func.func @f(%x: tensor<?x3xf32>, %y: tensor<2x3xf32>, %shift: f32) -> (tensor<2x3xf32>, index, tensor<?x3xf32>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %fixed = tensor.empty() : tensor<2x3xf32>
  %squares = linalg.mul ins(%y, %y : tensor<2x3xf32>, tensor<2x3xf32>) outs(%fixed : tensor<2x3xf32>) -> tensor<2x3xf32>
  %room = tensor.empty(%rows) : tensor<?x3xf32>
  %shifted = linalg.map ins(%x : tensor<?x3xf32>) outs(%room : tensor<?x3xf32>) (%a: f32, %unused: f32) {
    %sum = arith.addf %a, %shift : f32
    linalg.yield %sum : f32
  }
  return %squares, %rows, %shifted : tensor<2x3xf32>, index, tensor<?x3xf32>
}
