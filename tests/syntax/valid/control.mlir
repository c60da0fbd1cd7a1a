func.func @scf(%i: index, %n: i32, %c: i1, %x: f32, %t: tensor<4xf32>) {
  %total = scf.for %j = %i to %i step %i iter_args(%sum = %x) -> (f32) {
    %next = func.call @twice(%sum) : (f32) -> f32
    scf.yield %next : f32
  } {test.note}
  scf.for unsigned %j = %n to %n step %n : i32 {
  }
  scf.if %c {
  }
  %picked = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %total : f32
  }
  %last = scf.while (%a = %x) : (f32) -> f32 {
    scf.condition(%c) %a : f32
  } do {
  ^bb0(%b: f32):
    scf.yield %b : f32
  }
  %filled = scf.forall (%j) in (4) shared_outs(%out = %t) -> (tensor<4xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %out[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  scf.forall (%j, %k) = (1, %i) to (%i, 8) step (2, 1) {
  }
  scf.parallel (%j) = (%i) to (%i) step (%i) {
  }
  %sums:2 = scf.parallel (%j) = (%i) to (%i) step (%i) init (%x, %n) -> (f32, i32) {
    scf.reduce(%x, %n : f32, i32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }, {
    ^bb0(%a: i32, %b: i32):
      scf.reduce.return %b : i32
    }
  }
  %inner = scf.execute_region -> f32 {
    scf.yield %x : f32
  }
  %case = scf.index_switch %i -> f32
  case 2 {
    scf.yield %x : f32
  }
  default {
    scf.yield %inner : f32
  }
  return
}

func.func private @twice(f32) -> f32

func.func @affine(%i: index, %m: memref<8xf32>, %x: f32) {
  affine.apply affine_map<(d0)[s0] -> (d0 * 4 + s0)>(%i)[%i]
  affine.min affine_map<(d0) -> (d0, 4)>(%i)
  affine.max affine_map<()[s0] -> (s0, 0)>()[%i]
  %total = affine.for %j = 0 to %i step 2 iter_args(%sum = %x) -> (f32) {
    %y = affine.load %m[%j + symbol(%i)] : memref<8xf32>
    affine.store %y, %m[%j floordiv 2] : memref<8xf32>
    affine.yield %y : f32
  }
  affine.for %j = max affine_map<(d0) -> (d0, 0)>(%i) to 8 {
  }
  affine.parallel (%j, %k) = (0, 0) to (2, symbol(%i)) step (1, 2) {
    %v = affine.vector_load %m[%j] : memref<8xf32>, vector<2xf32>
    affine.vector_store %v, %m[%k] : memref<8xf32>, vector<2xf32>
  }
  return
}
