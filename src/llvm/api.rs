//! The part of LLVM's C API that is used, as a table of function pointers.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};

use libloading::Library;

use crate::{Error, Result};

/// Any of LLVM's opaque references.
pub(super) type Ref = *mut c_void;

/// `LLVMOrcCSymbolMapPair`: a name, an address and their flags.
#[repr(C)]
pub(super) struct SymbolDefinition {
    pub(super) name: Ref,
    pub(super) address: u64,
    pub(super) flags: [u8; 2],
}

macro_rules! api {
    ($(fn $name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Api {
            $(pub(super) $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
            pub(super) library: Library,
        }

        impl Api {
            /// # Safety
            /// `library` must be a libLLVM.
            pub(super) unsafe fn new(library: Library) -> Result<Self, libloading::Error> {
                // SAFETY: the signatures are those in `llvm-c`, and the table keeps the library.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name))?,)* library }) }
            }
        }
    };
}

api! {
    fn LLVMGetVersion(*mut c_uint, *mut c_uint, *mut c_uint);
    fn LLVMDisposeMessage(*mut c_char);
    fn LLVMGetErrorMessage(Ref) -> *mut c_char;
    fn LLVMDisposeErrorMessage(*mut c_char);

    fn LLVMCreateMemoryBufferWithMemoryRangeCopy(*const u8, usize, *const c_char) -> Ref;
    fn LLVMGetBufferStart(Ref) -> *const u8;
    fn LLVMGetBufferSize(Ref) -> usize;
    fn LLVMDisposeMemoryBuffer(Ref);

    fn LLVMContextCreate() -> Ref;
    fn LLVMContextDispose(Ref);
    fn LLVMParseIRInContext(Ref, Ref, *mut Ref, *mut *mut c_char) -> c_int;
    fn LLVMVerifyModule(Ref, c_int, *mut *mut c_char) -> c_int;
    fn LLVMGetNamedGlobal(Ref, *const c_char) -> Ref;
    fn LLVMConstStringInContext2(Ref, *const u8, usize, c_int) -> Ref;
    fn LLVMSetInitializer(Ref, Ref);

    fn LLVMGetTargetFromTriple(*const c_char, *mut Ref, *mut *mut c_char) -> c_int;
    fn LLVMCreateTargetMachine(
        Ref, *const c_char, *const c_char, *const c_char, c_int, c_int, c_int
    ) -> Ref;
    fn LLVMDisposeTargetMachine(Ref);
    fn LLVMCreateTargetDataLayout(Ref) -> Ref;
    fn LLVMSetModuleDataLayout(Ref, Ref);
    fn LLVMDisposeTargetData(Ref);
    fn LLVMTargetMachineEmitToMemoryBuffer(Ref, Ref, c_uint, *mut *mut c_char, *mut Ref) -> c_int;

    fn LLVMCreatePassBuilderOptions() -> Ref;
    fn LLVMDisposePassBuilderOptions(Ref);
    fn LLVMRunPasses(Ref, *const c_char, Ref, Ref) -> Ref;

    fn LLVMOrcCreateLLJIT(*mut Ref, Ref) -> Ref;
    fn LLVMOrcDisposeLLJIT(Ref) -> Ref;
    fn LLVMOrcLLJITGetMainJITDylib(Ref) -> Ref;
    fn LLVMOrcLLJITMangleAndIntern(Ref, *const c_char) -> Ref;
    fn LLVMOrcLLJITAddObjectFile(Ref, Ref, Ref) -> Ref;
    fn LLVMOrcLLJITLookup(Ref, *mut u64, *const c_char) -> Ref;
    fn LLVMOrcAbsoluteSymbols(*mut SymbolDefinition, usize) -> Ref;
    fn LLVMOrcJITDylibDefine(Ref, Ref) -> Ref;
    fn LLVMOrcJITDylibAddGenerator(Ref, Ref);
    fn LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(
        *mut Ref, *const c_char, c_char, Ref, Ref
    ) -> Ref;
}

impl Api {
    pub(super) fn version(&self) -> [c_uint; 3] {
        let [mut major, mut minor, mut patch] = [0; 3];
        // SAFETY: it only writes the three numbers.
        unsafe { (self.LLVMGetVersion)(&raw mut major, &raw mut minor, &raw mut patch) };
        [major, minor, patch]
    }

    /// Turns an `LLVMErrorRef` into a result.
    ///
    /// # Safety
    /// `error` must be null, or an error that nothing else will use.
    pub(super) unsafe fn check(&self, error: Ref) -> Result<()> {
        if error.is_null() {
            return Ok(());
        }
        // SAFETY: getting the message consumes the error, and gives a string that is ours to free.
        unsafe {
            Err(take_message((self.LLVMGetErrorMessage)(error), self.LLVMDisposeErrorMessage))
        }
    }

    /// Makes a call in the older style, which returns nonzero and leaves a message on a failure.
    ///
    /// # Safety
    /// `call` must store nothing but a message from LLVM, and must store one if it fails.
    pub(super) unsafe fn attempt(
        &self,
        call: impl FnOnce(*mut *mut c_char) -> c_int,
    ) -> Result<()> {
        let mut message = std::ptr::null_mut();
        let failed = call(&raw mut message) != 0;
        // SAFETY: the message is ours to free. After a success it is empty or null.
        unsafe {
            if failed {
                return Err(take_message(message, self.LLVMDisposeMessage));
            }
            (self.LLVMDisposeMessage)(message);
        }
        Ok(())
    }

    /// A copy of `bytes` that must be handed to a function that takes it over.
    pub(super) fn buffer(&self, bytes: &[u8]) -> Ref {
        let (data, name) = (bytes.as_ptr(), c"linsat".as_ptr());
        // SAFETY: LLVM copies both the bytes and the name.
        unsafe { (self.LLVMCreateMemoryBufferWithMemoryRangeCopy)(data, bytes.len(), name) }
    }
}

/// # Safety
/// `message` must be a C string that `dispose` frees.
unsafe fn take_message(message: *mut c_char, dispose: unsafe extern "C" fn(*mut c_char)) -> Error {
    // SAFETY: the text is copied before it is freed.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy();
        let error = Error::internal(format_args!("LLVM: {}", text.trim()));
        dispose(message);
        error
    }
}

/// A reference that is disposed of when it goes out of scope.
pub(super) struct Owned(pub(super) Ref, unsafe extern "C" fn(Ref));

impl Owned {
    /// # Safety
    /// It must be sound to call `dispose` on `reference` when the result is dropped.
    pub(super) unsafe fn new(reference: Ref, dispose: unsafe extern "C" fn(Ref)) -> Self {
        Self(reference, dispose)
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: promised by the caller of `new`.
        unsafe { (self.1)(self.0) }
    }
}

pub(super) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::unsupported(format!("the name {text:?} holds a NUL")))
}
