//! A library of rules: choosing, listing and checking them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::rules::{self, Guard, Matched, Rule};
use crate::saturate::HOIST_PADDING;
use crate::{Error, FpMode, Result, input};

/// Rewrite rules, for [`Options::rules`](crate::Options::rules). Cheap to clone.
///
/// `rules/README.md` in linsat's repository teaches the notation.
///
/// ```
/// use linsat::{Options, Rules};
///
/// let mine = "(rule my-sum :fp strict (addi (subi ?a ?b) ?b) ?a)";
/// let rules = Rules::built_in().with_text("mine.rules", mine)?.without(&["weights"])?;
/// assert!(rules.only(&["mine"])?.check(0, 20).iter().all(|check| check.failure.is_none()));
/// let options = Options::new().rules(rules);
/// # Ok::<(), linsat::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Rules {
    pub(super) list: Arc<[Rule]>,
    /// Whether to hoist padding out of loops: the one rewrite that no rule file can state.
    pub(super) hoists_padding: bool,
    guards: Arc<[Guard]>,
}

/// One rule as its file states it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RuleInfo<'a> {
    /// Unique in its library.
    pub name: &'a str,
    /// The name of its file, without the folder and the extension.
    pub group: &'a str,
    /// The strictest mode in which it holds.
    pub fp: FpMode,
    /// The comment just above it, or nothing.
    pub comment: &'a str,
}

/// What [`Rules::check`] found for one rule, or for one member of a `:for` family.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleCheck {
    /// The rule's name.
    pub name: String,
    /// What the `:for` variables stand for, as in `?op = addf`. Empty if there are none.
    pub member: String,
    /// On how many distinct terms the two sides agreed.
    pub trials: usize,
    /// A counterexample, as MLIR with its inputs and results, or why the rule could not be tested.
    pub failure: Option<String>,
}

impl Rules {
    /// The rules that ship with linsat.
    pub fn built_in() -> Self {
        Self { list: rules::built_in(), hoists_padding: true, ..Self::none() }
    }

    /// No rules.
    pub fn none() -> Self {
        Self { list: Arc::default(), hoists_padding: false, guards: Arc::default() }
    }

    /// These rules, and those of a file.
    ///
    /// # Errors
    /// If the file cannot be read, or as for [`with_text`](Self::with_text).
    pub fn with_file(&self, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        self.with_text(&path.display().to_string(), &input::read_text(path, "a rule file")?)
    }

    /// These rules, and those in `text`, as if it were read from a file called `name`.
    ///
    /// # Errors
    /// If a rule is malformed, or its name is taken. The error has the line and the cause.
    pub fn with_text(&self, name: &str, text: &str) -> Result<Self> {
        let mut list = self.list.to_vec();
        rules::load(&mut list, &self.guards, name, text)?;
        Ok(Self { list: list.into(), ..self.clone() })
    }

    /// These rules, with a guard that those added later can name after `:if`.
    ///
    /// `holds` is called from any thread, also by [`check`](Self::check), and must give the same
    /// answer for the same arguments. Its arguments may be tensors or attributes.
    ///
    /// ```
    /// use linsat::Rules;
    ///
    /// let rules = Rules::none()
    ///     .with_guard("is-power-of-two", |[c]| c.splat().is_some_and(|c| [0.5, 2.0, 4.0].contains(&c)))?
    ///     .with_text(
    ///         "mine.rules",
    ///         "(rule exact-reciprocal :fp strict
    ///            (divf ?x ?c) (mulf ?x (divf 1 ?c))
    ///            :if (is-power-of-two ?c))",
    ///     )?;
    /// assert_eq!(rules.check(0, 10)[0].failure, None);
    /// # Ok::<(), linsat::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the name is taken, or is not made of letters, digits, hyphens and underscores.
    pub fn with_guard<const N: usize>(
        &self,
        name: &str,
        holds: impl Fn([Matched<'_>; N]) -> bool + Send + Sync + 'static,
    ) -> Result<Self> {
        if name.is_empty() || !name.chars().all(|it| it.is_alphanumeric() || "-_".contains(it)) {
            return Err(Error::invalid(format!(
                "a guard needs a name like `is-wide`, not `{name}`"
            )));
        }
        if rules::is_primitive(name) || self.guards.iter().any(|guard| *guard.name == *name) {
            return Err(Error::invalid(format!("there is already a primitive named `{name}`")));
        }
        let guards = self.guards.iter().cloned().chain([Guard::new(name, holds)]).collect();
        Ok(Self { guards, ..self.clone() })
    }

    /// These rules, but for the rules and the groups with these names.
    ///
    /// # Errors
    /// If nothing has one of the names.
    pub fn without(&self, names: &[impl AsRef<str>]) -> Result<Self> {
        self.filter(names, false)
    }

    /// Just the rules and the groups with these names.
    ///
    /// # Errors
    /// If nothing has one of the names.
    pub fn only(&self, names: &[impl AsRef<str>]) -> Result<Self> {
        self.filter(names, true)
    }

    fn filter(&self, names: &[impl AsRef<str>], keep: bool) -> Result<Self> {
        let names = || names.iter().map(AsRef::as_ref);
        let is_called = |rule: &Rule, name: &str| *rule.name == *name || rule.written.group == name;
        let exists = |name| name == HOIST_PADDING || self.list.iter().any(|r| is_called(r, name));
        if let Some(name) = names().find(|&name| !exists(name)) {
            return Err(Error::invalid(format!("there is no rule or group named `{name}`")));
        }
        let kept = self.list.iter().filter(|r| names().any(|name| is_called(r, name)) == keep);
        let names_hoisting = names().any(|name| [HOIST_PADDING, "padding"].contains(&name));
        let hoists_padding = self.hoists_padding && names_hoisting == keep;
        Ok(Self { list: kept.cloned().collect(), hoists_padding, guards: self.guards.clone() })
    }

    /// Each rule, in the order in which they are applied. A `:for` family counts as one.
    pub fn iter(&self) -> impl Iterator<Item = RuleInfo<'_>> {
        self.list.chunk_by(|a, b| a.name == b.name).map(|family| {
            let Rule { name, fp, written, .. } = &family[0];
            RuleInfo { name, group: &written.group, fp: *fp, comment: &written.comment }
        })
    }

    /// The signature of each primitive that rules can call, as in `(compose view view) -> view`.
    pub fn primitives() -> impl Iterator<Item = String> {
        rules::signatures()
    }

    /// Tests each rule against the interpreter, on up to `trials` generated terms that it rewrites.
    ///
    /// What is found for a rule depends on `seed`, but neither on threads nor on the others here.
    pub fn check(&self, seed: u64, trials: usize) -> Vec<RuleCheck> {
        let check = |rule: &Rule| {
            let (trials, failure) = rules::check(rule, seed, trials);
            let (name, member) = (rule.name.to_string(), rule.written.member.clone());
            RuleCheck { name, member, trials, failure }
        };
        self.list.par_iter().with_max_len(1).map(check).collect()
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(|rule| rule.name)).finish()
    }
}
