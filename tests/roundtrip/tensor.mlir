// Unit axes come and go without a term.
//! terms 0: Reshape
func.func @unit_axes(%x: tensor<1x3x4xf32>) -> tensor<3x1x4xf32> {
  %m = tensor.collapse_shape %x [[0, 1], [2]] : tensor<1x3x4xf32> into tensor<3x4xf32>
  %r = tensor.expand_shape %m [[0, 1], [2]] output_shape [3, 1, 4] : tensor<3x4xf32> into tensor<3x1x4xf32>
  return %r : tensor<3x1x4xf32>
}

// -----

// Views of views are one view.
//! terms 1: View(
//! prints 1: tensor.extract_slice
func.func @slices_compose(%x: tensor<8x8xf32>) -> tensor<2xf32> {
  %s = tensor.extract_slice %x[1, 0] [4, 4] [1, 2] : tensor<8x8xf32> to tensor<4x4xf32>
  %r = tensor.extract_slice %s[2, 1] [1, 2] [1, 2] : tensor<4x4xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

// A unit axis grows by a pad.
//! terms 1: Pad(
//! prints 1: tensor.pad
//! prints 0: _shape
func.func @pad_unit_axis(%x: tensor<1x1x4xf32>, %v: f32) -> tensor<1x3x5xf32> {
  %r = tensor.pad %x low[0, 2, 0] high[0, 0, 1] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %v : f32
  } : tensor<1x1x4xf32> to tensor<1x3x5xf32>
  return %r : tensor<1x3x5xf32>
}

// -----

// A border that depends on the position is inserted into.
//! terms 0: Pad(
//! terms 1: Insert(
func.func @pad_by_position(%x: tensor<3xindex>) -> tensor<6xindex> {
  %r = tensor.pad %x low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<3xindex> to tensor<6xindex>
  return %r : tensor<6xindex>
}

// -----

// A border that would read out of bounds over the source stays as it is.
//! terms 1: keep tensor.pad
//! terms 0: opaque
func.func @pad_reads(%x: tensor<4xf32>) -> tensor<6xf32> {
  %r = tensor.pad %x low[2] high[0] {
  ^bb0(%i: index):
    %v = tensor.extract %x[%i] : tensor<4xf32>
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<6xf32>
  return %r : tensor<6xf32>
}

// -----

// So does a pad that asks not to be folded.
//! prints 1: nofold low
//! terms 0: opaque
func.func @nofold(%x: tensor<4xf32>, %v: f32) -> tensor<4xf32> {
  %r = tensor.pad %x nofold low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// A concat is a tree of terms, and one op again.
//! terms 2: Concat(0)
//! prints 1: tensor.concat
//! prints 0: _shape
func.func @stack(%a: tensor<1x4xf32>, %b: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %r = tensor.concat dim(0) %a, %b, %a : (tensor<1x4xf32>, tensor<?x4xf32>, tensor<1x4xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

// -----

// Lists of numbers are constants, and equal constants are one.
//! terms 1: Constant(
//! prints 1: tensor.from_elements
func.func @lists(%v: f32) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %a = tensor.from_elements %zero, %one : tensor<2xf32>
  %b = arith.constant dense<[0.0, 1.0]> : tensor<2xf32>
  %c = tensor.from_elements %v, %one : tensor<2xf32>
  return %a, %b, %c : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// -----

// Insertions at offsets that are data.
//! sizes: 1
//! terms 1: bind
//! terms 2: Insert(
//! prints 1: tensor.insert_slice
//! prints 1: tensor.insert 
//! prints 0: cf.assert
func.func @insertions(%x: tensor<3x4xf32>, %row: tensor<4xf32>, %v: f32, %i: index) -> tensor<3x4xf32> {
  %s = tensor.insert_slice %row into %x[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<3x4xf32>
  %r = tensor.insert %v into %s[%i, %i] : tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

// -----

// Packing pads and views; unpacking merges and slices.
//! terms 1: Pad(
//! terms 1: Reshape(
//! terms 0: keep linalg
func.func @pack_and_unpack(%x: tensor<5x4xf32>, %v: f32) -> (tensor<2x3x2x2xf32>, tensor<5x4xf32>) {
  %e = tensor.empty() : tensor<2x3x2x2xf32>
  %p = linalg.pack %x padding_value(%v : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
    inner_tiles = [2, 2] into %e : tensor<5x4xf32> -> tensor<2x3x2x2xf32>
  %r = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 2]
    into %x : tensor<2x3x2x2xf32> -> tensor<5x4xf32>
  return %p, %r : tensor<2x3x2x2xf32>, tensor<5x4xf32>
}

// -----

// Names and locations stay.
//! prints 1: %hidden = linalg.exp
//! prints 2: "layer"
func.func @origins(%x: tensor<4xf32>) -> tensor<4xf32> {
  %hidden = math.exp %x : tensor<4xf32> loc("layer")
  return %hidden : tensor<4xf32>
}
