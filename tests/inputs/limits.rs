//! Each limit of `docs/limits.md` that reading checks: the largest input that passes, and the next.

use linsat::{AnyCostModel, Compiled, Options, Program, Result, Rules};

use crate::{assert_refused, optimized, program};

#[track_caller]
fn assert_limit<T>(limit: usize, read: impl Fn(usize) -> Result<T>) {
    read(limit).unwrap_or_else(|error| panic!("{error}"));
    assert_refused(read(limit + 1), "limit");
}

fn taking(ty: &str) -> Result<Program> {
    format!("func.func @f(%x: {ty}) {{ return }}").parse()
}

#[test]
fn types() {
    assert_limit(32, |rank| taking(&format!("tensor<{}f32>", "2x".repeat(rank))));
    assert_limit(1 << 24, |lanes| taking(&format!("vector<{lanes}xi8>")));
    assert_limit((1 << 62) - 1, |size| taking(&format!("tensor<2x{size}xi8>")));
    assert_limit((1 << 62) - 1, |size| taking(&format!("memref<0x2x?x{size}xi8>")));
}

#[test]
fn nesting() {
    let nest = |open: &str, core: &str, close: &str, n| open.repeat(n) + core + &close.repeat(n);
    assert_limit(100, |n| nest("module {", "", "}", n).parse::<Program>());
    assert_limit(255, |n| {
        format!("#a = affine_map<(i) -> ({})>", nest("i + ", "i", "", n)).parse::<Program>()
    });
    assert_limit(63, |n| {
        Rules::none()
            .with_text("r", &format!("(rule a :fp fast {} ?x)", nest("(negf ", "?x", ")", n)))
    });
    assert_limit(63, |n| {
        AnyCostModel::from_formulas(
            "m",
            &format!("version 1\ndefault = {}", nest("(", "1", ")", n)),
        )
    });
}

#[test]
fn rule_families_and_cost_definitions() {
    assert_limit(1024, |n| {
        let values = "1 ".repeat(n);
        Rules::none().with_text("r", &format!("(rule a :fp fast :for (?n {values}) (negf ?x) ?n)"))
    });
    assert_limit(1024, |n| {
        let lines: String = (0..n).map(|at| format!("let x{at} = 1\n")).collect();
        AnyCostModel::from_formulas("m", &format!("version 1\n{lines}default = 1"))
    });
}

#[test]
fn a_constant_larger_than_memory_is_never_spelled_out() {
    let ty = "tensor<1000000x1000000xf32>";
    for constant in ["dense<1.5>", "sparse<[[0, 1]], [1.5]>", "dense_resource<w>"] {
        let body = format!("%c = arith.constant {constant} : {ty} %y = math.exp %c : {ty}");
        let text = format!("func.func @f() -> {ty} {{ {body} return %y : {ty} }}");
        assert!(optimized(&text).len() < 2000);
    }
}

#[test]
fn a_chain_of_slices_is_cut_before_the_sum_of_its_offsets_grows_long() {
    const SLICES: usize = 60;
    let slice = |at: usize| {
        format!(
            "%y{at} = tensor.extract_slice %x{at}[%start{at}] [%size{at}] [1] : !t to !t
             %x{} = math.tanh %y{at} : !t\n",
            at + 1
        )
    };
    let bounds: String =
        (0..SLICES).map(|at| format!(", %start{at}: index, %size{at}: index")).collect();
    let ops: String = (0..SLICES).map(slice).collect();
    let text = format!(
        "!t = tensor<?xf32> func.func @f(%x0: !t{bounds}) -> !t {{ {ops} return %x{SLICES} : !t }}"
    );
    let nests = optimized(&text).matches("linalg.generic").count();
    assert!((2..SLICES / 10).contains(&nests), "{nests}");
}

#[test]
fn static_sizes_that_wrap_fail_when_compiled_and_print_as_valid_types() {
    let table = "%n = arith.constant 1099511627776 : index
        %t = tensor.splat %x[%n, %n] : tensor<?x?xf32>
        %y = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>";
    let list = "%n = arith.constant 4611686018427387904 : index
        %t = tensor.splat %x[%n] : tensor<?xf32>
        %y = tensor.concat dim(0) %t, %t, %t, %t : (!t, !t, !t, !t) -> !t";
    for ops in [table, list] {
        let text =
            format!("!t = tensor<?xf32> func.func @f(%x: f32) -> !t {{ {ops} return %y : !t }}");
        program(&optimized(&text));
        let call = |compiled: Compiled| compiled.call(&compiled.signature().sample(0, 1)?);
        assert_refused(program(&text).compile(&Options::new()).and_then(call), "too large");
    }
}
