//! Guards from outside the crate.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use linsat::{FpMode, Matched, Options, Questions, Result, Rules};

use crate::parse;

const RECIPROCAL: &str =
    "(rule reciprocal :fp strict (divf ?x ?c) (mulf ?x (divf 1 ?c)) :if (is-exact ?c))";

fn reciprocal(is_exact: fn(f64) -> bool) -> Result<Rules> {
    let rules = Rules::none().with_guard("is-exact", move |[c]| c.splat().is_some_and(is_exact))?;
    rules.with_text("my.rules", RECIPROCAL)
}

#[test]
fn a_guard_decides_where_its_rule_fires_and_the_explorer_names_it() -> Result<()> {
    let options = Options::new().fp(FpMode::Strict).rules(reciprocal(|c| c == 4.0)?);
    for (divisor, fires) in [("4.0", true), ("3.0", false)] {
        let program = parse(&format!(
            "func.func @f(%x: f32) -> f32 {{
               %c = arith.constant {divisor} : f32
               %y = arith.divf %x, %c : f32
               return %y : f32 }}"
        ));
        assert_eq!(program.optimize(&options)?.1.rules_applied.contains_key("reciprocal"), fires);
        let why = program.explore(&options, &Questions::new().why_not("reciprocal"))?.to_string();
        assert!(fires || why.contains("(is-exact ?c)"), "{why}");
    }
    Ok(())
}

#[test]
fn the_checker_tells_a_sound_guard_from_a_lax_one() -> Result<()> {
    assert_eq!(reciprocal(|c| [0.5, 2.0, 4.0].contains(&c))?.check(0, 30)[0].failure, None);
    let lax = reciprocal(|_| true)?.check(0, 100).remove(0);
    assert!(lax.failure.is_some_and(|failure| failure.contains("expected")));
    Ok(())
}

fn describe(it: Matched<'_>) -> String {
    let facts = [
        it.element_type().map(|element| element.to_string()),
        it.shape().map(|shape| format!("{shape:?}")),
        it.is_constant().then(|| "constant".to_owned()),
        it.splat().map(|value| value.to_string()),
        it.op().map(str::to_owned),
        it.axes().map(|axes| format!("axes {axes:?}")),
        it.source_axes().map(|axes| format!("from {axes:?}")),
        it.padding().map(|padding| format!("pad {padding:?}")),
        it.einsum(),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_guard_sees_tensors_and_attributes() -> Result<()> {
    let program = parse(
        "func.func @f(%x: tensor<?x3xf32>, %w: tensor<4x3xf32>, %y: tensor<?x5xf32>, %z: tensor<5xf32>)
             -> tensor<5xf32> {
           %half = arith.constant 0.5 : f32
           %room = tensor.empty() : tensor<3x4xf32>
           %t = linalg.transpose ins(%w : tensor<4x3xf32>) outs(%room : tensor<3x4xf32>) permutation = [1, 0]
           %p = tensor.pad %t low[0, 1] high[0, 0] { ^bb0(%i: index, %j: index): tensor.yield %half : f32 }
             : tensor<3x4xf32> to tensor<3x5xf32>
           %m = linalg.matmul ins(%x, %p : tensor<?x3xf32>, tensor<3x5xf32>) outs(%y : tensor<?x5xf32>) -> tensor<?x5xf32>
           %r = linalg.reduce { arith.maximumf } ins(%m : tensor<?x5xf32>) outs(%z : tensor<5xf32>) dimensions = [0]
           return %r : tensor<5xf32> }",
    );
    let seen = Arc::new(Mutex::new(BTreeSet::new()));
    let log = seen.clone();
    let rules = Rules::none().with_guard("look", move |all: [Matched<'_>; 6]| {
        log.lock().unwrap().insert(all.map(describe));
        false
    })?;
    let rule =
        "(rule look :fp strict (reduce ?r (contract ?c ?x (pad ?p (view ?v ?w) ?border) ?y) ?z) ?z
                  :if (look ?r (swapped ?c) ?x ?p ?v ?border))";
    program.optimize(&Options::new().rules(rules.with_text("my.rules", rule)?))?;
    let expected = [
        "arith.maximumf axes [0]",
        "cb,ac->ab",
        "f32 [None, Some(3)]",
        "pad [[Some(0), Some(0)], [Some(1), Some(0)]]",
        "[Some(3), Some(4)] from [1, 0]",
        "f32 [] constant 0.5",
    ];
    assert_eq!(*seen.lock().unwrap(), [expected.map(str::to_owned)].into());
    Ok(())
}

#[test]
fn mistakes_show_as_the_rules_load() -> Result<()> {
    let rules = reciprocal(|_| true)?.only(&["reciprocal"])?;
    let rule = |guard| {
        rules.with_text("b.rules", &format!("(rule b :fp strict (negf ?x) ?x :if {guard})"))
    };
    let errors = [
        (rules.with_guard("is-exact", |[]| true), "already a primitive"),
        (rules.with_guard("is-zero", |[]| true), "already a primitive"),
        (rules.with_guard("two words", |[]| true), "needs a name like"),
        (rule("(is-exact ?x ?x)"), "takes 1 argument(s)"),
        (rule("(is-exact ?y)"), "does not bind `?y`"),
        (rule("(is-exact (is-zero ?x))"), "gives a guard, not a tensor"),
    ];
    for (result, cause) in errors {
        assert!(result.expect_err(cause).message().contains(cause), "{cause}");
    }
    Ok(())
}
