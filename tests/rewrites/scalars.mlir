// FP: strict
// FIRES: fold-unary
// FIRES: fold-binary
// HAS: 6.0
// LACKS: math.sqrt
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %four = arith.constant dense<4.0> : tensor<8xf32>
  %two = math.sqrt %four : tensor<8xf32>
  %three = arith.constant dense<3.0> : tensor<8xf32>
  %six = arith.mulf %two, %three : tensor<8xf32>
  %y = arith.addf %x, %six : tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

// FP: strict
// USES: commute
// USES: times-one
// HAS: return %x
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %one = arith.constant dense<1.0> : tensor<8xf32>
  %y = arith.mulf %one, %x : tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

// A subtraction does not commute, and two is not one.
// NEVER: commute
// NEVER: times-one
func.func @main(%x: tensor<8xi32>, %y: tensor<8xi32>) -> (tensor<8xi32>, tensor<8xi32>) {
  %z = arith.subi %x, %y : tensor<8xi32>
  %two = arith.constant dense<2> : tensor<8xi32>
  %w = arith.divsi %x, %two : tensor<8xi32>
  return %z, %w : tensor<8xi32>, tensor<8xi32>
}

// -----

// USES: plus-zero
// HAS: return %x
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %zero = arith.constant dense<0.0> : tensor<8xf32>
  %y = arith.addf %x, %zero : tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

// Adding 0.0 changes the sign of -0.0.
// FP: strict
// NEVER: plus-zero
// HAS: add
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %zero = arith.constant dense<0.0> : tensor<8xf32>
  %y = arith.addf %x, %zero : tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

// Integers take every rule in every mode.
// FP: strict
// USES: plus-zero
func.func @main(%x: tensor<8xi32>) -> tensor<8xi32> {
  %zero = arith.constant dense<0> : tensor<8xi32>
  %y = arith.addi %x, %zero : tensor<8xi32>
  return %y : tensor<8xi32>
}

// -----

// FP: strict
// USES: divide-by-power-of-two
// HAS: -1.25
// LACKS: div
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %eight = arith.constant dense<-8.0> : tensor<64xf32>
  %y = arith.divf %x, %eight : tensor<64xf32>
  return %y : tensor<64xf32>
}

// -----

// A third errs by just as much as is allowed.
// USES: divide-by-close-reciprocal
// NEVER: divide-by-power-of-two
// LACKS: div
func.func @main(%x: tensor<64xf32>, %y: tensor<64xf64>) -> (tensor<64xf32>, tensor<64xf64>) {
  %c = arith.constant dense<3.0> : tensor<64xf32>
  %d = arith.constant dense<-3.0> : tensor<64xf64>
  %a = arith.divf %x, %c : tensor<64xf32>
  %b = arith.divf %y, %d : tensor<64xf64>
  return %a, %b : tensor<64xf32>, tensor<64xf64>
}

// -----

// USES: divide-under-function
// LACKS: div
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %c = arith.constant dense<41.0> : tensor<64xf32>
  %quotient = arith.divf %x, %c : tensor<64xf32>
  %y = math.erf %quotient : tensor<64xf32>
  return %y : tensor<64xf32>
}

// -----

// FP: fast
// USES: divide-by-constant
// LACKS: div
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %c = arith.constant dense<41.0> : tensor<64xf32>
  %y = arith.divf %x, %c : tensor<64xf32>
  return %y : tensor<64xf32>
}

// -----

// An exact quotient stays exact. Through the reciprocal, 41 / 41 would be cut down to 0.
// NEVER: divide-by-close-reciprocal
// NEVER: divide-by-constant
// NEVER: divide-by-power-of-two
// HAS: div
func.func @main(%n: tensor<64xi8>) -> tensor<64xi32> {
  %c = arith.constant dense<41.0> : tensor<64xf32>
  %x = arith.sitofp %n : tensor<64xi8> to tensor<64xf32>
  %multiple = arith.mulf %x, %c : tensor<64xf32>
  %quotient = arith.divf %multiple, %c : tensor<64xf32>
  %y = arith.fptosi %quotient : tensor<64xf32> to tensor<64xi32>
  return %y : tensor<64xi32>
}

// -----

// The reciprocal of 2¹²⁷ is subnormal, and that of 2⁻¹⁴⁹ overflows.
// FP: fast
// NEVER: divide-by-constant
// NEVER: divide-by-power-of-two
func.func @main(%x: tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
  %huge = arith.constant dense<0x7F000000> : tensor<64xf32>
  %tiny = arith.constant dense<0x00000001> : tensor<64xf32>
  %y = arith.divf %x, %huge : tensor<64xf32>
  %z = arith.divf %x, %tiny : tensor<64xf32>
  return %y, %z : tensor<64xf32>, tensor<64xf32>
}

// -----

// FP: strict
// USES: select-as-extension
// HAS: arith.extui
func.func @main(%c: tensor<8xi1>) -> tensor<8xi32> {
  %one = arith.constant dense<1> : tensor<8xi32>
  %zero = arith.constant dense<0> : tensor<8xi32>
  %r = arith.select %c, %one, %zero : tensor<8xi1>, tensor<8xi32>
  return %r : tensor<8xi32>
}

// -----

// Neither pair is one and zero, in that order.
// FP: strict
// NEVER: select-as-extension
func.func @main(%c: tensor<8xi1>) -> tensor<8xi32> {
  %one = arith.constant dense<1> : tensor<8xi32>
  %two = arith.constant dense<2> : tensor<8xi32>
  %zero = arith.constant dense<0> : tensor<8xi32>
  %a = arith.select %c, %two, %zero : tensor<8xi1>, tensor<8xi32>
  %b = arith.select %c, %one, %two : tensor<8xi1>, tensor<8xi32>
  %r = arith.subi %a, %b : tensor<8xi32>
  return %r : tensor<8xi32>
}

// -----

// If -0.0 + 0.0 were both -0.0 and 0.0, then 1.0 and -1.0 would be equal everywhere.
// NEVER: plus-zero
// HAS: -1.0
func.func @main(%x: f32) -> (f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %one = arith.constant 1.0 : f32
  %minus_one = arith.constant -1.0 : f32
  %sum = arith.addf %minus_zero, %zero : f32
  %a = math.copysign %one, %sum : f32
  %b = math.copysign %one, %minus_zero : f32
  %y = arith.addf %x, %minus_one : f32
  return %a, %b, %y : f32, f32, f32
}
