// Malformed ops of the tensor dialect.

func.func @f() {
  // error: has 0 dynamic sizes, expected 1
  %r = tensor.empty() : tensor<?xf32>
  return
}

// -----

func.func @f() {
  // error: expected a ranked tensor, found f32
  %r = "tensor.empty"() : () -> f32
  return
}

// -----

func.func @f() {
  // error: has 0 operands, expected at least 1
  %r = "tensor.extract"() : () -> f32
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %i: index) {
  // error: has 1 indices, expected 2
  %r = tensor.extract %a[%i] : tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %i: i32) {
  // error: has indices of type (i32), expected (index)
  %r = "tensor.extract"(%a, %i) : (tensor<4xf32>, i32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // error: has 1 elements, expected 4
  %r = "tensor.from_elements"(%x) : (f32) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // error: expected a static shape
  %r = "tensor.from_elements"(%x) : (f32) -> tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has a result of type tensor<5xf32>, expected tensor<4xf32>
  %r = tensor.cast %a : tensor<4xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has 8 bits in an element, expected 32
  %r = tensor.bitcast %a : tensor<4xf32> to tensor<4xi8>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: reaches position 4 on axis 0, out of bounds
  %r = tensor.extract_slice %a[2] [2] [2] : tensor<4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has the negative offset -1
  %r = tensor.extract_slice %a[-1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // error: has a slice of type tensor<3xf32>, expected sizes [2, 3]
  %r = tensor.extract_slice %a[0, 0] [2, 3] [1, 1] : tensor<2x3xf32> to tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // error: has 1 items in `static_offsets`, expected 2
  %r = tensor.extract_slice %a[0] [2] [1] : tensor<2x3xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // error: expected them to split 0..2 in order
  %r = tensor.collapse_shape %a [[1, 0]] : tensor<2x3xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // error: has a result of type tensor<5xf32>, expected tensor<6xf32>
  %r = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has a source of type tensor<4xf32>, expected tensor<6xf32>
  %r = tensor.expand_shape %a [[0, 1]] output_shape [2, 3] : tensor<4xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %s: tensor<1xi32>) {
  // error: expected 2 integers
  %r = tensor.reshape %a(%s) : (tensor<4xf32>, tensor<1xi32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %s: tensor<2xi32>) {
  // error: has 6 elements in its result, expected 4
  %r = tensor.reshape %a(%s) : (tensor<4xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // error: has `dim` 1, expected one in 0..1
  %r = tensor.concat dim(1) %a, %a : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>) {
  // error: has an input of type tensor<2x4xf32>, expected tensor<?x3xf32>
  %r = tensor.concat dim(0) %a, %b : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<4x?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %x: f32) {
  // error: has a result of type tensor<6xf32>, expected tensor<7xf32>
  %r = tensor.pad %a low[1] high[2] {
^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<6xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // error: has 1 block arguments, expected 2
  %r = tensor.generate {
^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<2x3xf32>
  return
}
