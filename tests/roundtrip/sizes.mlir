// Sizes that must agree become one symbol, after a check that is not printed.
//! terms 1: Input(1, f32[s0])
//! terms 1: implied `arith.addf` has sizes that do not agree
//! prints 0: cf.assert
func.func @implied_equality(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.addf %a, %b : tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// The program's own check stays, once, and makes the implied one needless.
//! terms 1: assert lengths differ
//! terms 0: implied
//! fails 2 3: lengths differ
func.func @asserted_equality(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %a, %c0 : tensor<?xf32>
  %n = tensor.dim %b, %c0 : tensor<?xf32>
  %same = arith.cmpi eq, %m, %n : index
  cf.assert %same, "lengths differ"
  cf.assert %same, "lengths differ"
  %r = arith.addf %a, %b : tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// An implied equality makes an earlier check fold away, so it is printed in its place.
//! prints 1: cf.assert
//! fails 3 2: do not agree
func.func @guard_survives(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %a, %c0 : tensor<?xf32>
  %n = tensor.dim %b, %c0 : tensor<?xf32>
  %fits = arith.cmpi sle, %m, %n : index
  cf.assert %fits, "too long"
  %r = arith.addf %a, %b : tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// A dynamic size that must be one, or some other number.
//! sizes: 1 4
//! terms 1: Input(1, f32[4])
//! terms 2: implied
func.func @casts(%a: tensor<?xf32>, %b: tensor<?xf32>) -> (tensor<1xf32>, tensor<4xf32>, tensor<?xf32>) {
  %r = tensor.cast %a : tensor<?xf32> to tensor<1xf32>
  %s = tensor.cast %b : tensor<?xf32> to tensor<4xf32>
  return %r, %s, %a : tensor<1xf32>, tensor<4xf32>, tensor<?xf32>
}

// -----

// torch-mlir's broadcast along a dynamic axis is no gather.
//! sizes: 0
//! sizes: 1
//! sizes: 4
//! terms 0: Gather
//! prints 0: linalg
func.func @dynamic_broadcast(%a: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %e = tensor.empty(%n) : tensor<?xf32>
  %r = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]
  } outs(%e : tensor<?xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %unit = arith.cmpi eq, %n, %c1 : index
    %at = arith.select %unit, %c0, %i : index
    %v = tensor.extract %a[%at] : tensor<?xf32>
    linalg.yield %v : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// The arithmetic that infers a size of a reshape folds, and so does its check.
//! terms 1: Reshape([s0, 2, 3])
//! terms 0: Map(
//! terms 0: implied
//! prints 1: tensor.expand_shape
func.func @inferred_size(%x: tensor<?x6xf32>) -> tensor<?x?x3xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i64
  %three = arith.constant 3 : i64
  %six = arith.constant 6 : i64
  %dim = tensor.dim %x, %c0 : tensor<?x6xf32>
  %n = arith.index_cast %dim : index to i64
  %valid = arith.cmpi sge, %n, %zero : i64
  cf.assert %valid, "negative size"
  %total = arith.muli %n, %six : i64
  %known = arith.muli %n, %three : i64
  %rest = arith.divsi %total, %known : i64
  %shape = tensor.from_elements %n, %rest, %three : tensor<3xi64>
  %r = tensor.reshape %x(%shape) : (tensor<?x6xf32>, tensor<3xi64>) -> tensor<?x?x3xf32>
  return %r : tensor<?x?x3xf32>
}

// -----

// A split that may leave a remainder is checked.
//! sizes: 6
//! terms 1: implied `tensor.expand_shape` has sizes
func.func @uneven_split(%a: tensor<?xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %half = affine.apply affine_map<()[n] -> (n floordiv 2)>()[%n]
  %r = tensor.expand_shape %a [[0, 1]] output_shape [%half, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %r : tensor<?x2xf32>
}

// -----

// A slice whose place is data is checked.
//! sizes: 5 1 3
//! sizes: 5 5 0
//! terms 2: bind
//! terms 1: has a negative size
//! terms 1: reaches out of bounds
func.func @dynamic_slice(%a: tensor<?xf32>, %at: index, %n: index) -> tensor<?xf32> {
  %r = tensor.extract_slice %a[%at] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// Data may wrap, so it is not compared like a size.
//! terms 1: CmpI(Slt)
func.func @data_may_wrap(%n: index) -> i1 {
  %c1 = arith.constant 1 : index
  %next = arith.addi %n, %c1 : index
  %r = arith.cmpi slt, %n, %next : index
  return %r : i1
}

// -----

// As upstream does, an expansion takes its only dynamic size from its source, and a pad takes its
// high amount from its type.
//! sizes: 6 1
//! terms 0: bind
func.func @sizes_stated_twice(%a: tensor<?xf32>, %n: index, %v: f32) -> (tensor<?x2xf32>, tensor<8xf32>) {
  %r = tensor.expand_shape %a [[0, 1]] output_shape [%n, 2] : tensor<?xf32> into tensor<?x2xf32>
  %p = tensor.pad %a low[1] high[%n] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<?xf32> to tensor<8xf32>
  return %r, %p : tensor<?x2xf32>, tensor<8xf32>
}

// -----

// A pack may have tiles to spare, even without a padding value.
//! sizes: 5 4
//! terms 1: Pad(
func.func @spare_tiles(%a: tensor<?xf32>, %tiles: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %tiles : tensor<?xf32> -> tensor<?x2xf32>
  return %r : tensor<?x2xf32>
}
