// Float arithmetic and conversions.

// Extrema order the zeros, and differ in what they make of NaN.
func.func @main() -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %a = arith.constant dense<[0x7FC00000, 1.0, -0.0]> : tensor<3xf32>
  %b = arith.constant dense<[1.0, 0x7FC00000, 0.0]> : tensor<3xf32>
  %maximumf = arith.maximumf %a, %b : tensor<3xf32>
  %minimumf = arith.minimumf %a, %b : tensor<3xf32>
  %maxnumf = arith.maxnumf %a, %b : tensor<3xf32>
  %minnumf = arith.minnumf %a, %b : tensor<3xf32>
  // result: [NaN, NaN, 0.0]
  // result: [NaN, NaN, -0.0]
  // result: [1.0, 1.0, 0.0]
  // result: [1.0, 1.0, -0.0]
  return %maximumf, %minimumf, %maxnumf, %minnumf : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

// -----

// Only unordered predicates hold for NaN.
func.func @main() -> (tensor<3xi1>, tensor<3xi1>, tensor<3xi1>) {
  %a = arith.constant dense<[0x7FC00000, 1.0, -0.0]> : tensor<3xf32>
  %b = arith.constant dense<[1.0, 2.0, 0.0]> : tensor<3xf32>
  %cmpf_one = arith.cmpf one, %a, %b : tensor<3xf32>
  %cmpf_une = arith.cmpf une, %a, %b : tensor<3xf32>
  %cmpf_oge = arith.cmpf oge, %a, %b : tensor<3xf32>
  // result: [0, 1, 0]
  // result: [1, 1, 0]
  // result: [0, 0, 1]
  return %cmpf_one, %cmpf_une, %cmpf_oge : tensor<3xi1>, tensor<3xi1>, tensor<3xi1>
}

// -----

// Half precision rounds to even, and overflows early.
func.func @main() -> tensor<3xf16> {
  %a = arith.constant dense<[2048.0, 2048.0, 65504.0]> : tensor<3xf16>
  %b = arith.constant dense<[1.0, 3.0, 16.0]> : tensor<3xf16>
  %addf = arith.addf %a, %b : tensor<3xf16>
  // result: [2048.0, 2052.0, inf]
  return %addf : tensor<3xf16>
}

// -----

// Ties go away from zero, or to even.
func.func @main() -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %a = arith.constant dense<[0.5, -2.5, 1.5]> : tensor<3xf32>
  %round = math.round %a : tensor<3xf32>
  %roundeven = math.roundeven %a : tensor<3xf32>
  %trunc = math.trunc %a : tensor<3xf32>
  // result: [1.0, -3.0, 2.0]
  // result: [0.0, -2.0, 2.0]
  // result: [0.0, -2.0, 1.0]
  return %round, %roundeven, %trunc : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

// -----

// Outside its domain a function is NaN.
func.func @main() -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %a = arith.constant dense<[-10000.0, 1.0]> : tensor<2xf32>
  %log = math.log %a : tensor<2xf32>
  %rsqrt = math.rsqrt %a : tensor<2xf32>
  %acosh = math.acosh %a : tensor<2xf32>
  // result: [NaN, 0.0]
  // result: [NaN, 1.0]
  // result: [NaN, 0.0]
  return %log, %rsqrt, %acosh : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// -----

// What is normal depends on the type.
func.func @main() -> tensor<2xi1> {
  %a = arith.constant dense<[1.0e-05, 1.0e-04]> : tensor<2xf16>
  %isnormal = math.isnormal %a : tensor<2xf16>
  // result: [0, 1]
  return %isnormal : tensor<2xi1>
}

// -----

// A fused product is rounded once: 7 * 37 is a tie in bf16, which the tiny addend breaks.
func.func @main() -> bf16 {
  %a = arith.constant 7.0 : bf16
  %b = arith.constant 37.0 : bf16
  %c = arith.constant -1.0e-30 : bf16
  %r = math.fma %a, %b, %c : bf16
  // result: [258.0]
  return %r : bf16
}

// -----

// An odd power keeps its sign, however large.
func.func @main() -> f32 {
  %a = arith.constant -1.0 : f32
  %n = arith.constant 4611686018427387905 : i64
  %r = math.fpowi %a, %n : f32, i64
  // result: [-1.0]
  return %r : f32
}

// -----

// A float out of range saturates, and NaN is zero.
func.func @main() -> (tensor<4xi8>, tensor<3xi8>) {
  %a0 = arith.constant dense<[300.0, -300.0, -1.9, 0x7FC00000]> : tensor<4xf32>
  %r0 = arith.fptosi %a0 : tensor<4xf32> to tensor<4xi8>
  %a1 = arith.constant dense<[300.0, -3.0, 200.0]> : tensor<3xf32>
  %r1 = arith.fptoui %a1 : tensor<3xf32> to tensor<3xi8>
  // result: [127, -128, -1, 0]
  // result: [-1, 0, -56]
  return %r0, %r1 : tensor<4xi8>, tensor<3xi8>
}

// -----

// An integer is rounded once: 2^60 + 2^36 + 1 lies just above a tie.
func.func @main() -> tensor<2xf32> {
  %a0 = arith.constant dense<[1152921573326323713, 1152921573326323712]> : tensor<2xi64>
  %r0 = arith.sitofp %a0 : tensor<2xi64> to tensor<2xf32>
  // result: [1.1529216e18, 1.1529215e18]
  return %r0 : tensor<2xf32>
}

// -----

// True is -1 where it is read as signed.
func.func @main() -> (tensor<1xf32>, tensor<1xf32>, tensor<1xindex>, tensor<1xi16>) {
  %a0 = arith.constant dense<[true]> : tensor<1xi1>
  %r0 = arith.sitofp %a0 : tensor<1xi1> to tensor<1xf32>
  %a1 = arith.constant dense<[true]> : tensor<1xi1>
  %r1 = arith.uitofp %a1 : tensor<1xi1> to tensor<1xf32>
  %a2 = arith.constant dense<[-1]> : tensor<1xi8>
  %r2 = arith.index_castui %a2 : tensor<1xi8> to tensor<1xindex>
  %a3 = arith.constant dense<[1.0]> : tensor<1xf16>
  %r3 = arith.bitcast %a3 : tensor<1xf16> to tensor<1xi16>
  // result: [-1.0]
  // result: [1.0]
  // result: [255]
  // result: [15360]
  return %r0, %r1, %r2, %r3 : tensor<1xf32>, tensor<1xf32>, tensor<1xindex>, tensor<1xi16>
}
