// Each call keeps 4 KB of vectors on the stack.
func.func @main(%m: memref<8x64xf64>, %depth: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %more = arith.cmpi ne, %depth, %c0 : index
  scf.if %more {
    %v = vector.load %m[%c0, %c0] : memref<8x64xf64>, vector<8x64xf64>
    %rest = arith.subi %depth, %c1 : index
    func.call @main(%m, %rest) : (memref<8x64xf64>, index) -> ()
    vector.store %v, %m[%c0, %c0] : memref<8x64xf64>, vector<8x64xf64>
  }
  return
}
