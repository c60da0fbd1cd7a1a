// Each part is read by itself and must fail. The comment in it points at the place of the error,
// and gives part of the message.

func.func @f(%x: f32 -> f32
//                   ^ expected `,` or `)`, found `->`
// -----
func.func @f() {
  return
//      ^ expected an op or `}`, found the end of the file
// -----
func.func @f(%x: float) {}
//               ^ expected a type, found `float`
// -----
func.func main()
//        ^ expected a symbol such as `@main`, found `main`
// -----
   “quoted”
// ^ expected an op, found `“`
// -----
   def main():
// ^ expected an op, found `def`
// -----
   func.func @f() {}
// ^ `func.func` has an empty body
// -----
   func.func private @f()
   func.func private @f()
// ^ `@f` is defined twice
// -----
module attributes [] {}
//                ^ expected `{`, found `[`
// -----
   ""() : () -> ()
// ^ an op cannot be called ""
// -----
"t.op"() : () f32
//            ^ expected `->`, found `f32`
// -----
func.func @f() -> f32 {
  return %z : f32
//       ^ `%z` is not defined at this point
}
// -----
%x = "t.op"() : () -> f32
func.func @f() -> f32 {
  return %x : f32
//       ^ `%x` is not defined at this point
}
// -----
func.func @f(%x: f32, %x: f32) { return }
//                    ^ `%x` is defined twice
// -----
func.func @f(%x: f32) {
  return %x#1 : f32
//       ^ `%x` has no result #1
}
// -----
func.func @f(%x: f32, %n: i32) {
  %y = arith.addf %x, %n : f32
//                    ^ `%n` has type `i32`, but is used as `f32`
}
// -----
func.func @f(%t: tensor<4xf32>, %n: i32) {
  %y = tensor.extract %t[%n] : tensor<4xf32>
//                       ^ `%n` has type `i32`, but is used as `index`
}
// -----
func.func @f(%x: f32) {
  return %x, %x : f32
//                ^ expected a type for each of 2 operands, found 1
}
// -----
func.func @f(%x: f32) {
  %y = tensor.extract %x[] : f32
//^ the types of `tensor.extract` do not follow
}
// -----
func.func @f(%t: tensor<1xf32>) {
  tensor.concat dim(0) %t : (tensor<1xf32>) -> ()
//                          ^ expected one result type, found 0
}
// -----
   %a, %b = arith.constant 1 : i32
// ^ `arith.constant` has 1 results, but 2 are named
// -----
%a:0 = "t.op"() : () -> ()
//   ^ expected a positive number of results
// -----
func.func @f(%n: i32) {
  arith.cmpi less, %n, %n : i32
//           ^ expected one of `eq`, `ne`
}
// -----
func.func @f() {
  cf.br ^nowhere
//      ^ `^nowhere` is not a block of this region
}
// -----
func.func @f() {
  ^a: return
  ^a: return
//^ `^a` is defined twice
}
// -----
cf.br ^a
//    ^ a branch must be inside a region
// -----
func.func @f(%x: f32) {
  ^a: return
//^ expected an op, since the block's arguments are already declared
}
// -----
#a = #b
//   ^ `#b` is not defined
// -----
   !a = f32
   !a = f32
// ^ `!a` is defined twice
// -----
   "t.op"() : () -> () loc(#nowhere)
// ^ `#nowhere` is not defined
// -----
#a = "open
//   ^ this string has no closing quote on its line
// -----
#a = "\q"
//   ^ this string has an unknown escape
// -----
#a = #t.b<[1>
//       ^ this `<` is never closed
// -----
#a = {b = 1, b = 2}
//           ^ attribute `b` is given twice
// -----
#a = [1, ]
//       ^ expected an attribute, found `]`
// -----
#a = 256 : i8
//   ^ `256` is not a valid `i8`
// -----
#a = -1 : ui8
//   ^ `-1` is not a valid `ui8`
// -----
#a = 1 : f32
//   ^ a float needs a decimal point
// -----
#a = 1.0 : tensor<f32>
//   ^ is written `dense<...>`
// -----
arith.constant [1]
//             ^ expected a number or `dense<...>`, with its type
// -----
#a = dense<1> : tensor<?xi8>
//   ^ expected a tensor or vector of static shape
// -----
#a = dense<[[1, 2], [3]]> : tensor<2x2xi8>
//                  ^ this list has 1 elements, but its type needs 2
// -----
#a = dense<[1]> : tensor<4000000000000xi8>
//         ^ this list has 1 elements
// -----
#a = dense<"0x010"> : tensor<2xi8>
//   ^ expected pairs of hex digits
// -----
#a = dense<"0x010203"> : tensor<2xi8>
//   ^ this constant has 3 bytes, but its type needs 2
// -----
#a = dense<[1, 2]> : vector<[2]xi8>
//   ^ a scalable constant must repeat one value
// -----
{-# dialect_resources: {builtin: {w: "12"}} #-}
//                                   ^ a resource must be hex digits after `0x`
// -----
{-# dialect_resources: {builtin: {w: "0x", w: "0x"}} #-}
//                                            ^ `w` is defined twice
// -----
!a = tensor<4>
//           ^ expected `x`, found `>`
// -----
!a = tensor<9223372036854775808xf32>
//          ^ expected a size below 2^63
// -----
!a = vector<?xf32>
//          ^ the sizes of a vector must be positive constants
// -----
!a = tensor<[4]xf32>
//          ^ only a vector can have a scalable size
// -----
!a = memref<4x4xf32, strided<[1]>>
//                   ^ expected 2 strides
// -----
#a = affine_map<(i, i) -> (i)>
//                  ^ `i` is declared twice
// -----
#a = affine_map<(i) -> (j)>
//                      ^ expected a dimension or symbol of this map, found `j`
// -----
#a = affine_map<(i) -> (i * i)>
//                        ^ a product of dimensions is not affine
// -----
#a = affine_map<(i) -> (8 mod i)>
//                        ^ a division by a dimension is not affine
// -----
affine.apply []()
//           ^ expected an affine map
// -----
affine.apply affine_map<(i) -> (i)>()
//           ^ this map takes 1 dimensions and 0 symbols
// -----
linalg.generic outs()
//             ^ expected a dictionary with `indexing_maps`
// -----
#a = 1
linalg.generic #a
//             ^ expected a dictionary
// -----
   linalg.map { math.exp } outs()
// ^ `linalg.map` needs an init
// -----
   scf.forall (%i, %j) in (4) {}
// ^ has 2 counters, but a list of 1 bounds or steps
// -----
func.func @f(%t: tensor<?xf32>) {
  tensor.expand_shape %t [[0, 1]] : tensor<?xf32> into tensor<?x?xf32>
//^ needs an `output_shape`
}
// -----
func.func @f(%x: i8, %t: tensor<f32>) {
  linalg.elemwise_unary ins(%x : i8) outs(%t : tensor<f32>) -> tensor<f32>
//^ converts its operands
}
// -----
func.func @f(%v: vector<4xf32>, %x: f32) {
  vector.extractelement %v[%x : f32] : vector<4xf32>
//^ needs an integer position
}
// -----
func.func @f(%v: vector<4xf32>) {
  vector.flat_transpose %v {rows = 2, columns = 3} : vector<4xf32> -> vector<4xf32>
//^ needs a vector of 2 * 3 lanes
}
// -----
#a = sparse<[[2]], [1]> : tensor<2xi8>
//           ^ this position is outside the constant
