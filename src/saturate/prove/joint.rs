//! The terms of two blocks in one e-graph.
//!
//! Inputs meet by position and constants by content. A step is a leaf of its own unless an equal
//! step is there already, in which case it takes over that one's results and symbols.

use std::sync::Arc;

use egg::Id;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Prover;
use super::site::{Head, Operand, Site};
use crate::Result;
use crate::ir::{ElementType, Elements, ElementsData, Resource, Scalar, Value};
use crate::saturate::grow::tensor_counts;
use crate::saturate::{Budget, explain};
use crate::term::{Atom, Body, Dim, EGraph, Operator, Port, Step, Symbol, TermType, add_term};

pub(super) struct Joint<'p, 'a> {
    prover: &'p mut Prover<'a>,
    egraph: EGraph,
    budget: Budget,
    constants: IndexSet<Content>,
    /// The distinct steps.
    steps: Vec<Placed>,
    /// The number of the next new symbol.
    symbols: u32,
}

struct Placed {
    site: Site,
    id: Id,
    /// Those that it defines.
    symbols: Vec<Symbol>,
    is_ordered: bool,
}

/// What one block's values and symbols are in the e-graph.
#[derive(Default)]
struct Side {
    terms: Vec<Id>,
    /// A stand-in for each value that is neither a scalar nor a tensor.
    tokens: FxHashMap<Value, Id>,
    symbols: FxHashMap<Symbol, Symbol>,
    /// The place in [`Joint::steps`] of each step that must stay in order.
    ordered: Vec<usize>,
}

impl Side {
    fn size(&self, dim: &Dim) -> Dim {
        dim.substitute(&mut |atom| match atom {
            Atom::Symbol(symbol) => self.symbols.get(symbol).map(|&symbol| symbol.into()),
            _ => None,
        })
    }
}

/// What tells one constant from another, whatever its shape and its file.
#[derive(PartialEq, Eq, Hash)]
enum Content {
    Numbers(Elements),
    /// A resource that is stored elsewhere, under this name.
    External(Arc<str>),
}

impl Content {
    fn of(elements: &Elements) -> Result<Self> {
        Ok(match &elements.data {
            // MLIR gives this name to every constant that it leaves out.
            ElementsData::Resource(resource) if elements.is_elided() => match &*resource.name {
                Resource::ANONYMOUS => Self::Numbers(elements.clone()),
                _ => Self::External(resource.name.clone()),
            },
            _ => {
                let tensor = elements.to_tensor()?;
                let flat = tensor.reinterpret(tensor.element_type(), &[tensor.len()])?;
                Self::Numbers(Elements::dense(flat))
            }
        })
    }
}

fn token() -> TermType {
    TermType::new(ElementType::BOOL, [])
}

/// The symbols that stand for the dynamic sizes of `ports`.
fn symbols_of(ports: &[Port]) -> impl Iterator<Item = Symbol> {
    ports.iter().flat_map(|port| &port.shape).filter_map(Dim::as_symbol)
}

impl<'p, 'a> Joint<'p, 'a> {
    pub(super) fn new(prover: &'p mut Prover<'a>, bodies: &[Body; 2]) -> Self {
        // Late symbols are numbered past all of either block's, so that none is renamed twice.
        let late = bodies.iter().flat_map(Body::late_symbols).map(|(symbol, _)| symbol);
        let symbols = symbols_of(&bodies[0].inputs).chain(late).map(|symbol| symbol.id + 1).max();
        let terms = bodies.iter().map(|body| body.dag.len()).sum::<usize>();
        let budget = prover.optimizer.budget;
        Self {
            // Fixed now, or each round of growth would raise it. A term is two e-nodes at most.
            budget: Budget { nodes: Some(budget.node_limit(2 * terms)), ..budget },
            prover,
            egraph: EGraph::default()
                .with_explanations_enabled()
                .without_explanation_length_optimization(),
            constants: IndexSet::new(),
            steps: Vec::new(),
            symbols: symbols.unwrap_or(0),
        }
    }

    pub(super) fn enodes(&self) -> usize {
        tensor_counts(&self.egraph).0
    }

    /// Whether the two blocks are equal.
    pub(super) fn meet(&mut self, [a, b]: &[Body; 2]) -> Result<bool> {
        let Some(a) = self.add(a, None)? else { return Ok(false) };
        let have_met = self.add(b, Some(&a.ordered))?.is_some_and(|b| b.ordered == a.ordered);
        Ok(have_met && !self.egraph.analysis.is_contradictory)
    }

    /// Adds a block, unless it is undefined on every input or strays from the `expected` steps.
    fn add(&mut self, body: &Body, expected: Option<&[usize]>) -> Result<Option<Side>> {
        let mut side = Side::default();
        for (at, argument) in (body.inputs.len()..).zip(&body.arguments) {
            side.tokens.insert(argument.clone(), self.term(Operator::Input(at, token()), &[]));
        }
        for (_, term) in body.dag.iter() {
            let operands = term.operands.iter().map(|id| side.terms[id.index()]).collect_vec();
            let id = match term.operator.map_dims(&|dim| side.size(dim)) {
                Operator::Step(at) => {
                    let operands = Step::own_operands(at, &operands);
                    let is_last = at + 1 == body.steps.len();
                    match self.step(&body.steps[at], operands, is_last, &mut side, expected)? {
                        Some(id) => id,
                        None => return Ok(None),
                    }
                }
                Operator::Constant(at, ty) => {
                    let (at, _) = self.constants.insert_full(Content::of(&body.constants[at])?);
                    self.term(Operator::Constant(at, ty), &[])
                }
                operator => self.term(operator, &operands),
            };
            side.terms.push(id);
        }
        Ok(Some(side))
    }

    fn term(&mut self, operator: Operator, operands: &[Id]) -> Id {
        add_term(&mut self.egraph, Arc::new(operator), operands)
    }

    fn step(
        &mut self,
        step: &Step,
        terms: &[Id],
        is_last: bool,
        side: &mut Side,
        expected: Option<&[usize]>,
    ) -> Result<Option<Id>> {
        let scalar = |head, element: ElementType| {
            Site::scalar(head, Operand { id: terms[0], ty: element.into(), shape: Vec::new() })
        };
        let (site, symbols, is_ordered) = match step {
            // Whatever is undefined on every input would equal anything.
            Step::Assert { implied: true, .. } => {
                let splat = self.egraph[terms[0]].data.facts().and_then(|facts| facts.splat);
                return Ok((splat != Some(Scalar::bool(false))).then_some(terms[0]));
            }
            Step::Assert { .. } => (scalar(Head::Assert, ElementType::BOOL), Vec::new(), true),
            Step::Bind(symbol) => (scalar(Head::Bind, ElementType::Index), vec![*symbol], false),
            Step::Op { op, operands, results, bodies } => {
                let read = |value: &Value| {
                    let (id, shape) = match operands.iter().position(|port| port.value == *value) {
                        Some(at) => (terms[at], &operands[at].shape[..]),
                        None => (side.tokens[value], &[][..]),
                    };
                    let shape = shape.iter().map(|size| side.size(size)).collect();
                    Operand { id, ty: value.ty().clone(), shape }
                };
                let is_ordered = is_last || op.results.is_empty() || step.has_effects();
                (Site::op(op, bodies, read)?, symbols_of(results).collect(), is_ordered)
            }
        };

        let candidates = match expected {
            _ if !is_ordered => self.steps.iter().positions(|step| !step.is_ordered).collect(),
            Some(expected) => expected.get(side.ordered.len()).copied().into_iter().collect(),
            None => Vec::new(),
        };
        let at = match self.counterpart(&site, candidates, expected.is_some())? {
            Some(at) => at,
            None if is_ordered && expected.is_some() => return Ok(None),
            None => self.place(site, &symbols, is_ordered),
        };
        let id = self.steps[at].id;
        side.ordered.extend(is_ordered.then_some(at));
        side.symbols.extend(symbols.into_iter().zip(self.steps[at].symbols.iter().copied()));
        if let Step::Op { op, results, .. } = step {
            for (at, result) in (results.len()..).zip(&op.results) {
                side.tokens.insert(result.clone(), self.term(Operator::Result(at, token()), &[id]));
            }
        }
        Ok(Some(id))
    }

    /// Adds a step that equals none so far, with new symbols like those in `symbols`.
    fn place(&mut self, site: Site, symbols: &[Symbol], is_ordered: bool) -> usize {
        let symbols = (self.symbols..).zip(symbols).map(|(id, old)| Symbol { id, ..*old });
        let symbols = symbols.collect_vec();
        self.symbols += symbols.len() as u32;
        let id = self.term(Operator::Step(self.steps.len()), &[]);
        self.steps.push(Placed { site, id, symbols, is_ordered });
        self.steps.len() - 1
    }

    /// The step among `candidates` that equals `site`, with the help of the rules if `may_grow`.
    fn counterpart(
        &mut self,
        site: &Site,
        mut candidates: Vec<usize>,
        may_grow: bool,
    ) -> Result<Option<usize>> {
        candidates.retain(|&at| self.steps[at].site.resembles(site));
        if candidates.is_empty() || !may_grow {
            return self.first_equal(site, &candidates);
        }
        self.grow(site, &candidates)?;
        if let Some(at) = self.first_equal(site, &candidates)? {
            return Ok(Some(at));
        }
        // Which captures correspond, or which of several candidates is meant, shows only now.
        if site.has_captures() || candidates.len() > 1 {
            self.grow(site, &[])?;
            return self.first_equal(site, &candidates);
        }
        Ok(None)
    }

    /// Applies the rules until `site` has the operands of one of `candidates`.
    fn grow(&mut self, site: &Site, candidates: &[usize]) -> Result<()> {
        let have_met = |egraph: &EGraph| {
            candidates.iter().any(|&at| self.steps[at].site.has_operands_of(site, egraph))
        };
        let growth = self.prover.optimizer.grow_until(&mut self.egraph, self.budget, have_met)?;
        self.prover.stop_reason = self.prover.stop_reason.joined(growth.stop_reason);
        Ok(())
    }

    /// The first of `candidates` that equals `site` as the e-graph stands. Records why it does.
    fn first_equal(&mut self, site: &Site, candidates: &[usize]) -> Result<Option<usize>> {
        for &at in candidates {
            let other = &self.steps[at].site;
            if other.has_operands_of(site, &self.egraph)
                && let Some(captures) = self.prover.insides([other, site], &self.egraph)?
            {
                let operands = other.operand_pairs(site);
                let pairs = operands.chain(captures).filter(|[a, b]| a != b).unique().collect_vec();
                self.prover.chain.extend(explain::chain(&mut self.egraph, &pairs)?);
                return Ok(Some(at));
            }
        }
        Ok(None)
    }
}
