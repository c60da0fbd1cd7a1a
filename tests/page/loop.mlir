// A block inside another, each with an e-graph of its own.
func.func @loop(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = math.absf %x : tensor<?xf32>
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> tensor<?xf32> {
    %once = arith.negf %sum : tensor<?xf32>
    %twice = arith.negf %once : tensor<?xf32>
    %next = arith.addf %twice, %x : tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %end : tensor<?xf32>
}
