//! How the custom syntax of an op is described, once for both reading and writing.
//!
//! Most ops need only a [`template`]. The rest bring a pair of functions. Either way a
//! [`Syntax`] lists the op's properties, so that the same op comes out of custom and generic text.

mod property;
mod read;
mod template;
mod write;

pub(super) use property::Spelling;

use super::parser::Parser;
use super::printer::Printer;
use crate::Result;
use crate::ir::{Attribute, Attributes, Builder, Op, Type, Value};
use property::Property;
use template::Template;

/// Fills in an op from the text after its name.
type Read = fn(&mut Parser<'_>, &mut Op) -> Result<()>;

/// Writes the text after the op's name. `None` says that custom syntax cannot express this op, and
/// must come before any region is written: the text is thrown away.
type Write = fn(&mut Printer, &Op) -> Option<()>;

/// Brings an op that was just read, in either syntax, to its one form in memory. Any ops that it
/// adds to the builder go before it.
type Normalize = fn(&mut Op, &mut Builder) -> Result<()>;

/// The result types of an op whose text does not give them.
type Infer = fn(&Op) -> Option<Vec<Type>>;

enum Form {
    Template(Template),
    Functions(Read, Option<Write>),
}

/// The custom syntax and the properties of one or more ops.
pub(super) struct Syntax {
    names: &'static str,
    form: Form,
    properties: Vec<Property>,
    segmented: bool,
    infer: Option<Infer>,
    normalize: Option<Normalize>,
}

/// Whether `values` all have the type that custom syntax implies for sizes and positions.
pub(super) fn are_indices(values: &[Value]) -> bool {
    values.iter().all(|value| *value.ty() == Type::INDEX)
}

impl Syntax {
    fn with_form(names: &'static str, form: Form) -> Self {
        Self { names, form, properties: Vec::new(), segmented: false, infer: None, normalize: None }
    }

    /// The ops with these `names`, which white space separates. See [`template`] for the notation.
    pub(super) fn new(names: &'static str, values: &'static str, text: &'static str) -> Self {
        Self::with_form(names, Form::Template(Template::compile(values, text)))
    }

    /// Ops that no template can describe.
    pub(super) fn custom(names: &'static str, read: Read, write: Write) -> Self {
        Self::with_form(names, Form::Functions(read, Some(write)))
    }

    /// Ops whose custom syntax is read, and which are written in generic syntax.
    pub(super) fn read_only(names: &'static str, read: Read) -> Self {
        Self::with_form(names, Form::Functions(read, None))
    }

    /// Declares a property.
    pub(super) fn property(mut self, name: &'static str, spelling: Spelling) -> Self {
        self.properties.push(Property { name, spelling, default: None });
        self
    }

    /// Declares properties that are written as plain attributes.
    pub(super) fn plain(self, names: &'static str) -> Self {
        names.split_whitespace().fold(self, |syntax, name| syntax.property(name, Spelling::Plain))
    }

    /// Gives the last property a value for when it is not written.
    pub(super) fn defaults_to(self, value: Attribute) -> Self {
        self.defaults_by(move |_| Some(value.clone()))
    }

    /// As [`Self::defaults_to`], with a value that depends on the op.
    pub(super) fn defaults_by(
        mut self,
        default: impl Fn(&Op) -> Option<Attribute> + Send + Sync + 'static,
    ) -> Self {
        let property = self.properties.last_mut().expect("a default follows its property");
        property.default = Some(Box::new(default));
        self
    }

    /// Says that the op has `operandSegmentSizes`.
    pub(super) fn segmented(self) -> Self {
        Self { segmented: true, ..self }
    }

    pub(super) fn infer(self, infer: Infer) -> Self {
        Self { infer: Some(infer), ..self }
    }

    pub(super) fn normalize(self, normalize: Normalize) -> Self {
        Self { normalize: Some(normalize), ..self }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split_whitespace()
    }

    pub(super) fn read(&self, parser: &mut Parser<'_>, op: &mut Op) -> Result<()> {
        match &self.form {
            Form::Template(template) => read::read(self, template, parser, op),
            Form::Functions(read, _) => read(parser, op),
        }
    }

    pub(super) fn write(&self, printer: &mut Printer, op: &Op) -> Option<()> {
        match &self.form {
            Form::Template(template) => write::write(self, template, printer, op),
            Form::Functions(_, write) => (*write)?(printer, op),
        }
    }

    /// Moves properties out of the dictionary, fills in defaults, and normalizes.
    pub(super) fn complete(&self, op: &mut Op, before: &mut Builder) -> Result<()> {
        for name in [Op::SEGMENT_SIZES, "operand_segment_sizes"] {
            if let Some(sizes) = op.discardable.remove(name).filter(|_| self.segmented) {
                op.properties.entry(Op::SEGMENT_SIZES.into()).or_insert(sizes);
            }
        }
        self.properties.iter().for_each(|property| property.complete(op));
        self.normalize.map_or(Ok(()), |normalize| normalize(op, before))
    }

    /// What the attribute dictionary must hold beside the properties that are `shown` elsewhere.
    pub(super) fn dictionary(&self, op: &Op, shown: &[&str]) -> Attributes {
        let mut entries = op.discardable.clone();
        for (name, value) in &op.properties {
            match self.properties.iter().find(|property| property.name == name) {
                _ if name == Op::SEGMENT_SIZES || shown.contains(&name.as_str()) => {}
                Some(property) if !property.is_set(op) => {}
                Some(property) => drop(entries.insert(name.clone(), property.as_written(value))),
                None => drop(entries.insert(name.clone(), value.clone())),
            }
        }
        entries
    }

    fn declared(&self, name: &str) -> &Property {
        let found = self.properties.iter().find(|property| property.name == name);
        found.unwrap_or_else(|| panic!("`{}` does not declare `{name}`", self.names))
    }
}
