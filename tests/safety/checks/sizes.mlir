func.func @slice(%x: tensor<?xf32>, %offset: index, %size: index, %stride: index) -> tensor<?xf32> {
  %y = tensor.extract_slice %x[%offset] [%size] [%stride] : tensor<?xf32> to tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

// A slice of a slice is one view, whose offset must not hide that the first is out of bounds.
func.func @slices(%x: tensor<?x3xf32>, %outer: index, %size: index, %inner: index) -> tensor<1x3xf32> {
  %part = tensor.extract_slice %x[%outer, 0] [%size, 3] [1, 1] : tensor<?x3xf32> to tensor<?x3xf32>
  %y = tensor.extract_slice %part[%inner, 0] [1, 3] [1, 1] : tensor<?x3xf32> to tensor<1x3xf32>
  return %y : tensor<1x3xf32>
}

// -----

func.func @insert_slice(%x: tensor<?xf32>, %part: tensor<3xf32>, %offset: index, %size: index, %stride: index)
    -> tensor<?xf32> {
  %some = tensor.cast %part : tensor<3xf32> to tensor<?xf32>
  %y = tensor.insert_slice %some into %x[%offset] [%size] [%stride] : tensor<?xf32> into tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @pad(%x: tensor<?x2xf32>, %value: f32, %low: index, %high: index) -> tensor<?x2xf32> {
  %y = tensor.pad %x low[%low, 0] high[%high, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %value : f32
  } : tensor<?x2xf32> to tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

// -----

func.func @pad_to_static(%x: tensor<?xf32>, %value: f32, %low: index) -> tensor<8xf32> {
  %y = tensor.pad %x low[%low] high[0] {
  ^bb0(%i: index):
    tensor.yield %value : f32
  } : tensor<?xf32> to tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @expand(%x: tensor<?xf32>, %rows: index, %columns: index) -> tensor<?x?xf32> {
  %y = tensor.expand_shape %x [[0, 1]] output_shape [%rows, %columns] : tensor<?xf32> into tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

func.func @cast(%x: tensor<?xf32>, %size: index) -> tensor<3xf32> {
  %part = tensor.extract_slice %x[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
  %y = tensor.cast %part : tensor<?xf32> to tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

!t = tensor<?x?xf32>
func.func @matmul(%x: !t, %m: index, %n: index, %k: index) -> !t {
  %a = tensor.extract_slice %x[0, 0] [%m, %k] [1, 1] : !t to !t
  %b = tensor.extract_slice %x[0, 0] [%n, %k] [1, 1] : !t to !t
  %y = linalg.matmul ins(%a, %b : !t, !t) outs(%a : !t) -> !t
  return %y : !t
}

// -----

!t = tensor<?xf32>
func.func @window(%x: !t, %image: index, %window: index, %places: index) -> !t {
  %a = tensor.extract_slice %x[0] [%image] [1] : !t to !t
  %w = tensor.extract_slice %x[0] [%window] [1] : !t to !t
  %init = tensor.extract_slice %x[0] [%places] [1] : !t to !t
  %y = linalg.conv_1d ins(%a, %w : !t, !t) outs(%init : !t) -> !t
  return %y : !t
}

// -----

func.func @pack(%x: tensor<?xf32>, %value: f32, %tiles: index, %tile: index) -> tensor<?x?xf32> {
  %most = arith.constant 9 : index
  %count = arith.minsi %tiles, %most : index
  %width = arith.minsi %tile, %most : index
  %init = tensor.empty(%count, %width) : tensor<?x?xf32>
  %y = linalg.pack %x padding_value(%value : f32) inner_dims_pos = [0] inner_tiles = [%width] into %init
    : tensor<?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

// The product of these sizes can wrap around to that of `%x`.
func.func @reshape(%x: tensor<?xf32>, %any: index, %columns: index) -> tensor<1x1xf32> {
  %c1 = arith.constant 1 : index
  %rows = arith.addi %any, %c1 : index
  %shape = tensor.from_elements %rows, %columns : tensor<2xindex>
  %table = tensor.reshape %x(%shape) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %y = tensor.extract_slice %table[%any, 0] [1, 1] [1, 1] : tensor<?x?xf32> to tensor<1x1xf32>
  return %y : tensor<1x1xf32>
}

// -----

// No allocation checks the sizes of splats, whose sum can wrap.
func.func @concat(%x: tensor<3xf32>, %value: f32, %n: index, %m: index) -> tensor<?xf32> {
  %a = tensor.splat %value[%n] : tensor<?xf32>
  %b = tensor.splat %value[%m] : tensor<?xf32>
  %y = tensor.concat dim(0) %a, %b, %x : (tensor<?xf32>, tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @collapse(%value: f32, %n: index, %m: index) -> tensor<?xf32> {
  %table = tensor.splat %value[%n, %m] : tensor<?x?xf32>
  %y = tensor.collapse_shape %table [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @materialize(%x: tensor<?xf32>, %size: index) -> tensor<?xf32> {
  %dest = tensor.extract_slice %x[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
  %y = bufferization.materialize_in_destination %x in %dest : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @unranked_size(%x: tensor<?xf32>, %size: index) -> tensor<3xf32> {
  %part = tensor.extract_slice %x[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
  %any = tensor.cast %part : tensor<?xf32> to tensor<*xf32>
  %y = tensor.cast %any : tensor<*xf32> to tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

func.func @unranked_rank(%x: tensor<?xf32>, %table: tensor<?x?xf32>, %rank: index) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %is_flat = arith.cmpi eq, %rank, %c1 : index
  %any = scf.if %is_flat -> tensor<*xf32> {
    %flat = tensor.cast %x : tensor<?xf32> to tensor<*xf32>
    scf.yield %flat : tensor<*xf32>
  } else {
    %square = tensor.cast %table : tensor<?x?xf32> to tensor<*xf32>
    scf.yield %square : tensor<*xf32>
  }
  %y = tensor.cast %any : tensor<*xf32> to tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
