// Malformed ops of the linalg dialect.

func.func @f(%a: tensor<2x3xf32>) {
  // error: operand 1 has type tensor<2x3xf32>, expected size 3 on axis 0
  %r = linalg.matmul ins(%a, %a : tensor<2x3xf32>, tensor<2x3xf32>)
      outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: operand 0 has type tensor<4xf32>, expected rank 2
  %r = linalg.matmul ins(%a, %a : tensor<4xf32>, tensor<4xf32>)
      outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: reaches position 6 on axis 0 of operand 0, out of bounds
  %r = linalg.conv_1d ins(%a, %a : tensor<4xf32>, tensor<4xf32>)
      outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has 1 inputs, expected 2
  %r = linalg.add ins(%a : tensor<4xf32>)
      outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has 0 inits, expected 1
  linalg.exp ins(%a : tensor<4xf32>)
  return
}

// -----

func.func @f(%a: tensor<4xi1>) {
  // error: cannot apply `sub` to (i1, i1)
  %r = linalg.sub ins(%a, %a : tensor<4xi1>, tensor<4xi1>)
      outs(%a : tensor<4xi1>) -> tensor<4xi1>
  return
}

// -----

func.func @f(%a: tensor<4xf16>, %b: tensor<4xbf16>) {
  // error: cannot convert f16 to bf16
  %r = linalg.copy ins(%a : tensor<4xf16>)
      outs(%b : tensor<4xbf16>) -> tensor<4xbf16>
  return
}

// -----

func.func @f(%a: tensor<1x1x1xf32>) {
  // error: has 2 strides, expected 1
  %r = linalg.conv_1d_nwc_wcf {strides = dense<1> : tensor<2xi64>}
      ins(%a, %a : tensor<1x1x1xf32>, tensor<1x1x1xf32>)
      outs(%a : tensor<1x1x1xf32>) -> tensor<1x1x1xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // error: has `permutation` [0, 0], expected distinct axes in 0..2
  %r = linalg.transpose ins(%a : tensor<2x3xf32>) outs(%a : tensor<2x3xf32>) permutation = [0, 0]
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has 2 indexing maps, expected 1
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      outs(%a : tensor<4xf32>) {
^bb0(%x: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: expected 2 dimensions and no symbols
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                       iterator_types = ["parallel", "parallel"]}
      outs(%a : tensor<4xf32>) {
^bb0(%x: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has no axis that gives the extent of d1
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      outs(%a : tensor<4xf32>) {
^bb0(%x: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has block arguments of type (f64), expected (f32)
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      outs(%a : tensor<4xf32>) {
^bb0(%x: f64):
    linalg.yield %x : f64
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has yielded values of type (f32, f32), expected (f32)
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      outs(%a : tensor<4xf32>) {
^bb0(%x: f32):
    linalg.yield %x, %x : f32, f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has results of type (tensor<?xf32>), expected (tensor<4xf32>)
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      outs(%a : tensor<4xf32>) {
^bb0(%x: f32):
    linalg.yield %x : f32
  } -> tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      outs(%a : tensor<4xf32>) {
^bb0(%x: f32):
    // error: has `dim` 1, expected one in 0..1
    %i = linalg.index 1 : index
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f() {
  // error: must be inside a structured op's loops
  %i = linalg.index 0 : index
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has `dimension` 1, expected one in 0..1
  %r = linalg.softmax dimension(1) ins(%a : tensor<4xf32>)
      outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<2x3xf32>) {
  // error: needs a padding value, since tiles of 3 do not divide size 4
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [3] into %b : tensor<4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<2x3xf32>) {
  // error: has a tile of size 0
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [0] into %b : tensor<4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<3x2xf32>) {
  // error: has a packed tensor of type tensor<3x2xf32>, expected tensor<2x2xf32>
  %r = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [2] into %a : tensor<3x2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<3x2xf32>, %x: f32) {
  // error: has a packed tensor of type tensor<3x2xf32>, expected tensor<2x2xf32>
  %r = linalg.pack %a padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [2] into %b
      : tensor<4xf32> -> tensor<3x2xf32>
  return
}

// -----

func.func @f(%a: tensor<1x5x5x1xf32>, %b: tensor<4x4x1x1xf32>) {
  // error: whose tiles do not fit its `fmr`
  %r = linalg.winograd_filter_transform fmr(F_2_3) ins(%a : tensor<1x5x5x1xf32>)
      outs(%b : tensor<4x4x1x1xf32>) -> tensor<4x4x1x1xf32>
  return
}
