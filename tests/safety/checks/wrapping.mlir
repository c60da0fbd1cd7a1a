// Arithmetic that looks like that on sizes, but wraps. Each case also has a way to fail.
func.func @comparison(%x: tensor<?xf32>, %k: index) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %size = arith.andi %k, %c1 : index
  %most = arith.minsi %k, %size : index
  %rest = arith.subi %most, %c1 : index
  %shrank = arith.cmpi slt, %rest, %most : index
  cf.assert %shrank, "wrapped"
  %y = tensor.extract_slice %x[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @rounded_up(%x: tensor<?xf32>, %k: index, %other: index) -> (index, tensor<?xf32>) {
  %c2 = arith.constant 2 : index
  %half = arith.ceildivsi %k, %c2 : index
  %c0 = arith.constant 0 : index
  %sign = arith.minsi %half, %c2 : index
  %size = arith.maxsi %sign, %c0 : index
  %y = tensor.extract_slice %x[%other] [%size] [1] : tensor<?xf32> to tensor<?xf32>
  return %half, %y : index, tensor<?xf32>
}

// -----

func.func @greater_as_a_size(%x: tensor<?xf32>, %k: index) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %next = arith.addi %k, %c1 : index
  %greater = arith.maxsi %next, %k : index
  %size = arith.subi %greater, %k : index
  %y = tensor.extract_slice %x[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
  %is_other = arith.cmpi ne, %k, %c1 : index
  cf.assert %is_other, "one"
  return %y : tensor<?xf32>
}

// -----

func.func @hash_of_a_size(%x: tensor<?xf32>, %divisor: index) -> (i1, index, index) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %n2 = arith.muli %n, %n : index
  %n4 = arith.muli %n2, %n2 : index
  %n8 = arith.muli %n4, %n4 : index
  %n16 = arith.muli %n8, %n8 : index
  %n17 = arith.muli %n16, %n : index
  %factor = arith.constant 903515245 : index
  %hash = arith.muli %n17, %factor : index
  %is_positive = arith.cmpi sge, %hash, %c0 : index
  %buckets = arith.constant 1000 : index
  %bucket = arith.remui %hash, %buckets : index
  %quotient = arith.divui %n, %divisor : index
  return %is_positive, %bucket, %quotient : i1, index, index
}

// -----

// The offset looks as if it were past `%x`, and so in the padding.
func.func @offset_in_a_pad(%x: tensor<4xf32>, %k: index) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %value = arith.constant 7.0 : f32
  %clamped = arith.maxsi %k, %c0 : index
  %twice = arith.muli %clamped, %c2 : index
  %offset = arith.addi %twice, %c4 : index
  %padded = tensor.pad %x low[0] high[4] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<4xf32> to tensor<8xf32>
  %y = tensor.extract_slice %padded[%offset] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// An empty buffer takes no memory, however long its other axis is.
func.func @size_of_an_empty_buffer(%x: tensor<?xf32>, %length: index) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %buffer = memref.alloc(%length) : memref<0x?xf32>
  %empty = bufferization.to_tensor %buffer restrict : memref<0x?xf32> to tensor<0x?xf32>
  %n = tensor.dim %empty, %c1 : tensor<0x?xf32>
  %twice = arith.muli %n, %c2 : index
  %size = arith.addi %twice, %c2 : index
  %part = tensor.extract_slice %x[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
  %y = tensor.extract_slice %part[0] [2] [1] : tensor<?xf32> to tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @stride_of_zero(%x: tensor<4xf32>, %part: tensor<2xf32>, %stride: index) -> tensor<4xf32> {
  %y = tensor.insert_slice %part into %x[0] [2] [%stride] : tensor<2xf32> into tensor<4xf32>
  return %y : tensor<4xf32>
}
