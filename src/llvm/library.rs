//! Finding a libLLVM, and loading it once for the life of the process.

#![allow(unsafe_code)]

use std::env::consts::DLL_SUFFIX;
use std::ffi::c_uint;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use libloading::Library;

use super::api::Api;
use crate::{Error, ErrorKind, Result};

const VARIABLE: &str = "LINSAT_LLVM";

/// That of the oldest Rust that builds linsat.
const OLDEST_VERSION: c_uint = 20;

/// The last that is looked for by name. A newer one is still taken from the other places.
const NEWEST_VERSION: c_uint = 26;

/// The library that `$LINSAT_LLVM` names, or else the system's, or else the Rust toolchain's.
pub(super) fn api() -> Result<&'static Api> {
    static API: LazyLock<Result<Api>> =
        LazyLock::new(|| match std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
            Some(path) => open_named(path.as_ref()),
            None => first_usable(system_names().chain(std::iter::once_with(toolchain).flatten())),
        });
    API.as_ref().map_err(Error::clone)
}

fn open_named(path: &Path) -> Result<Api> {
    open(path).map_err(|cause| missing(&format!("${VARIABLE} names {}: {cause}", path.display())))
}

fn first_usable(mut paths: impl Iterator<Item = PathBuf>) -> Result<Api> {
    paths.find_map(|path| open(&path).ok()).ok_or_else(|| missing("none was found"))
}

fn missing(cause: &str) -> Error {
    let message = format!(
        "compiling to native code needs libLLVM {OLDEST_VERSION} or later, but {cause}\n\
         Set {VARIABLE} to the path of one, or install one with: {}",
        install_command(output)
    );
    Error::new(ErrorKind::Io, message)
}

/// What a program prints, if this system has it.
fn output(program: &str, arguments: &[&str]) -> Option<String> {
    String::from_utf8(Command::new(program).args(arguments).output().ok()?.stdout).ok()
}

/// The one command that brings a libLLVM to the system whose programs print `output`.
fn install_command(output: impl Fn(&str, &[&str]) -> Option<String>) -> String {
    let offered = output("apt-cache", &["pkgnames", "libllvm"]).unwrap_or_default();
    let versions = offered.lines().filter_map(|name| name.strip_prefix("libllvm")?.parse().ok());
    if let Some(version) =
        versions.filter(|it| (OLDEST_VERSION..=NEWEST_VERSION).contains(it)).max()
    {
        return format!("sudo apt install libllvm{version}");
    }
    let others = [
        ("dnf", "sudo dnf install llvm-libs"),
        ("pacman", "sudo pacman -S llvm-libs"),
        ("brew", "brew install llvm"),
    ];
    let known = others.into_iter().find(|(program, _)| output(program, &["--version"]).is_some());
    // Rust for Linux brings one, whatever the distribution offers.
    known.map_or("curl -sSf https://sh.rustup.rs | sh", |(_, command)| command).to_owned()
}

/// What the dynamic loader may know a libLLVM as.
fn system_names() -> impl Iterator<Item = PathBuf> {
    let versions = (OLDEST_VERSION..=NEWEST_VERSION).rev();
    let prefixes = ["", "/opt/homebrew/opt/llvm/lib/", "/usr/local/opt/llvm/lib/"];
    (versions.map(|version| format!("libLLVM.so.{version}.1")))
        .chain(prefixes.map(|prefix| format!("{prefix}libLLVM{DLL_SUFFIX}")))
        .map(PathBuf::from)
}

/// The candidates in the Rust toolchain. One is a linker script, which simply fails to load.
fn toolchain() -> Vec<PathBuf> {
    let sysroot = output("rustc", &["--print", "sysroot"]);
    let sysroot = sysroot.map(|path| PathBuf::from(path.trim())).filter(|path| path.is_absolute());
    let files = sysroot.and_then(|path| path.join("lib").read_dir().ok());
    (files.into_iter().flatten().flatten())
        .filter(|file| file.file_name().as_encoded_bytes().starts_with(b"libLLVM"))
        .map(|file| file.path())
        .collect()
}

fn open(path: &Path) -> Result<Api, String> {
    type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
    let describe = |error: libloading::Error| match std::error::Error::source(&error) {
        Some(cause) => cause.to_string(),
        None => error.to_string(),
    };
    // SAFETY: the path names a libLLVM, by the user's word or by its name. The signatures are
    // those in `llvm-c`, and `API` keeps other threads out until the targets are registered.
    unsafe {
        let library = Library::new(path).map_err(describe)?;
        let [mut major, mut minor, mut patch] = [0; 3];
        let get_version = library.get::<GetVersion>("LLVMGetVersion").map_err(describe)?;
        get_version(&raw mut major, &raw mut minor, &raw mut patch);
        if major < OLDEST_VERSION {
            return Err(format!("it is version {major}"));
        }
        let api = Api::new(library).map_err(describe)?;
        for target in ["X86", "AArch64"] {
            for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter"] {
                // A build may lack a target. That is reported when the target is asked for.
                let name = format!("LLVMInitialize{target}{part}");
                if let Ok(initialize) = api.library.get::<unsafe extern "C" fn()>(&*name) {
                    initialize();
                }
            }
        }
        Ok(api)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_library_says_how_to_get_one() {
        let path = Path::new("/no/such/libLLVM.so");
        let named = open_named(path).err().unwrap().to_string();
        assert!(named.contains("$LINSAT_LLVM names /no/such/libLLVM.so"), "{named}");
        let searched = first_usable([path.to_owned()].into_iter()).err().unwrap().to_string();
        assert!(
            searched.contains("none was found") && searched.contains("install one with: "),
            "{searched}"
        );
    }

    #[test]
    fn the_command_names_a_package_that_the_system_offers() {
        let on = |manager: &str, printed: &str| {
            install_command(|program, _| (program == manager).then(|| printed.to_owned()))
        };
        let recent = "libllvm19\nlibllvm22\nlibllvm-22-ocaml-dev\n";
        assert_eq!(on("apt-cache", recent), "sudo apt install libllvm22");
        assert!(on("apt-cache", "libllvm14\n").contains("rustup"));
        assert_eq!(on("dnf", "4.19"), "sudo dnf install llvm-libs");
    }
}
