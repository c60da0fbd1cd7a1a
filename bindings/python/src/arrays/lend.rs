//! Getting a Python object to lend its memory.

#![allow(unsafe_code)]

use std::ptr::{NonNull, null_mut};

use linsat::ElementType;
use pyo3::exceptions::{PyBufferError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyFloat, PyInt};

use super::Imports;
use super::dlpack::{DataType, Exchange, Legacy, Managed, Tensor, VERSION, Versioned};

/// An array's description, which stays valid along with its memory until this is dropped.
pub(super) struct Loan {
    pub(super) tensor: Tensor,
    _owner: Owner,
}

enum Owner {
    /// Its destructor ends the loan, since it is never marked as used.
    Capsule {
        _capsule: Py<PyCapsule>,
    },
    Managed(NonNull<Versioned>),
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Self::Managed(managed) = *self {
            // SAFETY: the producer gave it to this owner alone, to be deleted once.
            unsafe { managed.as_ref().deleter.inspect(|delete| delete(managed.as_ptr())) };
        }
    }
}

impl Loan {
    /// Borrows `value`, or else a copy of it. A number or a list takes the type `wanted`.
    pub(super) fn of(value: &Bound<'_, PyAny>, wanted: ElementType) -> PyResult<Self> {
        let (py, imports) = (value.py(), Imports::get(value.py())?);
        // The common cases come first, since looking for an attribute in vain is slow.
        let ndarray = imports.ndarray.bind(py);
        if value.is_exact_instance(ndarray) {
            return match Self::by_protocol(value) {
                Err(error) if error.is_instance_of::<PyBufferError>(py) => {
                    Self::converted(value, wanted)
                }
                loan => loan,
            };
        }
        let is_number = value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>();
        if is_number || !value.hasattr(&imports.dlpack)? || value.is_instance(ndarray)? {
            return Self::converted(value, wanted);
        }
        match value.getattr_opt(&imports.is_neg)? {
            Some(is_neg) if is_neg.call0()?.is_truthy()? => {
                Self::of_torch(&value.call_method0("resolve_neg")?)
            }
            Some(_) => Self::of_torch(value),
            None => Self::exported(value),
        }
    }

    /// PyTorch exports two kinds of tensor wrongly. One that a flag negates loses its sign, so
    /// `value` must not be one. One without memory, such as a fake, gets its offset for an address.
    fn of_torch(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut loan = Self::exported(value)?;
        let offset = value.call_method0(&Imports::get(value.py())?.storage_offset)?;
        let width = loan.tensor.element.element().map_or(0, ElementType::bytes);
        if loan.tensor.data.addr() == offset.extract::<usize>()?.wrapping_mul(width) {
            loan.tensor.data = null_mut();
        }
        Ok(loan)
    }

    fn exported(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::by_exchange(value)?.map_or_else(|| Self::by_protocol(value), Ok)
    }

    fn converted(value: &Bound<'_, PyAny>, wanted: ElementType) -> PyResult<Self> {
        let portable = Imports::get(value.py())?.portable.bind(value.py());
        let dtype = DataType::holding(wanted).numpy_name();
        let (array, is_bf16): (Bound<'_, PyAny>, _) = portable.call1((value, dtype))?.extract()?;
        let mut loan = Self::by_protocol(&array)?;
        if is_bf16 {
            loan.tensor.element = DataType::holding(ElementType::BF16);
        }
        Ok(loan)
    }

    fn by_protocol(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (py, Imports { dlpack: method, keywords, .. }) =
            (value.py(), Imports::get(value.py())?);
        let capsule = match value.call_method(method, (), Some(keywords.bind(py))) {
            // A producer from before version 1.
            Err(error) if error.is_instance_of::<PyTypeError>(py) => value.call_method0(method),
            capsule => capsule,
        };
        let capsule = capsule?.cast_into::<PyCapsule>()?;
        // SAFETY: a capsule's name says what it holds, and it is alive.
        let tensor = unsafe {
            match capsule.is_valid_checked(Some(Legacy::CAPSULE)) {
                true => {
                    capsule.pointer_checked(Some(Legacy::CAPSULE))?.cast::<Legacy>().as_ref().tensor
                }
                false => contents(capsule.pointer_checked(Some(Versioned::CAPSULE))?.cast())?,
            }
        };
        Ok(Self { tensor, _owner: Owner::Capsule { _capsule: capsule.unbind() } })
    }

    /// Through the C functions of the value's class, which for PyTorch saves microseconds. `None`
    /// if there are none or they refuse, and then the protocol says why.
    fn by_exchange(value: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        let name = &Imports::get(value.py())?.exchange;
        let table =
            value.get_type().getattr_opt(name)?.and_then(|it| it.cast_into::<PyCapsule>().ok());
        let Some(Ok(table)) = table.map(|it| it.pointer_checked(Some(Exchange::CAPSULE))) else {
            return Ok(None);
        };
        let (table, mut managed) = (table.cast::<Exchange>().as_ptr(), null_mut());
        // SAFETY: a table lives as long as the process, and starts with its version. The value is
        // of the table's class, and the GIL is held.
        let failed = unsafe {
            (*table).version.major != VERSION.major
                || ((*table).export)(value.as_ptr(), &raw mut managed) != 0
        };
        let Some(managed) = NonNull::new(managed).filter(|_| !failed) else {
            drop(PyErr::take(value.py()));
            return Ok(None);
        };
        let owner = Owner::Managed(managed);
        // SAFETY: `owner` keeps it alive.
        Ok(Some(Self { tensor: unsafe { contents(managed)? }, _owner: owner }))
    }
}

/// # Safety
/// `managed` must be alive.
unsafe fn contents(managed: NonNull<Versioned>) -> PyResult<Tensor> {
    // SAFETY: every version starts with its number, and the rest is read only if that is known.
    unsafe {
        match (*managed.as_ptr()).version.major {
            major if major == VERSION.major => Ok(managed.as_ref().tensor),
            major => Err(PyBufferError::new_err(format!("DLPack {major} is not supported"))),
        }
    }
}
