!m = tensor<4x4xf32>
!b = tensor<2x4x4xf32>
#id = affine_map<(i, j) -> (i, j)>
#sum = {indexing_maps = [#id, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
#ki = affine_map<(i, j, k) -> (k, i)>
#kj = affine_map<(i, j, k) -> (k, j)>
#ij = affine_map<(i, j, k) -> (i, j)>

func.func @bodies(%a: !m, %v: tensor<4xf32>, %buffer: memref<4x4xi64>) {
  linalg.generic #sum ins(%a : !m) outs(%v : tensor<4xf32>) attrs = {test.note} {
  ^bb0(%x: f32, %total: f32):
    %next = arith.addf %x, %total : f32
    linalg.yield %next : f32
  } -> tensor<4xf32>
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"], doc = "iota"}
      outs(%buffer : memref<4x4xi64>) {
  ^bb0(%old: i64):
    %j = linalg.index 1 : index
    %n = arith.index_cast %j : index to i64
    linalg.yield %n : i64
  }
  linalg.map { arith.subf } ins(%a, %a : !m, !m) outs(%a : !m)
  linalg.map ins(%a : !m) outs(%a : !m) (%x: f32, %init: f32) {
    linalg.yield %x : f32
  }
  linalg.reduce { arith.subf } ins(%a : !m) outs(%v : tensor<4xf32>) dimensions = [0]
  %two:2 = linalg.reduce ins(%a, %a : !m, !m) outs(%v, %v : tensor<4xf32>, tensor<4xf32>)
      dimensions = [1] (%x: f32, %y: f32, %p: f32, %q: f32) {
    linalg.yield %x, %q : f32, f32
  }
  return
}

func.func @named(%a: !m, %b: !b, %v: tensor<4xf32>, %x: f32, %buffer: memref<4x4xf32>) {
  linalg.fill ins(%x : f32) outs(%buffer : memref<4x4xf32>)
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : !m) outs(%a : !m) -> !m
  linalg.add ins(%a, %a : !m, !m) outs(%a : !m) {test.note} -> !m
  linalg.matmul ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  linalg.matmul indexing_maps = [#ki, #kj, #ij] ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  linalg.contract indexing_maps = [#ki, #kj, #ij] ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  linalg.batch_matmul ins(%b, %b : !b, !b) outs(%b : !b) -> !b
  linalg.batch_reduce_matmul ins(%b, %b : !b, !b) outs(%a : !m) -> !m
  linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%a : !m) outs(%a : !m) -> !m
  linalg.elementwise kind=#linalg.elementwise_kind<tanh>
    indexing_maps = [affine_map<(i, j) -> (j)>, #id] ins(%v : tensor<4xf32>) outs(%a : !m) -> !m
  linalg.transpose ins(%a : !m) outs(%a : !m) permutation = [1, 0]
  linalg.broadcast ins(%v : tensor<4xf32>) outs(%a : !m) dimensions = [0]
  linalg.softmax dimension(1) ins(%a : !m) outs(%a : !m) -> !m
  return
}

func.func @windows(%x: tensor<1x6x6x1xf32>, %w: tensor<1x3x3x1xf32>, %y: tensor<1x2x2x1xf32>,
    %u: tensor<6x6x1x1xf32>, %tiles: tensor<6x6x1x1x1x1xf32>, %z: tensor<1x4x4x1xf32>) {
  linalg.conv_2d_nhwc_fhwc {strides = dense<2> : tensor<2xi64>}
    ins(%x, %w : tensor<1x6x6x1xf32>, tensor<1x3x3x1xf32>)
    outs(%y : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  linalg.winograd_filter_transform fmr(F_4_3) ins(%w : tensor<1x3x3x1xf32>)
    outs(%u : tensor<6x6x1x1xf32>) -> tensor<6x6x1x1xf32>
  linalg.winograd_input_transform fmr(F_4_3) ins(%x : tensor<1x6x6x1xf32>)
    outs(%tiles : tensor<6x6x1x1x1x1xf32>) -> tensor<6x6x1x1x1x1xf32>
  linalg.winograd_output_transform fmr(F_4_3) ins(%tiles : tensor<6x6x1x1x1x1xf32>)
    outs(%z : tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  return
}

func.func @packing(%a: !m, %packed: tensor<4x?x?xf32>, %x: f32, %tile: index) {
  %p = linalg.pack %a padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0]
    inner_tiles = [%tile] into %packed : !m -> tensor<4x?x?xf32>
  linalg.unpack %p inner_dims_pos = [1] inner_tiles = [%tile] into %a : tensor<4x?x?xf32> -> !m
  return
}
