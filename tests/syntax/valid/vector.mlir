!v = vector<4xf32>
!w = vector<4x4xf32>
!mask = vector<4xi1>
!m = memref<4x4xf32>
#dot = {
  indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
  iterator_types = ["reduction"]
}

func.func @memory(%m: !m, %t: tensor<4x4xf32>, %i: index, %x: f32) {
  %at = vector.step : vector<4xindex>
  %on = vector.create_mask %i : !mask
  %v = vector.load %m[%i, %i] {alignment = 16} : !m, !v
  vector.store %v, %m[%i, %i] : !m, !v
  vector.maskedload %m[%i, %i], %on, %v : !m, !mask, !v into !v
  vector.expandload %m[%i, %i], %on, %v : !m, !mask, !v into !v
  vector.maskedstore %m[%i, %i], %on, %v : !m, !mask, !v
  vector.compressstore %m[%i, %i], %on, %v : !m, !mask, !v
  vector.gather %m[%i, %i] [%at], %on, %v : !m, vector<4xindex>, !mask, !v into !v
  vector.scatter %m[%i, %i] [%at], %on, %v : !m, vector<4xindex>, !mask, !v
  vector.transfer_read %m[%i, %i], %x : !m, !v
  vector.transfer_read %t[%i, %i], %x, %on
    {permutation_map = affine_map<(i, j) -> (i)>, in_bounds = [true]} : tensor<4x4xf32>, !v
  vector.transfer_write %v, %m[%i, %i], %on : !v, !m
  %written = vector.transfer_write %v, %t[%i, %i] : !v, tensor<4x4xf32>
  vector.type_cast %m : !m to memref<!w>
  return
}

func.func @lanes(%v: !v, %w: !w, %i: index, %x: f32) {
  vector.broadcast %x : f32 to !w
  vector.bitcast %v : !v to vector<8xi16>
  vector.shape_cast %w : !w to vector<16xf32>
  vector.extract %w[%i, 1] : f32 from !w
  vector.insert %v, %w [2] : !v into !w
  %half = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]}
    : !v to vector<2xf32>
  vector.insert_strided_slice %half, %v {offsets = [2], strides = [1]} : vector<2xf32> into !v
  vector.shuffle %v, %half [5, 0, -1] : !v, vector<2xf32>
  vector.transpose %w, [1, 0] : !w to !w
  vector.interleave %v, %v : !v -> vector<8xf32>
  %even, %odd = vector.deinterleave %v : !v -> vector<2xf32>
  %lane:2 = vector.to_elements %odd : vector<2xf32>
  vector.from_elements %lane#1, %lane#0 : vector<2xf32>
  vector.vscale
  return
}

func.func @arithmetic(%v: !v, %w: !w, %x: f32) {
  vector.fma %v, %v, %v : !v
  vector.reduction <add>, %v, %x fastmath<reassoc> : !v into f32
  vector.multi_reduction <maximumf>, %w, %v [0] : !w to !v
  vector.scan <mul>, %w, %v {inclusive = true, reduction_dim = 0} : !w, !v
  vector.contract #dot %v, %v, %x : !v, !v into f32
  vector.outerproduct %v, %v, %w {kind = #vector.kind<minnumf>} : !v, !v
  vector.outerproduct %v, %x : !v, f32
  %on = vector.constant_mask [3] : !mask
  %sum = vector.mask %on { vector.reduction <add>, %v : !v into f32 } : !mask -> f32
  vector.print %sum : f32 punctuation <comma>
  vector.print str "done\n"
  vector.print
  return
}
