//! Writing an op by its template.

use super::template::{Arity, Group, Item, Rule, Template};
use super::{Spelling, Syntax, are_indices};
use crate::ir::{Op, Type, Value};
use crate::mlir::printer::Printer;

struct Writer<'s> {
    syntax: &'s Syntax,
    template: &'s Template,
    op: &'s Op,
    /// The values of each group.
    groups: Vec<&'s [Value]>,
    /// The properties that have a place of their own, outside the dictionary.
    shown: Vec<&'static str>,
    successors_written: usize,
}

/// `None` if the text would not read back as `op`.
pub(super) fn write(syntax: &Syntax, template: &Template, p: &mut Printer, op: &Op) -> Option<()> {
    let (operand_groups, result_groups) = template.groups.split_at(template.operand_groups);
    let sizes = match syntax.segmented {
        true => Some(op.property(Op::SEGMENT_SIZES)?.as_ints()?),
        false => None,
    };
    let mut groups = split(&op.operands, operand_groups, sizes)?;
    if syntax.infer.is_none() {
        groups.extend(split(&op.results, result_groups, None)?);
    }
    let mut shown = Vec::new();
    collect_properties(&template.items, &mut shown);
    let mut writer = Writer { syntax, template, op, groups, shown, successors_written: 0 };
    (writer.has_implied_types() && writer.has_its_structure()).then_some(())?;
    writer.items(&template.items, p)
}

/// Deals `values` out to `groups`. Without `sizes`, a group of varying size takes what is left.
fn split<'v>(
    mut values: &'v [Value],
    groups: &[Group],
    sizes: Option<Vec<i64>>,
) -> Option<Vec<&'v [Value]>> {
    let fixed = groups.iter().filter(|group| group.arity == Arity::One).count();
    let spare = values.len().checked_sub(fixed)?;
    let mut parts = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let size = match (&sizes, group.arity) {
            (Some(sizes), _) => usize::try_from(*sizes.get(index)?).ok()?,
            (None, Arity::One) => 1,
            (None, _) => spare,
        };
        if let (Arity::One, 0 | 2..) | (Arity::Optional, 2..) = (group.arity, size) {
            return None;
        }
        parts.push(values.split_off(..size)?);
    }
    values.is_empty().then_some(parts)
}

fn collect_properties(items: &[Item], names: &mut Vec<&'static str>) {
    for item in items {
        match item {
            Item::Property(name) => names.push(name),
            Item::Optional(part) => collect_properties(part, names),
            _ => {}
        }
    }
}

impl Writer<'_> {
    /// Whether the types that the text leaves out are those that reading it would give.
    fn has_implied_types(&self) -> bool {
        let types_of = |values: &[Value]| values.iter().map(|value| value.ty().clone()).collect();
        let types: Vec<Vec<Type>> = self.groups.iter().copied().map(types_of).collect();
        let follows = |(group, actual): (&Group, &Vec<Type>)| match &group.rule {
            None => true,
            Some(rule @ Rule::Tensors(_)) => rule.apply(&types).as_ref() == Some(actual),
            Some(rule) => rule.apply(&types).is_some_and(|ty| actual.iter().all(|a| *a == ty[0])),
        };
        self.template.groups.iter().zip(&types).all(follows)
            && self.syntax.infer.is_none_or(|f| f(self.op) == Some(types_of(&self.op.results)))
    }

    /// Whether the op has as many regions and successors as the text has places for.
    fn has_its_structure(&self) -> bool {
        let count =
            |wanted: fn(&Item) -> bool| self.template.items.iter().filter(|i| wanted(i)).count();
        count(|item| matches!(item, Item::Successor)) == self.op.successors.len()
            && (count(|item| matches!(item, Item::Region)) == self.op.regions.len()
                || count(|item| matches!(item, Item::Regions)) > 0)
    }

    fn items(&mut self, items: &[Item], p: &mut Printer) -> Option<()> {
        let op = self.op;
        for item in items {
            match *item {
                Item::Text(text, _) => p.put(text),
                Item::Operands(group) => p.values(self.groups[group]),
                Item::Types(group) if self.groups[group].is_empty() => return None,
                Item::Types(group) => p.types(self.groups[group]),
                Item::Property(name) => self.property(name, p).map(|()| &mut *p)?,
                Item::Successor => {
                    self.successors_written += 1;
                    p.put("^bb").put(op.successors[self.successors_written - 1])
                }
                Item::Traits if op.property("indexing_maps").is_none() => return None,
                Item::Attributes | Item::Traits => p.attributes(" ", op, &self.shown),
                Item::Region | Item::Regions => {
                    for (index, region) in op.regions.iter().enumerate() {
                        p.put(if index == 0 { "" } else { "," }).region(op, region);
                    }
                    continue;
                }
                Item::Arrow => p.arrow_types(&op.results),
                Item::Signature => p.signature(&op.operands, &op.results),
                Item::Optional(ref part) if part.iter().any(|item| self.has_content(item)) => {
                    self.items(part, p).map(|()| &mut *p)?
                }
                Item::Optional(_) | Item::Obsolete(_) => continue,
            };
        }
        Some(())
    }

    fn has_content(&self, item: &Item) -> bool {
        match *item {
            Item::Operands(group) | Item::Types(group) => !self.groups[group].is_empty(),
            Item::Property(name) => self.syntax.declared(name).is_set(self.op),
            _ => false,
        }
    }

    fn property(&self, name: &str, p: &mut Printer) -> Option<()> {
        match &self.syntax.declared(name).spelling {
            Spelling::Mixed(group) => {
                let dynamic = self.groups[self.template.index_of(group)];
                let list = self.op.mixed(name, dynamic).ok().filter(|_| are_indices(dynamic))?;
                p.put("[").mixed(&list).put("]");
                Some(())
            }
            spelling => spelling.write(p, self.op.property(name)?),
        }
    }
}
