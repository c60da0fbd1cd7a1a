// A matmul whose sizes fill no tile.
func.func @f(%a: tensor<37x50xf32>, %b: tensor<50x45xf32>, %c: tensor<37x45xf32>) -> tensor<37x45xf32> {
  %d = linalg.matmul ins(%a, %b : tensor<37x50xf32>, tensor<50x45xf32>) outs(%c : tensor<37x45xf32>) -> tensor<37x45xf32>
  return %d : tensor<37x45xf32>
}
// -----
func.func @f(%x: tensor<1x5x12x11xf32>, %w: tensor<18x5x3x3xf32>, %y: tensor<1x18x10x9xf32>) -> tensor<1x18x10x9xf32> {
  %z = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x5x12x11xf32>, tensor<18x5x3x3xf32>)
    outs(%y : tensor<1x18x10x9xf32>) -> tensor<1x18x10x9xf32>
  return %z : tensor<1x18x10x9xf32>
}
// -----
func.func @f(%x: tensor<7x150xf32>) -> tensor<7x150xf32> {
  %empty = tensor.empty() : tensor<7x150xf32>
  %y = linalg.softmax dimension(1) ins(%x : tensor<7x150xf32>) outs(%empty : tensor<7x150xf32>) -> tensor<7x150xf32>
  return %y : tensor<7x150xf32>
}
// -----
// y = x * x + y in a masked loop, after which y[0] is the sum of x.
// SVE: yes
func.func @f(%x: memref<75xf32>, %y: memref<75xf32>) -> memref<75xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = arith.constant 75 : index
  %zeros = arith.constant dense<0.0> : vector<[4]xf32>
  %vscale = vector.vscale
  %step = arith.muli %vscale, %c4 : index
  %sums = scf.for %i = %c0 to %n step %step iter_args(%sum = %zeros) -> vector<[4]xf32> {
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : vector<[4]xi1>
    %a = vector.maskedload %x[%i], %mask, %zeros : memref<75xf32>, vector<[4]xi1>, vector<[4]xf32> into vector<[4]xf32>
    %b = vector.maskedload %y[%i], %mask, %zeros : memref<75xf32>, vector<[4]xi1>, vector<[4]xf32> into vector<[4]xf32>
    %c = vector.fma %a, %a, %b : vector<[4]xf32>
    vector.maskedstore %y[%i], %mask, %c : memref<75xf32>, vector<[4]xi1>, vector<[4]xf32>
    %next = arith.addf %sum, %a : vector<[4]xf32>
    scf.yield %next : vector<[4]xf32>
  }
  %total = vector.reduction <add>, %sums : vector<[4]xf32> into f32
  memref.store %total, %y[%c0] : memref<75xf32>
  return %y : memref<75xf32>
}
// -----
// A transpose whose blocks are two vectors wide.
func.func @f(%x: tensor<24x40xf32>) -> tensor<40x24xf32> {
  %init = tensor.empty() : tensor<40x24xf32>
  %y = linalg.transpose ins(%x : tensor<24x40xf32>) outs(%init : tensor<40x24xf32>) permutation = [1, 0]
  %z = math.fma %y, %y, %y : tensor<40x24xf32>
  return %z : tensor<40x24xf32>
}
