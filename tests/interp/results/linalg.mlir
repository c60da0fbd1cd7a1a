// Structured ops and the rest of linalg.

// A reduction runs in order, from its init.
func.func @main() -> tensor<i32> {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %init = arith.constant dense<9> : tensor<i32>
  %ten = arith.constant 10 : i32
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                       iterator_types = ["reduction"]}
      ins(%v : tensor<4xi32>) outs(%init : tensor<i32>) {
^bb0(%x: i32, %digits: i32):
    %shifted = arith.muli %digits, %ten : i32
    %next = arith.addi %shifted, %x : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  // result: [91234]
  return %r : tensor<i32>
}

// -----

// Maps reverse and wrap, and an input is not changed by being the init too.
func.func @main() -> tensor<4xi32> {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (3 - i)>, affine_map<(i) -> ((i + 1) mod 4)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%v, %v : tensor<4xi32>, tensor<4xi32>) outs(%v : tensor<4xi32>) {
^bb0(%a: i32, %b: i32, %out: i32):
    %x = arith.muli %a, %b : i32
    linalg.yield %x : i32
  } -> tensor<4xi32>
  // result: [8, 9, 8, 1]
  return %r : tensor<4xi32>
}

// -----

// A body may gather by its indices.
func.func @main() -> tensor<2xi32> {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %e = tensor.empty() : tensor<2xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      outs(%e : tensor<2xi32>) {
^bb0(%out: i32):
    %i = linalg.index 0 : index
    %x = tensor.extract %m[%i, %i] : tensor<2x3xi32>
    linalg.yield %x : i32
  } -> tensor<2xi32>
  // result: [1, 5]
  return %r : tensor<2xi32>
}

// -----

// A product over no terms is its init.
func.func @main() -> tensor<i32> {
  %init = arith.constant dense<7> : tensor<i32>
  %e = tensor.empty() : tensor<0xi32>
  %r = linalg.dot ins(%e, %e : tensor<0xi32>, tensor<0xi32>) outs(%init : tensor<i32>) -> tensor<i32>
  // result: [7]
  return %r : tensor<i32>
}

// -----

// A window moves by its stride and spreads by its dilation.
func.func @main() -> tensor<1x2x1xi32> {
  %x = arith.constant dense<[[[1], [2], [3], [4], [5], [6]]]> : tensor<1x6x1xi8>
  %w = arith.constant dense<[[[100]], [[1]]]> : tensor<2x1x1xi8>
  %init = arith.constant dense<0> : tensor<1x2x1xi32>
  %r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : tensor<1x6x1xi8>, tensor<2x1x1xi8>) outs(%init : tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  // result: [104, 306]
  return %r : tensor<1x2x1xi32>
}

// -----

// Softmax survives large inputs.
func.func @main() -> tensor<2x2xf32> {
  %x = arith.constant dense<[[1000.0, 0.0], [1000.0, -1000.0]]> : tensor<2x2xf32>
  %r = linalg.softmax dimension(0) ins(%x : tensor<2x2xf32>) outs(%x : tensor<2x2xf32>) -> tensor<2x2xf32>
  // result: [0.5, 1.0, 0.5, 0.0]
  return %r : tensor<2x2xf32>
}

// -----

// Packing pads and permutes, and unpacking undoes it.
func.func @main() -> (tensor<2x2x2xi32>, tensor<2x3xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %pad = arith.constant -1 : i32
  %e = tensor.empty() : tensor<2x2x2xi32>
  %packed = linalg.pack %m padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1]
      inner_tiles = [2] into %e : tensor<2x3xi32> -> tensor<2x2x2xi32>
  %plain = tensor.empty() : tensor<2x3xi32>
  %r = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %plain : tensor<2x2x2xi32> -> tensor<2x3xi32>
  // result: [1, 2, 4, 5, 3, -1, 6, -1]
  // result: [1, 2, 3, 4, 5, 6]
  return %packed, %r : tensor<2x2x2xi32>, tensor<2x3xi32>
}

// -----

// An inclusive scan ignores its accumulator.
func.func @main() -> (tensor<2x3xi32>, tensor<2xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %init = arith.constant dense<[10, 20]> : tensor<2xi32>
  %r:2 = "tm_tensor.scan"(%m, %m, %init)
      <{dimension = 1, inclusive = true, operandSegmentSizes = array<i32: 1, 2>}> ({
^bb0(%sum: i32, %x: i32):
    %next = arith.subi %sum, %x : i32
    "tm_tensor.yield"(%next) : (i32) -> ()
  }) : (tensor<2x3xi32>, tensor<2x3xi32>, tensor<2xi32>) -> (tensor<2x3xi32>, tensor<2xi32>)
  // result: [1, -1, -4, 4, -1, -7]
  // result: [-4, -7]
  return %r#0, %r#1 : tensor<2x3xi32>, tensor<2xi32>
}

// -----

// An exclusive scan starts from its accumulator.
func.func @main() -> (tensor<2x3xi32>, tensor<2xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %init = arith.constant dense<[10, 20]> : tensor<2xi32>
  %r:2 = "tm_tensor.scan"(%m, %m, %init)
      <{dimension = 1, inclusive = false, operandSegmentSizes = array<i32: 1, 2>}> ({
^bb0(%sum: i32, %x: i32):
    %next = arith.subi %sum, %x : i32
    "tm_tensor.yield"(%next) : (i32) -> ()
  }) : (tensor<2x3xi32>, tensor<2x3xi32>, tensor<2xi32>) -> (tensor<2x3xi32>, tensor<2xi32>)
  // result: [10, 9, 7, 20, 16, 11]
  // result: [7, 11]
  return %r#0, %r#1 : tensor<2x3xi32>, tensor<2xi32>
}

// -----

// A scatter reads its indices through its map, and combines repeats in order.
func.func @main() -> tensor<2x3xi32> {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %updates = arith.constant dense<[10, 20, 30]> : tensor<3xi32>
  %places = arith.constant dense<[[2, 0], [0, 1], [2, 0]]> : tensor<3x2xi64>
  %r = "tm_tensor.scatter"(%updates, %places, %m) <{dimension_map = array<i64: 1, 0>,
      unique_indices = false, operandSegmentSizes = array<i32: 2, 1>}> ({
^bb0(%update: i32, %old: i32):
    %new = arith.subi %update, %old : i32
    "tm_tensor.yield"(%new) : (i32) -> ()
  }) : (tensor<3xi32>, tensor<3x2xi64>, tensor<2x3xi32>) -> tensor<2x3xi32>
  // result: [1, 2, 23, 16, 5, 6]
  return %r : tensor<2x3xi32>
}

// -----

// A sort keeps ties in order.
func.func @main() -> (tensor<5xi32>, tensor<5xi32>) {
  %keys = arith.constant dense<[3, 1, 3, 0, 1]> : tensor<5xi32>
  %places = arith.constant dense<[0, 1, 2, 3, 4]> : tensor<5xi32>
  %r:2 = "tm_tensor.sort"(%keys, %places)
      <{dimension = 0, operandSegmentSizes = array<i32: 0, 2>}> ({
^bb0(%a: i32, %b: i32, %i: i32, %j: i32):
    %first = arith.cmpi sle, %a, %b : i32
    "tm_tensor.yield"(%first) : (i1) -> ()
  }) : (tensor<5xi32>, tensor<5xi32>) -> (tensor<5xi32>, tensor<5xi32>)
  // result: [0, 1, 1, 3, 3]
  // result: [3, 1, 4, 0, 2]
  return %r#0, %r#1 : tensor<5xi32>, tensor<5xi32>
}
