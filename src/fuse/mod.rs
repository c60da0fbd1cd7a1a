//! Grouping a block's terms into kernels over buffers.
//!
//! In: a [`Body`], after extraction, when use counts are exact. Out: a [`Plan`]. Each term is either
//! stored in a buffer or computed where it is read ([`inline`]). Each stored term becomes loop nests
//! ([`build`], [`expression`]), with the order of axes in memory that suits its producer ([`layout`]), inside a pad
//! of it where it can ([`padding`]). Products get a register tile and a packed operand ([`product`]),
//! and skip what lies in padding ([`band`]). Nests that work row by row share their outer loops
//! ([`group`]), and products share theirs with both ([`sweep`], [`blocking`]).
//!
//! What depends on constants alone is set apart to run once, unless it can fail and a call may not
//! reach it. No iteration of a shared loop touches what another writes, so any thread may run any.

mod band;
mod blocking;
mod build;
mod dot;
mod expression;
mod group;
mod inline;
mod kernel;
mod layout;
mod padding;
mod panels;
mod product;
mod repack;
mod reuse;
mod stage;
mod sweep;
mod vectorize;

use std::ops::Index;

pub(crate) use band::Band;
pub(crate) use dot::Dot;
pub(crate) use kernel::{Kernel, common_loops};
pub(crate) use product::{Product, Tile};
pub(crate) use stage::{Access, Expr, ExprId, Fold, Lookup, Stage};
pub(crate) use vectorize::{FOLD_VECTORS, MAX_UNROLLED_TERMS, Vectorization};

use crate::Result;
use crate::cost::Cpu;
use crate::ir::{ElementType, FpMode, Value};
use crate::term::{Body, Shape, TermId};

/// What kernels are made for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    pub(crate) cpu: Cpu,
    pub(crate) fp: FpMode,
    /// How many threads the work should be split for. Any number can run the result.
    pub(crate) threads: usize,
}

/// How a block is entered.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry<'a> {
    /// Whether every call runs it. If not, nothing in it that can fail is done ahead of time.
    pub(crate) always_runs: bool,
    /// The tensors that are the block's to overwrite and to free. It only borrows its other inputs.
    pub(crate) owned: &'a [Value],
}

/// A buffer's place in [`Plan::buffers`], or among the parameters of a [`Kernel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BufferId(pub(crate) usize);

/// Where a buffer's memory comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// One of the body's inputs. An owned one is the body's to overwrite and to free.
    Input { index: usize, owned: bool },
    /// One of the body's constants.
    Constant(usize),
    /// A term that holds its own elements.
    Literal(TermId),
    /// A result of a step, which the body owns.
    Result { step: usize, index: usize },
    /// Written by kernels of [`Plan::prepare`].
    Prepared,
    /// Written by kernels of [`Plan::items`].
    Temporary,
}

/// A flat run of elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Buffer {
    pub(crate) element: ElementType,
    /// The factors of its length, kept apart so that an overflow of their product can be caught.
    pub(crate) shape: Shape,
    pub(crate) source: Source,
}

impl Buffer {
    /// Whether it holds its data before any call.
    fn is_early(&self) -> bool {
        matches!(self.source, Source::Constant(_) | Source::Literal(_) | Source::Prepared)
    }

    /// Whether kernels make it, so that the block must find it memory.
    pub(crate) fn is_computed(&self) -> bool {
        matches!(self.source, Source::Prepared | Source::Temporary)
    }
}

/// Every buffer of a plan.
#[derive(Debug, Default)]
pub(crate) struct Buffers(Vec<Buffer>);

impl Buffers {
    fn add(&mut self, buffer: Buffer) -> BufferId {
        self.0.push(buffer);
        BufferId(self.0.len() - 1)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (BufferId, &Buffer)> {
        self.0.iter().enumerate().map(|(index, buffer)| (BufferId(index), buffer))
    }
}

impl Index<BufferId> for Buffers {
    type Output = Buffer;

    fn index(&self, id: BufferId) -> &Buffer {
        &self.0[id.0]
    }
}

/// One thing that a block does. `Work` is a [`Stage`] at first, and a [`Call`] once grouped.
#[derive(Debug)]
pub(crate) enum Item<Work = Call> {
    Work(Work),
    /// One of the body's steps, with the row-major buffer that holds each of its operands.
    Step(usize, Vec<BufferId>),
}

/// A kernel, and the buffer for each of its parameters.
#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) kernel: Kernel,
    pub(crate) arguments: Vec<BufferId>,
}

impl<Work> Item<Work> {
    fn map<New>(self, change: impl FnOnce(Work) -> New) -> Item<New> {
        match self {
            Self::Work(work) => Item::Work(change(work)),
            Self::Step(step, operands) => Item::Step(step, operands),
        }
    }
}

impl Item {
    pub(crate) fn buffers(&self) -> &[BufferId] {
        match self {
            Self::Work(Call { arguments: buffers, .. }) | Self::Step(_, buffers) => buffers,
        }
    }
}

/// A block as kernels and steps, in order.
#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) buffers: Buffers,
    /// Runs once, before any call: it folds and packs weights. It holds no steps.
    pub(crate) prepare: Vec<Item>,
    pub(crate) items: Vec<Item>,
    /// For each term that is stored, the buffer that was made for it.
    pub(crate) homes: Vec<Option<BufferId>>,
}

/// Plans `body`, but not the bodies inside it.
pub(crate) fn fuse(body: &Body, entry: Entry<'_>, setting: Setting) -> Result<Plan> {
    let fates = inline::decide(body, entry.always_runs);
    let build::Stages { buffers, prepare, mut items, homes } =
        build::stages(body, &fates, entry.owned, setting)?;
    reuse::overwrite_dying_buffers(&mut items, &buffers);
    let join = |items| {
        let sweeps = sweep::join(group::join(items, &buffers, setting), setting).into_iter();
        sweeps.map(|item| item.map(|sweep| blocking::block_rows(sweep, setting))).collect()
    };
    let [prepare, items] = kernel::calls([prepare, items].map(join), &buffers);
    Ok(Plan { buffers, prepare, items, homes })
}
