// Signed bytes, with sums of every length around a whole word.
// SIZES: 0 1 2 3 4 5 17 66
func.func @main(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %y = linalg.matmul ins(%a, %b : tensor<?x?xi8>, tensor<?x?xi8>) outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

// -----

// Each pairing of signed and unsigned bytes, and halfwords.
#left = affine_map<(i, j, k) -> (i, k)>
#right = affine_map<(i, j, k) -> (k, j)>
#result = affine_map<(i, j, k) -> (i, j)>
#matmul = {indexing_maps = [#left, #right, #result], iterator_types = ["parallel", "parallel", "reduction"]}
!sums = tensor<13x64xi32>
func.func @main(%x: tensor<13x24xi8>, %y: tensor<24x64xi8>, %w: tensor<24x64xi16>, %c: !sums)
    -> (!sums, !sums, !sums, !sums, !sums) {
  // Multiplying spreads small samples over the whole range.
  %odd = arith.constant dense<37> : tensor<13x24xi8>
  %a = arith.muli %x, %odd : tensor<13x24xi8>
  %other = arith.constant dense<59> : tensor<24x64xi8>
  %b = arith.muli %y, %other : tensor<24x64xi8>
  %large = arith.constant dense<8192> : tensor<24x64xi16>
  %h = arith.muli %w, %large : tensor<24x64xi16>
  %ss = linalg.matmul ins(%a, %b : tensor<13x24xi8>, tensor<24x64xi8>) outs(%c : !sums) -> !sums
  %uu = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
      ins(%a, %b : tensor<13x24xi8>, tensor<24x64xi8>) outs(%c : !sums) -> !sums
  %sh = linalg.matmul ins(%a, %h : tensor<13x24xi8>, tensor<24x64xi16>) outs(%c : !sums) -> !sums
  %us = linalg.generic #matmul ins(%a, %b : tensor<13x24xi8>, tensor<24x64xi8>) outs(%c : !sums) {
  ^bb0(%left: i8, %right: i8, %sum: i32):
    %l = arith.extui %left : i8 to i32
    %r = arith.extsi %right : i8 to i32
    %term = arith.muli %l, %r : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  } -> !sums
  %su = linalg.generic #matmul ins(%a, %b : tensor<13x24xi8>, tensor<24x64xi8>) outs(%c : !sums) {
  ^bb0(%left: i8, %right: i8, %sum: i32):
    %l = arith.extsi %left : i8 to i32
    %r = arith.extui %right : i8 to i32
    %term = arith.muli %l, %r : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  } -> !sums
  return %ss, %uu, %sh, %us, %su : !sums, !sums, !sums, !sums, !sums
}

// -----

// Constant weights of a ragged length, read transposed by a dynamic number of rows.
// SIZES: 1 9
func.func @main(%x: tensor<?x23xi8>, %c: tensor<?x50xi32>) -> tensor<?x50xi32> {
  %w = tensor.generate {
  ^bb0(%n: index, %k: index):
    %i = affine.apply affine_map<(n, k) -> (k * 71 + n * 33)>(%n, %k)
    %weight = arith.index_cast %i : index to i8
    tensor.yield %weight : i8
  } : tensor<50x23xi8>
  %y = linalg.matmul
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %w : tensor<?x23xi8>, tensor<50x23xi8>) outs(%c : tensor<?x50xi32>) -> tensor<?x50xi32>
  return %y : tensor<?x50xi32>
}

// -----

// Convolutions in both layouts, and a batch.
func.func @main(%x: tensor<1x9x9x8xi8>, %w: tensor<3x3x8x32xi8>, %c: tensor<1x7x7x32xi32>,
                %y: tensor<1x5x9x9xi8>, %v: tensor<32x5x3x3xi8>, %d: tensor<1x32x7x7xi32>,
                %a: tensor<6x9x12xi8>, %b: tensor<6x12x20xi8>, %e: tensor<6x9x20xi32>)
    -> (tensor<1x7x7x32xi32>, tensor<1x32x7x7xi32>, tensor<6x9x20xi32>) {
  %last = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x9x9x8xi8>, tensor<3x3x8x32xi8>)
      outs(%c : tensor<1x7x7x32xi32>) -> tensor<1x7x7x32xi32>
  %first = linalg.conv_2d_nchw_fchw ins(%y, %v : tensor<1x5x9x9xi8>, tensor<32x5x3x3xi8>)
      outs(%d : tensor<1x32x7x7xi32>) -> tensor<1x32x7x7xi32>
  %batch = linalg.batch_matmul ins(%a, %b : tensor<6x9x12xi8>, tensor<6x12x20xi8>)
      outs(%e : tensor<6x9x20xi32>) -> tensor<6x9x20xi32>
  return %last, %first, %batch : tensor<1x7x7x32xi32>, tensor<1x32x7x7xi32>, tensor<6x9x20xi32>
}
