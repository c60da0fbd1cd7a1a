// Weights that are packed once, and an epilogue.
// WEIGHTS: 1
// KERNEL: _product
// KERNEL: _prepared
!y = tensor<$Mx$Nxf32>
func.func @main(%a: tensor<$Mx$Kxf32>, %b: tensor<$Kx$Nxf32>, %c: !y, %residual: !y) -> !y {
  %p = linalg.matmul ins(%a, %b : tensor<$Mx$Kxf32>, tensor<$Kx$Nxf32>) outs(%c : !y) -> !y
  %y = arith.maximumf %p, %residual : !y
  return %y : !y
}

// -----

// Columns that are read in place, and one row alone in each direction.
// KERNEL: _product
!b = tensor<$Kx$Nxf32>
!y = tensor<$Mx$Nxf32>
!k = tensor<$Kxf32>
!n = tensor<$Nxf32>
func.func @main(%a: tensor<$Mx$Kxf32>, %b: !b, %c: !y, %k: !k, %n: !n) -> (!y, !n, !k) {
  %y = linalg.matmul ins(%a, %b : tensor<$Mx$Kxf32>, !b) outs(%c : !y) -> !y
  %row = linalg.vecmat ins(%k, %b : !k, !b) outs(%n : !n) -> !n
  %column = linalg.matvec ins(%b, %n : !b, !n) outs(%k : !k) -> !k
  return %y, %row, %column : !y, !n, !k
}

// -----

// Bytes and halfwords, which are joined in words.
// WEIGHTS: 1
// KERNEL: _product
!y = tensor<$Mx$Nxi32>
func.func @main(%a: tensor<$Mx$Kxi8>, %b: tensor<$Kx$Nxi8>, %c: tensor<$Mx$Kxi16>, %d: tensor<$Kx$Nxi16>,
                %init: !y) -> (!y, !y) {
  %bytes = linalg.matmul ins(%a, %b : tensor<$Mx$Kxi8>, tensor<$Kx$Nxi8>) outs(%init : !y) -> !y
  %halves = linalg.matmul ins(%c, %d : tensor<$Mx$Kxi16>, tensor<$Kx$Nxi16>) outs(%init : !y) -> !y
  return %bytes, %halves : !y, !y
}

// -----

// Attention shares its batch loop, and packs each panel just before it is used.
// KERNEL: _products
!q = tensor<3x$Mx$Kxf32>
!k = tensor<3x$Nx$Kxf32>
!s = tensor<3x$Mx$Nxf32>
func.func @main(%q: !q, %k: !k, %v: !k, %bias: !s) -> !q {
  %scores = linalg.batch_matmul
    indexing_maps = [affine_map<(h, i, j, k) -> (h, i, k)>, affine_map<(h, i, j, k) -> (h, j, k)>,
                     affine_map<(h, i, j, k) -> (h, i, j)>]
    ins(%q, %k : !q, !k) outs(%bias : !s) -> !s
  %weights = linalg.softmax dimension(2) ins(%scores : !s) outs(%bias : !s) -> !s
  %y = linalg.batch_matmul ins(%weights, %v : !s, !k) outs(%q : !q) -> !q
  return %y : !q
}
