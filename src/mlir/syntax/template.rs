//! The notation for custom syntax: a list of values and a text, much like MLIR's `assemblyFormat`.
//!
//! ```text
//! scalar: element(dest), dest, indices*: index -> result: dest
//!  %scalar into %dest[%indices]&attrs : !dest
//! ```
//!
//! The list names the groups of operands and, after `->`, of results, in the order of the generic
//! form. A `*` marks a group of any size, and a `?` one of at most one. A type that the text does
//! not give follows from another: it is `index`, `i1`, the same as a named group's, or
//! `element(group)`, `bool(group)` or `tensors(group)` (those of its types that are tensors).
//!
//! The text is written as it stands and read token by token, except for:
//!
//! | | |
//! | --- | --- |
//! | `%group`, `!group` | the group's operands, and its types |
//! | `#name` | a property, in the [`Spelling`](super::Spelling) that it was declared with |
//! | `^` | the next successor |
//! | `&attrs` | a dictionary of all other attributes, if there are any |
//! | `&traits` | the same, where it is required and may be an alias |
//! | `&region`, `&regions` | one region, or any number |
//! | `&arrow` | `->` and the result types, if there are any |
//! | `&signature` | the types of all operands and results, as a function type |
//! | `{...}` | a part that is read if it comes next, and written if it has something to say |
//! | `{~...}` | a part that is read but never written |

use std::ops::Range;

use crate::ir::{ElementType, Type};
use crate::mlir::lexer;
use crate::mlir::parser::element_of;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arity {
    One,
    Optional,
    Any,
}

/// How the type of a group follows from that of the group at an index.
pub(super) enum Rule {
    Fixed(Type),
    Same(usize),
    Element(usize),
    Bool(usize),
    Tensors(usize),
}

impl Rule {
    /// The types that the rule gives, from those of each group.
    pub(super) fn apply(&self, types: &[Vec<Type>]) -> Option<Vec<Type>> {
        let is_tensor = |ty: &&Type| match ty {
            Type::Opaque(text) => text.starts_with("tensor<"),
            _ => ty.as_tensor().is_some(),
        };
        let ty = match *self {
            Self::Fixed(ref ty) => ty.clone(),
            Self::Same(group) => types[group].first()?.clone(),
            Self::Element(group) => element_of(types[group].first()?)?,
            Self::Bool(group) => match types[group].first()? {
                ty @ Type::Opaque(_) if element_of(ty).is_some() => return None,
                ty => ty.with_element(ElementType::BOOL),
            },
            Self::Tensors(group) => {
                return Some(types[group].iter().filter(is_tensor).cloned().collect());
            }
        };
        Some(vec![ty])
    }
}

/// Operands or results that play one part.
pub(super) struct Group {
    pub(super) name: &'static str,
    pub(super) arity: Arity,
    pub(super) rule: Option<Rule>,
}

pub(super) enum Item {
    /// Literal text, and its tokens.
    Text(&'static str, Vec<&'static str>),
    Operands(usize),
    Types(usize),
    Property(&'static str),
    Successor,
    Attributes,
    Traits,
    Region,
    Regions,
    Arrow,
    Signature,
    Optional(Vec<Item>),
    Obsolete(Vec<Item>),
}

pub(super) struct Template {
    /// Those of operands, then those of results.
    pub(super) groups: Vec<Group>,
    pub(super) operand_groups: usize,
    pub(super) items: Vec<Item>,
}

impl Template {
    /// Panics on a mistake in the notation, which any test that reads an op then shows.
    pub(super) fn compile(values: &'static str, mut text: &'static str) -> Self {
        let split = |list: &'static str| list.split(',').map(str::trim).filter(|s| !s.is_empty());
        let (operands, results) = values.split_once("->").unwrap_or((values, ""));
        let declarations = || split(operands).chain(split(results));
        let mut template = Self {
            groups: declarations().map(group).collect(),
            operand_groups: split(operands).count(),
            items: Vec::new(),
        };
        for (index, declaration) in declarations().enumerate() {
            let rule = declaration.split_once(": ").map(|(_, rule)| template.rule(rule));
            template.groups[index].rule = rule;
        }
        template.items = template.items(&mut text);
        template
    }

    pub(super) fn result_groups(&self) -> Range<usize> {
        self.operand_groups..self.groups.len()
    }

    pub(super) fn index_of(&self, name: &str) -> usize {
        let found = self.groups.iter().position(|group| group.name == name);
        found.unwrap_or_else(|| panic!("a template has no group called `{name}`"))
    }

    fn rule(&self, text: &str) -> Rule {
        match text.trim_end_matches(')').split_once('(') {
            Some(("element", group)) => Rule::Element(self.index_of(group)),
            Some(("bool", group)) => Rule::Bool(self.index_of(group)),
            Some(("tensors", group)) => Rule::Tensors(self.index_of(group)),
            _ if text == "index" => Rule::Fixed(Type::INDEX),
            _ if text == "i1" => Rule::Fixed(Type::BOOL),
            _ => Rule::Same(self.index_of(text)),
        }
    }

    /// Takes items from `text`, up to its end or through a `}`.
    fn items(&self, text: &mut &'static str) -> Vec<Item> {
        let mut items = Vec::new();
        loop {
            let special = text.find(['%', '!', '#', '^', '&', '{', '}']).unwrap_or(text.len());
            let literal = take(text, special);
            let tokens = lexer::tokens(literal.as_bytes(), 0).map(|token| &literal[token]);
            if !literal.is_empty() {
                items.push(Item::Text(literal, tokens.collect()));
            }
            let sigil = take(text, text.len().min(1));
            let mut name = || take(text, lexer::run_end(text.as_bytes(), 0, lexer::continues_word));
            items.push(match sigil {
                "%" => Item::Operands(self.index_of(name())),
                "!" => Item::Types(self.index_of(name())),
                "#" => Item::Property(name()),
                "&" => directive(name()),
                "^" => Item::Successor,
                "{" if text.starts_with('~') => {
                    take(text, 1);
                    Item::Obsolete(self.items(text))
                }
                "{" => Item::Optional(self.items(text)),
                _ => return items,
            });
        }
    }
}

fn take(text: &mut &'static str, length: usize) -> &'static str {
    let (head, rest) = text.split_at(length);
    *text = rest;
    head
}

fn group(declaration: &'static str) -> Group {
    let head = declaration.split_once(':').map_or(declaration, |(head, _)| head);
    let name = head.trim_end_matches(['*', '?']);
    let arity = match &head[name.len()..] {
        "*" => Arity::Any,
        "?" => Arity::Optional,
        _ => Arity::One,
    };
    Group { name, arity, rule: None }
}

fn directive(name: &str) -> Item {
    match name {
        "attrs" => Item::Attributes,
        "traits" => Item::Traits,
        "region" => Item::Region,
        "regions" => Item::Regions,
        "arrow" => Item::Arrow,
        "signature" => Item::Signature,
        _ => panic!("a template has the unknown directive `&{name}`"),
    }
}
