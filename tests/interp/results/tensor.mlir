// The tensor dialect.

// An empty tensor and poison are zero.
func.func @main() -> (tensor<?xf32>, i32) {
  %c2 = arith.constant 2 : index
  %e = tensor.empty(%c2) : tensor<?xf32>
  %p = ub.poison : i32
  // result: 2 [0.0, 0.0]
  // result: [0]
  return %e, %p : tensor<?xf32>, i32
}

// -----

// An insertion leaves its destination as it was.
func.func @main() -> (tensor<4xi32>, tensor<4xi32>) {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %x = tensor.extract %v[%c3] : tensor<4xi32>
  %r = tensor.insert %x into %v[%c0] : tensor<4xi32>
  // result: [4, 2, 3, 4]
  // result: [1, 2, 3, 4]
  return %r, %v : tensor<4xi32>, tensor<4xi32>
}

// -----

// Slices stride, run backwards and drop unit axes.
func.func @main() -> (tensor<3xi32>, tensor<2x3xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %cm1 = arith.constant -1 : index
  %row = tensor.extract_slice %m[1, 2] [1, 3] [1, %cm1] : tensor<2x3xi32> to tensor<3xi32>
  %ends = tensor.extract_slice %row[0] [2] [2] : tensor<3xi32> to tensor<2xi32>
  %r = tensor.insert_slice %ends into %m[0, 1] [2, 1] [1, 1] : tensor<2xi32> into tensor<2x3xi32>
  // result: [6, 5, 4]
  // result: [1, 6, 3, 4, 4, 6]
  return %row, %r : tensor<3xi32>, tensor<2x3xi32>
}

// -----

// An empty slice may start at the end.
func.func @main() -> tensor<?xi32> {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %r = tensor.extract_slice %v[%c4] [%c0] [1] : tensor<4xi32> to tensor<?xi32>
  // result: 0 []
  return %r : tensor<?xi32>
}

// -----

// Reshapes keep the row-major order.
func.func @main() -> (tensor<?x2xi32>, tensor<?x?xi32>) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %c3 = arith.constant 3 : index
  %sizes = arith.constant dense<[1, 6]> : tensor<2xi32>
  %flat = tensor.collapse_shape %m [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %any = tensor.cast %flat : tensor<6xi32> to tensor<?xi32>
  %tall = tensor.expand_shape %any [[0, 1]] output_shape [%c3, 2] : tensor<?xi32> into tensor<?x2xi32>
  %wide = tensor.reshape %m(%sizes) : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  // result: 3x2 [1, 2, 3, 4, 5, 6]
  // result: 1x6 [1, 2, 3, 4, 5, 6]
  return %tall, %wide : tensor<?x2xi32>, tensor<?x?xi32>
}

// -----

// A concatenation along an inner axis interleaves rows.
func.func @main() -> tensor<2x4xi32> {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %x = arith.constant 9 : i32
  %column = tensor.splat %x : tensor<2x1xi32>
  %r = tensor.concat dim(1) %m, %column : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x4xi32>
  // result: [1, 2, 3, 9, 4, 5, 6, 9]
  return %r : tensor<2x4xi32>
}

// -----

// The body of a pad sees positions in the padded tensor.
func.func @main() -> tensor<5xindex> {
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %v = tensor.from_elements %c7, %c8 : tensor<2xindex>
  %r = tensor.pad %v low[2] high[1] {
^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<5xindex>
  // result: [0, 1, 7, 8, 4]
  return %r : tensor<5xindex>
}

// -----

// Where a size is stated twice, the source and the result type decide.
func.func @main() -> (tensor<?x2xi32>, tensor<6xi32>, tensor<3x2xi32>) {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %any = tensor.cast %v : tensor<4xi32> to tensor<?xi32>
  %zero = arith.constant 0 : i32
  %expanded = tensor.expand_shape %any [[0, 1]] output_shape [%c9, 2] : tensor<?xi32> into tensor<?x2xi32>
  %padded = tensor.pad %any low[1] high[%c0] {
^bb0(%i: index):
    tensor.yield %zero : i32
  } : tensor<?xi32> to tensor<6xi32>
  %e = tensor.empty() : tensor<3x2xi32>
  %packed = linalg.pack %any inner_dims_pos = [0] inner_tiles = [2] into %e : tensor<?xi32> -> tensor<3x2xi32>
  // result: 2x2 [1, 2, 3, 4]
  // result: [0, 1, 2, 3, 4, 0]
  // result: [1, 2, 3, 4, 0, 0]
  return %expanded, %padded, %packed : tensor<?x2xi32>, tensor<6xi32>, tensor<3x2xi32>
}

// -----

// A generator may read other tensors.
func.func @main() -> tensor<?x2xi32> {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %c1 = arith.constant 1 : index
  %n = tensor.dim %m, %c1 : tensor<2x3xi32>
  %r = tensor.generate %n {
^bb0(%i: index, %j: index):
    %x = tensor.extract %m[%j, %i] : tensor<2x3xi32>
    tensor.yield %x : i32
  } : tensor<?x2xi32>
  // result: 3x2 [1, 4, 2, 5, 3, 6]
  return %r : tensor<?x2xi32>
}
