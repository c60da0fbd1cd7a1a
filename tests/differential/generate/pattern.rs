//! The shapes that programs are grown toward: the left sides of linsat's rules, and `motifs.txt`.

use std::fs;
use std::path::Path;

use itertools::Itertools;

/// An S-expression. A word has no operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pattern {
    pub(super) head: String,
    pub(super) operands: Vec<Pattern>,
}

impl Pattern {
    pub(super) fn of(text: &str) -> Self {
        Self::all(text).remove(0)
    }

    /// Every expression in `text`, less comments and strings.
    fn all(text: &str) -> Vec<Self> {
        let code = text.lines().filter_map(|line| line.split(';').next()).join(" ");
        let code = code.split('"').step_by(2).join(" ").replace('(', " ( ").replace(')', " ) ");
        let mut open = vec![Vec::new()];
        for word in code.split_whitespace() {
            let item = match word {
                "(" => {
                    open.push(Vec::new());
                    continue;
                }
                ")" => {
                    let mut operands: Vec<Self> = open.pop().unwrap();
                    Self { head: operands.remove(0).head, operands }
                }
                _ => Self { head: word.to_owned(), operands: Vec::new() },
            };
            open.last_mut().unwrap().push(item);
        }
        open.remove(0)
    }

    pub(super) fn is_variable(&self) -> bool {
        self.head.starts_with('?')
    }

    /// Its attribute's variable, if it has one, and its other operands.
    pub(super) fn split_attribute(&self) -> (Option<&str>, &[Self]) {
        const TERMS: [&str; 8] =
            ["map", "view", "reshape", "pad", "concat", "insert", "reduce", "contract"];
        match self.operands.split_first() {
            Some((first, rest)) if TERMS.contains(&&*self.head) || first.head.starts_with('#') => {
                (Some(&*first.head).filter(|name| *name != "_"), rest)
            }
            _ => (None, &self.operands),
        }
    }

    /// Puts `with` in the place of each `word`.
    pub(super) fn substitute(&mut self, word: &str, with: &Self) {
        match self.head == word {
            true => *self = with.clone(),
            false => self.operands.iter_mut().for_each(|operand| operand.substitute(word, with)),
        }
    }

    /// Changes each `word`, and keeps any operands that it has.
    fn replace(&mut self, word: &str, with: &str) {
        if self.head == word {
            with.clone_into(&mut self.head);
        }
        self.operands.iter_mut().for_each(|operand| operand.replace(word, with));
    }
}

/// Operand `at`, or `_` if there are not so many.
pub(super) fn operand(operands: &[Pattern], at: usize) -> Pattern {
    operands.get(at).cloned().unwrap_or_else(|| Pattern::of("_"))
}

/// A pattern, and the ranks that suit its result.
pub(super) struct Motif {
    pub(super) pattern: Pattern,
    pub(super) ranks: Vec<usize>,
}

pub(super) fn written_motifs() -> Vec<Motif> {
    let motif = |(ranks, pattern): (Pattern, Pattern)| {
        let ranks = ranks.head.bytes().map(|digit| usize::from(digit - b'0')).collect();
        Motif { pattern, ranks }
    };
    Pattern::all(include_str!("motifs.txt")).into_iter().tuples().map(motif).collect()
}

/// For each built-in rule, a motif for each member of its family.
pub(super) fn rule_motifs() -> Vec<Vec<Motif>> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("rules")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path()).sorted();
    let paths = paths.filter(|path| path.extension().is_some_and(|end| end == "rules"));
    let forms = paths.flat_map(|path| Pattern::all(&fs::read_to_string(path).unwrap()));
    forms.filter(|form| form.head == "rule").map(|rule| members(&rule.operands[1..])).collect()
}

fn members(rule: &[Pattern]) -> Vec<Motif> {
    let after = |keyword: &'static str| {
        rule.iter().tuple_windows().filter(move |(key, _)| key.head == keyword).map(|(_, it)| it)
    };
    let is_side =
        |(key, it): &(&Pattern, &Pattern)| ![key, it].iter().any(|p| p.head.contains(':'));
    let mut pattern = rule.iter().tuple_windows().find(is_side).unwrap().1.clone();
    for guard in after(":if") {
        let leaf = match &*guard.head {
            "is-zero" => "0",
            "is-one" => "1",
            "equals" => "2",
            "is-constant" => "weight",
            "is-splat" | "magnifies" | "has-normal-reciprocal" | "is-neutral-for" => "splat",
            _ => continue,
        };
        let tensors = guard.operands.iter().filter(|it| it.is_variable() && it.head != "?f");
        tensors.for_each(|variable| pattern.replace(&variable.head, leaf));
    }
    let mut patterns = vec![pattern];
    for family in after(":for") {
        let member = |(mut pattern, word): (Pattern, &Pattern)| {
            pattern.replace(&family.head, &word.head);
            pattern
        };
        patterns = patterns.into_iter().cartesian_product(&family.operands).map(member).collect();
    }
    patterns.into_iter().map(|pattern| Motif { pattern, ranks: vec![1, 2, 2, 2, 3, 3] }).collect()
}
