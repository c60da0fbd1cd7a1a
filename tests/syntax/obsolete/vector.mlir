// `@old` must be read as `@new`.
func.func @old(%v: vector<6xf32>, %u: vector<3xf32>, %x: f32, %n: i32, %i: index) {
  %one = vector.splat %x : vector<f32>
  vector.extractelement %one[] : vector<f32>
  vector.extractelement %v[%n : i32] : vector<6xf32>
  vector.insertelement %x, %v[%i : index] : vector<6xf32>
  vector.flat_transpose %v {rows = 2 : i32, columns = 3 : i32} : vector<6xf32> -> vector<6xf32>
  vector.matrix_multiply %v, %u {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 1 : i32}
    : (vector<6xf32>, vector<3xf32>) -> vector<2xf32>
  return
}

func.func @new(%v: vector<6xf32>, %u: vector<3xf32>, %x: f32, %n: i32, %i: index) {
  %one = vector.broadcast %x : f32 to vector<f32>
  vector.extract %one[] : f32 from vector<f32>
  %at = arith.index_castui %n : i32 to index
  vector.extract %v[%at] : f32 from vector<6xf32>
  vector.insert %x, %v [%i] : f32 into vector<6xf32>
  vector.shuffle %v, %v [0, 2, 4, 1, 3, 5] : vector<6xf32>, vector<6xf32>
  %lhs = vector.shape_cast %v : vector<6xf32> to vector<3x2xf32>
  %rhs = vector.shape_cast %u : vector<3xf32> to vector<1x3xf32>
  %zero = arith.constant dense<-0.0> : vector<1x2xf32>
  %product = vector.contract {
    indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (n, k)>,
                     affine_map<(m, n, k) -> (n, m)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %lhs, %rhs, %zero : vector<3x2xf32>, vector<1x3xf32> into vector<1x2xf32>
  vector.shape_cast %product : vector<1x2xf32> to vector<2xf32>
  return
}
