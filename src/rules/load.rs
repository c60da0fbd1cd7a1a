//! From a rule file to its rules: the version, the keywords and the members of each family.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::forms::{self, Form};
use super::guard::Guard;
use super::rule::{Rule, Written};
use super::sides;
use crate::{Error, Result};

/// The version of the notation. Raise it with any change that makes an older file mean otherwise.
const VERSION: u32 = 1;

/// Bounds the product of a rule's `:for` lists.
const MAX_MEMBERS: usize = 1 << 10;

/// Bounds the words and lists in the pattern, replacement and guards of each member of a family.
/// The largest built-in rule has under a tenth of this.
const MAX_FORMS: usize = 1 << 10;

/// Adds the rules of one file to `rules`. They may use the `custom` guards.
pub(crate) fn load(rules: &mut Vec<Rule>, custom: &[Guard], file: &str, text: &str) -> Result<()> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let group = Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file);
    let mut names: FxHashSet<_> = rules.iter().map(|rule| rule.name.clone()).collect();
    let mut add = |form: &Form<'_>| match form.call() {
        Some(("version", [number])) => check_version(number),
        Some(("rule", [name, rest @ ..])) => {
            let word = name.word().filter(|word| !word.starts_with([':', '?']));
            let word = word.ok_or_else(|| name.expected("the rule's name"))?;
            if !names.insert(word.into()) {
                return Err(name.error(format!("there is already a rule named `{word}`")));
            }
            let comment = forms::comment_above(text, form.position);
            let written = Written { group: group.into(), comment, ..Written::default() };
            let family = family(word.into(), written, rest, custom);
            rules.extend(family.map_err(|error| error.at(form.position))?);
            Ok(())
        }
        _ => Err(form.expected("`(rule NAME ...)` or `(version NUMBER)`")),
    };
    let loaded = forms::read(text).try_for_each(|form| add(&form?));
    loaded.map_err(|error| error.in_source(&file.into(), text.as_bytes()))
}

fn check_version(form: &Form<'_>) -> Result<()> {
    match form.word().and_then(|word| word.parse::<u32>().ok()) {
        Some(1..=VERSION) => Ok(()),
        Some(version @ 1..) => Err(form.error(format!(
            "the file needs version {version} of the rule notation, and this linsat reads up to \
             version {VERSION}"
        ))),
        _ => Err(form.expected("a version from 1 up")),
    }
}

/// The rule whose name `items` follow, once for each choice from its `:for` lists.
fn family(
    name: Arc<str>,
    mut written: Written,
    items: &[Form<'_>],
    custom: &[Guard],
) -> Result<Vec<Rule>> {
    let (mut fp, mut lists, mut terms, mut guards) = (None, Vec::new(), Vec::new(), Vec::new());
    let mut items = items.iter();
    while let Some(item) = items.next() {
        let mut value = || items.next().ok_or_else(|| item.error(format!("{item} needs a value")));
        match item.word() {
            Some(":fp") => {
                let mode = value()?;
                let parsed = mode.word().and_then(|word| word.parse().ok());
                fp = Some(parsed.ok_or_else(|| mode.expected("strict, relaxed or fast"))?);
            }
            Some(":if") => guards.push(value()?),
            Some(":for") => lists.push(choices(value()?)?),
            Some(":example") => {
                let example = value()?;
                let text = example.string().ok_or_else(|| example.expected("MLIR in quotes"))?;
                written.examples.push(text.into());
            }
            Some(key) if key.starts_with(':') => {
                return Err(item.expected(":fp, :for, :if or :example"));
            }
            _ => terms.push(item),
        }
    }
    let invalid = Error::invalid;
    let fp = fp.ok_or_else(|| invalid("a rule needs `:fp`, the strictest mode it holds in"))?;
    if terms.len() != 2 {
        return Err(invalid("a rule needs one pattern and one replacement"));
    } else if lists.iter().map(Vec::len).fold(1, usize::saturating_mul) > MAX_MEMBERS {
        let message = format!("the `:for` lists make more rules than the limit of {MAX_MEMBERS}");
        return Err(Error::invalid(message));
    }
    check_size(terms.iter().chain(&guards).map(|form| form.size()).sum::<usize>() + lists.len())?;
    written.parts = terms.iter().chain(&guards).map(|form| form.on_one_line()).collect();
    let member = |choice: Vec<&Choice<'_, '_>>| {
        let pairs = choice.into_iter().flatten().copied().collect_vec();
        check_size(pairs.iter().map(|(_, value)| value.size()).sum())?;
        let parts = terms.iter().chain(&guards).map(|form| form.substituted(&pairs)).collect_vec();
        check_size(parts.iter().map(Form::size).sum())?;
        let member = pairs.iter().map(|(variable, value)| format!("{variable} = {value}"));
        let written = Written { member: member.format(", ").to_string(), ..written.clone() };
        sides::rule(name.clone(), fp, written, [&parts[0], &parts[1]], &parts[2..], custom)
    };
    lists.iter().multi_cartesian_product().map(member).collect()
}

fn check_size(forms: usize) -> Result<()> {
    if forms <= MAX_FORMS {
        return Ok(());
    }
    Err(Error::invalid(format!("the rule has more words and lists than the limit of {MAX_FORMS}")))
}

/// What the variables of one `:for` list stand for in one member.
type Choice<'f, 'a> = Vec<(&'a str, &'f Form<'a>)>;

/// Reads `(?op addf addi)`, or `((?add ?mul) (addf mulf) (addi muli))`.
fn choices<'f, 'a>(list: &'f Form<'a>) -> Result<Vec<Choice<'f, 'a>>> {
    let read = || {
        let (head, values) = list.list()?.split_first().filter(|(_, rest)| !rest.is_empty())?;
        let choice = |value: &'f Form<'a>| match head.list() {
            None => Some(vec![(head.variable()?, value)]),
            Some(variables) => {
                let values = value.list().filter(|values| values.len() == variables.len())?;
                variables.iter().zip(values).map(|(name, v)| Some((name.variable()?, v))).collect()
            }
        };
        values.iter().map(choice).collect::<Option<Vec<Choice<'f, 'a>>>>()
    };
    read().ok_or_else(|| list.expected("`(?VARIABLE VALUE...)` or `((?A ?B) (A B)...)`"))
}

#[cfg(test)]
mod tests {
    use super::load;

    #[test]
    fn each_mistake_gets_its_line_and_cause() {
        let deep = "(".repeat(100);
        let many = format!("(rule a :fp strict {} (negf ?x) ?x)", ":for (?n 1 2) ".repeat(11));
        let wide =
            format!("(rule a :fp strict (negf ?x) ?x {})", ":if (is-constant ?x) ".repeat(400));
        // If one value could name another, this would double at each step.
        let steps = (0..60).map(|at| format!(":for (?v{at} (addf ?v{0} ?v{0})) ", at + 1));
        let chained = format!("(rule a :fp strict {} (negf ?x) ?v0)", steps.collect::<String>());
        let cases = [
            ("(rule a :fp strict (negf ?x) ?x", "parenthesis is never closed"),
            ("(rule a :example \"func", "string is never closed"),
            (")", "closes nothing"),
            (&deep, "deeper than the limit of 64"),
            ("rule", "expected `(rule NAME ...)`"),
            ("(rules a)", "expected `(rule NAME ...)`"),
            ("(version 2)", "needs version 2 of the rule notation"),
            ("(version new)", "a version from 1 up"),
            ("(rule :fp strict (negf ?x) ?x)", "the rule's name"),
            ("(rule a (negf ?x) ?x)", "needs `:fp`"),
            ("(rule a :fp loose (negf ?x) ?x)", "found `loose`"),
            ("(rule a :fp strict (negf ?x) ?x :when ?x)", "expected :fp, :for, :if or"),
            ("(rule a :fp strict (negf ?x) ?x :if)", ":if needs a value"),
            ("(rule a :fp strict (negf ?x) ?x :example f)", "MLIR in quotes"),
            ("(rule a :fp strict :for (addf) (negf ?x) ?x)", "(?VARIABLE VALUE...)"),
            ("(rule a :fp strict :for ((?f ?g) (exp)) (?f ?x) ?x)", "(?VARIABLE VALUE...)"),
            (&many, "more rules than the limit of 1024"),
            (&wide, "more words and lists than the limit of 1024"),
            (&chained, "does not bind `?v1`"),
            ("(version 2) (rule a [new \"syntax)", "needs version 2"),
            ("(rule a :fp strict (negf ?x))", "one pattern and one replacement"),
            ("(rule a :fp strict ?x (negf ?x))", "a term as the pattern"),
            ("(rule a :fp strict (negate ?x) ?x)", "found `negate`"),
            ("(rule a :fp strict (negf x) ?x)", "a term, a variable or a number"),
            ("(rule a :fp strict (addf ?x) ?x)", "wrong number of operands"),
            ("(rule a :fp strict (map addf ?x) ?x)", "wrong number of operands"),
            ("(rule a :fp strict (cmpf gt ?x ?x) ?x)", "followed by its predicate"),
            ("(rule a :fp strict (extf ?x) ?x)", "followed by its result type"),
            ("(rule a :fp strict (negf ?x) ?y)", "does not bind `?y`"),
            ("(rule a :fp strict (view ?v ?x) ?v)", "`?v` is a view attribute, not a tensor"),
            ("(rule a :fp strict (view (f ?v) ?x) ?x)", "a variable for a view attribute"),
            ("(rule a :fp strict (negf ?x) ?x :if (is-odd ?x))", "no primitive named `is-odd`"),
            ("(rule a :fp strict (negf ?x) ?x :if (is-constant))", "takes 1 argument(s)"),
            ("(rule a :fp strict (view ?v ?x) ?x :if (compose ?v ?v))", "not a guard"),
            ("(rule b :fp strict (negf ?x) ?x)", "already a rule named `b`"),
        ];
        for (rule, cause) in cases {
            let text = format!("(rule b :fp strict (absf (absf ?x)) (absf ?x)) ; (fine\n{rule}");
            let error = load(&mut Vec::new(), &[], "my.rules", &text).expect_err(rule).to_string();
            assert!(error.starts_with("my.rules:2:") && error.contains(cause), "{rule}: {error}");
        }
    }

    #[test]
    fn a_file_from_windows_loads_with_its_comments() {
        let text = "\u{feff}(version 1)\r\n;; A file.\r\n\r\n;; Twice\r\n;; is none.\r\n\
                    (rule a :fp strict\r\n (negf (negf ?x)) ?x)\r\n";
        let mut rules = Vec::new();
        load(&mut rules, &[], "dir/my.rules", text).unwrap();
        assert_eq!(rules[0].written.comment, "Twice is none.");
        assert_eq!(rules[0].written.group, "my");
    }
}
