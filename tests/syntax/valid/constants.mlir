func.func @numbers() {
  %0 = arith.constant true
  %1 = arith.constant 255 : i8
  %2 = arith.constant -9223372036854775808 : i64
  %3 = arith.constant 0x10 : index
  %4 = arith.constant -0.0 : f32
  %5 = arith.constant 0.1 : f16
  %6 = arith.constant 3.14159274 : f32
  %7 = arith.constant 0.30000000000000004 : f64
  %8 = arith.constant 1.0e-45 : f32
  %9 = arith.constant 0xFF800000 : f32
  %10 = arith.constant 0x7FC1 : bf16
  %11 = arith.constant 1.500000e+00 : f8E4M3FN
  return
}

func.func @elements() {
  %0 = arith.constant dense<1.5> : tensor<4000000000x4xf32>
  %1 = arith.constant dense<[[1, -2], [3, 4]]> : tensor<2x2xi4>
  %2 = arith.constant dense<[7, 7]> : vector<2xindex>
  %3 = arith.constant dense<[true, false, true]> : tensor<3xi1>
  %4 = arith.constant dense<"0x0501"> : tensor<9xi1>
  %5 = arith.constant dense<"0x0000803F00000040"> : tensor<2xf32>
  %6 = arith.constant dense<"0x0000803F"> : tensor<5xf32>
  %7 = arith.constant dense<> : tensor<0x3xf32>
  %8 = arith.constant dense<0> : vector<[4]xi32>
  %9 = arith.constant dense<(1.000000e+00,2.000000e+00)> : tensor<complex<f32>>
  %10 = arith.constant dense_resource<weights> : tensor<2xf32>
  %11 = arith.constant dense_resource<__elided__> : tensor<8xf32>
  %12 = arith.constant dense<"0x000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F202122232425262728292A2B2C2D2E2F303132333435363738393A3B3C3D3E3F404142434445464748494A4B4C4D4E4F505152535455565758595A5B5C5D5E5F6061626364"> : tensor<101xi8>
  return
}

{-#
  dialect_resources: {
    builtin: {
      weights: "0x040000000000803F00000040"
    }
  }
#-}
