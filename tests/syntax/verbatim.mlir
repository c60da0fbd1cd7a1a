// Ops in custom syntax that linsat does not know, among ops that it does.
#same = affine_map<(d0) -> (d0)>
!pair = tensor<2xf32>
#file = loc("model.py":3:4)

func.func @before(%x: f32) -> f32 {
  return %x : f32 loc(#call)
}

func.func @unknown(%x: !pair) -> !pair attributes {test.map = #same, test.text = "} #same"} {
  %w = arith.constant dense_resource<weights> : !pair
  %y = tosa.add %x, %w : (!pair, !pair) -> !pair loc(#call) // A stray } in a comment.
  return %y : !pair
} func.func private @after(!pair)

ml_program.global private mutable @state : !pair
ml_program.global private mutable @other : !pair

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}

#call = loc(callsite("forward"(#file) at #file))

{-#
  dialect_resources: {
    builtin: {
      unused: "0x0400000000000000",
      weights: "0x040000000000803F00000040"
    }
  }
#-}
