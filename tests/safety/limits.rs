//! Memory and threads that the system refuses.

use crate::shell::run;

#[test]
fn a_tensor_beyond_the_limit_on_memory_is_an_error() {
    run(r#"cat > argument.mlir <<'END'
        func.func @main(%x: f32) -> tensor<2000000000xf32> {
          %t = tensor.splat %x : tensor<2000000000xf32>
          return %t : tensor<2000000000xf32>
        }
END
        cat > constant.mlir <<'END'
        !t = tensor<50000x50000xf32>
        func.func @main() -> !t {
          %row = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
          %zero = arith.constant 0.0 : f32
          %long = tensor.pad %row low[0] high[49998] {
          ^bb0(%i: index):
            tensor.yield %zero : f32
          } : tensor<2xf32> to tensor<50000xf32>
          %e = tensor.empty() : !t
          %all = linalg.broadcast ins(%long : tensor<50000xf32>) outs(%e : !t) dimensions = [0]
          %y = math.exp %all : !t
          return %y : !t
        }
END
        export MALLOC_ARENA_MAX=1 RAYON_NUM_THREADS=2
        for program in argument.mlir constant.mlir; do
          fails "out of memory" limited -v 4000000 "$linsat" run $program --threads 2
          fails "out of memory" limited -v 4000000 "$linsat" run $program --interpret
        done
        limited -v 4000000 "$linsat" opt constant.mlir | grep -c 50000x50000"#);
}

#[test]
fn any_other_lack_of_memory_is_an_error() {
    // The program is held in memory once as text, and many times over as ops.
    run(r#"export MALLOC_ARENA_MAX=1 RAYON_NUM_THREADS=1
        { echo 'func.func @main(%x: f32) {'; seq -f '%%%.0f = arith.negf %%x : f32' 200000; echo 'return }'; } > long.mlir
        fails "out of memory" limited -d 20000 "$linsat" opt long.mlir -o out.mlir
        lists long.mlir p.mlir small.mlir"#);
}

#[test]
fn threads_that_cannot_start_are_an_error() {
    run(r#"export MALLOC_ARENA_MAX=1
        RAYON_NUM_THREADS=1000 fails "thread" limited -v 1000000 "$linsat" opt small.mlir
        RAYON_NUM_THREADS=2 fails "thread" limited -v 4000000 "$linsat" run small.mlir --threads 1000"#);
}
