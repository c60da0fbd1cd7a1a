//! Terms as native code, with no detour through MLIR: the very kernels that `run` would call.

use std::hash::{DefaultHasher, Hasher};
use std::io;

use fastrand::Rng;
use indexmap::IndexMap;

use crate::codegen::{self, Code, Definition};
use crate::fuse::Setting;
use crate::ir::{ElementType, Elements, ElementsData, Module, Scalar};
use crate::llvm::Target;
use crate::runtime::{Executable, Setup};
use crate::term::Body;
use crate::{Error, Result, Tensor, mlir};

const ENTRY: &str = "timed";

/// One compiled function. Its arguments and results have the types that they are stored in.
pub(crate) struct Native(Executable);

fn generate(
    body: Body,
    callees: &IndexMap<String, Definition>,
    setting: Setting,
) -> Result<Module> {
    let entry = Definition { code: Code::Terms(body), by_user: false };
    Ok(codegen::generate(ENTRY, &entry, callees, Vec::new(), setting)?.module)
}

/// Hashes a text that may hold gigabytes of weights, as it is written.
#[derive(Default)]
struct Hashing(DefaultHasher);

impl io::Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Native {
    pub(crate) fn compile(
        body: Body,
        callees: &IndexMap<String, Definition>,
        target: &Target,
        setting: Setting,
    ) -> Result<Self> {
        let module = generate(body, callees, setting)?;
        Executable::load(&module, &Setup::new(target, setting.fp, setting.threads)).map(Self)
    }

    /// A hash of all that [`compile`](Self::compile) would hand on: kernels, callees and weights.
    pub(crate) fn digest(
        body: Body,
        callees: &IndexMap<String, Definition>,
        setting: Setting,
    ) -> Result<u64> {
        let mut text = Hashing::default();
        mlir::print(&generate(body, callees, setting)?, &mut text).map_err(Error::internal)?;
        Ok(text.0.finish())
    }

    pub(crate) fn call(&self, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
        self.0.call(ENTRY, arguments)
    }
}

/// Values to time with. A vector is positive, as a variance must be, and a matrix keeps the size
/// of what it multiplies, so that a deep network reaches neither infinity nor slow subnormals.
pub(super) fn plausible(element: ElementType, shape: &[usize], rng: &mut Rng) -> Result<Tensor> {
    let fan_in = shape.iter().skip(1).product::<usize>().max(1) as f64;
    // A short cycle of values is as good for timing, and far quicker to make.
    let values: [_; 1021] = std::array::from_fn(|_| match shape.len() {
        _ if !element.is_float() => Scalar::int(element, 1),
        0 | 1 => Scalar::float(element, 0.5 + rng.f64()),
        _ => Scalar::float(element, (2.0 * rng.f64() - 1.0) / fan_in.sqrt()),
    });
    let cycle = Tensor::generate(element, &[values.len()], |at| values[at])?;
    Tensor::build(element, shape, |bytes| {
        let parts = bytes.chunks_mut(cycle.as_bytes().len());
        parts.for_each(|part| part.copy_from_slice(&cycle.as_bytes()[..part.len()]));
        Ok(())
    })
}

/// Decodes each weight of `body` once for all the programs that will share it, and makes up those
/// that the file leaves out. Returns how many those are.
pub(crate) fn load_weights(body: &mut Body, rng: &mut Rng) -> Result<usize> {
    let mut made_up = 0;
    for constant in &mut body.constants {
        let (ElementsData::Resource(_), Some(element)) = (&constant.data, constant.ty.element())
        else {
            continue;
        };
        made_up += usize::from(constant.is_elided());
        *constant = Elements::dense(match constant.is_elided() {
            true => plausible(element, &constant.shape(), rng)?,
            false => constant.to_tensor()?,
        });
    }
    body.nested_mut().try_fold(made_up, |count, inner| Ok(count + load_weights(inner, rng)?))
}
