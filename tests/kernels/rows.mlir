// A softmax is one kernel, which sums across its lanes.
// SIZES: 0 1 15 16 17 33 130
// KERNEL: _rows
// KERNEL: vector.reduction <add>
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

// Along the other axis, the lanes hold separate results.
// SIZES: 1 70
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.softmax dimension(0) ins(%x : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

// SIZES: 1 7 8 9 16 17 150
// FP: strict
// KERNEL: vector.shuffle
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = linalg.transpose ins(%x : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) permutation = [1, 0]
  return %y : tensor<?x?xf32>
}

// -----

// Lanes past the end hold zero, and must not be divided by.
// SIZES: 1 17
func.func @main(%a: tensor<?xi32>, %b: tensor<?xi32>, %mask: tensor<?xi1>) -> (tensor<?xi32>, tensor<?xi1>) {
  %y = arith.divsi %a, %b : tensor<?xi32>
  %less = arith.cmpi slt, %a, %b : tensor<?xi32>
  %both = arith.andi %less, %mask : tensor<?xi1>
  return %y, %both : tensor<?xi32>, tensor<?xi1>
}

// -----

// Rows of a table, and single elements of it.
// SIZES: 3 21
func.func @main(%table: tensor<8x21xf32>, %ids: tensor<?xi32>, %out: tensor<?x21xf32>) -> tensor<?x21xf32> {
  %y = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%ids : tensor<?xi32>) outs(%out : tensor<?x21xf32>) {
  ^bb0(%id: i32, %unused: f32):
    %row = arith.index_cast %id : i32 to index
    %j = linalg.index 1 : index
    %wrapped = affine.apply affine_map<(j) -> (j mod 8)>(%j)
    %a = tensor.extract %table[%row, %j] : tensor<8x21xf32>
    %b = tensor.extract %table[%wrapped, %row] : tensor<8x21xf32>
    %sum = arith.addf %a, %b : f32
    linalg.yield %sum : f32
  } -> tensor<?x21xf32>
  return %y : tensor<?x21xf32>
}

// -----

// A product with as many loops as the row reduction before it is no arithmetic on its results.
func.func @main(%x: tensor<8x16x4x64xf32>, %sums: tensor<8x16x4xf32>, %lhs: tensor<8x4xf32>,
                %rhs: tensor<4x16xf32>) -> (tensor<8x16x4xf32>, tensor<8x16xf32>) {
  %rows = linalg.reduce { arith.addf } ins(%x : tensor<8x16x4x64xf32>)
      outs(%sums : tensor<8x16x4xf32>) dimensions = [3]
  %init = tensor.extract_slice %rows[0, 0, 0] [8, 16, 1] [1, 1, 1]
      : tensor<8x16x4xf32> to tensor<8x16xf32>
  %y = linalg.matmul ins(%lhs, %rhs : tensor<8x4xf32>, tensor<4x16xf32>)
      outs(%init : tensor<8x16xf32>) -> tensor<8x16xf32>
  return %rows, %y : tensor<8x16x4xf32>, tensor<8x16xf32>
}
