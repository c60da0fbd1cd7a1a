// Malformed vector ops.

func.func @f(%x: f32) {
  // error: expected a vector, found f32
  "vector.transpose"(%x) <{permutation = array<i64>}> : (f32) -> f32
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // error: cannot take vector<4xf32> to vector<2x3xf32>
  vector.shape_cast %v : vector<4xf32> to vector<2x3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // error: cannot take vector<4xf32> to vector<4x2xf32>
  vector.broadcast %v : vector<4xf32> to vector<4x2xf32>
  return
}

// -----

func.func @f(%w: vector<2x3xf32>) {
  // error: cannot take vector<2x3xf32> to vector<2x1xf64>
  vector.bitcast %w : vector<2x3xf32> to vector<2x1xf64>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // error: has a result of type vector<4xi16>, expected vector<8xi16>
  vector.bitcast %v : vector<4xf32> to vector<4xi16>
  return
}

// -----

func.func @f(%w: vector<2x3xf32>) {
  // error: expected vector<3x2xf32>
  vector.transpose %w, [1, 0] : vector<2x3xf32> to vector<2x3xf32>
  return
}

// -----

func.func @f(%w: vector<2x3xf32>) {
  // error: cannot take vector<2x3xf32>
  vector.deinterleave %w : vector<2x3xf32> -> vector<2x1xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // error: has position 8, expected one in 0..8
  vector.shuffle %v, %v [0, 8] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<2x3xf32>) {
  // error: has an operand of type vector<2x3xf32>, expected vector<2xf32>
  vector.shuffle %v, %w [0] : vector<4xf32>, vector<2x3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // error: has position 4, expected one in 0..4
  vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // error: has 2 indices, expected 1
  vector.extract %v[0, 0] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<2x3xf32>) {
  // error: has a part of type vector<4xf32>, expected f32
  vector.insert %v, %w [0, 0] : vector<4xf32> into vector<2x3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // error: has a slice that does not fit axis 0
  vector.extract_strided_slice %v {offsets = [3], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // error: needs a valid `strides`
  vector.insert_strided_slice %v, %v {offsets = [0], strides = [2]} : vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%s: vector<[8]xf32>) {
  // error: needs a valid `pos`
  vector.scalable.extract %s[3] : vector<4xf32> from vector<[8]xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // error: has 1 elements, expected 2
  vector.from_elements %x : vector<2xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // error: cannot list the lanes of a scalable vector
  vector.from_elements %x : vector<[1]xf32>
  return
}

// -----

func.func @f(%i: index) {
  // error: has 1 sizes, expected 2
  vector.create_mask %i : vector<2x2xi1>
  return
}

// -----

func.func @f() {
  // error: needs a valid `mask_dim_sizes`
  vector.constant_mask [5] : vector<4xi1>
  return
}

// -----

func.func @f() {
  // error: expected vector<4xindex>
  vector.step : vector<4xf32>
  return
}

// -----

func.func @f(%k: vector<4xi1>) {
  // error: expected vector<4xf32>
  vector.fma %k, %k, %k : vector<4xi1>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // error: expected a vector, found tensor<4xf32>
  vector.print %t : tensor<4xf32>
  return
}

// -----

func.func @f(%m: memref<?xf32>) {
  // error: expected a static, contiguous memref
  vector.type_cast %m : memref<?xf32> to memref<vector<4xf32>>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // error: cannot combine f32 by `xor`
  vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%w: vector<2x3xf32>) {
  // error: has 2 axes, expected 1
  vector.reduction <add>, %w : vector<2x3xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<2x3xf32>) {
  // error: expected vector<2xf32>
  vector.multi_reduction <add>, %w, %v [1] : vector<2x3xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<2x3xf32>) {
  // error: expected vector<3xf32>
  vector.scan <add>, %w, %v {inclusive = true, reduction_dim = 0} : vector<2x3xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<2x3xf32>) {
  // error: has accumulators of type (vector<2x3xf32>), expected (vector<4x4xf32>)
  "vector.outerproduct"(%v, %v, %w) : (vector<4xf32>, vector<4xf32>, vector<2x3xf32>) -> vector<4x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<2x3xf32>) {
  // error: has an operand of type vector<4xf32>, expected vector<3xf32>
  vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %w, %v, %v : vector<2x3xf32>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%w: vector<2x3xf32>, %x: f32) {
  // error: needs a valid `iterator_types`
  vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> ()>], iterator_types = ["parallel", "parallel"]} %w, %w, %x : vector<2x3xf32>, vector<2x3xf32> into f32
  return
}

// -----

func.func @f(%w: vector<2x3xi8>, %x: f32) {
  // error: cannot widen i8 to f32
  vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> ()>], iterator_types = ["reduction", "reduction"], kind = #vector.kind<xor>} %w, %w, %x : vector<2x3xi8>, vector<2x3xi8> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %k: vector<4xi1>) {
  // error: cannot be masked
  vector.mask %k { vector.fma %v, %v, %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %k: vector<4xi1>) {
  // error: must hold one op
  vector.mask %k {
    vector.reduction <add>, %v : vector<4xf32> into f32
    vector.reduction <mul>, %v : vector<4xf32> into f32
  } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %k: vector<3xi1>) {
  // error: has a mask of type vector<3xi1>, expected vector<4xi1>
  vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<3xi1> -> f32
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // error: has 2 indices, expected 1
  vector.load %m[%i, %i] : memref<8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // error: has a vector of type vector<4xi32>, expected vector<4xf32>
  vector.load %m[%i] : memref<8xf32>, vector<4xi32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // error: has a vector with more axes than memref<8xf32>
  vector.load %m[%i] : memref<8xf32>, vector<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32, strided<[2]>>, %i: index, %v: vector<4xf32>) {
  // error: needs a last stride of 1
  vector.store %v, %m[%i] : memref<8xf32, strided<[2]>>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // error: needs a valid `alignment`
  vector.load %m[%i] {alignment = 3} : memref<8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %k: vector<4xi1>, %w: vector<2x3xf32>) {
  // error: has a pass-through of type vector<2x3xf32>
  vector.maskedload %m[%i], %k, %w : memref<8xf32>, vector<4xi1>, vector<2x3xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xvector<4xf32>>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  // error: expected numbers in memref<8xvector<4xf32>>
  vector.maskedstore %m[%i], %k, %v : memref<8xvector<4xf32>>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  // error: has offsets of type vector<4xf32>
  vector.scatter %m[%i] [%v], %k, %v : memref<8xf32>, vector<4xf32>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %v: vector<4xf32>) {
  // error: needs a valid `permutation_map`
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(i) -> (0)>} : vector<4xf32>, memref<8xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %x: f32) {
  // error: has 2 `in_bounds` flags, expected 1
  vector.transfer_read %m[%i], %x {in_bounds = [true, true]} : memref<8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>, %i: index, %x: f32, %k: vector<2x3xi1>) {
  // error: has a mask of type vector<2x3xi1>, expected vector<3x2xi1>
  vector.transfer_read %m[%i, %i], %x, %k {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<8x8xf32>, vector<2x3xf32>
  return
}
