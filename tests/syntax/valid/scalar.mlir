func.func @arith(%x: f32, %n: i32, %i: index, %c: i1, %v: vector<4xf32>) {
  arith.addf %x, %x : f32
  arith.subf %x, %x : f32
  arith.mulf %x, %x : f32
  arith.divf %x, %x : f32
  arith.remf %x, %x : f32
  arith.maximumf %x, %x : f32
  arith.minimumf %x, %x : f32
  arith.maxnumf %x, %x : f32
  arith.minnumf %x, %x : f32
  arith.addi %n, %n : i32
  arith.subi %n, %n : i32
  arith.muli %n, %n : i32
  arith.shli %n, %n : i32
  arith.divsi %n, %n : i32
  arith.divui %n, %n : i32
  arith.shrsi %n, %n : i32
  arith.shrui %n, %n : i32
  arith.remsi %n, %n : i32
  arith.remui %n, %n : i32
  arith.ceildivsi %n, %n : i32
  arith.ceildivui %n, %n : i32
  arith.floordivsi %n, %n : i32
  arith.maxsi %n, %n : i32
  arith.maxui %n, %n : i32
  arith.minsi %n, %n : i32
  arith.minui %n, %n : i32
  arith.andi %n, %n : i32
  arith.ori %n, %n : i32
  arith.xori %n, %n : i32
  arith.mulsi_extended %n, %n : i32
  arith.mului_extended %n, %n : i32
  arith.negf %x fastmath<fast> : f32
  arith.addf %v, %v fastmath<ninf, nnan> {test.note} : vector<4xf32>
  arith.muli %n, %n overflow<nuw, nsw> : i32
  arith.divsi %n, %n exact : i32
  %sum, %carry = arith.addui_extended %n, %n : i32, i1
  arith.cmpi uge, %i, %i : index
  %mask = arith.cmpf une, %v, %v : vector<4xf32>
  arith.select %mask, %v, %v : vector<4xi1>, vector<4xf32>
  arith.select %c, %v, %v : vector<4xf32>
  arith.extf %x : f32 to f64
  arith.truncf %x toward_zero : f32 to f16
  arith.trunci %n overflow<nsw> : i32 to i8
  arith.extsi %n : i32 to i64
  arith.extui %n : i32 to i64
  arith.sitofp %n : i32 to f32
  arith.uitofp %n : i32 to f32
  arith.bitcast %n : i32 to f32
  arith.fptosi %x : f32 to i32
  arith.fptoui %x : f32 to i32
  arith.index_cast %n : i32 to index
  arith.index_castui %n : i32 to index
  return
}

func.func @math(%x: f32, %n: i32) {
  math.absf %x : f32
  math.ceil %x : f32
  math.floor %x : f32
  math.round %x : f32
  math.roundeven %x : f32
  math.trunc %x : f32
  math.sqrt %x : f32
  math.rsqrt %x : f32
  math.cbrt %x : f32
  math.exp %x : f32
  math.exp2 %x : f32
  math.expm1 %x : f32
  math.log %x : f32
  math.log2 %x : f32
  math.log10 %x : f32
  math.log1p %x : f32
  math.erf %x : f32
  math.erfc %x : f32
  math.sin %x : f32
  math.cos %x : f32
  math.tan %x : f32
  math.asin %x : f32
  math.acos %x : f32
  math.atan %x : f32
  math.sinh %x : f32
  math.cosh %x : f32
  math.tanh %x : f32
  math.asinh %x : f32
  math.acosh %x : f32
  math.atanh %x : f32
  math.sincos %x : f32
  math.isnan %x : f32
  math.isinf %x : f32
  math.isfinite %x : f32
  math.isnormal %x : f32
  math.atan2 %x, %x : f32
  math.copysign %x, %x : f32
  math.powf %x, %x : f32
  math.absi %n : i32
  math.ctlz %n : i32
  math.cttz %n : i32
  math.ctpop %n : i32
  math.fma %x, %x, %x fastmath<contract> : f32
  math.clampf %x to [%x, %x] : f32
  math.fpowi %x, %n : f32, i32
  math.ipowi %n, %n : i32
  return
}
