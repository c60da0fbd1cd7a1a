//! Regions whose blocks branch to each other.

use super::{Lowering, check_types, malformed};
use crate::ir::{Attribute, Block, Op, Value};
use crate::llvm::text::{Operand, Ty};
use crate::{Error, Result};

fn successors(block: &Block) -> &[usize] {
    block.ops.last().map_or(&[], |last| &last.successors)
}

/// The blocks that can be reached. Each comes after one that branches to it, and so after all that
/// dominate it.
fn reachable(blocks: &[Block]) -> Vec<usize> {
    let (mut order, mut seen) = (vec![0], vec![false; blocks.len()]);
    seen[0] = true;
    for next in 0.. {
        let Some(&at) = order.get(next) else { break };
        order.extend(
            successors(&blocks[at]).iter().filter(|&&to| !std::mem::replace(&mut seen[to], true)),
        );
    }
    order
}

impl<'a> Lowering<'a> {
    /// Lowers `blocks` on the pieces of their arguments, and returns those that they leave with.
    pub(super) fn graph(
        &mut self,
        blocks: &'a [Block],
        arguments: &[Operand],
        results: &[Ty],
    ) -> Result<Vec<Operand>> {
        if blocks.is_empty() || blocks.iter().flat_map(successors).any(|&to| to >= blocks.len()) {
            return Err(Error::invalid("a region lacks a block"));
        }
        let order = reachable(blocks);
        let (exit, mut labels) = (self.b.block(results.iter().copied()), vec![None; blocks.len()]);
        for &at in &order {
            labels[at] =
                Some(self.b.block(self.types.pieces(blocks[at].arguments.iter().map(Value::ty))?));
        }
        let label = |at: usize| labels[at].expect("only reachable blocks are branched to");
        self.b.jump(label(0), arguments);
        for at in order {
            let arguments = self.b.enter(label(at));
            let last = self.contents(&blocks[at], &arguments)?;
            if last.successors.is_empty() {
                let left = self.pieces(&last.operands)?;
                check_types(&left, results)?;
                self.b.jump(exit, &left);
                continue;
            }
            let (b, passed) = (&self.b, last.successor_operands()?);
            let jump = |edge: usize| {
                self.pieces(passed[edge])
                    .map(|pieces| b.jump(label(last.successors[edge]), &pieces))
            };
            let (tests, otherwise) = self.edges(last)?;
            // Each edge gets a block of its own, since two may pass different values to one place.
            for (test, edge) in tests {
                let (taken, next) = (b.block([]), b.block([]));
                b.branch(test, (taken, &[]), (next, &[]));
                b.enter(taken);
                jump(edge)?;
                b.enter(next);
            }
            jump(otherwise)?;
        }
        Ok(self.b.enter(exit))
    }

    /// The conditions of a branch with the successor that each picks, and the one left otherwise.
    fn edges(&self, branch: &Op) -> Result<(Vec<(Operand, usize)>, usize)> {
        let flag = || self.exactly(branch, branch.leading_operands::<1>()?.0).map(|[flag]| flag);
        match &*branch.name {
            "cf.br" => Ok((Vec::new(), 0)),
            "cf.cond_br" => Ok((vec![(flag()?, 0)], 1)),
            _ => {
                let (flag, cases) = (flag()?, branch.property("case_values"));
                let cases = cases.map_or(Some(Vec::new()), Attribute::as_ints);
                let cases = cases.filter(|cases| cases.len() + 1 == branch.successors.len());
                let test = |case| self.b.icmp("eq", flag, flag.ty.int(case));
                Ok((
                    cases
                        .ok_or_else(|| malformed(branch))?
                        .into_iter()
                        .map(test)
                        .zip(1..)
                        .collect(),
                    0,
                ))
            }
        }
    }

    /// An op that runs its one region once.
    pub(super) fn region(&mut self, op: &'a Op) -> Result<Vec<Operand>> {
        let [region] = &op.regions[..] else { return Err(malformed(op)) };
        self.graph(&region.blocks, &[], &self.types.pieces(op.results.iter().map(Value::ty))?)
    }
}
