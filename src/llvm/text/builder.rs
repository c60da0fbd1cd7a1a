//! The registers, blocks and branches of one function.

use std::cell::{Cell, RefCell, RefMut};
use std::fmt::Display;

use super::operand::Value;
use super::{Operand, Ty, Unit, list, symbol};

/// Names a basic block.
#[derive(Clone, Copy, Default)]
pub(crate) struct Label(usize);

/// As in MLIR, a block has parameters and a branch has arguments. They print as `phi`s.
#[derive(Default)]
struct Block {
    parameters: Vec<Operand>,
    incoming: Vec<(Label, Vec<Operand>)>,
    text: String,
}

/// A function under construction. Its methods take `&self` so that calls nest like expressions.
pub(crate) struct Builder {
    registers: Cell<u32>,
    blocks: RefCell<Vec<Block>>,
    current: Cell<Label>,
    /// They open the entry block, where they cost nothing however often their op runs.
    allocas: RefCell<String>,
    /// Stack memory that ops take turns to use, each with its type and whether it is taken.
    scratch: RefCell<Vec<(String, Operand, bool)>>,
    unit: RefCell<Unit>,
}

impl Builder {
    pub(crate) fn new() -> Self {
        Self {
            registers: Cell::default(),
            blocks: RefCell::new(vec![Block::default()]),
            current: Cell::default(),
            allocas: RefCell::default(),
            scratch: RefCell::default(),
            unit: RefCell::default(),
        }
    }

    /// What will accompany the function.
    pub(crate) fn unit(&self) -> RefMut<'_, Unit> {
        self.unit.borrow_mut()
    }

    /// A register that the caller will define, as a parameter for one.
    pub(crate) fn register(&self, ty: Ty) -> Operand {
        Operand { ty, value: Value::Register(self.registers.replace(self.registers.get() + 1)) }
    }

    /// Appends an instruction that has no result.
    pub(crate) fn effect(&self, instruction: impl Display) {
        self.blocks.borrow_mut()[self.current.get().0].text += &format!("  {instruction}\n");
    }

    /// Appends an instruction that yields a `ty`.
    pub(crate) fn value(&self, ty: Ty, instruction: impl Display) -> Operand {
        let result = self.register(ty);
        self.effect(format_args!("{result:#} = {instruction}"));
        result
    }

    /// Appends an instruction that yields a struct, and returns the name of its register.
    pub(crate) fn aggregate(&self, instruction: impl Display) -> String {
        format!("{:#}", self.value(Ty::PTR, instruction))
    }

    pub(crate) fn alloca(&self, ty: impl Display, alignment: usize) -> Operand {
        let result = self.register(Ty::PTR);
        *self.allocas.borrow_mut() += &format!("  {result:#} = alloca {ty}, align {alignment}\n");
        result
    }

    /// The address of a pointer on the stack, which is null when the function starts.
    pub(crate) fn pointer_cell(&self) -> Operand {
        let cell = self.alloca(Ty::PTR, size_of::<u64>());
        *self.allocas.borrow_mut() += &format!("  store ptr null, {cell}\n");
        cell
    }

    /// Room for `count` values of type `ty`, until [`release_scratch`](Self::release_scratch).
    pub(crate) fn scratch(&self, ty: Ty, count: usize) -> Operand {
        /// The most that AArch64 grants to a scalable vector on the stack.
        const ALIGNMENT: usize = 16;
        let wanted = format!("{ty}, i64 {count}");
        let mut all = self.scratch.borrow_mut();
        let free = all.iter().position(|(held, _, taken)| *held == wanted && !taken);
        let at = free.unwrap_or_else(|| {
            all.push((wanted.clone(), self.alloca(&wanted, ALIGNMENT), false));
            all.len() - 1
        });
        all[at].2 = true;
        all[at].1
    }

    pub(crate) fn release_scratch(&self) {
        self.scratch.borrow_mut().iter_mut().for_each(|(.., taken)| *taken = false);
    }

    /// A new block, which takes one value of each of `types`.
    pub(crate) fn block(&self, types: impl IntoIterator<Item = Ty>) -> Label {
        let parameters = types.into_iter().map(|ty| self.register(ty)).collect();
        let mut blocks = self.blocks.borrow_mut();
        blocks.push(Block { parameters, ..Block::default() });
        Label(blocks.len() - 1)
    }

    /// Continues in the block `label`, and returns its parameters.
    pub(crate) fn enter(&self, label: Label) -> Vec<Operand> {
        self.current.set(label);
        self.blocks.borrow()[label.0].parameters.clone()
    }

    pub(crate) fn jump(&self, to: Label, arguments: &[Operand]) {
        self.effect(format_args!("br {}", self.edge((to, arguments))));
    }

    /// Goes to one of two different blocks, each with its arguments.
    pub(crate) fn branch(
        &self,
        condition: Operand,
        then: (Label, &[Operand]),
        otherwise: (Label, &[Operand]),
    ) {
        self.effect(format_args!("br {condition}, {}, {}", self.edge(then), self.edge(otherwise)));
    }

    fn edge(&self, (to, arguments): (Label, &[Operand])) -> String {
        self.blocks.borrow_mut()[to.0].incoming.push((self.current.get(), arguments.to_vec()));
        format!("label %b{}", to.0)
    }

    /// Defines the function as `name`. Its `head` is the linkage and the result type.
    pub(crate) fn finish(self, head: &str, name: &str, parameters: &[Operand]) -> Unit {
        let mut text = format!("define {head} {}({}) #0 {{\n", symbol(name), list(parameters));
        for (number, block) in self.blocks.into_inner().into_iter().enumerate() {
            text += &format!("b{number}:\n{}", self.allocas.take());
            for (at, parameter) in block.parameters.iter().enumerate() {
                let sources = block.incoming.iter();
                let sources = sources.map(|(from, all)| format!("[{:#}, %b{}]", all[at], from.0));
                text += &format!("  {parameter:#} = phi {} {}\n", parameter.ty, list(sources));
            }
            text += &block.text;
        }
        let mut unit = self.unit.into_inner();
        unit.define(name, &(text + "}\n"));
        unit
    }
}
