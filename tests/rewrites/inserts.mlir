// FP: strict
// USES: view-inside-insert
// LACKS: insert_slice
func.func @main(%x: tensor<4x4xf32>, %y: tensor<9x9xf32>) -> tensor<2x3xf32> {
  %inserted = tensor.insert_slice %x into %y[1, 2] [4, 4] [1, 1] : tensor<4x4xf32> into tensor<9x9xf32>
  %slice = tensor.extract_slice %inserted[2, 2] [2, 3] [1, 1] : tensor<9x9xf32> to tensor<2x3xf32>
  return %slice : tensor<2x3xf32>
}

// -----

// With strides, the slice must stay on the inserted elements.
// FP: strict
// USES: view-inside-insert
func.func @main(%x: tensor<4x4xf32>, %y: tensor<9x9xf32>) -> tensor<2x2xf32> {
  %inserted = tensor.insert_slice %x into %y[1, 2] [4, 4] [2, 2] : tensor<4x4xf32> into tensor<9x9xf32>
  %slice = tensor.extract_slice %inserted[3, 2] [2, 2] [2, 4] : tensor<9x9xf32> to tensor<2x2xf32>
  return %slice : tensor<2x2xf32>
}

// -----

// It falls between them.
// NEVER: view-inside-insert
// NEVER: view-beside-insert
func.func @main(%x: tensor<4x4xf32>, %y: tensor<9x9xf32>) -> tensor<2x2xf32> {
  %inserted = tensor.insert_slice %x into %y[1, 2] [4, 4] [2, 2] : tensor<4x4xf32> into tensor<9x9xf32>
  %slice = tensor.extract_slice %inserted[2, 2] [2, 2] [2, 2] : tensor<9x9xf32> to tensor<2x2xf32>
  return %slice : tensor<2x2xf32>
}

// -----

// FP: strict
// USES: view-beside-insert
// LACKS: insert_slice
func.func @main(%x: tensor<4x4xf32>, %y: tensor<9x9xf32>) -> tensor<3x9xf32> {
  %inserted = tensor.insert_slice %x into %y[1, 2] [4, 4] [1, 1] : tensor<4x4xf32> into tensor<9x9xf32>
  %slice = tensor.extract_slice %inserted[5, 0] [3, 9] [1, 1] : tensor<9x9xf32> to tensor<3x9xf32>
  return %slice : tensor<3x9xf32>
}

// -----

// The slice lies across the edge.
// NEVER: view-inside-insert
// NEVER: view-beside-insert
func.func @main(%x: tensor<4x4xf32>, %y: tensor<9x9xf32>) -> tensor<3x4xf32> {
  %inserted = tensor.insert_slice %x into %y[1, 2] [4, 4] [1, 1] : tensor<4x4xf32> into tensor<9x9xf32>
  %slice = tensor.extract_slice %inserted[4, 2] [3, 4] [1, 1] : tensor<9x9xf32> to tensor<3x4xf32>
  return %slice : tensor<3x4xf32>
}

// -----

// The offset is known only at run time.
// FP: strict
// USES: view-inside-insert
func.func @main(%at: index, %x: tensor<4xf32>, %y: tensor<9xf32>) -> tensor<2xf32> {
  %c = arith.constant 5 : index
  %offset = arith.remui %at, %c : index
  %inserted = tensor.insert_slice %x into %y[%offset] [4] [1] : tensor<4xf32> into tensor<9xf32>
  %slice = tensor.extract_slice %inserted[%offset] [2] [1] : tensor<9xf32> to tensor<2xf32>
  return %slice : tensor<2xf32>
}

// -----

// FP: strict
// USES: insert-of-own-slice
// HAS: return %y
func.func @main(%y: tensor<9xf32>) -> tensor<9xf32> {
  %slice = tensor.extract_slice %y[2] [4] [1] : tensor<9xf32> to tensor<4xf32>
  %inserted = tensor.insert_slice %slice into %y[2] [4] [1] : tensor<4xf32> into tensor<9xf32>
  return %inserted : tensor<9xf32>
}

// -----

// The slice goes back elsewhere.
// NEVER: insert-of-own-slice
func.func @main(%y: tensor<9xf32>) -> tensor<9xf32> {
  %slice = tensor.extract_slice %y[2] [4] [1] : tensor<9xf32> to tensor<4xf32>
  %inserted = tensor.insert_slice %slice into %y[3] [4] [1] : tensor<4xf32> into tensor<9xf32>
  return %inserted : tensor<9xf32>
}

// -----

// FP: strict
// USES: insert-over-insert
func.func @main(%x: tensor<4xf32>, %x2: tensor<4xf32>, %y: tensor<9xf32>) -> tensor<9xf32> {
  %inserted = tensor.insert_slice %x2 into %y[2] [4] [1] : tensor<4xf32> into tensor<9xf32>
  %inserted2 = tensor.insert_slice %x into %inserted[2] [4] [1] : tensor<4xf32> into tensor<9xf32>
  return %inserted2 : tensor<9xf32>
}

// -----

// The earlier insert shows.
// NEVER: insert-over-insert
func.func @main(%x: tensor<4xf32>, %x2: tensor<4xf32>, %y: tensor<9xf32>) -> tensor<9xf32> {
  %inserted = tensor.insert_slice %x2 into %y[1] [4] [1] : tensor<4xf32> into tensor<9xf32>
  %inserted2 = tensor.insert_slice %x into %inserted[2] [4] [1] : tensor<4xf32> into tensor<9xf32>
  return %inserted2 : tensor<9xf32>
}

// -----

// What is repeated is a row, not one value.
// NEVER: fill-beside-insert
func.func @main(%row: tensor<4xf32>, %y: tensor<2x4xf32>) -> tensor<8x4xf32> {
  %all_out = tensor.empty() : tensor<8x4xf32>
  %all = linalg.broadcast ins(%row : tensor<4xf32>) outs(%all_out : tensor<8x4xf32>) dimensions = [0]
  %part_out = tensor.empty() : tensor<3x4xf32>
  %part = linalg.broadcast ins(%row : tensor<4xf32>) outs(%part_out : tensor<3x4xf32>) dimensions = [0]
  %first = tensor.insert_slice %y into %all[0, 0] [2, 4] [1, 1] : tensor<2x4xf32> into tensor<8x4xf32>
  %second = tensor.insert_slice %part into %first[4, 0] [3, 4] [1, 1] : tensor<3x4xf32> into tensor<8x4xf32>
  return %second : tensor<8x4xf32>
}
