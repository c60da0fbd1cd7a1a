//! Allocations: their bits, and how long they live.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use crate::ir::{ElementType, Scalar, Tensor};
use crate::{Error, Result};

/// A place in a buffer, in bits: the lanes of a vector are packed, however narrow they are.
pub(super) type Address = i128;

/// What ends the life of a buffer, and whether it has.
#[derive(Clone, Debug)]
pub(super) enum Lifetime {
    /// A `memref.dealloc`.
    Heap(Rc<Cell<bool>>),
    /// The end of a function or of a `memref.alloca_scope`.
    Stack(Rc<Cell<bool>>),
    Global,
    Constant,
}

impl Lifetime {
    pub(super) fn heap() -> Self {
        Self::Heap(Rc::default())
    }

    pub(super) fn stack() -> Self {
        Self::Stack(Rc::default())
    }

    pub(super) fn end(&self) {
        if let Self::Heap(ended) | Self::Stack(ended) = self {
            ended.set(true);
        }
    }

    fn expect_alive(&self) -> Result<()> {
        match self {
            Self::Heap(ended) if ended.get() => Err(Error::runtime("this memory is deallocated")),
            Self::Stack(ended) if ended.get() => {
                Err(Error::runtime("this memory was on the stack of a scope that has ended"))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Debug)]
enum Contents {
    /// Those of a tensor, until the first write.
    Shared(Tensor),
    Own(Vec<u8>),
}

#[derive(Debug)]
pub(super) struct Buffer {
    contents: RefCell<Contents>,
    lifetime: Lifetime,
    /// What the program sees as its pointer.
    pub(super) pointer: OnceCell<u64>,
}

fn zeroed(count: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let exhausted = |_| Error::runtime(format!("out of memory: a memref needs {count} bytes"));
    bytes.try_reserve_exact(count).map_err(exhausted)?;
    bytes.resize(count, 0);
    Ok(bytes)
}

impl Buffer {
    fn new(contents: Contents, lifetime: Lifetime) -> Self {
        Self { contents: RefCell::new(contents), lifetime, pointer: OnceCell::new() }
    }

    pub(super) fn zeroed(bytes: usize, lifetime: Lifetime) -> Result<Self> {
        Ok(Self::new(Contents::Own(zeroed(bytes)?), lifetime))
    }

    pub(super) fn sharing(tensor: Tensor, lifetime: Lifetime) -> Self {
        Self::new(Contents::Shared(tensor), lifetime)
    }

    pub(super) fn deallocate(&self) -> Result<()> {
        if !matches!(self.lifetime, Lifetime::Heap(_)) {
            return Err(Error::runtime("only memory from the heap can be deallocated"));
        }
        self.lifetime.expect_alive()?;
        self.lifetime.end();
        self.contents.replace(Contents::Own(Vec::new()));
        Ok(())
    }

    pub(super) fn read(&self, element: ElementType, at: Address) -> Result<Scalar> {
        self.lifetime.expect_alive()?;
        let contents = self.contents.borrow();
        let bytes = match &*contents {
            Contents::Shared(tensor) => tensor.as_bytes(),
            Contents::Own(bytes) => bytes,
        };
        let word = word(&bytes[span(at, element, bytes.len())?]);
        Ok(Scalar::from_bits(element, (word >> (at % 8)) as u64))
    }

    pub(super) fn write(&self, at: Address, value: Scalar) -> Result<()> {
        self.lifetime.expect_alive()?;
        if matches!(self.lifetime, Lifetime::Constant) {
            return Err(Error::runtime("this memory is constant"));
        }
        let mut contents = self.contents.borrow_mut();
        if let Contents::Shared(tensor) = &*contents {
            let mut copy = zeroed(tensor.as_bytes().len())?;
            copy.copy_from_slice(tensor.as_bytes());
            *contents = Contents::Own(copy);
        }
        if let Contents::Own(bytes) = &mut *contents {
            let span = span(at, value.element(), bytes.len())?;
            let bytes = &mut bytes[span];
            let ones = (1 << value.element().bits()) - 1;
            let word = word(bytes) & !(ones << (at % 8)) | u128::from(value.bits()) << (at % 8);
            bytes.copy_from_slice(&word.to_le_bytes()[..bytes.len()]);
        }
        Ok(())
    }
}

/// The bytes that hold the `element` at `at`, which must be among the first `length`.
fn span(at: Address, element: ElementType, length: usize) -> Result<Range<usize>> {
    let (first, end) = (at.div_euclid(8), (at + Address::from(element.bits()) + 7).div_euclid(8));
    if first >= 0 && end <= length as Address {
        return Ok(first as usize..end as usize);
    }
    Err(Error::runtime(format!(
        "byte {first} is out of bounds for an allocation of {length} bytes"
    )))
}

fn word(bytes: &[u8]) -> u128 {
    let mut word = [0; 16];
    word[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(word)
}
