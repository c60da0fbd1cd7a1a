// Elements of each width, read in order, across, and broadcast.
// KERNEL: _map
!x = tensor<$Mx$Nxf32>
func.func @main(%x: !x, %turned: tensor<$Nx$Mxf32>, %row: tensor<$Nxi8>, %on: tensor<$Mx$Nxi1>,
                %init: tensor<$Mx$Nxf16>) -> tensor<$Mx$Nxf16> {
  %y = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>,
                     affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%x, %turned, %row, %on : !x, tensor<$Nx$Mxf32>, tensor<$Nxi8>, tensor<$Mx$Nxi1>)
    outs(%init : tensor<$Mx$Nxf16>) {
  ^bb0(%a: f32, %b: f32, %byte: i8, %flag: i1, %old: f16):
    %c = arith.sitofp %byte : i8 to f32
    %sum = arith.addf %a, %b : f32
    %picked = arith.select %flag, %sum, %c : f32
    %half = arith.truncf %picked : f32 to f16
    linalg.yield %half : f16
  } -> tensor<$Mx$Nxf16>
  return %y : tensor<$Mx$Nxf16>
}

// -----

// Moving elements: a transpose, a concatenation, and a gather that reaches both ends of its table.
!x = tensor<$Mx$Nxf32>
func.func @main(%x: !x, %init: tensor<$Nx$Mxf32>, %places: tensor<$Nxi32>, %table: tensor<4xf64>,
                %found: tensor<$Nxf64>) -> (tensor<$Nx$Mxf32>, tensor<$Mx$2Nxf32>, tensor<$Nxf64>) {
  %turned = linalg.transpose ins(%x : !x) outs(%init : tensor<$Nx$Mxf32>) permutation = [1, 0]
  %twice = tensor.concat dim(1) %x, %x : (!x, !x) -> tensor<$Mx$2Nxf32>
  %last = arith.constant 3 : i32
  %picked = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]
  } ins(%places : tensor<$Nxi32>) outs(%found : tensor<$Nxf64>) {
  ^bb0(%place: i32, %old: f64):
    %low = arith.andi %place, %last : i32
    %at = arith.index_cast %low : i32 to index
    %value = tensor.extract %table[%at] : tensor<4xf64>
    linalg.yield %value : f64
  } -> tensor<$Nxf64>
  return %turned, %twice, %picked : tensor<$Nx$Mxf32>, tensor<$Mx$2Nxf32>, tensor<$Nxf64>
}

// -----

// Reductions along the lanes and across them.
// KERNEL: _reduce
func.func @main(%x: tensor<$Mx$Nxf32>, %rows: tensor<$Mxf32>, %y: tensor<$Mx$Nxi16>, %columns: tensor<$Nxi16>)
    -> (tensor<$Mxf32>, tensor<$Nxi16>) {
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<$Mx$Nxf32>) outs(%rows : tensor<$Mxf32>) dimensions = [1]
  %most = linalg.reduce { arith.maxsi } ins(%y : tensor<$Mx$Nxi16>) outs(%columns : tensor<$Nxi16>) dimensions = [0]
  return %sums, %most : tensor<$Mxf32>, tensor<$Nxi16>
}

// -----

// Nests that work row by row, through scratch.
// KERNEL: _rows
!x = tensor<$Mx$Nxf32>
func.func @main(%x: !x) -> !x {
  %y = linalg.softmax dimension(1) ins(%x : !x) outs(%x : !x) -> !x
  return %y : !x
}
