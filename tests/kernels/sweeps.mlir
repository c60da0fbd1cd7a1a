// Attention runs head by head in one kernel, which writes the heads side by side.
// SIZES: 0 1 7 70
func.func @main(%q: tensor<24x?x16xf32>, %k: tensor<24x?x16xf32>, %v: tensor<24x?x16xf32>,
                %zero: tensor<24x?x?xf32>, %out: tensor<24x?x16xf32>, %merged: tensor<?x24x16xf32>)
    -> tensor<?x24x16xf32> {
  %scores = linalg.batch_matmul
      indexing_maps = [affine_map<(h, i, j, d) -> (h, i, d)>, affine_map<(h, i, j, d) -> (h, j, d)>,
                       affine_map<(h, i, j, d) -> (h, i, j)>]
      ins(%q, %k : tensor<24x?x16xf32>, tensor<24x?x16xf32>) outs(%zero : tensor<24x?x?xf32>) -> tensor<24x?x?xf32>
  %weights = linalg.softmax dimension(2) ins(%scores : tensor<24x?x?xf32>)
      outs(%zero : tensor<24x?x?xf32>) -> tensor<24x?x?xf32>
  %heads = linalg.batch_matmul ins(%weights, %v : tensor<24x?x?xf32>, tensor<24x?x16xf32>)
      outs(%out : tensor<24x?x16xf32>) -> tensor<24x?x16xf32>
  %y = linalg.transpose ins(%heads : tensor<24x?x16xf32>) outs(%merged : tensor<?x24x16xf32>) permutation = [1, 0, 2]
  return %y : tensor<?x24x16xf32>
}

// -----

// The same with static sizes. The weights are a result too, so they cannot shrink to scratch.
func.func @main(%q: tensor<6x13x16xf32>, %k: tensor<6x16x32xf32>, %v: tensor<6x32x16xf32>,
                %bias: tensor<6x13x32xf32>, %out: tensor<6x13x16xf32>)
    -> (tensor<6x13x16xf32>, tensor<6x13x32xf32>) {
  %scores = linalg.batch_matmul ins(%q, %k : tensor<6x13x16xf32>, tensor<6x16x32xf32>)
      outs(%bias : tensor<6x13x32xf32>) -> tensor<6x13x32xf32>
  %weights = linalg.softmax dimension(2) ins(%scores : tensor<6x13x32xf32>)
      outs(%bias : tensor<6x13x32xf32>) -> tensor<6x13x32xf32>
  %y = linalg.batch_matmul ins(%weights, %v : tensor<6x13x32xf32>, tensor<6x32x16xf32>)
      outs(%out : tensor<6x13x16xf32>) -> tensor<6x13x16xf32>
  return %y, %weights : tensor<6x13x16xf32>, tensor<6x13x32xf32>
}

// -----

// A product reads the batches of another in reverse, so the two must not share that loop.
// FP: strict
func.func @main(%a: tensor<6x9x16xf32>, %b: tensor<6x16x16xf32>) -> tensor<6x9x16xf32> {
  %x = linalg.batch_matmul ins(%a, %b : tensor<6x9x16xf32>, tensor<6x16x16xf32>)
      outs(%a : tensor<6x9x16xf32>) -> tensor<6x9x16xf32>
  %y = linalg.generic {
      indexing_maps = [affine_map<(h, i, j, k) -> (5 - h, i, k)>, affine_map<(h, i, j, k) -> (h, k, j)>,
                       affine_map<(h, i, j, k) -> (h, i, j)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%x, %b : tensor<6x9x16xf32>, tensor<6x16x16xf32>) outs(%a : tensor<6x9x16xf32>) {
  ^bb0(%left: f32, %right: f32, %sum: f32):
    %term = arith.mulf %left, %right : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<6x9x16xf32>
  return %y : tensor<6x9x16xf32>
}

// -----

// Panels are packed one at a time, and the columns after the last whole one are a product apart.
// FP: strict
func.func @main(%a: tensor<13x9xf32>, %b: tensor<389x9xf32>, %c: tensor<13x389xf32>) -> tensor<13x389xf32> {
  %y = linalg.matmul
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %b : tensor<13x9xf32>, tensor<389x9xf32>) outs(%c : tensor<13x389xf32>) -> tensor<13x389xf32>
  return %y : tensor<13x389xf32>
}

// -----

// A window slides over four rows at once, and over those that are left one by one.
// FP: strict
// SIZES: 1 2 3 4 5 9
func.func @main(%x: tensor<1x2x12x21xf32>, %taps: tensor<2x3x3xf32>, %init: tensor<1x2x?x19xf32>)
    -> tensor<1x2x?x19xf32> {
  %y = linalg.depthwise_conv_2d_nchw_chw ins(%x, %taps : tensor<1x2x12x21xf32>, tensor<2x3x3xf32>)
      outs(%init : tensor<1x2x?x19xf32>) -> tensor<1x2x?x19xf32>
  return %y : tensor<1x2x?x19xf32>
}

// -----

// Exponentials are divided through a reciprocal, even by numbers that have none.
func.func @main(%x: tensor<6x40xf32>) -> tensor<6x40xf32> {
  %divisors = arith.constant dense<[1.0e-40, -2.0e-39, 3.0, 0.0, 0x7F800000, 3.0e38]> : tensor<6xf32>
  %shifts = arith.constant dense<[-80.0, -80.0, 0.0, 0.0, 0.0, 80.0]> : tensor<6xf32>
  %y = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %shifts, %divisors : tensor<6x40xf32>, tensor<6xf32>, tensor<6xf32>) outs(%x : tensor<6x40xf32>) {
  ^bb0(%element: f32, %shift: f32, %divisor: f32, %unused: f32):
    %shifted = arith.addf %element, %shift : f32
    %size = math.exp %shifted : f32
    %quotient = arith.divf %size, %divisor : f32
    linalg.yield %quotient : f32
  } -> tensor<6x40xf32>
  return %y : tensor<6x40xf32>
}

// -----

// The scores of a head outgrow the cache, so attention runs on blocks of its rows.
// CPU: x86-64-v3
// KERNEL: _2x2x48x
func.func @main(%q: tensor<2x96x4xf32>, %k: tensor<2x4x352xf32>, %v: tensor<2x352x8xf32>,
                %bias: tensor<2x96x352xf32>, %out: tensor<2x96x8xf32>) -> tensor<2x96x8xf32> {
  %scores = linalg.batch_matmul ins(%q, %k : tensor<2x96x4xf32>, tensor<2x4x352xf32>)
      outs(%bias : tensor<2x96x352xf32>) -> tensor<2x96x352xf32>
  %weights = linalg.softmax dimension(2) ins(%scores : tensor<2x96x352xf32>)
      outs(%bias : tensor<2x96x352xf32>) -> tensor<2x96x352xf32>
  %y = linalg.batch_matmul ins(%weights, %v : tensor<2x96x352xf32>, tensor<2x352x8xf32>)
      outs(%out : tensor<2x96x8xf32>) -> tensor<2x96x8xf32>
  return %y : tensor<2x96x8xf32>
}

// -----

// A constant bias with its heads last is turned ahead of time, where each tile would gather it.
// FP: strict
func.func @main(%q: tensor<6x13x16xf32>, %k: tensor<6x16x32xf32>, %init: tensor<6x13x32xf32>)
    -> tensor<6x13x32xf32> {
  %bias_init = tensor.empty() : tensor<13x32x6xf32>
  %bias = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>],
                        iterator_types = ["parallel", "parallel", "parallel"]}
      outs(%bias_init : tensor<13x32x6xf32>) {
  ^bb0(%unused: f32):
    %i0 = linalg.index 0 : index
    %i1 = linalg.index 1 : index
    %i2 = linalg.index 2 : index
    %at = affine.apply affine_map<(d0, d1, d2) -> (d0 * 37 + d1 * 11 + d2 * 5)>(%i0, %i1, %i2)
    %whole = arith.index_cast %at : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    linalg.yield %angle : f32
  } -> tensor<13x32x6xf32>
  %turned = linalg.transpose ins(%bias : tensor<13x32x6xf32>) outs(%init : tensor<6x13x32xf32>) permutation = [2, 0, 1]
  %scores = linalg.batch_matmul ins(%q, %k : tensor<6x13x16xf32>, tensor<6x16x32xf32>)
      outs(%init : tensor<6x13x32xf32>) -> tensor<6x13x32xf32>
  %y = arith.addf %scores, %turned : tensor<6x13x32xf32>
  return %y : tensor<6x13x32xf32>
}
