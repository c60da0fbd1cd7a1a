// Types, attributes, functions and unknown ops in generic syntax.
#shift = affine_map<(i, j)[n] -> (2 * i + j + 3, (i - n) floordiv 4, j mod 8 - 1, -i, i ceildiv n)>
#table = {rows = [#shift, 1, 2.5, "text"], "odd name" = unit}
#layout = strided<[?, 1], offset: ?>
!row = tensor<4xf32>
module @outer attributes {test.table = #table, test.symbol = @a::@b, test.type = !row} {
  func.func private @scalars(i1, i7, si8, ui16, i128, index, f16, bf16, f32, f64, f8E4M3FN, none)
  func.func private @shaped(tensor<f32>, tensor<0x?x4xi8>, tensor<*xf32>, tensor<2xcomplex<f32>>,
    tensor<4xf32, "encoded">, vector<f32>, vector<2x[4]xf32>, memref<*xf32>, memref<4xf32, 1>,
    memref<?x4xvector<2xf32>, #layout>, memref<4xf32, affine_map<(d0) -> (d0)>>,
    tuple<i32, !row>, (i32) -> (), !other.opaque<a, [b]>)
  func.func private @"with attributes"(f32 {test.a}, f32) -> (f32 {test.b = 1 : i8})
    attributes {no_inline, test.c = affine_set<(d0)[s0] : (d0 - s0 >= 0)>}

  func.func @calls(%x: f32 {test.a}, %z: tensor<2xcomplex<f32>>, %i: index) -> (f32, f32) {
    %y = call @"with attributes"(%x, %x) : (f32, f32) -> f32
    %f = constant @"with attributes" : (f32, f32) -> f32
    %e = tensor.extract %z[%i] : tensor<2xcomplex<f32>>
    %bits = builtin.unrealized_conversion_cast %y : f32 to i32
    %pair:2, %third = "test.unknown"(%y) <{p = array<i8: -1, 2>}> ({
    ^entry(%a: f32):
      "test.end"(%a, %x) : (f32, f32) -> ()
    }, {
    }, {
    ^empty:
    }) {text = "tab\t quote\" slash\\ é", raw = "\FF", flags = array<i1: true, false>,
        floats = array<f32: 1.000000e+00>, none = array<i64>, wide = 1 : i128, own = #other.own<{a}>}
      : (f32) -> (f32, f32, i1)
    return %pair#1, %pair#0 : f32, f32
  }

  func.func @branches(%c: i1, %x: f32) -> f32 {
    cf.assert %c, "must hold"
    cf.cond_br %c, ^exit(%x : f32), ^other
  ^other:
    %nothing = ub.poison : f32
    cf.br ^exit(%nothing : f32)
  ^exit(%result: f32):
    return %result : f32
  }

  module @inner {
    func.func private @nested()
  }
}
