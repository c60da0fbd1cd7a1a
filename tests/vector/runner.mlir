// The text of the runner's libraries. Addresses are left out.
// PRINTS: Unranked Memref base@ = rank = 3 offset = 0 sizes = [2, 2, 3] strides = [6, 3, 1] data =
// PRINTS: [[[0.0001,    1e-05,    100000],
// PRINTS: [1e+06,    1e+06,    -0]],
// PRINTS: [[1.5,    inf,    0.1],
// PRINTS: [1,    2,    3]]]
// PRINTS: Unranked Memref base@ = rank = 3 offset = 0 sizes = [2, 2, 3] strides = [6, 3, 1]
// PRINTS: Unranked Memref base@ = rank = 1 offset = 8 sizes = [2] strides = [3] data =
// PRINTS: [0.1,  3]
// PRINTS: Unranked Memref base@ = rank = 0 offset = 0 sizes = [] strides = [] data =
// PRINTS: [1e-300]
// PRINTS: Unranked Memref base@ = rank = 2 offset = 0 sizes = [2, 1] strides = [1, 1] data =
// PRINTS: [[18446744073709551615],
// PRINTS: [7]]
// PRINTS: Unranked Memref base@ = rank = 1 offset = 0 sizes = [3] strides = [1] data =
// PRINTS: [A,  B,  C]
// PRINTS: Memref base@ = rank = 1 offset = 0 sizes = [3] strides = [1] data =
// PRINTS: [A,  B,  C]
// PRINTS: Unranked Memref base@ = rank = 1 offset = 0 sizes = [2] strides = [1] data =
// PRINTS: [0.100098,  3]

func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefF64(memref<*xf64>)
func.func private @printMemrefInd(memref<*xindex>)
func.func private @printMemrefI8(memref<*xi8>) attributes {llvm.emit_c_interface}
func.func private @printMemrefBF16(memref<*xbf16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemref1dI8(memref<?xi8>) attributes {llvm.emit_c_interface}
memref.global constant @cube : memref<2x2x3xf32> = dense<[
  [[0.0001, 0.00001, 100000.0], [1000000.0, 999999.5, -0.0]], [[1.5, 0x7F800000, 0.1], [1.0, 2.0, 3.0]]]>
memref.global @one : memref<f64> = dense<1.0e-300>
memref.global @indices : memref<2x1xindex> = dense<[[-1], [7]]>
memref.global @letters : memref<3xi8> = dense<[65, 66, 67]>
memref.global @halves : memref<2xbf16> = dense<[0.1, 3.0]>

func.func @main() {
  %cube = memref.get_global @cube : memref<2x2x3xf32>
  %a = memref.cast %cube : memref<2x2x3xf32> to memref<*xf32>
  call @printMemrefF32(%a) : (memref<*xf32>) -> ()
  call @printMemrefShapeF32(%a) : (memref<*xf32>) -> ()
  %column = memref.subview %cube[1, 0, 2] [1, 2, 1] [1, 1, 1]
    : memref<2x2x3xf32> to memref<2xf32, strided<[3], offset: 8>>
  %b = memref.cast %column : memref<2xf32, strided<[3], offset: 8>> to memref<*xf32>
  call @printMemrefF32(%b) : (memref<*xf32>) -> ()
  %one = memref.get_global @one : memref<f64>
  %c = memref.cast %one : memref<f64> to memref<*xf64>
  call @printMemrefF64(%c) : (memref<*xf64>) -> ()
  %indices = memref.get_global @indices : memref<2x1xindex>
  %d = memref.cast %indices : memref<2x1xindex> to memref<*xindex>
  call @printMemrefInd(%d) : (memref<*xindex>) -> ()
  %letters = memref.get_global @letters : memref<3xi8>
  %e = memref.cast %letters : memref<3xi8> to memref<*xi8>
  call @printMemrefI8(%e) : (memref<*xi8>) -> ()
  %f = memref.cast %letters : memref<3xi8> to memref<?xi8>
  call @printMemref1dI8(%f) : (memref<?xi8>) -> ()
  %halves = memref.get_global @halves : memref<2xbf16>
  %g = memref.cast %halves : memref<2xbf16> to memref<*xbf16>
  call @printMemrefBF16(%g) : (memref<*xbf16>) -> ()
  return
}

// -----

// Numbers and marks, one call each.
// PRINTS: ( -2, 18446744073709551614, 1.23457e+06 )

func.func private @printOpen()
func.func private @printComma()
func.func private @printClose()
func.func private @printNewline()
func.func private @printI64(i64)
func.func private @printU64(i64)
func.func private @printF32(f32)
func.func private @printFlops(f64)

func.func @main() {
  %n = arith.constant -2 : i64
  %x = arith.constant 1234567.0 : f32
  %flops = arith.constant 1.0e9 : f64
  call @printOpen() : () -> ()
  call @printI64(%n) : (i64) -> ()
  call @printComma() : () -> ()
  call @printU64(%n) : (i64) -> ()
  call @printComma() : () -> ()
  call @printF32(%x) : (f32) -> ()
  call @printClose() : () -> ()
  call @printNewline() : () -> ()
  call @printFlops(%flops) : (f64) -> ()
  return
}

// -----

// Structured ops on memrefs, and tensors to and from them.
// PRINTS: ( ( 1, 33, 1 ), ( 33, 78, 1 ) )

memref.global @a : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]>

func.func @main() {
  %a = memref.get_global @a : memref<2x3xf32>
  %b = memref.alloc() : memref<3x2xf32>
  %c = memref.alloca() : memref<2x2xf32>
  %one = arith.constant 1.0 : f32
  %zero = arith.constant 0 : index
  linalg.transpose ins(%a : memref<2x3xf32>) outs(%b : memref<3x2xf32>) permutation = [1, 0]
  linalg.fill ins(%one : f32) outs(%c : memref<2x2xf32>)
  linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<3x2xf32>) outs(%c : memref<2x2xf32>)
  memref.dealloc %b : memref<3x2xf32>
  %t = bufferization.to_tensor %c restrict : memref<2x2xf32> to tensor<2x2xf32>
  %u = tensor.insert %one into %t[%zero, %zero] : tensor<2x2xf32>
  %d = bufferization.to_buffer %u : tensor<2x2xf32> to memref<2x2xf32>
  %v = vector.transfer_read %d[%zero, %zero], %one : memref<2x2xf32>, vector<2x3xf32>
  vector.print %v : vector<2x3xf32>
  return
}

// -----

// What a memref says of itself, and the ops that the generator leaves out.
// PRINTS: 0
// PRINTS: ( 3, 2, 2 )
// PRINTS: 4
// PRINTS: 10

memref.global @numbers : memref<6xi32> = dense<[1, 2, 3, 4, 5, 6]>
memref.global @shape : memref<2xindex> = dense<[3, 2]>

func.func @main() {
  %numbers = memref.get_global @numbers : memref<6xi32>
  %shape = memref.get_global @shape : memref<2xindex>
  %small = memref.alloc() {alignment = 64} : memref<6xi32>
  memref.copy %numbers, %small : memref<6xi32> to memref<6xi32>
  %pointer = memref.extract_aligned_pointer_as_index %small : memref<6xi32> -> index
  %misalignment = affine.apply affine_map<(p) -> (p mod 64)>(%pointer)
  vector.print %misalignment : index
  %large = memref.realloc %small : memref<6xi32> to memref<9xi32>
  %last = affine.load %large[5] : memref<9xi32>
  %rows = memref.reshape %numbers(%shape) : (memref<6xi32>, memref<2xindex>) -> memref<?x?xi32>
  %part = memref.subview %rows[1, 1] [2, 1] [1, 1]
    : memref<?x?xi32> to memref<2x1xi32, strided<[?, 1], offset: ?>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %part
    : memref<2x1xi32, strided<[?, 1], offset: ?>> -> memref<i32>, index, index, index, index, index
  %facts = vector.from_elements %offset, %sizes#0, %strides#0 : vector<3xindex>
  vector.print %facts : vector<3xindex>
  %old = memref.atomic_rmw addi %last, %numbers[%offset] : (i32, memref<6xi32>) -> i32
  %new = affine.load %part[0, 0] : memref<2x1xi32, strided<[?, 1], offset: ?>>
  vector.print %old : i32
  vector.print %new : i32
  return
}
