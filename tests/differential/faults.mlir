// tensor-bitcast: it was not understood, and so could not be compiled.
func.func @main(%x: tensor<?x3xi32>) -> tensor<?x3xf32> {
  %y = tensor.bitcast %x : tensor<?x3xi32> to tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}
// INPUT: 2x3 1065353216 -1073741824 7
// -----
// two-results-on-tensors: such ops could be compiled only on scalars and vectors.
func.func @main(%x: tensor<?xi8>, %y: tensor<?xi8>, %angle: tensor<2xf32>)
    -> (tensor<?xi8>, tensor<?xi8>, tensor<?xi1>, tensor<2xf32>, tensor<2xf32>) {
  %low, %high = arith.mulsi_extended %x, %y : tensor<?xi8>
  %sum, %carry = arith.addui_extended %low, %y : tensor<?xi8>, tensor<?xi1>
  %sin, %cos = math.sincos %angle : tensor<2xf32>
  return %high, %sum, %carry, %sin, %cos
    : tensor<?xi8>, tensor<?xi8>, tensor<?xi1>, tensor<2xf32>, tensor<2xf32>
}
// INPUT: 3 100 -100 3
// INPUT: 3 -128 77 -1
// INPUT: 2 0.0 -0.0
// -----
// pad-that-can-fail: it could not be compiled. Its body must not run where the source lies.
func.func @main(%x: tensor<?x2xindex>, %low: index) -> tensor<?x3xindex> {
  %c100 = arith.constant 100 : index
  %y = tensor.pad %x low[%low, 0] high[1, 1] {
  ^bb0(%i: index, %j: index):
    %row = arith.subi %i, %low : index
    %distance = arith.ori %row, %j : index
    %q = arith.divsi %c100, %distance : index
    tensor.yield %q : index
  } : tensor<?x2xindex> to tensor<?x3xindex>
  return %y : tensor<?x3xindex>
}
// INPUT: 2x2 5 6 7 8
// INPUT: - 2
// -----
// generate-with-a-branch: it could not be compiled.
func.func @main(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %y = tensor.generate %n {
  ^bb0(%i: index):
    %inside = arith.cmpi ult, %i, %size : index
    %item = scf.if %inside -> f32 {
      %read = tensor.extract %x[%i] : tensor<?xf32>
      scf.yield %read : f32
    } else {
      %one = arith.constant 1.0 : f32
      scf.yield %one : f32
    }
    tensor.yield %item : f32
  } : tensor<?xf32>
  return %y : tensor<?xf32>
}
// INPUT: 2 5.0 6.0
// INPUT: - 4
// -----
// poison-tensor: it could not be compiled, though nothing reads it.
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %poison = ub.poison : tensor<2xf32>
  %y = tensor.insert_slice %x into %poison[0] [2] [1] : tensor<2xf32> into tensor<2xf32>
  return %y : tensor<2xf32>
}
// -----
// empty-slice-at-the-end: the part of the slice that lies in `%a` had a static offset past its end.
// NODES: 400
func.func @main(%a: tensor<2x1x6xi1>, %b: tensor<?x1x6xi1>, %n: index, %room: tensor<2x?xi1>) -> tensor<2x?xi1> {
  %all = tensor.concat dim(0) %a, %b : (tensor<2x1x6xi1>, tensor<?x1x6xi1>) -> tensor<?x1x6xi1>
  %some = tensor.extract_slice %all[3, 0, 2] [%n, 1, 2] [1, 1, 3] : tensor<?x1x6xi1> to tensor<?x2xi1>
  %y = linalg.transpose ins(%some : tensor<?x2xi1>) outs(%room : tensor<2x?xi1>) permutation = [1, 0]
  return %y : tensor<2x?xi1>
}
// INPUT: 2x1x6 true false true false true true true true false false false true
// INPUT: 2x1x6 true false false true false true true true false true false true
// INPUT: - 1
// INPUT: 2x1 true false
// -----
// product-after-a-zero: the lanes without the zero overflowed, and zero times infinity is a NaN.
func.func @main(%x: tensor<512xf32>) -> tensor<f32> {
  %one = arith.constant dense<1.0> : tensor<f32>
  %y = linalg.reduce { arith.mulf } ins(%x : tensor<512xf32>) outs(%one : tensor<f32>) dimensions = [0]
  return %y : tensor<f32>
}
// INPUT: 512 0.0 1000.0 1000.0 1000.0
