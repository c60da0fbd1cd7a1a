// Views of memrefs, and the runner's functions that print them.

memref.global "private" constant @numbers : memref<2x3x4xf32> = dense<[
  [[0., 1., 2., 3.], [4., 5., 6., 7.], [8., 9., 10., 11.]],
  [[12., 13., 14., 15.], [16., 17., 18., 19.], [20., 21., 22., 23.5]]]>
memref.global "private" @counter : memref<i64> = dense<-7>
memref.global "private" @letters : memref<3xi8> = dense<[97, 98, 99]>
memref.global "private" @halves : memref<2x1xf16> = dense<[[0.1], [-2.5]]>
memref.global "private" @rows : memref<2xvector<2x3xi32>> = uninitialized

func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI64(memref<*xi64>)
func.func private @printMemrefI8(memref<*xi8>) attributes {llvm.emit_c_interface}
func.func private @printMemrefF16(memref<*xf16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemref1dF32(memref<?xf32>) attributes {llvm.emit_c_interface}
func.func private @printF32(f32)
func.func private @printI64(i64)
func.func private @printOpen()
func.func private @printComma()
func.func private @printClose()
func.func private @printNewline()
func.func private @rtclock() -> f64

func.func @erase(%m: memref<?x?xf32, strided<[?, ?], offset: ?>>) -> memref<*xf32> {
  %u = memref.cast %m : memref<?x?xf32, strided<[?, ?], offset: ?>> to memref<*xf32>
  return %u : memref<*xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %all = memref.get_global @numbers : memref<2x3x4xf32>
  %u = memref.cast %all : memref<2x3x4xf32> to memref<*xf32>
  call @printMemrefF32(%u) : (memref<*xf32>) -> ()
  call @printMemrefShapeF32(%u) : (memref<*xf32>) -> ()
  %rank = memref.rank %u : memref<*xf32>
  %size = memref.dim %u, %c2 : memref<*xf32>
  vector.print %rank : index
  vector.print %size : index

  %plane = memref.subview %all[0, %c1, 1] [2, 1, 2] [1, 1, 2]
    : memref<2x3x4xf32> to memref<2x2xf32, strided<[12, 2], offset: ?>>
  %turned = memref.transpose %plane (i, j) -> (j, i)
    : memref<2x2xf32, strided<[12, 2], offset: ?>> to memref<2x2xf32, strided<[2, 12], offset: ?>>
  %any = memref.cast %turned
    : memref<2x2xf32, strided<[2, 12], offset: ?>> to memref<?x?xf32, strided<[?, ?], offset: ?>>
  %erased = call @erase(%any) : (memref<?x?xf32, strided<[?, ?], offset: ?>>) -> memref<*xf32>
  call @printMemrefF32(%erased) : (memref<*xf32>) -> ()
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %any
    : memref<?x?xf32, strided<[?, ?], offset: ?>> -> memref<f32>, index, index, index, index, index
  vector.print %offset : index
  vector.print %strides#1 : index

  %copy = memref.alloca(%c2) : memref<?x2xf32>
  memref.copy %turned, %copy : memref<2x2xf32, strided<[2, 12], offset: ?>> to memref<?x2xf32>
  %flat = memref.collapse_shape %copy [[0, 1]] : memref<?x2xf32> into memref<?xf32>
  call @printMemref1dF32(%flat) : (memref<?xf32>) -> ()
  %tall = memref.expand_shape %flat [[0, 1, 2]] output_shape [%c2, 1, 2] : memref<?xf32> into memref<?x1x2xf32>
  %tall_u = memref.cast %tall : memref<?x1x2xf32> to memref<*xf32>
  call @printMemrefF32(%tall_u) : (memref<*xf32>) -> ()

  %bytes = memref.alloc() : memref<32xi8>
  %words = memref.view %bytes[%c8][] : memref<32xi8> to memref<2xi64>
  %counter = memref.get_global @counter : memref<i64>
  %five = arith.constant 5 : i64
  %old = memref.atomic_rmw addi %five, %counter[] : (i64, memref<i64>) -> i64
  memref.store %old, %words[%c1] : memref<2xi64>
  %byte = memref.load %words[%c1] : memref<2xi64>
  memref.dealloc %bytes : memref<32xi8>
  %counter_u = memref.cast %counter : memref<i64> to memref<*xi64>
  call @printMemrefI64(%counter_u) : (memref<*xi64>) -> ()

  %short = memref.alloc() : memref<2xf32>
  %half = arith.constant 0.5 : f32
  memref.store %half, %short[%c1] : memref<2xf32>
  %long = memref.realloc %short(%c8) : memref<2xf32> to memref<?xf32>
  %kept = memref.load %long[%c1] : memref<?xf32>
  call @printOpen() : () -> ()
  call @printF32(%kept) : (f32) -> ()
  call @printComma() : () -> ()
  call @printI64(%byte) : (i64) -> ()
  call @printClose() : () -> ()
  call @printNewline() : () -> ()

  %letters = memref.get_global @letters : memref<3xi8>
  %letters_u = memref.cast %letters : memref<3xi8> to memref<*xi8>
  call @printMemrefI8(%letters_u) : (memref<*xi8>) -> ()
  %halves = memref.get_global @halves : memref<2x1xf16>
  %halves_u = memref.cast %halves : memref<2x1xf16> to memref<*xf16>
  call @printMemrefF16(%halves_u) : (memref<*xf16>) -> ()

  %rows = memref.get_global @rows : memref<2xvector<2x3xi32>>
  %v = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  memref.store %v, %rows[%c1] : memref<2xvector<2x3xi32>>
  %w = memref.load %rows[%c1] : memref<2xvector<2x3xi32>>
  vector.print %w : vector<2x3xi32>

  %flags = memref.alloca() : memref<8xi1>
  %bits = arith.constant dense<[true, false, true, true, false, false, false, true]> : vector<8xi1>
  vector.store %bits, %flags[%c0] : memref<8xi1>, vector<8xi1>
  %as_one = vector.type_cast %flags : memref<8xi1> to memref<vector<8xi1>>
  %same = memref.load %as_one[] : memref<vector<8xi1>>
  vector.print %same : vector<8xi1>

  %before = call @rtclock() : () -> f64
  %after = call @rtclock() : () -> f64
  %forwards = arith.cmpf ole, %before, %after : f64
  vector.print %forwards : i1
  return
}
