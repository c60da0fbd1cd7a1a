// A vector may leave its row and its view, and lanes that are off may leave the allocation.
// PRINTS: ( 4, 5 )
// PRINTS: ( 2, 3, 4, 5 )
// PRINTS: ( 5, 6, 9, 9 )
// PRINTS: ( 9, 5, 9, 6 )
// PRINTS: ( 6, 9, 9, 1 )
!corner = memref<1x1xi32, strided<[3, 1], offset: 1>>
memref.global constant @g : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
func.func private @beyond(%view: !corner) {
  %c0 = arith.constant 0 : index
  %v = vector.load %view[%c0, %c0] : !corner, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %g = memref.get_global @g : memref<2x3xi32>
  %next = vector.load %g[%c0, %c3] : memref<2x3xi32>, vector<2xi32>
  vector.print %next : vector<2xi32>
  %view = memref.subview %g[0, 1] [1, 1] [1, 1] : memref<2x3xi32> to !corner
  func.call @beyond(%view) : (!corner) -> ()

  %nines = arith.constant dense<9> : vector<4xi32>
  %first = vector.constant_mask [2] : vector<4xi1>
  %tail = vector.maskedload %g[%c1, %c1], %first, %nines
    : memref<2x3xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %tail : vector<4xi32>
  %odd = arith.constant dense<[false, true, false, true]> : vector<4xi1>
  %spread = vector.expandload %g[%c1, %c1], %odd, %nines
    : memref<2x3xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %spread : vector<4xi32>
  %ends = arith.constant dense<[true, false, false, true]> : vector<4xi1>
  %at = arith.constant dense<[1, 1000000, -1000000, -4]> : vector<4xi32>
  %picked = vector.gather %g[%c1, %c1] [%at], %ends, %nines
    : memref<2x3xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %picked : vector<4xi32>
  return
}
// -----
// PRINTS: 0
func.func @main() {
  %small = memref.alloc() {alignment = 4096} : memref<3xf32>
  %a = memref.extract_aligned_pointer_as_index %small : memref<3xf32> -> index
  %grown = memref.realloc %small {alignment = 4096} : memref<3xf32> to memref<5xf32>
  %b = memref.extract_aligned_pointer_as_index %grown : memref<5xf32> -> index
  %local = memref.alloca() {alignment = 4096} : memref<3xf32>
  %c = memref.extract_aligned_pointer_as_index %local : memref<3xf32> -> index
  %some = arith.ori %a, %b : index
  %all = arith.ori %some, %c : index
  %page = arith.constant 4096 : index
  %rest = arith.remui %all, %page : index
  vector.print %rest : index
  return
}
