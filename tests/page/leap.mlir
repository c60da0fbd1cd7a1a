// No order of rewrites is found for the last step from this to one plain matmul.
func.func @shared(%x: tensor<?x12x16xf32>, %w: tensor<16x20xf32>) -> tensor<?x12x20xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %batch = tensor.dim %x, %c0 : tensor<?x12x16xf32>
  %room = tensor.empty(%batch) : tensor<?x16x20xf32>
  %each = linalg.broadcast ins(%w : tensor<16x20xf32>) outs(%room : tensor<?x16x20xf32>) dimensions = [0]
  %out = tensor.empty(%batch) : tensor<?x12x20xf32>
  %init = linalg.fill ins(%zero : f32) outs(%out : tensor<?x12x20xf32>) -> tensor<?x12x20xf32>
  %y = linalg.generic {
    indexing_maps = [affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> (b, k, n)>,
                     affine_map<(b, m, n, k) -> (b, m, n)>],
    iterator_types = ["parallel", "parallel", "parallel", "reduction"]
  } ins(%x, %each : tensor<?x12x16xf32>, tensor<?x16x20xf32>) outs(%init : tensor<?x12x20xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<?x12x20xf32>
  return %y : tensor<?x12x20xf32>
}
