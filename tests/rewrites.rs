//! Runs the cases in `tests/rewrites/`, whose files mirror those of `rules/`.
//!
//! A case is one program, with comments that say what optimizing it must do:
//!
//! | comment | meaning |
//! | --- | --- |
//! | `// FP: strict` | The mode. By default, relaxed. |
//! | `// FORBID: op` | The op is forbidden. |
//! | `// USES: rule` | The rule is on the way from the input to the result. |
//! | `// FIRES: rule` | The rule adds an equality, whether or not that wins. |
//! | `// NEVER: rule` | The rule adds nothing: a near miss. |
//! | `// HAS: text` | The result holds this text, after that of the `HAS` before it. |
//! | `// LACKS: text` | The result does not hold this text. |
//!
//! Every result must also pass `mlir-opt-22` and compute what the input does, both interpreted and
//! compiled. `CASE=padding cargo test --test rewrites` runs one file.

mod support;

use linsat::{Options, Program, Rules, StopReason};
use support::{Case, agree, cases, check_each, compiles_to, upstream_accepts};

/// Every dynamic size of the inputs.
const SIZE: usize = 5;

fn check(case: &Case) -> Result<(), String> {
    let (program, options) = (case.program(), Options::new().fp(case.fp()));
    let options = case.directives("FORBID").fold(options, Options::forbid);
    let (result, report) =
        program.optimize(&options.clone().explain(true)).map_err(|e| e.to_string())?;
    let text = result.to_string();
    let fail =
        |problem: String| Err(format!("{problem}\n{text}applied: {:?}", report.rules_applied));
    if report.stop_reason != StopReason::Saturated || !report.fallbacks.is_empty() {
        return fail(format!("{:?}, {:?}", report.stop_reason, report.fallbacks));
    }
    let expectations = [
        ("USES", &report.rules_used, true),
        ("FIRES", &report.rules_applied, true),
        ("NEVER", &report.rules_applied, false),
    ];
    for (key, rules, wanted) in expectations {
        if let Some(rule) = case.directives(key).find(|rule| rules.contains_key(*rule) != wanted) {
            return fail(format!("{key}: {rule}"));
        }
    }
    let mut rest = &text[..];
    for wanted in case.directives("HAS") {
        let Some((_, after)) = rest.split_once(wanted) else {
            return fail(format!("HAS: {wanted}"));
        };
        rest = after;
    }
    if let Some(unwanted) = case.directives("LACKS").find(|unwanted| text.contains(unwanted)) {
        return fail(format!("LACKS: {unwanted}"));
    }

    upstream_accepts(&text).or_else(&fail)?;
    let arguments = program.signature(&options).unwrap().sample(1, SIZE).unwrap();
    let expected = program.interpret(&arguments, &options).map_err(|e| e.to_string())?;
    let actual = text.parse::<Program>().and_then(|result| result.interpret(&arguments, &options));
    agree(&expected, &actual.map_err(|e| e.to_string())?, case.fp()).or_else(&fail)?;
    compiles_to(&expected, &program, &arguments, &options, case.fp()).or_else(&fail)
}

#[test]
fn each_case_is_rewritten_as_it_says() {
    check_each(&cases("rewrites"), check);
}

/// This also catches a misspelt name after `NEVER`, which would otherwise pass.
#[test]
fn the_cases_name_exactly_the_rules_that_exist() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.extension().is_some_and(|end| end == "rules"));
    let text: String = files.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let rules: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix("(rule ")?.split_whitespace().next())
        // The one rewrite that spans blocks, and so is in no file.
        .chain(["hoist-padding"])
        .collect();
    let cases = cases("rewrites");
    let named = |keys: &'static [&str]| -> Vec<_> {
        cases.iter().flat_map(|case| keys.iter().flat_map(|key| case.directives(key))).collect()
    };
    let unknown: Vec<_> =
        named(&["USES", "FIRES", "NEVER"]).into_iter().filter(|r| !rules.contains(r)).collect();
    assert!(unknown.is_empty(), "no such rules: {unknown:?}");
    if std::env::var_os("CASE").is_none() {
        let fired = named(&["USES", "FIRES"]);
        let untested: Vec<_> = rules.iter().filter(|rule| !fired.contains(rule)).collect();
        assert!(untested.is_empty(), "no case fires {untested:?}");
    }
}

#[test]
fn hoisting_is_turned_off_by_its_name_or_with_its_group() {
    let text = include_str!("rewrites/hoisting.mlir").split("// -----").next().unwrap();
    let hoists = |disabled: &str| {
        let options = Options::new().rules(Rules::built_in().without(&[disabled]).unwrap());
        let (_, report) = text.parse::<Program>().unwrap().optimize(&options).unwrap();
        report.rules_applied.contains_key("hoist-padding")
    };
    assert_eq!(["sums", "hoist-padding", "padding"].map(hoists), [true, false, false]);
}
