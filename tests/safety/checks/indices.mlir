func.func @extract(%x: tensor<?x4xf32>, %i: index, %j: index) -> f32 {
  %y = tensor.extract %x[%i, %j] : tensor<?x4xf32>
  return %y : f32
}

// -----

func.func @insert(%x: tensor<?x4xf32>, %value: f32, %i: index, %j: index) -> tensor<?x4xf32> {
  %y = tensor.insert %value into %x[%i, %j] : tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// -----

func.func @dim(%x: tensor<?x3xf32>, %axis: index) -> index {
  %y = tensor.dim %x, %axis : tensor<?x3xf32>
  return %y : index
}

// -----

// An index that is computed in each lane.
func.func @lookup(%x: tensor<?xf32>, %first: index, %step: index) -> tensor<3xf32> {
  %y = tensor.generate {
  ^bb0(%i: index):
    %offset = arith.muli %i, %step : index
    %at = arith.addi %first, %offset : index
    %value = tensor.extract %x[%at] : tensor<?xf32>
    tensor.yield %value : f32
  } : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// Rows of an embedding.
func.func @rows(%x: tensor<?x20xf32>, %a: index, %b: index) -> tensor<2x20xf32> {
  %places = tensor.from_elements %a, %b : tensor<2xindex>
  %y = tensor.generate {
  ^bb0(%i: index, %j: index):
    %at = tensor.extract %places[%i] : tensor<2xindex>
    %value = tensor.extract %x[%at, %j] : tensor<?x20xf32>
    tensor.yield %value : f32
  } : tensor<2x20xf32>
  return %y : tensor<2x20xf32>
}

// -----

func.func @scatter(%x: tensor<?x3xf32>, %rows: tensor<2x1x3xf32>, %a: i64, %b: i64) -> tensor<?x3xf32> {
  %places = tensor.from_elements %a, %b : tensor<2x1xi64>
  %y = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
    ins(%rows, %places : tensor<2x1x3xf32>, tensor<2x1xi64>) outs(%x : tensor<?x3xf32>) {
  ^bb0(%update: f32, %old: f32):
    tm_tensor.yield %update : f32
  } -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

// -----

// The least integer over -1 wraps.
func.func @divide(%a: i64, %b: i64) -> (i64, i64, tensor<5xi64>, tensor<5xi64>, tensor<5xi64>) {
  %x = tensor.splat %a : tensor<5xi64>
  %y = tensor.from_elements %b, %b, %b, %b, %b : tensor<5xi64>
  %quotient = arith.divsi %a, %b : i64
  %rest = arith.remsi %a, %b : i64
  %floor = arith.floordivsi %x, %y : tensor<5xi64>
  %ceiling = arith.ceildivsi %x, %y : tensor<5xi64>
  %unsigned = arith.remui %x, %y : tensor<5xi64>
  return %quotient, %rest, %floor, %ceiling, %unsigned : i64, i64, tensor<5xi64>, tensor<5xi64>, tensor<5xi64>
}

// -----

func.func @affine(%a: index, %b: index) -> (index, index, index) {
  %floor = affine.apply affine_map<(a)[b] -> (a floordiv b)>(%a)[%b]
  %ceiling = affine.apply affine_map<(a)[b] -> (a ceildiv b)>(%a)[%b]
  %rest = affine.apply affine_map<(a)[b] -> (a mod b)>(%a)[%b]
  return %floor, %ceiling, %rest : index, index, index
}

// -----

// The counter must not wrap around to run again.
func.func @loop(%x: tensor<?xf32>, %start: index, %end: index, %step: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = scf.for %i = %start to %end step %step iter_args(%so_far = %zero) -> f32 {
    %value = tensor.extract %x[%i] : tensor<?xf32>
    %next = arith.addf %so_far, %value : f32
    scf.yield %next : f32
  }
  return %sum : f32
}
