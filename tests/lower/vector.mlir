// Vectors of one axis.

memref.global "private" constant @table : memref<5xi32> = dense<[10, 11, 12, 13, 14]>

func.func private @keep(%v: vector<4xi32>) -> memref<4xi32> {
  %c0 = arith.constant 0 : index
  %out = memref.alloc() : memref<4xi32>
  vector.store %v, %out[%c0] : memref<4xi32>, vector<4xi32>
  return %out : memref<4xi32>
}

func.func @masked() -> memref<4xi32> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %other = arith.constant dense<-1> : vector<4xi32>
  %table = memref.get_global @table : memref<5xi32>
  %two = vector.constant_mask [2] : vector<4xi1>
  %three = vector.create_mask %c3 : vector<4xi1>
  %tail = vector.maskedload %table[%c3], %two, %other
      : memref<5xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %head = vector.load %table[%c1] : memref<5xi32>, vector<4xi32>
  %out = func.call @keep(%head) : (vector<4xi32>) -> memref<4xi32>
  vector.maskedstore %out[%c1], %three, %tail : memref<4xi32>, vector<4xi1>, vector<4xi32>
  return %out : memref<4xi32>
}
// gives: [11, 13, 14, -1]

func.func @mask_bounds_clamp() -> (i1, i1) {
  %below = arith.constant -4294967295 : index
  %above = arith.constant 4294967296 : index
  %none = vector.create_mask %below : vector<16xi1>
  %all = vector.create_mask %above : vector<16xi1>
  %any = vector.reduction <or>, %none : vector<16xi1> into i1
  %every = vector.reduction <and>, %all : vector<16xi1> into i1
  return %any, %every : i1, i1
}
// gives: [0] [1]

func.func @gather_and_scatter() -> memref<4xi32> {
  %c1 = arith.constant 1 : index
  %other = arith.constant dense<0> : vector<4xi32>
  %from = arith.constant dense<[3, -1, 1, 1000000]> : vector<4xi32>
  %to = arith.constant dense<[-1, 2, 2, 1000000]> : vector<4xindex>
  %mask = arith.constant dense<[true, true, true, false]> : vector<4xi1>
  %table = memref.get_global @table : memref<5xi32>
  %v = vector.gather %table[%c1] [%from], %mask, %other
      : memref<5xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %out = func.call @keep(%other) : (vector<4xi32>) -> memref<4xi32>
  vector.scatter %out[%c1] [%to], %mask, %v
      : memref<4xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32>
  return %out : memref<4xi32>
}
// gives: [14, 0, 0, 12]

func.func @lanes() -> (memref<4xi32>, i32) {
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %step = vector.step : vector<3xindex>
  %three = arith.index_cast %step : vector<3xindex> to vector<3xi32>
  %last = vector.extract %three[%c2] : i32 from vector<3xi32>
  %pair = vector.from_elements %seven, %last : vector<2xi32>
  %mixed = vector.shuffle %pair, %three [4, 0, 2, 1] : vector<2xi32>, vector<3xi32>
  %v = vector.insert %seven, %mixed[3] : i32 into vector<4xi32>
  %out = func.call @keep(%v) : (vector<4xi32>) -> memref<4xi32>
  %byte = arith.constant dense<1> : vector<1xi8>
  %bytes = vector.broadcast %byte : vector<1xi8> to vector<4xi8>
  %word = vector.bitcast %bytes : vector<4xi8> to vector<1xi32>
  %bits = vector.extract %word[0] : i32 from vector<1xi32>
  return %out, %bits : memref<4xi32>, i32
}
// gives: [2, 7, 0, 7] [16843009]

func.func @integer_reductions() -> (i8, i8, i8, i8, i8, i8, i8) {
  %v = arith.constant dense<[3, -2, 5]> : vector<3xi8>
  %ten = arith.constant 10 : i8
  %add = vector.reduction <add>, %v, %ten : vector<3xi8> into i8
  %mul = vector.reduction <mul>, %v : vector<3xi8> into i8
  %minsi = vector.reduction <minsi>, %v : vector<3xi8> into i8
  %maxsi = vector.reduction <maxsi>, %v, %ten : vector<3xi8> into i8
  %minui = vector.reduction <minui>, %v : vector<3xi8> into i8
  %maxui = vector.reduction <maxui>, %v : vector<3xi8> into i8
  %xor = vector.reduction <xor>, %v : vector<3xi8> into i8
  return %add, %mul, %minsi, %maxsi, %minui, %maxui, %xor : i8, i8, i8, i8, i8, i8, i8
}
// gives: [16] [-30] [-2] [10] [3] [-2] [-8]

func.func @float_reductions() -> (f32, f32, f16, f16, f16, f16) {
  %v = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]> : vector<7xf32>
  %nan = arith.constant dense<[1.0, 0x7E00, -3.0, 4.0, 2.0]> : vector<5xf16>
  %half = arith.constant 0.5 : f32
  %w = vector.fma %v, %v, %v : vector<7xf32>
  %add = vector.reduction <add>, %w, %half : vector<7xf32> into f32
  %mul = vector.reduction <mul>, %v : vector<7xf32> into f32
  %minnum = vector.reduction <minnumf>, %nan : vector<5xf16> into f16
  %maxnum = vector.reduction <maxnumf>, %nan : vector<5xf16> into f16
  %minimum = vector.reduction <minimumf>, %nan : vector<5xf16> into f16
  %maximum = vector.reduction <maximumf>, %nan : vector<5xf16> into f16
  return %add, %mul, %minnum, %maxnum, %minimum, %maximum : f32, f32, f16, f16, f16, f16
}
// gives: [168.5] [5040] [-3] [4] [NaN] [NaN]

func.func @constant_powers() -> (f32, f32, f32) {
  %x = arith.constant 2.0 : f32
  %c0 = arith.constant 0 : i32
  %c5 = arith.constant 5 : i32
  %minus2 = arith.constant -2 : i32
  %a = math.fpowi %x, %c0 : f32, i32
  %b = math.fpowi %x, %c5 : f32, i32
  %c = math.fpowi %x, %minus2 : f32, i32
  return %a, %b, %c : f32, f32, f32
}
// gives: [1] [32] [0.25]
