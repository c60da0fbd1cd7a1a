// LLVM does not finish this shuffle for AVX-512 unless its operands are widened first.
// PRINTS: ( 3, -4, 2, -3, 1, -2, 0, -1, 7, -8, 6, -7, 5, -6, 4, -5, 11, -12, 10, -11, 9, -10, 8, -9, 15, -16, 14, -15, 13, -14, 12, -13, 19, -20 )
func.func @interleave(%x: i8) {
  %all = vector.broadcast %x : i8 to vector<17xi8>
  %up = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]> : vector<17xi8>
  %down = arith.constant dense<[-1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11, -12, -13, -14, -15, -16, -17]> : vector<17xi8>
  %even = arith.xori %up, %all : vector<17xi8>
  %odd = arith.xori %down, %all : vector<17xi8>
  %both = vector.interleave %even, %odd : vector<17xi8> -> vector<34xi8>
  vector.print %both : vector<34xi8>
  return
}

func.func @main() {
  %three = arith.constant 3 : i8
  call @interleave(%three) : (i8) -> ()
  return
}
