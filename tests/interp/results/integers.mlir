// Integer arithmetic.

// Each division rounds its own way, and the least integer over -1 wraps.
func.func @main() -> (tensor<5xi8>, tensor<5xi8>, tensor<5xi8>, tensor<5xi8>) {
  %a = arith.constant dense<[7, -7, 7, -7, -128]> : tensor<5xi8>
  %b = arith.constant dense<[2, 2, -2, -2, -1]> : tensor<5xi8>
  %divsi = arith.divsi %a, %b : tensor<5xi8>
  %floordivsi = arith.floordivsi %a, %b : tensor<5xi8>
  %ceildivsi = arith.ceildivsi %a, %b : tensor<5xi8>
  %remsi = arith.remsi %a, %b : tensor<5xi8>
  // result: [3, -3, -3, 3, -128]
  // result: [3, -4, -4, 3, -128]
  // result: [4, -3, -3, 4, -128]
  // result: [1, -1, 1, -1, 0]
  return %divsi, %floordivsi, %ceildivsi, %remsi : tensor<5xi8>, tensor<5xi8>, tensor<5xi8>, tensor<5xi8>
}

// -----

// Unsigned ops read the top bit as a digit.
func.func @main() -> (tensor<2xi8>, tensor<2xi8>, tensor<2xi8>, tensor<2xi8>, tensor<2xi8>) {
  %a = arith.constant dense<[-1, 6]> : tensor<2xi8>
  %b = arith.constant dense<[2, -2]> : tensor<2xi8>
  %divui = arith.divui %a, %b : tensor<2xi8>
  %ceildivui = arith.ceildivui %a, %b : tensor<2xi8>
  %remui = arith.remui %a, %b : tensor<2xi8>
  %maxui = arith.maxui %a, %b : tensor<2xi8>
  %minui = arith.minui %a, %b : tensor<2xi8>
  // result: [127, 0]
  // result: [-128, 1]
  // result: [1, 6]
  // result: [-1, -2]
  // result: [2, 6]
  return %divui, %ceildivui, %remui, %maxui, %minui : tensor<2xi8>, tensor<2xi8>, tensor<2xi8>, tensor<2xi8>, tensor<2xi8>
}

// -----

// Sums and products wrap at any width.
func.func @main() -> (tensor<2xi4>, tensor<2xi4>, tensor<2xi4>, tensor<2xi4>, tensor<2xi4>) {
  %a = arith.constant dense<[7, -8]> : tensor<2xi4>
  %b = arith.constant dense<[3, 1]> : tensor<2xi4>
  %addi = arith.addi %a, %b : tensor<2xi4>
  %subi = arith.subi %a, %b : tensor<2xi4>
  %muli = arith.muli %a, %b : tensor<2xi4>
  %maxsi = arith.maxsi %a, %b : tensor<2xi4>
  %minsi = arith.minsi %a, %b : tensor<2xi4>
  // result: [-6, -7]
  // result: [4, 7]
  // result: [5, -8]
  // result: [7, 1]
  // result: [3, -8]
  return %addi, %subi, %muli, %maxsi, %minsi : tensor<2xi4>, tensor<2xi4>, tensor<2xi4>, tensor<2xi4>, tensor<2xi4>
}

// -----

// A shift past the width shifts every bit out.
func.func @main() -> (tensor<3xi64>, tensor<3xi64>, tensor<3xi64>) {
  %a = arith.constant dense<[-8, -8, -8]> : tensor<3xi64>
  %b = arith.constant dense<[1, 64, -1]> : tensor<3xi64>
  %shli = arith.shli %a, %b : tensor<3xi64>
  %shrsi = arith.shrsi %a, %b : tensor<3xi64>
  %shrui = arith.shrui %a, %b : tensor<3xi64>
  // result: [-16, 0, 0]
  // result: [-4, -1, -1]
  // result: [9223372036854775804, 0, 0]
  return %shli, %shrsi, %shrui : tensor<3xi64>, tensor<3xi64>, tensor<3xi64>
}

// -----

// Bits are counted within the width.
func.func @main() -> (tensor<3xi16>, tensor<3xi16>, tensor<3xi16>, tensor<3xi16>) {
  %a = arith.constant dense<[0, 12, -1]> : tensor<3xi16>
  %ctlz = math.ctlz %a : tensor<3xi16>
  %cttz = math.cttz %a : tensor<3xi16>
  %ctpop = math.ctpop %a : tensor<3xi16>
  %absi = math.absi %a : tensor<3xi16>
  // result: [16, 12, 0]
  // result: [16, 2, 0]
  // result: [0, 2, 16]
  // result: [0, 12, 1]
  return %ctlz, %cttz, %ctpop, %absi : tensor<3xi16>, tensor<3xi16>, tensor<3xi16>, tensor<3xi16>
}

// -----

// A negative power truncates.
func.func @main() -> tensor<4xi32> {
  %a = arith.constant dense<[3, 2, -1, 0]> : tensor<4xi32>
  %b = arith.constant dense<[4, -1, -3, 0]> : tensor<4xi32>
  %ipowi = math.ipowi %a, %b : tensor<4xi32>
  // result: [81, 0, -1, 1]
  return %ipowi : tensor<4xi32>
}

// -----

// Signed and unsigned order differ.
func.func @main() -> (tensor<2xi1>, tensor<2xi1>, tensor<2xi1>) {
  %a = arith.constant dense<[-1, 1]> : tensor<2xi8>
  %b = arith.constant dense<[1, 1]> : tensor<2xi8>
  %cmpi_slt = arith.cmpi slt, %a, %b : tensor<2xi8>
  %cmpi_ult = arith.cmpi ult, %a, %b : tensor<2xi8>
  %cmpi_uge = arith.cmpi uge, %a, %b : tensor<2xi8>
  // result: [1, 0]
  // result: [0, 0]
  // result: [1, 1]
  return %cmpi_slt, %cmpi_ult, %cmpi_uge : tensor<2xi1>, tensor<2xi1>, tensor<2xi1>
}

// -----

// Extended ops give the bits that do not fit.
func.func @main() -> (i8, i1, i8, i8, i8) {
  %a = arith.constant -2 : i8
  %b = arith.constant 3 : i8
  %sum, %carry = arith.addui_extended %a, %b : i8, i1
  %low, %high = arith.mulsi_extended %a, %b : i8
  %ulow, %uhigh = arith.mului_extended %a, %b : i8
  // result: [1]
  // result: [1]
  // result: [-6]
  // result: [-1]
  // result: [2]
  return %sum, %carry, %low, %high, %uhigh : i8, i1, i8, i8, i8
}

// -----

// Affine division rounds down, and its remainder is never negative.
func.func @main() -> (index, index, index) {
  %i = arith.constant -7 : index
  %mod = affine.apply affine_map<(d0) -> (d0 mod 3)>(%i)
  %min = affine.min affine_map<(d0) -> (d0 floordiv 2, d0 ceildiv 2)>(%i)
  %max = affine.max affine_map<()[s0] -> (s0 floordiv 2, s0 ceildiv 2)>()[%i]
  // result: [2]
  // result: [-4]
  // result: [-3]
  return %mod, %min, %max : index, index, index
}
