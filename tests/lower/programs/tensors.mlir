// Tensors beside vectors and memrefs, and linalg on both.

func.func private @printMemrefF32(tensor<*xf32>)

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %pad = arith.constant -1.0 : f32
  %a = arith.constant dense<[[1., 2., 3.], [4., 5., 6.]]> : tensor<2x3xf32>
  %b = arith.constant dense<[[1., 0.5], [2., 0.], [-1., 3.]]> : tensor<3x2xf32>
  %empty = tensor.empty() : tensor<2x2xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %c = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x2xf32>) outs(%init : tensor<2x2xf32>) -> tensor<2x2xf32>
  %padded = vector.transfer_read %c[%c0, %c1], %pad : tensor<2x2xf32>, vector<3x2xf32>
  vector.print %padded : vector<3x2xf32>

  // The loop updates a copy: %c is read again below.
  %mask = vector.create_mask %c1 : vector<2xi1>
  %squared = affine.for %i = 0 to 2 iter_args(%t = %c) -> tensor<2x2xf32> {
    %row = vector.transfer_read %t[%i, %c0], %pad : tensor<2x2xf32>, vector<2xf32>
    %square = arith.mulf %row, %row : vector<2xf32>
    %next = vector.mask %mask {
      vector.transfer_write %square, %t[%i, %c0] : vector<2xf32>, tensor<2x2xf32>
    } : vector<2xi1> -> tensor<2x2xf32>
    affine.yield %next : tensor<2x2xf32>
  }
  %unranked = tensor.cast %squared : tensor<2x2xf32> to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  %corner = tensor.extract %c[%c1, %c0] : tensor<2x2xf32>
  vector.print %corner : f32

  %ma = bufferization.to_buffer %a : tensor<2x3xf32> to memref<2x3xf32>
  %mb = bufferization.to_buffer %b : tensor<3x2xf32> to memref<3x2xf32>
  %big = memref.alloc() : memref<3x4xf32>
  linalg.fill ins(%pad : f32) outs(%big : memref<3x4xf32>)
  %part = memref.subview %big[1, 1] [2, 2] [1, 2] : memref<3x4xf32> to memref<2x2xf32, strided<[4, 2], offset: 5>>
  linalg.matmul ins(%ma, %mb : memref<2x3xf32>, memref<3x2xf32>) outs(%part : memref<2x2xf32, strided<[4, 2], offset: 5>>)
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%big : memref<3x4xf32>) {
  ^bb0(%x: f32):
    %j = linalg.index 1 : index
    %n = arith.index_cast %j : index to i32
    %f = arith.sitofp %n : i32 to f32
    %y = arith.addf %x, %f : f32
    linalg.yield %y : f32
  }
  %back = bufferization.to_tensor %big restrict : memref<3x4xf32> to tensor<3x4xf32>
  %shown = tensor.cast %back : tensor<3x4xf32> to tensor<*xf32>
  call @printMemrefF32(%shown) : (tensor<*xf32>) -> ()

  %flags = arith.constant dense<[true, false, true]> : tensor<3xi1>
  %false = arith.constant false
  %flag = vector.transfer_read %flags[%c2], %false : tensor<3xi1>, vector<1xi1>
  vector.print %flag : vector<1xi1>
  return
}
