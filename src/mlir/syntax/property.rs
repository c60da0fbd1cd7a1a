//! The properties of an op, and the short ways in which custom syntax writes them.

use itertools::Itertools;

use crate::Result;
use crate::ir::{Attribute, ElementType, Op, Scalar};
use crate::mlir::parser::Parser;
use crate::mlir::printer::Printer;

/// How a property is written where a template names it.
pub(crate) enum Spelling {
    /// As the attribute that it is.
    Plain,
    /// `@name`.
    Symbol,
    /// An integer without its type.
    Int(ElementType),
    /// `[1, 2]` for `array<i64: 1, 2>`.
    Ints,
    /// The same, for an array of another type.
    IntsOf(ElementType),
    /// `(i, j) -> (j, i)`, without `affine_map<...>` around it.
    Map,
    /// `[1, %n]`, whose operands join the named group.
    Mixed(&'static str),
    /// A keyword for a unit attribute.
    Flag(&'static str),
    /// One of some keywords, for the integer that is its place among them.
    Numbered(ElementType, Vec<&'static str>),
    /// `<add>` for `#vector.kind<add>`: the name of the attribute, and its keywords.
    Enum(&'static str, &'static [&'static str]),
    /// As `Enum`, for a set of keywords. MLIR joins them with the given separator.
    Set(&'static str, &'static [&'static str], &'static str),
    /// `["parallel"]` in the dictionary, for an array of the named dialect attribute.
    Strings(&'static str),
}

type DefaultValue = dyn Fn(&Op) -> Option<Attribute> + Send + Sync;

pub(super) struct Property {
    pub(super) name: &'static str,
    pub(super) spelling: Spelling,
    pub(super) default: Option<Box<DefaultValue>>,
}

impl Property {
    fn default_for(&self, op: &Op) -> Option<Attribute> {
        self.default.as_ref()?(op)
    }

    /// Whether `op` has a value for the property other than the default.
    pub(super) fn is_set(&self, op: &Op) -> bool {
        op.property(self.name).is_some_and(|value| Some(value) != self.default_for(op).as_ref())
    }

    /// Gives `op` the property from wherever it was written, or else the default.
    pub(super) fn complete(&self, op: &mut Op) {
        let in_dictionary = op.discardable.remove(self.name);
        let written = op.properties.remove(self.name).or(in_dictionary);
        let Some(mut value) = written.or_else(|| self.default_for(op)) else { return };
        if let (Spelling::Strings(name), Attribute::Array(items)) = (&self.spelling, &mut value) {
            for item in items {
                if let Attribute::String(text) = item {
                    *item = Attribute::dialect(name, text);
                }
            }
        }
        op.properties.insert(self.name.into(), value);
    }

    /// `value` as the dictionary of the custom syntax has it.
    pub(super) fn as_written(&self, value: &Attribute) -> Attribute {
        let (Spelling::Strings(own), Attribute::Array(items)) = (&self.spelling, value) else {
            return value.clone();
        };
        let as_string = |item: &Attribute| match item {
            Attribute::Dialect { name, body } if **name == **own => Attribute::String(body.clone()),
            other => other.clone(),
        };
        Attribute::Array(items.iter().map(as_string).collect())
    }
}

impl Spelling {
    /// Whether the property comes next, where it opens an optional part of a template.
    pub(super) fn is_next(&self, p: &Parser<'_>) -> bool {
        match self {
            Self::Flag(keyword) => p.sees(keyword),
            Self::Numbered(_, keywords) => keywords.iter().any(|keyword| p.sees(keyword)),
            _ => unreachable!("only a keyword can open an optional part"),
        }
    }

    /// Reads any spelling but `Mixed`, which needs the op's operands.
    pub(super) fn read(&self, p: &mut Parser<'_>) -> Result<Attribute> {
        Ok(match self {
            Self::Plain | Self::Strings(_) | Self::Mixed(_) => p.attribute()?,
            Self::Symbol => Attribute::Symbol(p.symbol()?.into()),
            Self::Int(element) => Attribute::Scalar(p.scalar(*element)?),
            Self::Ints => Attribute::ints(p.list("[", "]", Parser::integer)?),
            Self::IntsOf(element) => {
                let item = |p: &mut Parser<'_>| p.scalar(*element).map(Scalar::signed);
                Attribute::Ints(*element, p.list("[", "]", item)?)
            }
            Self::Map => Attribute::Map(p.affine_map()?),
            Self::Flag(keyword) => p.expect(keyword).map(|()| Attribute::Unit)?,
            Self::Numbered(element, keywords) => {
                Attribute::Scalar(Scalar::int(*element, p.keyword(keywords)? as i64))
            }
            // Before MLIR 15 such a keyword was a string.
            Self::Enum(name, _) if p.peek() == b'"' => Attribute::dialect(name, &p.string()?),
            Self::Enum(name, keywords) => {
                p.eat(&format!("#{name}"));
                p.expect("<")?;
                let keyword = keywords[p.keyword(keywords)?];
                p.expect(">")?;
                Attribute::dialect(name, keyword)
            }
            Self::Set(name, keywords, separator) => {
                p.expect("<")?;
                let members = p.separated(|p| p.keyword(keywords))?;
                p.expect(">")?;
                let mut members = members.into_iter().sorted().dedup().map(|at| keywords[at]);
                Attribute::dialect(name, &members.join(separator))
            }
        })
    }

    /// Writes `value`, unless [`read`](Self::read) would make something else of that text.
    pub(super) fn write(&self, p: &mut Printer, value: &Attribute) -> Option<()> {
        match (self, value) {
            (Self::Plain, _) | (Self::Symbol, Attribute::Symbol(_)) => p.attribute(value),
            (Self::Int(element), Attribute::Scalar(number)) if number.element() == *element => {
                p.put(number)
            }
            (Self::Map, _) => p.put(value.as_map()?),
            (Self::Ints, _) => p.put("[").put(value.as_ints()?.iter().format(", ")).put("]"),
            (Self::IntsOf(element), Attribute::Ints(found, numbers)) if found == element => {
                p.put("[").put(numbers.iter().format(", ")).put("]")
            }
            (Self::Flag(keyword), Attribute::Unit) => p.put(keyword),
            (Self::Numbered(_, keywords), Attribute::Scalar(number)) => {
                p.put(keywords.get(usize::try_from(number.bits()).ok()?)?)
            }
            (_, Attribute::Dialect { name, body }) if self.spells(name, body) => {
                p.put("<").put(body).put(">")
            }
            _ => return None,
        };
        Some(())
    }

    /// Whether `#name<body>` is one of the attributes that reading this spelling gives.
    fn spells(&self, name: &str, body: &str) -> bool {
        match *self {
            Self::Enum(own, keywords) => own == name && keywords.contains(&body),
            Self::Set(own, keywords, separator) => {
                let members = keywords.iter().filter(|&&it| body.split(separator).contains(&it));
                own == name && !body.is_empty() && members.copied().eq(body.split(separator))
            }
            _ => false,
        }
    }
}
