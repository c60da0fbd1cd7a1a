// Several results of each kind, dynamic sizes, and three ways to fail.
#both = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func @main(%x: tensor<?x3xf32>, %y: tensor<?x3xf32>, %scale: f32, %at: index, %wanted: i1, %length: index)
    -> (tensor<?xf32>, tensor<3xf32>, f32, tensor<?x3xf32>, tensor<?xi8>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %seven = arith.constant 7 : i8
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %room = tensor.empty(%rows) : tensor<?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%room : tensor<?xf32>) -> tensor<?xf32>
  %sums = linalg.generic {indexing_maps = [#both, #both, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x, %y : tensor<?x3xf32>, tensor<?x3xf32>) outs(%zeros : tensor<?xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %scaled = arith.mulf %a, %scale : f32
    %term = arith.addf %scaled, %b : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<?xf32>
  cf.assert %wanted, "it is not wanted"
  %picked = tensor.extract %sums[%at] : tensor<?xf32>
  %splat = tensor.splat %picked : tensor<3xf32>
  %bytes = tensor.empty(%length) : tensor<?xi8>
  %sevens = linalg.fill ins(%seven : i8) outs(%bytes : tensor<?xi8>) -> tensor<?xi8>
  return %sums, %splat, %picked, %y, %sevens : tensor<?xf32>, tensor<3xf32>, f32, tensor<?x3xf32>, tensor<?xi8>
}
