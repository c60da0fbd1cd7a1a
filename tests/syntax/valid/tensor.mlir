func.func @elements(%t: tensor<?x4xf32>, %x: f32, %i: index, %at: tensor<3x1xindex>) {
  tensor.empty(%i) : tensor<?x4xf32>
  tensor.dim %t, %i : tensor<?x4xf32>
  tensor.rank %t : tensor<?x4xf32>
  tensor.cast %t : tensor<?x4xf32> to tensor<2x4xf32>
  tensor.bitcast %t : tensor<?x4xf32> to tensor<?x4xi32>
  tensor.extract %t[%i, %i] : tensor<?x4xf32>
  tensor.insert %x into %t[%i, %i] : tensor<?x4xf32>
  tensor.from_elements %x, %x : tensor<2xf32>
  tensor.splat %x : tensor<2xf32>
  tensor.splat %x[%i] : tensor<?xf32>
  tensor.generate %i {
  ^bb0(%j: index):
    tensor.yield %j : index
  } : tensor<?xindex>
  %rows = tensor.gather %t[%at] gather_dims([0])
    : (tensor<?x4xf32>, tensor<3x1xindex>) -> tensor<3x1x4xf32>
  tensor.scatter %rows into %t[%at] scatter_dims([0]) unique
    : (tensor<3x1x4xf32>, tensor<?x4xf32>, tensor<3x1xindex>) -> tensor<?x4xf32>
  return
}

func.func @shapes(%t: tensor<?x4xf32>, %x: f32, %i: index, %shape: tensor<1xindex>) {
  tensor.concat dim(1) %t, %t : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x8xf32>
  tensor.reshape %t(%shape) : (tensor<?x4xf32>, tensor<1xindex>) -> tensor<?xf32>
  tensor.collapse_shape %t [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  tensor.expand_shape %t [[0], [1, 2]] output_shape [%i, 2, 2]
    : tensor<?x4xf32> into tensor<?x2x2xf32>
  %part = tensor.extract_slice %t[%i, 0] [1, %i] [1, 2] : tensor<?x4xf32> to tensor<?xf32>
  tensor.insert_slice %part into %t[0, %i] [1, %i] [1, 1] : tensor<?xf32> into tensor<?x4xf32>
  tensor.pad %t nofold low[%i, 1] high[0, 2] {
  ^bb0(%j: index, %k: index):
    tensor.yield %x : f32
  } {test.note} : tensor<?x4xf32> to tensor<?x7xf32>
  return
}
