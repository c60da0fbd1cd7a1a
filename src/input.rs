//! Files as users have them: text in any usual encoding, and other files given by mistake.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use encoding_rs::{UTF_16BE, UTF_16LE};

use crate::{Error, Result};

/// Text has no zero among this many first bytes, and most binary formats have one.
const SNIFFED_BYTES: usize = 8;

/// The contents of the file at `path`.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|cause| Error::unreadable(path, cause))
}

/// The text of a small file that should be `wanted`, with a `\n` for each end of a line. What is
/// not UTF-8, such as a comment in Latin-1, is replaced.
pub(crate) fn read_text(path: &Path, wanted: &str) -> Result<String> {
    let bytes = read(path)?;
    let text = decode(&path.display().to_string(), &bytes, wanted)?;
    Ok(String::from_utf8_lossy(&text).replace("\r\n", "\n").replace('\r', "\n"))
}

/// The contents of the file `name`, which should be `wanted`, without a byte-order mark and
/// converted from any UTF-16.
pub(crate) fn decode<'a>(name: &str, bytes: &'a [u8], wanted: &str) -> Result<Cow<'a, [u8]>> {
    if let Some(error) = mistaken(name, bytes, wanted) {
        return Err(error);
    }
    let convert = |encoding: &'static encoding_rs::Encoding| {
        Cow::Owned(encoding.decode_with_bom_removal(bytes).0.into_owned().into_bytes())
    };
    // Without a mark, the zeros beside the first letters give UTF-16 away.
    let text = match bytes {
        [0xef, 0xbb, 0xbf, text @ ..] => Cow::Borrowed(text),
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => convert(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => convert(UTF_16BE),
        _ => Cow::Borrowed(bytes),
    };
    if text.iter().take(SNIFFED_BYTES).any(|&byte| byte == 0) {
        return Err(Error::invalid(format!("{name} is binary data, not {wanted}")));
    }
    Ok(text)
}

/// The error for a file whose first bytes show that it is in some other format than the `wanted`.
pub(crate) fn mistaken(name: &str, bytes: &[u8], wanted: &str) -> Option<Error> {
    const UNPACK: &str = "unpack it first";
    const EXPORT: &str = "export the model to MLIR with torch-mlir";
    let starts = |magic: &[u8]| bytes.starts_with(magic);
    let (found, advice) = match bytes {
        _ if starts(b"version https://git-lfs") => ("a Git LFS pointer", "run `git lfs pull`"),
        _ if starts(b"<!DOCTYPE") || starts(b"<!doctype") || starts(b"<html") => {
            ("a web page", "download the raw file")
        }
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => ("UTF-32", "save it as UTF-8"),
        [0x1f, 0x8b, ..] => ("compressed with gzip", UNPACK),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => ("compressed with zstd", UNPACK),
        _ if starts(b"\xfd7zXZ") => ("compressed with xz", UNPACK),
        _ if starts(b"BZh") => ("compressed with bzip2", UNPACK),
        _ if starts(b"PK\x03\x04") => ("a zip archive, as `.npz` and `.pt` files are", UNPACK),
        _ if starts(b"\x93NUMPY") => ("a NumPy array", "give it to `linsat run --input`"),
        _ if starts(b"ML\xefR") => ("MLIR bytecode", "give it as the program"),
        _ if starts(b"\x7fELF") || starts(b"BC\xc0\xde") => ("compiled code", "give its source"),
        // Protobuf's first field, the version of the IR, and then the tag of a later one.
        [0x08, 1..=0x20, 0x12 | 0x1a | 0x22 | 0x28 | 0x32 | 0x3a | 0x42, ..] => {
            ("an ONNX model", "convert it with `linsat.from_onnx` in Python")
        }
        [0x80, 2..=5, ..] => ("a Python pickle", EXPORT),
        // The length of a header, and the start of its JSON.
        [_, _, _, _, 0, 0, 0, 0, b'{', ..] => ("a safetensors file of weights", EXPORT),
        _ if starts(b"GGUF") => ("a GGUF file of weights", EXPORT),
        _ => return None,
    };
    Some(Error::invalid(format!("{name} is {found}, not {wanted}: {advice}")))
}
