//! Small programs that are built from terms, to be timed.

use fastrand::Rng;
use indexmap::IndexMap;

use super::Native;
use super::native::plausible;
use crate::fuse::Setting;
use crate::ir::Elements;
use crate::lab::Planned;
use crate::llvm::Target;
use crate::term::{Body, Dag, Operator, Port, Step, TermId, TermType};
use crate::{Error, Result, Tensor, codegen};

/// A function under construction, with values for its arguments. Its sizes are all static.
#[derive(Default)]
pub(super) struct Probe {
    pub(super) dag: Dag,
    inputs: Vec<Port>,
    arguments: Vec<Tensor>,
    constants: Vec<Elements>,
}

/// A probe that is ready to be timed.
pub(super) struct Loaded {
    pub(super) planned: Planned,
    pub(super) native: Native,
    pub(super) arguments: Vec<Tensor>,
}

impl Probe {
    /// A new argument, or a new weight.
    pub(super) fn operand(&mut self, ty: &TermType, is_constant: bool) -> Result<TermId> {
        let shape = ty.shape.iter().map(|size| usize::try_from(size.as_static()?).ok());
        let shape: Vec<_> =
            shape.collect::<Option<_>>().ok_or_else(|| Error::unsupported("a size is negative"))?;
        let value = plausible(ty.element, &shape, &mut Rng::with_seed(self.dag.len() as u64))?;
        if is_constant {
            self.constants.push(Elements::dense(value));
            return self.dag.add(Operator::Constant(self.constants.len() - 1, ty.clone()), &[]);
        }
        let input = Port::fresh(ty);
        let stored = codegen::lowered(input.value.ty()).element().unwrap_or(ty.element);
        self.arguments.push(value.reinterpret(stored, &shape)?);
        self.inputs.push(input);
        self.dag.add(Operator::Input(self.inputs.len() - 1, ty.clone()), &[])
    }

    /// Compiles the function that returns `result`.
    pub(super) fn load(self, result: TermId, setting: Setting) -> Result<Loaded> {
        let Self { mut dag, inputs, arguments, constants } = self;
        let end = Step::returning(&dag[result].ty);
        dag.add(Operator::Step(0), &[result])?;
        let values = inputs.iter().map(|input| input.value.clone()).collect();
        let body = Body { arguments: values, inputs, constants, steps: vec![end], dag };
        let planned = Planned::new(&body, setting)?;
        let native = Native::compile(body, &IndexMap::new(), &Target::host()?, setting)?;
        Ok(Loaded { planned, native, arguments })
    }
}
