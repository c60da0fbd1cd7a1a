// FP: strict
// USES: neutral-operand
// HAS: return %x
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<-0.0> : tensor<4xf32>
  %add = arith.addf %x, %c : tensor<4xf32>
  %c2 = arith.constant dense<0.0> : tensor<4xf32>
  %sub = arith.subf %add, %c2 : tensor<4xf32>
  %c3 = arith.constant dense<0xFF800000> : tensor<4xf32>
  %max = arith.maximumf %sub, %c3 : tensor<4xf32>
  return %max : tensor<4xf32>
}

// -----

// FP: strict
// USES: neutral-operand
// HAS: return %x
func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c = arith.constant dense<-1> : tensor<4xi32>
  %and = arith.andi %x, %c : tensor<4xi32>
  %c2 = arith.constant dense<0> : tensor<4xi32>
  %shl = arith.shli %and, %c2 : tensor<4xi32>
  %c3 = arith.constant dense<1> : tensor<4xi32>
  %div = arith.divsi %shl, %c3 : tensor<4xi32>
  return %div : tensor<4xi32>
}

// -----

// Each of these changes a zero or a NaN.
// FP: strict
// NEVER: neutral-operand
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %c = arith.constant dense<0.0> : tensor<4xf32>
  %add = arith.addf %x, %c : tensor<4xf32>
  %c2 = arith.constant dense<-0.0> : tensor<4xf32>
  %sub = arith.subf %x, %c2 : tensor<4xf32>
  %c3 = arith.constant dense<0xFF800000> : tensor<4xf32>
  %max = arith.maxnumf %x, %c3 : tensor<4xf32>
  return %add, %sub, %max : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// -----

// FP: fast
// USES: times-zero
// USES: minus-itself
// LACKS: arith.mulf
// LACKS: arith.subf
func.func @main(%x: tensor<4xf32>, %y: tensor<3xf32>) -> (tensor<4xf32>, tensor<3xf32>) {
  %c = arith.constant dense<0.0> : tensor<4xf32>
  %mul = arith.mulf %x, %c : tensor<4xf32>
  %sub = arith.subf %y, %y : tensor<3xf32>
  return %mul, %sub : tensor<4xf32>, tensor<3xf32>
}

// -----

// An infinity makes both NaN.
// NEVER: times-zero
// NEVER: minus-itself
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %c = arith.constant dense<0.0> : tensor<4xf32>
  %mul = arith.mulf %x, %c : tensor<4xf32>
  %sub = arith.subf %x, %x : tensor<4xf32>
  return %mul, %sub : tensor<4xf32>, tensor<4xf32>
}

// -----

// Integers have no infinities.
// FP: strict
// FIRES: times-zero
// FIRES: minus-itself
func.func @main(%x: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %c = arith.constant dense<0> : tensor<4xi32>
  %mul = arith.muli %x, %c : tensor<4xi32>
  %xor = arith.xori %x, %x : tensor<4xi32>
  return %mul, %xor : tensor<4xi32>, tensor<4xi32>
}

// -----

// FP: fast
// NEVER: times-zero
// NEVER: idempotent-op
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %c = arith.constant dense<3.0> : tensor<4xf32>
  %mul = arith.mulf %x, %c : tensor<4xf32>
  %add = arith.addf %x, %x : tensor<4xf32>
  return %mul, %add : tensor<4xf32>, tensor<4xf32>
}

// -----

// FP: strict
// USES: idempotent-op
// USES: negate-twice
// HAS: return %x
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %max = arith.maximumf %x, %x : tensor<4xf32>
  %neg = arith.negf %max : tensor<4xf32>
  %neg2 = arith.negf %neg : tensor<4xf32>
  return %neg2 : tensor<4xf32>
}

// -----

// FP: strict
// USES: magnitude-ignores-sign
// LACKS: negf
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %neg = arith.negf %x : tensor<4xf32>
  %abs = math.absf %neg : tensor<4xf32>
  return %abs : tensor<4xf32>
}

// -----

// FP: strict
// USES: add-negated
// USES: subtract-negated
// USES: negations-cancel
// LACKS: negf
func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>)
    -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %neg = arith.negf %y : tensor<4xf32>
  %add = arith.addf %x, %neg : tensor<4xf32>
  %sub = arith.subf %x, %neg : tensor<4xf32>
  %neg2 = arith.negf %x : tensor<4xf32>
  %mul = arith.mulf %neg2, %neg : tensor<4xf32>
  return %add, %sub, %mul : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// -----

// FIRES: zero-minus
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<0.0> : tensor<4xf32>
  %sub = arith.subf %c, %x : tensor<4xf32>
  return %sub : tensor<4xf32>
}

// -----

// The sign of a zero would change.
// FP: strict
// NEVER: zero-minus
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<0.0> : tensor<4xf32>
  %sub = arith.subf %c, %x : tensor<4xf32>
  return %sub : tensor<4xf32>
}

// -----

// NEVER: zero-minus
// NEVER: square-as-product
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %c = arith.constant dense<1.0> : tensor<4xf32>
  %sub = arith.subf %c, %x : tensor<4xf32>
  %c2 = arith.constant dense<3.0> : tensor<4xf32>
  %pow = math.powf %x, %c2 : tensor<4xf32>
  return %sub, %pow : tensor<4xf32>, tensor<4xf32>
}

// -----

// USES: square-as-product
// HAS: arith.mulf
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<2.0> : tensor<4xf32>
  %pow = math.powf %x, %c : tensor<4xf32>
  return %pow : tensor<4xf32>
}

// -----

// FP: strict
// USES: select-either
// HAS: return %x
func.func @main(%x: tensor<4xf32>, %mask: tensor<4xi1>) -> tensor<4xf32> {
  %chosen = arith.select %mask, %x, %x : tensor<4xi1>, tensor<4xf32>
  return %chosen : tensor<4xf32>
}

// -----

// FP: strict
// USES: select-on-true
// NEVER: select-on-false
// HAS: return %x
func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<1.0> : tensor<4xf32>
  %c2 = arith.constant dense<2.0> : tensor<4xf32>
  %mask = arith.cmpf olt, %c, %c2 : tensor<4xf32>
  %chosen = arith.select %mask, %x, %y : tensor<4xi1>, tensor<4xf32>
  return %chosen : tensor<4xf32>
}

// -----

// FP: strict
// USES: select-on-false
// NEVER: select-on-true
// HAS: return %y
func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<1.0> : tensor<4xf32>
  %c2 = arith.constant dense<2.0> : tensor<4xf32>
  %mask = arith.cmpf ogt, %c, %c2 : tensor<4xf32>
  %chosen = arith.select %mask, %x, %y : tensor<4xi1>, tensor<4xf32>
  return %chosen : tensor<4xf32>
}

// -----

// FP: strict
// USES: narrow-widened
// HAS: return %x
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %cast = arith.extf %x : tensor<4xf32> to tensor<4xf64>
  %cast2 = arith.truncf %cast : tensor<4xf64> to tensor<4xf32>
  return %cast2 : tensor<4xf32>
}

// -----

// Narrowing first loses bits, and so does narrowing further.
// NEVER: narrow-widened
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf16>) {
  %cast = arith.truncf %x : tensor<4xf32> to tensor<4xf16>
  %cast2 = arith.extf %cast : tensor<4xf16> to tensor<4xf32>
  %cast3 = arith.extf %x : tensor<4xf32> to tensor<4xf64>
  %cast4 = arith.truncf %cast3 : tensor<4xf64> to tensor<4xf16>
  return %cast2, %cast4 : tensor<4xf32>, tensor<4xf16>
}

// -----

// Without its zero points, a quantized product can multiply bytes as they are.
// HAS: linalg.matmul
// LACKS: quantized
func.func @main(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %zero = arith.constant 0 : i32
  %y = linalg.quantized_matmul ins(%a, %b, %zero, %zero : tensor<?x?xi8>, tensor<?x?xi8>, i32, i32)
      outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}
