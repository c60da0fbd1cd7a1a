//! Reading an op by its template.

use std::mem;

use super::template::{Arity, Item, Template};
use super::{Spelling, Syntax};
use crate::error::Position;
use crate::ir::{Attribute, Mixed, Op, Type, Value};
use crate::mlir::parser::{Parser, Use};
use crate::{Error, Result};

/// What the text has said so far about each group of values.
struct Reader<'s, 'a> {
    syntax: &'s Syntax,
    template: &'s Template,
    /// Operands whose types are still to be checked.
    uses: Vec<Vec<Use<'a>>>,
    operands: Vec<Vec<Value>>,
    types: Vec<Vec<Type>>,
}

pub(super) fn read(
    syntax: &Syntax,
    template: &Template,
    p: &mut Parser<'_>,
    op: &mut Op,
) -> Result<()> {
    let mut reader = Reader {
        syntax,
        template,
        uses: (0..template.operand_groups).map(|_| Vec::new()).collect(),
        operands: vec![Vec::new(); template.operand_groups],
        types: vec![Vec::new(); template.groups.len()],
    };
    let start = op.position.unwrap_or(p.position());
    reader.items(&template.items, p, op)?;
    reader.finish(op)?.ok_or_else(|| {
        let problem = format!("the types of `{}` do not follow from those written", op.name);
        // linsat cannot look inside an opaque type, so the text may be right.
        if reader.types.iter().flatten().any(|ty| matches!(ty, Type::Opaque(_))) {
            p.unreadable(start, problem)
        } else {
            Error::invalid(problem).at(start)
        }
    })
}

impl<'a> Reader<'_, 'a> {
    fn items(&mut self, items: &[Item], p: &mut Parser<'a>, op: &mut Op) -> Result<()> {
        for item in items {
            match item {
                Item::Region => op.regions.push(p.region(Vec::new())?),
                Item::Regions if p.sees("{") => op.regions = p.separated(|p| p.region(vec![]))?,
                Item::Optional(part) | Item::Obsolete(part) if self.is_next(part, p) => {
                    self.items(part, p, op)?;
                }
                _ => self.flat_item(item, p, op)?,
            }
        }
        Ok(())
    }

    /// The items that hold no others, apart so that their locals stay off the stack in recursion.
    fn flat_item(&mut self, item: &Item, p: &mut Parser<'a>, op: &mut Op) -> Result<()> {
        let position = p.position();
        match *item {
            Item::Text(_, ref tokens) => tokens.iter().try_for_each(|token| p.expect(token))?,
            Item::Operands(group) => {
                self.uses[group] = match self.template.groups[group].arity {
                    Arity::Any => p.operands()?,
                    Arity::One | Arity::Optional => vec![p.operand()?],
                };
            }
            Item::Types(group) => {
                let types = match self.template.groups[group].arity {
                    Arity::Any => p.separated(Parser::ty)?,
                    Arity::One | Arity::Optional => vec![p.ty()?],
                };
                self.set_types(group, types, position)?;
            }
            Item::Property(name) => {
                let value = match &self.syntax.declared(name).spelling {
                    Spelling::Mixed(group) => {
                        let (numbers, operands) = Mixed::split(&p.mixed("[", "]")?);
                        self.operands[self.template.index_of(group)] = operands;
                        numbers
                    }
                    spelling => spelling.read(p)?,
                };
                op.properties.insert(name.into(), value);
            }
            Item::Successor => op.successors.push(p.successor()?),
            Item::Attributes => p.attributes(op)?,
            Item::Traits if matches!(p.peek(), b'{' | b'#') => match p.attribute()? {
                Attribute::Dictionary(entries) => op.discardable.extend(entries),
                _ => return Err(Error::invalid("expected a dictionary").at(position)),
            },
            Item::Traits => return Err(p.expected("a dictionary with `indexing_maps`")),
            Item::Arrow => self.set_results(p.arrow_types()?, position)?,
            Item::Signature => {
                let (inputs, results) = p.signature()?;
                let sizes: Vec<_> = self.uses.iter().map(Vec::len).collect();
                let uses = self.uses.iter_mut().flat_map(mem::take).collect();
                let mut values = Use::of_types(uses, &inputs, position)?.into_iter();
                for (operands, size) in self.operands.iter_mut().zip(sizes) {
                    operands.extend(values.by_ref().take(size));
                }
                self.set_results(results, position)?;
            }
            Item::Region | Item::Regions | Item::Optional(_) | Item::Obsolete(_) => {}
        }
        Ok(())
    }

    /// Whether the optional `part` comes next, going by its first token.
    fn is_next(&self, part: &[Item], p: &Parser<'_>) -> bool {
        let verdict = part.iter().find_map(|item| match item {
            Item::Text(_, tokens) => tokens.first().map(|token| p.sees(token)),
            Item::Operands(_) => Some(p.peek() == b'%'),
            Item::Property(name) => Some(self.syntax.declared(name).spelling.is_next(p)),
            _ => Some(true),
        });
        verdict == Some(true)
    }

    fn set_types(&mut self, group: usize, types: Vec<Type>, position: Position) -> Result<()> {
        if let Some(uses) = self.uses.get_mut(group) {
            self.operands[group] = Use::of_types(mem::take(uses), &types, position)?;
        }
        self.types[group] = types;
        Ok(())
    }

    /// Gives all the result types to the template's one group of results.
    fn set_results(&mut self, types: Vec<Type>, position: Position) -> Result<()> {
        let group = self.template.operand_groups;
        if self.template.groups[group].arity == Arity::One && types.len() != 1 {
            let message = format!("expected one result type, found {}", types.len());
            return Err(Error::invalid(message).at(position));
        }
        self.set_types(group, types, position)
    }

    /// Checks the operands whose types were not written, and gives `op` its values.
    /// `None` if some type cannot be worked out.
    fn finish(&mut self, op: &mut Op) -> Result<Option<()>> {
        for (index, group) in self.template.groups.iter().enumerate() {
            if let Some(rule) = &group.rule {
                let Some(types) = rule.apply(&self.types) else { return Ok(None) };
                self.types[index] = types;
            }
            for operand in self.uses.get_mut(index).map(mem::take).unwrap_or_default() {
                self.operands[index].push(match self.types[index].first() {
                    Some(ty) => operand.of_type(ty)?,
                    None => operand.value,
                });
            }
        }
        if self.syntax.segmented {
            op.set_segments(self.operands.iter().map(Vec::len));
        }
        op.operands = self.operands.concat();
        let results = match self.syntax.infer {
            Some(infer) => infer(op),
            None => Some(self.types[self.template.result_groups()].concat()),
        };
        Ok(results.map(|types| op.results = types.into_iter().map(Value::new).collect()))
    }
}
