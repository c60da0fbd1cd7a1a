//! From an object to a shared library, through the C compiler.

use std::io::{self, Seek, Write};
use std::process::{Command, Output};

use crate::llvm::Target;
use crate::{Error, Result};

/// Links standard input to standard output. A linker needs files with names, and a process of their
/// own removes them even if this one is killed. As in `make`, `$CC` may hold flags.
const SCRIPT: &str = r#"
folder=$(mktemp -d) || exit
trap 'rm -rf "$folder"' EXIT
trap 'exit 1' HUP INT QUIT TERM
cat > "$folder/module.o" &&
  $CC -shared -o "$folder/module.so" "$folder/module.o" -lm -pthread >&2 &&
  cat "$folder/module.so"
"#;

pub(super) fn link(object: &[u8], target: &Target) -> Result<Vec<u8>> {
    let named = std::env::var_os("CC").filter(|name| !name.is_empty());
    let compiler = named.unwrap_or_else(|| target.c_compiler().into());
    let run = || -> io::Result<Output> {
        let mut input = tempfile::tempfile()?;
        input.write_all(object)?;
        input.rewind()?;
        Command::new("/bin/sh").args(["-c", SCRIPT]).env("CC", &compiler).stdin(input).output()
    };
    let what = format!("linking with `{}`", compiler.display());
    match run().map_err(|cause| Error::io(&what, cause))? {
        Output { status, stdout, .. } if status.success() => Ok(stdout),
        Output { status, stderr, .. } => match String::from_utf8_lossy(&stderr).trim() {
            "" => Err(Error::io(what, status)),
            cause => Err(Error::io(what, cause)),
        },
    }
}
