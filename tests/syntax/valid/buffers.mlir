func.func @switch(%flag: i32, %x: f32, %c: i1) -> f32 {
  cf.switch %flag : i32, [
    default: ^bb1(%x : f32),
    -42: ^bb2,
    43: ^bb3(%x, %flag : f32, i32)
  ]
^bb1(%a: f32):
  cf.cond_br %c weights([60, 40]), ^bb2, ^bb3(%a, %flag : f32, i32)
^bb2:
  cf.switch %flag : i32, [default: ^bb1(%x : f32)]
^bb3(%b: f32, %n: i32):
  return %b : f32
}

#window = affine_set<(i, j)[n] : (i - 2 >= 0, -i + n - 1 >= 0, j == 0)>
func.func @affine(%m: memref<8x8xf32>, %n: index, %x: f32) -> (f32, f32) {
  %r:2 = affine.parallel (%i, %j) = (0, max(1, symbol(%n))) to (min(8, symbol(%n), 7), 8) step (1, 2)
      reduce ("addf", "maximumf") -> (f32, f32) {
    affine.if #window(%i, %j)[%n] {
      affine.store %x, %m[%i, %j] : memref<8x8xf32>
    }
    %y = affine.if affine_set<(i) : (i <= 3, i * 2 >= 1)>(%i) -> f32 {
      affine.yield %x : f32
    } else {
      affine.prefetch %m[%i, %j + 1], read, locality<3>, data : memref<8x8xf32>
      %z = affine.load %m[%i, %j] : memref<8x8xf32>
      affine.yield %z : f32
    }
    affine.yield %y, %y : f32, f32
  }
  return %r#0, %r#1 : f32, f32
}

func.func @memory(%m: memref<4x?xf32>, %line: memref<?xf32>, %i: index, %x: f32) {
  %t = memref.transpose %m (i, j) -> (j, i) : memref<4x?xf32> to memref<?x4xf32, strided<[1, ?]>>
  %a = memref.realloc %line(%i) {alignment = 8 : i64} : memref<?xf32> to memref<?xf32>
  %b = memref.realloc %a : memref<?xf32> to memref<4xf32>
  %old = memref.atomic_rmw maximumf %x, %b[%i] : (f32, memref<4xf32>) -> f32
  %y = memref.alloca_scope -> (f32) {
    memref.alloca_scope.return %x : f32
  }
  memref.alloca_scope {
  }
  return
}

func.func @bufferization(%t: tensor<?xf32>, %n: index) {
  %a = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32>
  %b = bufferization.to_buffer %t read_only : tensor<?xf32> to memref<?xf32>
  %c = bufferization.to_tensor %a : memref<?xf32> to tensor<?xf32>
  %d = bufferization.to_tensor %b restrict writable : memref<?xf32> to tensor<?xf32>
  %e = bufferization.clone %a : memref<?xf32> to memref<?xf32>
  %f = bufferization.alloc_tensor(%n) : tensor<?xf32>
  %g = bufferization.alloc_tensor() copy(%t) : tensor<?xf32>
  %h = bufferization.materialize_in_destination %t in %f : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  bufferization.materialize_in_destination %t in restrict writable %e : (tensor<?xf32>, memref<?xf32>) -> ()
  bufferization.dealloc_tensor %g : tensor<?xf32>
  return
}

func.func @scalable(%v: vector<[8]xf32>) {
  %part = vector.scalable.extract %v[4] : vector<4xf32> from vector<[8]xf32>
  %whole = vector.scalable.insert %part, %v[0] : vector<4xf32> into vector<[8]xf32>
  return
}
