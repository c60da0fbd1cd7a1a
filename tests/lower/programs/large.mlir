// Vectors so large that ops loop over them on the stack. Each result is printed as a checksum.
// Upstream takes minutes to compile this, so the expected text is the interpreter's.

func.func @checksum(%v: vector<4096xi32>) {
  %step = vector.step : vector<4096xindex>
  %weights = arith.index_cast %step : vector<4096xindex> to vector<4096xi32>
  %terms = arith.muli %v, %weights : vector<4096xi32>
  %sum = vector.reduction <add>, %terms : vector<4096xi32> into i32
  vector.print %sum : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4096 = arith.constant 4096 : index
  %pad = arith.constant 7 : i32
  %memory = memref.alloc() : memref<4096xi32>
  scf.for %i = %c0 to %c4096 step %c1 {
    %x = affine.apply affine_map<(i) -> ((i * 37) mod 19 - 9)>(%i)
    %y = arith.index_cast %x : index to i32
    memref.store %y, %memory[%i] : memref<4096xi32>
  }
  %flat = vector.transfer_read %memory[%c3], %pad : memref<4096xi32>, vector<4096xi32>
  call @checksum(%flat) : (vector<4096xi32>) -> ()

  %cube = vector.shape_cast %flat : vector<4096xi32> to vector<16x16x16xi32>
  %product = vector.contract {
    indexing_maps = [affine_map<(b, i, j, k) -> (b, i, k)>, affine_map<(b, i, j, k) -> (b, k, j)>,
                     affine_map<(b, i, j, k) -> (b, i, j)>],
    iterator_types = ["parallel", "parallel", "parallel", "reduction"]
  } %cube, %cube, %cube : vector<16x16x16xi32>, vector<16x16x16xi32> into vector<16x16x16xi32>
  %turned = vector.transpose %product, [2, 0, 1] : vector<16x16x16xi32> to vector<16x16x16xi32>
  %row = vector.shape_cast %turned : vector<16x16x16xi32> to vector<4096xi32>
  call @checksum(%row) : (vector<4096xi32>) -> ()

  %square = memref.expand_shape %memory [[0, 1]] output_shape [64, 64] : memref<4096xi32> into memref<64x64xi32>
  %columns = vector.transfer_read %square[%c3, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<64x64xi32>, vector<64x64xi32>
  %again = vector.shape_cast %columns : vector<64x64xi32> to vector<4096xi32>
  call @checksum(%again) : (vector<4096xi32>) -> ()
  return
}
