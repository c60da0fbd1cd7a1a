//! From the text of a module to an object file or assembly.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

use super::Target;
use super::api::{Api, Owned, c_string};
use crate::ir::Tensor;
use crate::{Error, Result};

/// The loops arrive tiled, unrolled and vectorized, so this only tidies up after the lowering.
pub(super) const PASSES: &CStr = c"function(lower-expect,sroa,early-cse,simplifycfg,\
    instcombine<no-verify-fixpoint>,loop-mssa(licm),early-cse<memssa>,simplifycfg)";

// Values of LLVM's enums.
const RETURN_STATUS_ACTION: c_int = 2;
const CODE_GEN_LEVEL_DEFAULT: c_int = 2;
const RELOC_PIC: c_int = 2;
const CODE_MODEL_DEFAULT: c_int = 0;

/// `LLVMCodeGenFileType`.
#[derive(Clone, Copy)]
pub(super) enum FileType {
    Assembly = 0,
    Object = 1,
}

/// Verifies, optimizes and compiles `text`, after giving each global that is named in `contents`
/// those bytes. Each such global must be an array of as many `i8`s.
///
/// Calls share nothing, so they can run in parallel.
pub(super) fn compile(
    api: &Api,
    text: &str,
    contents: impl Iterator<Item = Result<(String, Tensor)>>,
    target: &Target,
    file_type: FileType,
) -> Result<Vec<u8>> {
    let machine = target_machine(api, target)?;
    // SAFETY: each reference comes from LLVM, is used only after the call that made it succeeded,
    // and is dropped before what it depends on. The context owns the module, and the parser takes
    // over its buffer.
    unsafe {
        let context = Owned::new((api.LLVMContextCreate)(), api.LLVMContextDispose);
        let (source, mut module) = (api.buffer(text.as_bytes()), null_mut());
        api.attempt(|why| (api.LLVMParseIRInContext)(context.0, source, &raw mut module, why))?;
        let layout = (api.LLVMCreateTargetDataLayout)(machine.0);
        (api.LLVMSetModuleDataLayout)(module, Owned::new(layout, api.LLVMDisposeTargetData).0);

        for content in contents {
            let (name, tensor) = content?;
            let global = (api.LLVMGetNamedGlobal)(module, c_string(&name)?.as_ptr());
            if global.is_null() {
                return Err(Error::internal(format_args!("`{name}` is not defined")));
            }
            let (bytes, unterminated) = (tensor.as_bytes(), 1);
            let value = (api.LLVMConstStringInContext2)(
                context.0,
                bytes.as_ptr(),
                bytes.len(),
                unterminated,
            );
            (api.LLVMSetInitializer)(global, value);
        }
        api.attempt(|why| (api.LLVMVerifyModule)(module, RETURN_STATUS_ACTION, why))?;

        let options = (api.LLVMCreatePassBuilderOptions)();
        let options = Owned::new(options, api.LLVMDisposePassBuilderOptions);
        api.check((api.LLVMRunPasses)(module, PASSES.as_ptr(), machine.0, options.0))?;

        let (emit, mut output) = (api.LLVMTargetMachineEmitToMemoryBuffer, null_mut());
        api.attempt(|why| emit(machine.0, module, file_type as _, why, &raw mut output))?;
        let output = Owned::new(output, api.LLVMDisposeMemoryBuffer);
        let (start, size) = ((api.LLVMGetBufferStart)(output.0), (api.LLVMGetBufferSize)(output.0));
        Ok(std::slice::from_raw_parts(start, size).to_vec())
    }
}

fn target_machine(api: &Api, target: &Target) -> Result<Owned> {
    let (triple, cpu) = (c_string(&target.triple)?, c_string(&target.cpu)?);
    let features = c_string(&target.features)?;
    let absent = |_| Error::unsupported(format!("this libLLVM lacks the target {}", target.triple));
    let mut backend = null_mut();
    // SAFETY: the strings outlive the calls, and `backend` is used only once it has been found.
    unsafe {
        api.attempt(|why| (api.LLVMGetTargetFromTriple)(triple.as_ptr(), &raw mut backend, why))
            .map_err(absent)?;
        let machine = (api.LLVMCreateTargetMachine)(
            backend,
            triple.as_ptr(),
            cpu.as_ptr(),
            features.as_ptr(),
            CODE_GEN_LEVEL_DEFAULT,
            RELOC_PIC,
            CODE_MODEL_DEFAULT,
        );
        Ok(Owned::new(machine, api.LLVMDisposeTargetMachine))
    }
}
