//! A mode for tests, in which generated code faults as soon as it leaves a buffer.
//!
//! In a build with debug assertions, `LINSAT_GUARD_PAGES=after` makes each argument, constant,
//! global, result and scratch buffer end at an inaccessible page, and `before` makes it begin at
//! one. Arguments and constants cannot be written, fresh memory is poisoned, and freed memory is
//! unmapped. Other builds ignore the variable.

#![allow(unsafe_code)]

use std::mem;
use std::ops::Range;
use std::sync::LazyLock;

use memmap2::MmapMut;

use crate::ir::{Builder, Module, Op, Scalar, Type};
use crate::llvm::BY_USER;

/// The side of each buffer that touches an inaccessible page.
#[derive(Clone, Copy)]
pub(super) enum Guard {
    Before,
    After,
}

impl Guard {
    /// The same for the life of the process.
    pub(super) fn chosen() -> Option<Self> {
        static CHOSEN: LazyLock<Option<Guard>> =
            LazyLock::new(|| match std::env::var("LINSAT_GUARD_PAGES").as_deref() {
                Ok("before") => Some(Guard::Before),
                Ok("after") => Some(Guard::After),
                _ => None,
            });
        if cfg!(debug_assertions) { *CHOSEN } else { None }
    }

    /// The byte that fills what must not be read: a NaN in every type of float, or else another, so
    /// that comparing the two modes shows poison in integers too.
    pub(super) fn poison(self) -> u8 {
        match self {
            Self::Before => 0x7f,
            Self::After => 0xff,
        }
    }

    /// A mapping whose first and last pages are inaccessible, and where in it `bytes` zeros start.
    pub(super) fn map(self, bytes: usize) -> Option<(MmapMut, usize)> {
        let page = page_bytes();
        let end = page + bytes.next_multiple_of(page);
        let mut mapping = MmapMut::map_anon(end + page).ok()?;
        let start = match self {
            Self::Before => page,
            Self::After => end - bytes,
        };
        mapping[page..start].fill(self.poison());
        mapping[start + bytes..end].fill(self.poison());
        protect(&mut mapping, 0..page, libc::PROT_NONE)?;
        protect(&mut mapping, end..end + page, libc::PROT_NONE)?;
        Some((mapping, start))
    }
}

/// Makes what lies between the guards of `mapping` read-only.
pub(super) fn freeze(mapping: &mut MmapMut) -> Option<()> {
    let inside = page_bytes()..mapping.len() - page_bytes();
    protect(mapping, inside, libc::PROT_READ)
}

fn page_bytes() -> usize {
    // SAFETY: it takes a number, and touches no memory.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

fn protect(mapping: &mut MmapMut, pages: Range<usize>, access: libc::c_int) -> Option<()> {
    let (length, pages) = (pages.len(), &mut mapping[pages]);
    // SAFETY: the pages belong to the mapping, and an access that they refuse can only fault.
    (unsafe { libc::mprotect(pages.as_mut_ptr().cast(), length, access) } == 0).then_some(())
}

/// `module`, in which each buffer that generated code keeps in an arena or on the stack has an
/// allocation of its own. The lowering gives one to an `alloca` of dynamic size.
pub(super) fn with_separate_buffers(module: &Module) -> Module {
    let mut module = module.clone();
    let generated = module.ops.iter_mut().filter(|op| !op.discardable.contains_key(BY_USER));
    let mut pending: Vec<_> = generated.collect();
    while let Some(op) = pending.pop() {
        for block in op.blocks_mut() {
            let mut b = Builder::default();
            mem::take(&mut block.ops).into_iter().for_each(|op| push_separate(&mut b, op));
            block.ops = b.into_ops();
            pending.extend(&mut block.ops);
        }
    }
    module
}

fn push_separate(b: &mut Builder, op: Op) {
    let ty = op.results.first().and_then(|result| result.ty().as_memref());
    let found = match (&*op.name, &op.operands[..], ty.map(|ty| &ty.shape[..])) {
        ("memref.view", [_, _, length], Some([None])) => Some(length.clone()),
        ("memref.alloca", [], Some(&[Some(length)])) => {
            Some(b.constant(Scalar::index(length as i64)))
        }
        _ => None,
    };
    match found.zip(ty.and_then(|ty| ty.element.as_scalar())) {
        Some((length, element)) => {
            let flat = Type::memref([None], element);
            let own = b.value(Op::segmented("memref.alloca", &[&[length], &[]], [flat]));
            b.push(Op { results: op.results, ..Op::new("memref.cast", [own], []) })
        }
        None => b.push(op),
    };
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use crate::ir::{FpMode, Tensor};
    use crate::llvm::Target;
    use crate::runtime::tests::parse;
    use crate::runtime::{Executable, Setup};

    /// Reads element `at` of a buffer of three, as a kernel would: with no check.
    fn read(buffer: &str, at: &str) {
        let (_, module) = parse(&format!(
            "memref.global constant @constant : memref<3xf32> = dense<1.0>
            memref.global @variable : memref<3xf32> = uninitialized
            memref.global @next : memref<3xf32> = uninitialized
            func.func @f(%argument: memref<3xf32>) -> f32 {{
              %at = arith.constant {at} : index
              %c3 = arith.constant 3 : index
              %c64 = arith.constant 64 : index
              %constant = memref.get_global @constant : memref<3xf32>
              %variable = memref.get_global @variable : memref<3xf32>
              %stack = memref.alloca() : memref<3xf32>
              %arena = memref.alloc() : memref<256xi8>
              %view = memref.view %arena[%c64][%c3] : memref<256xi8> to memref<?xf32>
              %slot = memref.cast %view : memref<?xf32> to memref<3xf32>
              %x = memref.load %{buffer}[%at] : memref<3xf32>
              return %x : f32
            }}"
        ));
        let target = Target::host().unwrap();
        let code = Executable::load(&module, &Setup::new(&target, FpMode::Strict, 1)).unwrap();
        code.call("f", &[Tensor::from_f32(&[3], &[0.0; 3]).unwrap()]).unwrap();
    }

    #[test]
    fn one_element_beyond_any_buffer_faults() {
        const CHILD: &str = "LINSAT_TEST_CHILD";
        if let Ok(task) = std::env::var(CHILD) {
            return task.split_once(' ').map(|(buffer, at)| read(buffer, at)).unwrap();
        }
        let status = |side: &str, task: String| {
            let mut again = Command::new("sh");
            again.args(["-c", r#"ulimit -c 0; exec "$0" one_element_beyond_any_buffer"#]);
            again.arg(std::env::current_exe().unwrap()).env("LINSAT_GUARD_PAGES", side);
            again.env(CHILD, task).output().unwrap().status
        };
        assert!(status("after", "slot 2".into()).success());
        for buffer in ["argument", "constant", "variable", "stack", "slot"] {
            for (side, at) in [("before", -1), ("after", 3)] {
                let signal = status(side, format!("{buffer} {at}")).signal();
                assert!(matches!(signal, Some(libc::SIGSEGV | libc::SIGBUS)), "{buffer} {at}");
            }
        }
    }
}
