// `@old` must be read as `@new`.
func.func @old(%v: vector<2x3xf32>, %t: tensor<?xf32>, %i: index) {
  %row = vector.extract %v[1] : vector<2x3xf32>
  vector.extract %v[1, 2] : vector<2x3xf32>
  vector.reduction "add", %row : vector<3xf32> into f32
  vector.reduction <maxf>, %row : vector<3xf32> into f32
  llvm.intr.matrix.transpose %row {rows = 1 : i32, columns = 3 : i32} : vector<3xf32> into vector<3xf32>
  %m = bufferization.to_memref %t : memref<?xf32>
  bufferization.to_tensor %m restrict : memref<?xf32>
  %n = index.constant 3
  index.bool.constant true
  index.sizeof
  index.add %i, %n
  index.ceildivu %i, %n
  index.cmp ult(%i, %n)
  "index.cmp"(%i, %n) <{pred = #index<cmp_predicate sge>}> : (index, index) -> i1
  index.castu %i : index to i8
  return
}

func.func @new(%v: vector<2x3xf32>, %t: tensor<?xf32>, %i: index) {
  %row = vector.extract %v[1] : vector<3xf32> from vector<2x3xf32>
  vector.extract %v[1, 2] : f32 from vector<2x3xf32>
  vector.reduction <add>, %row : vector<3xf32> into f32
  vector.reduction <maxnumf>, %row : vector<3xf32> into f32
  vector.shuffle %row, %row [0, 1, 2] : vector<3xf32>, vector<3xf32>
  %m = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32>
  bufferization.to_tensor %m restrict : memref<?xf32> to tensor<?xf32>
  %n = arith.constant 3 : index
  arith.constant true
  arith.constant 64 : index
  arith.addi %i, %n : index
  arith.ceildivui %i, %n : index
  arith.cmpi ult, %i, %n : index
  arith.cmpi sge, %i, %n : index
  arith.index_castui %i : index to i8
  return
}
