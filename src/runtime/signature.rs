//! Between tensors and the slots of an [`Entry`](crate::llvm::abi::Entry).

use smallvec::SmallVec;

use super::call::Call;
use crate::ir::{ElementType, Function, Scalar, Tensor, TensorView, Type};
use crate::words::plural;
use crate::{Error, Result};

/// Enough for most calls to stay off the heap.
pub(super) type Slots = SmallVec<[u64; 16]>;

/// The type of an argument or a result.
struct Port {
    ty: Type,
    element: ElementType,
}

impl Port {
    fn new(ty: &Type) -> Result<Self> {
        let element = match ty {
            Type::MemRef(memref) if memref.layout.is_none() => memref.element.as_scalar(),
            _ => ty.as_scalar(),
        };
        let message = || format!("a value of type `{ty}` cannot be passed as a tensor");
        Ok(Self { ty: ty.clone(), element: element.ok_or_else(|| Error::unsupported(message()))? })
    }

    fn shape(&self) -> &[Option<u64>] {
        self.ty.as_memref().map_or(&[], |memref| &memref.shape)
    }

    fn slot_count(&self) -> usize {
        1 + self.shape().iter().filter(|size| size.is_none()).count()
    }

    fn accepts(&self, tensor: TensorView<'_>) -> bool {
        let element = tensor.element_type();
        let bools_as_bytes = (element, self.element) == (ElementType::BOOL, ElementType::Int(8));
        let fits =
            |(size, &found): (&Option<u64>, &usize)| size.is_none_or(|it| it == found as u64);
        (element == self.element || bools_as_bytes)
            && tensor.is_aligned()
            && self.shape().len() == tensor.shape().len()
            && self.shape().iter().zip(tensor.shape()).all(fits)
    }

    fn write(&self, tensor: TensorView<'_>, slots: &mut Slots) {
        slots.push(match self.ty {
            Type::Scalar(_) => Scalar::load(tensor.element_type(), tensor.as_bytes(), 0).bits(),
            _ => tensor.as_bytes().as_ptr().expose_provenance() as u64,
        });
        let sizes = self.shape().iter().zip(tensor.shape());
        slots.extend(sizes.filter(|(size, _)| size.is_none()).map(|(_, &size)| size as u64));
    }

    fn read(&self, slots: &[u64], call: &Call<'_>) -> Result<Tensor> {
        if let Type::Scalar(element) = self.ty {
            return Tensor::splat(Scalar::from_bits(element, slots[0]), &[]);
        }
        let mut dynamic = slots[1..].iter().copied();
        let sizes = self.shape().iter().filter_map(|size| size.or_else(|| dynamic.next()));
        let shape: SmallVec<[usize; 8]> = sizes.map(|size| size as usize).collect();
        let data = call.detach(slots[0] as usize, Tensor::byte_count(self.element, &shape)?);
        let message = "a memref that is returned must be a `memref.alloc` of its own";
        Tensor::from_storage(self.element, &shape, data.ok_or_else(|| Error::unsupported(message))?)
    }
}

/// What a function takes and returns, where all of that can be tensors.
pub(super) struct Signature {
    inputs: Vec<Port>,
    outputs: Vec<Port>,
}

impl Signature {
    pub(super) fn of(function: Function<'_>) -> Result<Self> {
        let ports = |types: &[Type]| {
            let ports = types.iter().map(Port::new).collect::<Result<_>>();
            ports.map_err(|error| error.at(function.op.position))
        };
        Ok(Self { inputs: ports(function.inputs)?, outputs: ports(function.results)? })
    }

    /// Checks `arguments` of the function `name`, and returns slots that borrow from them.
    pub(super) fn input_slots<'a>(
        &self,
        name: &str,
        arguments: impl ExactSizeIterator<Item = TensorView<'a>>,
    ) -> Result<Slots> {
        let (expected, found) = (self.inputs.len(), arguments.len());
        if expected != found {
            let expected = plural(expected, "argument");
            return Err(Error::invalid(format!("`@{name}` takes {expected}, not {found}")));
        }
        let mut slots = Slots::new();
        for (at, (port, tensor)) in self.inputs.iter().zip(arguments).enumerate() {
            if !port.accepts(tensor) {
                let (expected, found) = (&port.ty, tensor.ty());
                let message =
                    format!("argument {at} of `@{name}` must fit {expected}, not {found}");
                return Err(Error::invalid(message));
            }
            port.write(tensor, &mut slots);
        }
        Ok(slots)
    }

    pub(super) fn output_slots(&self) -> Slots {
        Slots::from_elem(0, self.outputs.iter().map(Port::slot_count).sum())
    }

    /// The results that `call` left in `slots`.
    pub(super) fn results(&self, mut slots: &[u64], call: &Call<'_>) -> Result<Vec<Tensor>> {
        let read = |port: &Port| {
            let own;
            (own, slots) = slots.split_at(port.slot_count());
            port.read(own, call)
        };
        self.outputs.iter().map(read).collect()
    }
}
