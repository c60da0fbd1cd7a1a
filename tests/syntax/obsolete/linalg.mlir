// `@old` must be read as `@new`.
!m = tensor<4x4xf32>
!b = tensor<2x4x4xf32>
#ij = affine_map<(i, j, k) -> (i, j)>
#bij = affine_map<(b, i, j, k) -> (b, i, j)>
#id = affine_map<(i, j) -> (i, j)>

func.func @old(%a: !m, %b: !b, %x: f32, %n: index, %tiles: tensor<4x2x2xf32>) {
  linalg.matmul_transpose_a ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  linalg.matmul_transpose_b ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  linalg.batch_matmul_transpose_a ins(%b, %b : !b, !b) outs(%b : !b) -> !b
  linalg.batch_matmul_transpose_b ins(%b, %b : !b, !b) outs(%b : !b) -> !b
  linalg.matmul_unsigned ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  linalg.elemwise_unary ins(%a : !m) outs(%a : !m) -> !m
  linalg.elemwise_binary {fun = #linalg.binary_fn<mul>} ins(%a, %x : !m, f32) outs(%a : !m) -> !m
  linalg.init_tensor [%n, 4] : tensor<?x4xf32>
  tensor.pack %a inner_dims_pos = [1] inner_tiles = [2] into %tiles : !m -> tensor<4x2x2xf32>
  linalg.map ins(%a : !m) outs(%a : !m) (%y: f32) {
    %z = arith.maxf %x, %y : f32
    linalg.yield %z : f32
  }
  return
}

func.func @new(%a: !m, %b: !b, %x: f32, %n: index, %tiles: tensor<4x2x2xf32>) {
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>, #ij]
    ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, #ij]
    ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  linalg.batch_matmul indexing_maps =
    [affine_map<(b, i, j, k) -> (b, k, i)>, affine_map<(b, i, j, k) -> (b, k, j)>, #bij]
    ins(%b, %b : !b, !b) outs(%b : !b) -> !b
  linalg.batch_matmul indexing_maps =
    [affine_map<(b, i, j, k) -> (b, i, k)>, affine_map<(b, i, j, k) -> (b, j, k)>, #bij]
    ins(%b, %b : !b, !b) outs(%b : !b) -> !b
  linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%a : !m) outs(%a : !m) -> !m
  linalg.elementwise kind=#linalg.elementwise_kind<mul>
    indexing_maps = [#id, affine_map<(i, j) -> ()>, #id] ins(%a, %x : !m, f32) outs(%a : !m) -> !m
  tensor.empty(%n) : tensor<?x4xf32>
  linalg.pack %a inner_dims_pos = [1] inner_tiles = [2] into %tiles : !m -> tensor<4x2x2xf32>
  linalg.map ins(%a : !m) outs(%a : !m) (%y: f32, %init: f32) {
    %z = arith.maximumf %x, %y : f32
    linalg.yield %z : f32
  }
  return
}
