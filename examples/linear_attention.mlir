// Linear attention over 2,048 tokens, as it is usually written: (Q Kᵀ) V.
!tokens = tensor<2048x64xf32>
!scores = tensor<2048x2048xf32>

func.func @attend(%q: !tokens, %k: !tokens, %v: !tokens) -> !tokens {
  %room = tensor.empty() : tensor<64x2048xf32>
  %kt = linalg.transpose ins(%k : !tokens) outs(%room : tensor<64x2048xf32>) permutation = [1, 0]
  %no_scores = arith.constant dense<0.0> : !scores
  %scores = linalg.matmul ins(%q, %kt : !tokens, tensor<64x2048xf32>) outs(%no_scores : !scores) -> !scores
  %no_output = arith.constant dense<0.0> : !tokens
  %output = linalg.matmul ins(%scores, %v : !scores, !tokens) outs(%no_output : !tokens) -> !tokens
  return %output : !tokens
}
