// Sizes and positions that are wrong only at run time.

func.func @main() {
  %cm1 = arith.constant -1 : index
  // error: size -1 is negative
  %e = tensor.empty(%cm1) : tensor<?xi32>
  return
}

// -----

func.func @main() {
  %n = arith.constant 4611686018427387904 : index
  // error: too large
  %e = tensor.empty(%n, %n) : tensor<?x?xf32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %n = arith.constant 281474976710656 : index
  %e = tensor.empty(%c0, %n) : tensor<?x?xf32>
  // error: a tensor of shape [0, 562949953421312] is too large
  %r = tensor.concat dim(1) %e, %e : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @main() {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %c4 = arith.constant 4 : index
  // error: index [4] is out of bounds for shape [4]
  %x = tensor.extract %v[%c4] : tensor<4xi32>
  return
}

// -----

func.func @main() {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %c1 = arith.constant 1 : index
  // error: axis 1 is out of bounds for shape [4]
  %x = tensor.dim %v, %c1 : tensor<4xi32>
  return
}

// -----

func.func @main() {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %c2 = arith.constant 2 : index
  // error: the slice reaches position 4 on axis 0
  %x = tensor.extract_slice %v[%c2] [2] [2] : tensor<4xi32> to tensor<2xi32>
  return
}

// -----

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %a = tensor.empty(%c2) : tensor<?xi32>
  %b = tensor.empty(%c3) : tensor<?xi32>
  // error: an operand has shape [2], expected [3]
  %x = tensor.insert_slice %a into %b[0] [%c3] [1] : tensor<?xi32> into tensor<?xi32>
  return
}

// -----

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %a = tensor.empty(%c2) : tensor<?xi32>
  %b = tensor.empty(%c3) : tensor<?xi32>
  // error: an operand has shape [3], expected [2]
  %x = arith.addi %a, %b : tensor<?xi32>
  return
}

// -----

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %a = tensor.empty(%c2) : tensor<?xi32>
  %b = tensor.empty(%c3) : tensor<?xi32>
  // error: sizes differ: 3 on axis 0 of operand 1, but 2 on axis 0 of operand 0
  %x = linalg.copy ins(%a : tensor<?xi32>) outs(%b : tensor<?xi32>) -> tensor<?xi32>
  return
}

// -----

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %a = tensor.empty(%c2) : tensor<?xi32>
  %b = tensor.empty(%c3) : tensor<?xi32>
  // error: index [3] is out of bounds for shape [3]
  %x = linalg.conv_1d ins(%b, %a : tensor<?xi32>, tensor<?xi32>) outs(%b : tensor<?xi32>) -> tensor<?xi32>
  return
}

// -----

func.func @main() {
  %c3 = arith.constant 3 : index
  %a = tensor.empty(%c3) : tensor<?xi32>
  // error: expected the shape of tensor<4xi32>, found tensor<3xi32>
  %x = tensor.cast %a : tensor<?xi32> to tensor<4xi32>
  return
}

// -----

func.func @main() {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %sizes = arith.constant dense<[3]> : tensor<1xi32>
  // error: cannot reshape [4] to [3]
  %x = tensor.reshape %v(%sizes) : (tensor<4xi32>, tensor<1xi32>) -> tensor<?xi32>
  return
}

// -----

func.func @main() {
  %c5 = arith.constant 5 : index
  %a = tensor.empty(%c5) : tensor<?xi32>
  %e = tensor.empty() : tensor<2x2xi32>
  // error: an operand has shape [2, 2], expected [3, 2]
  %x = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %e : tensor<?xi32> -> tensor<2x2xi32>
  return
}

// -----

func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %a = tensor.empty(%c3) : tensor<?xi32>
  // error: an operand has shape [3], expected [2]
  %x = tensor.expand_shape %a [[0, 1]] output_shape [%c1, 2] : tensor<?xi32> into tensor<?x2xi32>
  return
}

// -----

func.func @main() {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  // error: cannot reshape [4] to []
  %x = tensor.collapse_shape %v [] : tensor<4xi32> into tensor<i32>
  return
}

// -----

func.func @main() {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %c0 = arith.constant 0 : index
  %e = tensor.empty(%c0, %c0) : tensor<?x?xi32>
  %tile = arith.addi %c0, %c0 : index
  // error: a tile has size 0
  %x = linalg.pack %v inner_dims_pos = [0] inner_tiles = [%tile] into %e : tensor<4xi32> -> tensor<?x?xi32>
  return
}

// -----

func.func @main() {
  %c2 = arith.constant 2 : index
  %a = tensor.empty(%c2) : tensor<?x4x1x1x1x1xf32>
  %e = tensor.empty(%c2) : tensor<1x?x2x1xf32>
  // error: do not fit `fmr`
  %x = linalg.winograd_output_transform fmr(F_2_3) ins(%a : tensor<?x4x1x1x1x1xf32>)
      outs(%e : tensor<1x?x2x1xf32>) -> tensor<1x?x2x1xf32>
  return
}
