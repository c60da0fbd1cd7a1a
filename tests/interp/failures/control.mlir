// Programs that stop, and programs that linsat cannot run.

func.func @main() {
  %false = arith.constant false
  // error: assertion failed: sequence too long
  cf.assert %false, "sequence too long"
  return
}

// -----

func.func @main() {
  %v = arith.constant dense<[1, 0]> : tensor<2xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      outs(%v : tensor<2xi32>) {
^bb0(%x: i32):
    // error: division by zero
    %q = arith.remui %x, %x : i32
    linalg.yield %q : i32
  } -> tensor<2xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  // error: division by zero
  %x = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%c0)[%c0]
  return
}

// -----

func.func @main() {
  %c1 = arith.constant 1 : index
  %zero = arith.subi %c1, %c1 : index
  // error: a loop has step 0
  scf.for %i = %zero to %c1 step %zero {
  }
  return
}

// -----

func.func @main() {
  // error: nest over 4096 deep
  call @main() : () -> ()
  return
}

// -----

// Recursion through the body of a structured op takes the most stack.
func.func @main() {
  %v = arith.constant dense<[1]> : tensor<1xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      outs(%v : tensor<1xi32>) {
^bb0(%x: i32):
    // error: nest over 4096 deep
    func.call @main() : () -> ()
    linalg.yield %x : i32
  } -> tensor<1xi32>
  return
}

// -----

func.func private @external()
func.func @main() {
  // error: `@external` has no body
  call @external() : () -> ()
  return
}

// -----

func.func @main() {
  // error: cannot interpret `some.op`
  "some.op"() : () -> ()
  return
}

// -----

func.func @main() {
  // error: cannot interpret values of type vector<2xf80>
  %v = arith.constant dense<1.0> : vector<2xf80>
  return
}

// -----

func.func @main() {
  %v = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  // error: has the negative size -2
  %r = tensor.expand_shape %v [[0, 1]] output_shape [-2, 2] : tensor<4xi32> into tensor<2x2xi32>
  return
}

// -----

func.func @main() {
  // error: has 33 axes, over the limit of 32
  %e = tensor.empty() : tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>
  return
}
