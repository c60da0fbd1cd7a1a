//! Proving two functions equal.
//!
//! Two blocks are equal if they take the same steps with effects, in order, on equal operands, and
//! end in the same way. Their terms share [one e-graph](joint), which grows only until the operands
//! in question meet. The regions of two steps are proven equal as blocks of their own, and the
//! functions that they call in turn.
//!
//! A proof covers the inputs on which MLIR defines both functions. A `cf.assert` that fails is
//! defined, so it must have a counterpart. A `tensor.empty` equals only another.

mod joint;
mod nest;
mod site;

use std::sync::Arc;

use indexmap::IndexSet;

use self::joint::Joint;
use super::{Optimizer, StopReason};
use crate::ir::{Attribute, Attributes, Block, Function, Module, Op, Value};
use crate::{Result, term};

/// What an attempt at a proof came to.
pub(crate) struct Attempt {
    /// The rule of each step of the proof, if there is one.
    pub(crate) proof: Option<Vec<Arc<str>>>,
    pub(crate) enodes: usize,
    pub(crate) stop_reason: StopReason,
}

struct Prover<'a> {
    optimizer: &'a Optimizer<'a>,
    /// The pairs of symbols that the proof takes to be equal. Each is proven in its turn, so that
    /// a recursive call may rely on its own function.
    assumed: IndexSet<[Arc<str>; 2]>,
    chain: Vec<Arc<str>>,
    enodes: usize,
    stop_reason: StopReason,
}

impl Optimizer<'_> {
    /// Tries to prove that a function of one module equals a function of another.
    pub(crate) fn prove(&self, modules: [&Module; 2], names: [&str; 2]) -> Result<Attempt> {
        let mut prover = Prover {
            optimizer: self,
            assumed: [names.map(Arc::from)].into(),
            chain: Vec::new(),
            enodes: 0,
            stop_reason: StopReason::NotRun,
        };
        let mut proven = 0;
        while let Some(names) = prover.assumed.get_index(proven).cloned()
            && prover.symbols(modules, &names)?
        {
            proven += 1;
        }
        let Prover { assumed, chain, enodes, stop_reason, .. } = prover;
        Ok(Attempt { proof: (proven == assumed.len()).then_some(chain), enodes, stop_reason })
    }
}

fn definition<'a>(module: &'a Module, name: &str) -> Option<&'a Op> {
    module.ops.iter().find(|op| op.property("sym_name").and_then(Attribute::as_str) == Some(name))
}

impl Prover<'_> {
    /// Whether each module means the same by its name.
    fn symbols(&mut self, modules: [&Module; 2], names: &[Arc<str>; 2]) -> Result<bool> {
        let [Some(a), Some(b)] = [0, 1].map(|side| definition(modules[side], &names[side])) else {
            return Ok(false);
        };
        if let (Some(a), Some(b)) = (Function::of(a), Function::of(b)) {
            return match (a.blocks(), b.blocks()) {
                _ if (a.inputs, a.results) != (b.inputs, b.results) => Ok(false),
                ([], []) => Ok(a.name == b.name),
                ([a], [b]) => self.blocks([a, b]),
                _ => Ok(false),
            };
        }
        // A global, say. Text that was not read may refer to anything.
        let is_plain = |op: &Op| op.name != Op::VERBATIM && op.regions.is_empty();
        Ok(is_plain(a)
            && is_plain(b)
            && a.name == b.name
            && self.attributes(&a.properties, &b.properties)
            && self.attributes(&a.discardable, &b.discardable))
    }

    /// Whether two blocks that use nothing from outside are equal.
    fn blocks(&mut self, blocks: [&Block; 2]) -> Result<bool> {
        let [a, b] = blocks.map(|block| block.arguments.iter().map(Value::ty));
        if !a.eq(b) {
            return Ok(false);
        }
        let bodies = term::encode_pair(blocks)?.bodies;
        let mut joint = Joint::new(self, &bodies);
        let (equal, enodes) = (joint.meet(&bodies)?, joint.enodes());
        self.enodes += enodes;
        Ok(equal)
    }

    /// Runs a part of the proof, and forgets what that relied on if it fails.
    fn attempt(&mut self, part: impl FnOnce(&mut Self) -> Result<bool>) -> Result<bool> {
        let (assumed, steps) = (self.assumed.len(), self.chain.len());
        let holds = part(self)?;
        if !holds {
            self.assumed.truncate(assumed);
            self.chain.truncate(steps);
        }
        Ok(holds)
    }

    fn attributes(&mut self, a: &Attributes, b: &Attributes) -> bool {
        a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| self.attribute(a, b))
    }

    fn attribute(&mut self, a: &Attribute, b: &Attribute) -> bool {
        match (a, b) {
            (Attribute::Symbol(a), Attribute::Symbol(b)) => {
                self.assumed.insert([a.clone(), b.clone()]);
                true
            }
            (Attribute::Array(a), Attribute::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.attribute(a, b))
            }
            (Attribute::Dictionary(a), Attribute::Dictionary(b)) => self.attributes(a, b),
            // The same text may name symbols that differ.
            (Attribute::Opaque(text) | Attribute::Dialect { body: text, .. }, _) => {
                a == b && !text.contains('@')
            }
            _ => a == b,
        }
    }
}
