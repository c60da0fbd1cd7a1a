// Calls, each kind of control flow, a pack and an unpack, and an op that linsat does not know.
!matrix = tensor<4x4xf32>

func.func private @layer(%x: !matrix, %w: !matrix) -> !matrix {
  %out = tensor.empty() : !matrix
  %product = linalg.matmul ins(%x, %w : !matrix, !matrix) outs(%out : !matrix) -> !matrix loc("model.py":7:3)
  return %product : !matrix
}

func.func @traced(%x: !matrix) -> !matrix {
  %one = arith.constant dense<1.0> : !matrix
  %before = arith.mulf %x, %one : !matrix
  %seen = "my.trace"(%before) : (!matrix) -> !matrix
  %after = arith.mulf %seen, %one : !matrix
  return %after : !matrix
}

func.func @main(%x: !matrix, %w: !matrix, %deep: i1) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant dense<1.0> : !matrix
  %hidden = scf.for %i = %c0 to %c3 step %c1 iter_args(%state = %x) -> !matrix {
    %scaled = arith.mulf %state, %one : !matrix
    %next = scf.if %deep -> !matrix {
      %same = arith.mulf %w, %one : !matrix
      %y = func.call @layer(%scaled, %same) : (!matrix, !matrix) -> !matrix
      scf.yield %y : !matrix
    } else {
      scf.yield %scaled : !matrix
    }
    scf.yield %next : !matrix
  }
  %tiles_out = tensor.empty() : tensor<2x2x2x2xf32>
  %tiles = linalg.pack %hidden inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %tiles_out : !matrix -> tensor<2x2x2x2xf32>
  %negated = arith.negf %tiles : tensor<2x2x2x2xf32>
  %plain_out = tensor.empty() : !matrix
  %plain = linalg.unpack %negated inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %plain_out : tensor<2x2x2x2xf32> -> !matrix
  %rows = scf.forall (%i) in (4) shared_outs(%shared = %x) -> !matrix {
    %ones = arith.constant dense<1.0> : tensor<4xf32>
    %row = tensor.extract_slice %plain[%i, 0] [1, 4] [1, 1] : !matrix to tensor<4xf32>
    %same = arith.mulf %row, %ones : tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %same into %shared[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into !matrix
    }
  }
  return %rows : !matrix
}
