//! The structures of DLPack 1, and its names for element types.

use std::ffi::{CStr, c_int, c_void};

use linsat::ElementType;
use pyo3::ffi::PyObject;

pub(super) const VERSION: Version = Version { major: 1, minor: 0 };

pub(super) const CPU: Device = Device { kind: 1, id: 0 };

/// The kinds of device whose memory is the host's: the CPU, and memory pinned for CUDA or ROCm.
pub(super) const HOST_DEVICES: [i32; 3] = [CPU.kind, 3, 11];

/// The flag for a tensor that its consumer has to itself.
pub(super) const IS_COPIED: u64 = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Version {
    pub(super) major: u32,
    pub(super) minor: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Device {
    pub(super) kind: i32,
    pub(super) id: i32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct DataType {
    code: u8,
    bits: u8,
    lanes: u16,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Tensor {
    pub(super) data: *mut c_void,
    pub(super) device: Device,
    pub(super) rank: i32,
    pub(super) element: DataType,
    pub(super) shape: *const i64,
    /// In elements. Null stands for row-major order.
    pub(super) strides: *const i64,
    pub(super) byte_offset: u64,
}

/// A tensor with its owner, as from DLPack 1 on.
#[repr(C)]
pub(super) struct Versioned {
    pub(super) version: Version,
    pub(super) context: *mut c_void,
    pub(super) deleter: Option<unsafe extern "C" fn(*mut Self)>,
    pub(super) flags: u64,
    pub(super) tensor: Tensor,
}

/// The same as it was before.
#[repr(C)]
pub(super) struct Legacy {
    pub(super) tensor: Tensor,
    pub(super) context: *mut c_void,
    pub(super) deleter: Option<unsafe extern "C" fn(*mut Self)>,
}

/// Either of the two.
pub(super) trait Managed: Sized {
    /// The name of a capsule that holds one, until a consumer takes it over.
    const CAPSULE: &CStr;

    fn new(tensor: Tensor, flags: u64, deleter: unsafe extern "C" fn(*mut Self)) -> Self;
}

impl Managed for Versioned {
    const CAPSULE: &CStr = c"dltensor_versioned";

    fn new(tensor: Tensor, flags: u64, deleter: unsafe extern "C" fn(*mut Self)) -> Self {
        let context = std::ptr::null_mut();
        Self { version: VERSION, context, deleter: Some(deleter), flags, tensor }
    }
}

impl Managed for Legacy {
    const CAPSULE: &CStr = c"dltensor";

    fn new(tensor: Tensor, _: u64, deleter: unsafe extern "C" fn(*mut Self)) -> Self {
        Self { tensor, context: std::ptr::null_mut(), deleter: Some(deleter) }
    }
}

/// The start of the table of C functions that a class of arrays may offer.
#[repr(C)]
pub(super) struct Exchange {
    pub(super) version: Version,
    _older: *const c_void,
    _allocate: *const c_void,
    /// Gives 0, or else sets a Python exception.
    pub(super) export: unsafe extern "C" fn(*mut PyObject, *mut *mut Versioned) -> c_int,
}

impl Exchange {
    pub(super) const CAPSULE: &CStr = c"dlpack_exchange_api";
}

const INT: u8 = 0;
const UINT: u8 = 1;
const FLOAT: u8 = 2;
const BFLOAT: u8 = 4;
const BOOL: u8 = 6;

impl DataType {
    /// What holds an `element`. An integer such as `i4` takes the next width.
    pub(super) fn holding(element: ElementType) -> Self {
        let code = match element {
            ElementType::Int(1) => BOOL,
            ElementType::Unsigned(_) => UINT,
            ElementType::BF16 => BFLOAT,
            ElementType::F16 | ElementType::F32 | ElementType::F64 => FLOAT,
            _ => INT,
        };
        Self { code, bits: 8 * element.bytes() as u8, lanes: 1 }
    }

    pub(super) fn element(self) -> Option<ElementType> {
        Some(match (self.code, self.bits, self.lanes) {
            (BOOL, 8, 1) => ElementType::Int(1),
            (INT, bits @ (8 | 16 | 32 | 64), 1) => ElementType::Int(bits),
            (UINT, bits @ (8 | 16 | 32 | 64), 1) => ElementType::Unsigned(bits),
            (BFLOAT, 16, 1) => ElementType::BF16,
            (FLOAT, 16, 1) => ElementType::F16,
            (FLOAT, 32, 1) => ElementType::F32,
            (FLOAT, 64, 1) => ElementType::F64,
            _ => return None,
        })
    }

    /// What NumPy calls it. It has no `bf16`, for which `float32` stands.
    pub(super) fn numpy_name(self) -> String {
        match self.code {
            BOOL => "bool".to_owned(),
            BFLOAT => "float32".to_owned(),
            FLOAT => format!("float{}", self.bits),
            UINT => format!("uint{}", self.bits),
            _ => format!("int{}", self.bits),
        }
    }
}
