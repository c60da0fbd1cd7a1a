//! NumPy's `.npy` files, in which arguments arrive and results leave.
//!
//! NumPy has no `index`, no `bf16` and only four integer widths. Such a value travels as the
//! narrowest type that holds it, and [`conform`] gives it its own type back.

use std::io::Write;
use std::path::Path;

use crate::ir::{ElementType, MAX_RANK, Scalar, Tensor, Type};
use crate::{Error, Result, input};

const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy pads the header so that the data starts at a multiple of this.
const HEADER_ALIGNMENT: usize = 64;

/// Each type that NumPy shares with MLIR, with its code and its name there.
const DTYPES: [(ElementType, &str, &str); 12] = [
    (ElementType::BOOL, "b1", "bool"),
    (ElementType::Int(8), "i1", "int8"),
    (ElementType::Int(16), "i2", "int16"),
    (ElementType::Int(32), "i4", "int32"),
    (ElementType::Int(64), "i8", "int64"),
    (ElementType::Unsigned(8), "u1", "uint8"),
    (ElementType::Unsigned(16), "u2", "uint16"),
    (ElementType::Unsigned(32), "u4", "uint32"),
    (ElementType::Unsigned(64), "u8", "uint64"),
    (ElementType::F16, "f2", "float16"),
    (ElementType::F32, "f4", "float32"),
    (ElementType::F64, "f8", "float64"),
];

/// The row of [`DTYPES`] that values of type `element` travel as.
fn carrier(element: ElementType) -> (ElementType, &'static str, &'static str) {
    let width = 8 * element.bytes() as u8;
    let carrier = match element {
        ElementType::BOOL | ElementType::F16 | ElementType::F32 | ElementType::F64 => element,
        ElementType::BF16 => ElementType::F32,
        ElementType::Unsigned(_) => ElementType::Unsigned(width),
        ElementType::Int(_) | ElementType::Signed(_) | ElementType::Index => {
            ElementType::Int(width)
        }
    };
    DTYPES.into_iter().find(|row| row.0 == carrier).expect("every width has a row")
}

/// Reads an array of numbers, of any format version, byte order and axis order.
pub(crate) fn read(path: &Path) -> Result<Tensor> {
    let (name, bytes) = (path.display().to_string(), input::read(path)?);
    if !bytes.starts_with(MAGIC) {
        let unknown = || Error::invalid(format!("{name}: not a .npy file"));
        let error = input::mistaken(&name, &bytes, "a .npy file").unwrap_or_else(unknown);
        return Err(error.advise("`numpy.save` writes one for each array"));
    }
    decode(&bytes).map_err(|error| Error::invalid(format!("{name}: {error}")))
}

/// Writes `tensor` in C order, little-endian.
pub(crate) fn write(tensor: &Tensor, out: &mut dyn Write) -> Result<()> {
    let (element, code, _) = carrier(tensor.element_type());
    let order = if element.bytes() == 1 { '|' } else { '<' };
    let shape: String = tensor.shape().iter().map(|size| format!("{size},")).collect();
    let text =
        format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({shape}), }}");
    // The magic is followed by two bytes of version and two of length; the text by a newline.
    let prefix = MAGIC.len() + 4;
    let length = (prefix + text.len() + 1).next_multiple_of(HEADER_ALIGNMENT) - prefix;
    let text = format!("{text:0$}\n", length - 1);
    let length = u16::try_from(length).map_err(|_| Error::unsupported("too many axes for .npy"))?;
    let data = convert(tensor, element)?;
    [MAGIC, &[1, 0], &length.to_le_bytes(), text.as_bytes(), data.as_bytes()]
        .into_iter()
        .try_for_each(|part| out.write_all(part))
        .map_err(|error| Error::io("cannot write the array", error))
}

/// Gives a tensor that was read the type of the argument that it is for.
///
/// A `float32` is rounded to a `bf16`. An integer must fit: as signed or as unsigned if its new
/// type is signless.
pub(crate) fn conform(tensor: Tensor, ty: &Type) -> Result<Tensor> {
    let Some(element) = ty.element().filter(|_| matches!(ty, Type::Scalar(_) | Type::Tensor(_)))
    else {
        return Err(Error::unsupported(format!("a value of type {ty} cannot come from an array")));
    };
    if tensor.conforms_to(ty) {
        return Ok(tensor);
    }
    let (carried_as, _, name) = carrier(element);
    if !tensor.conforms_to(&ty.with_element(carried_as)) {
        let (found, shape) = (carrier(tensor.element_type()).2, tensor.shape());
        return Err(Error::invalid(format!(
            "expected {ty}, an array of {name}, found an array of {found} with shape {shape:?}"
        )));
    }
    let fits = |value: &Scalar| {
        let narrowed = Scalar::from_bits(element, value.bits());
        let (signed, unsigned) =
            (narrowed.signed() == value.signed(), narrowed.bits() == value.bits());
        match element {
            ElementType::Int(_) => signed || unsigned,
            ElementType::Signed(_) => signed,
            ElementType::Unsigned(_) => unsigned,
            _ => true,
        }
    };
    match (0..tensor.len()).map(|at| tensor.get(at)).find(|value| !fits(value)) {
        Some(value) => Err(Error::invalid(format!("{value} is out of range for {element}"))),
        None => convert(&tensor, element),
    }
}

/// The same numbers in type `to`, to or from the type that they travel as.
fn convert(tensor: &Tensor, to: ElementType) -> Result<Tensor> {
    if tensor.element_type() == to {
        return Ok(tensor.clone());
    }
    Tensor::generate(to, tensor.shape(), |at| match (tensor.get(at), to) {
        (value, ElementType::Unsigned(_)) => Scalar::from_bits(to, value.bits()),
        (value, _) if to.is_float() => Scalar::float(to, value.to_f64()),
        (value, _) => Scalar::int(to, value.signed()),
    })
}

fn decode(file: &[u8]) -> Result<Tensor> {
    let (text, data) = split_header(file)?;
    let header = Header::parse(text).ok_or_else(|| {
        Error::invalid("expected the header of a plain array of numbers, without named fields")
    })?;
    let code = header.descr.trim_start_matches(['<', '>', '|', '=']);
    let (element, ..) = DTYPES.into_iter().find(|row| row.1 == code).ok_or_else(|| {
        let (found, meaning) = (header.descr, meaning_of(code));
        let message = format!("expected bools, integers or floats, found the dtype `{found}`");
        Error::invalid(message + meaning)
    })?;
    let (shape, width) = (&header.shape, element.bytes());
    if shape.len() > MAX_RANK {
        return Err(Error::invalid(format!(
            "the array has more axes than the limit of {MAX_RANK}"
        )));
    }
    let (needed, found) = (Tensor::stated_bytes(element, shape)?, data.len());
    if found != needed {
        return Err(Error::invalid(format!("expected {needed} bytes of data, found {found}")));
    }
    Tensor::build(element, shape, |bytes| {
        if header.fortran_order {
            for (at, target) in bytes.chunks_exact_mut(width).enumerate() {
                target.copy_from_slice(&data[column_major(shape, at) * width..][..width]);
            }
        } else {
            bytes.copy_from_slice(data);
        }
        if header.descr.starts_with('>') {
            bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        if element == ElementType::BOOL {
            bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        Ok(())
    })
}

/// What a user would call the type with this `code`, to follow it in a message.
fn meaning_of(code: &str) -> &'static str {
    match code.as_bytes() {
        b"V2" => ", which may be bfloat16: save that as float32",
        [b'O', ..] => ", which is pickled Python objects",
        [b'c', ..] => ", which is complex",
        [b'S' | b'U', ..] => ", which is strings",
        [b'f', ..] => ", which is wider than float64",
        _ => "",
    }
}

/// Where the element at a row-major position lies in column-major order.
fn column_major(shape: &[usize], mut position: usize) -> usize {
    shape.iter().rev().fold(0, |transposed, size| {
        let index = position % size;
        position /= size;
        transposed * size + index
    })
}

/// The header's text, and the data after it.
fn split_header(file: &[u8]) -> Result<(&[u8], &[u8])> {
    let (length, rest) = match file.strip_prefix(MAGIC) {
        Some([1, _, a, b, rest @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        Some([2 | 3, _, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        Some([version @ (0 | 4..), ..]) => {
            return Err(Error::invalid(format!("expected format version 1 to 3, found {version}")));
        }
        _ => (u32::MAX, &[][..]),
    };
    rest.split_at_checked(length as usize).ok_or_else(|| Error::invalid("the header is cut short"))
}

/// The Python dictionary at the top of a file.
struct Header<'a> {
    descr: &'a str,
    fortran_order: bool,
    shape: Vec<usize>,
}

impl<'a> Header<'a> {
    fn parse(text: &'a [u8]) -> Option<Self> {
        const QUOTES: [char; 2] = ['\'', '"'];
        let text = str::from_utf8(text).ok()?;
        let value = |key| {
            let after_key = text.split_once(key)?.1.strip_prefix(QUOTES)?;
            Some(after_key.trim_start().strip_prefix(':')?.trim_start())
        };
        let descr = value("descr")?.strip_prefix(QUOTES)?.split_once(QUOTES)?.0;
        let fortran_order = match value("fortran_order")? {
            rest if rest.starts_with("True") => true,
            rest if rest.starts_with("False") => false,
            _ => return None,
        };
        let sizes = value("shape")?.strip_prefix('(')?.split_once(')')?.0.trim();
        // Python 2 wrote long integers with a suffix.
        let size =
            |size: &str| size.trim().trim_end_matches('L').parse::<isize>().ok()?.try_into().ok();
        let shape = sizes.split_terminator(',').map(size).collect::<Option<_>>()?;
        Some(Self { descr, fortran_order, shape })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn file(version: u8, descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let text = format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}}}\n");
        let length = (text.len() as u32).to_le_bytes();
        let length = &length[..if version == 1 { 2 } else { 4 }];
        [MAGIC, &[version, 0], length, text.as_bytes(), data].concat()
    }

    fn ints(element: ElementType, values: &[i64]) -> Tensor {
        Tensor::generate(element, &[values.len()], |at| Scalar::int(element, values[at])).unwrap()
    }

    #[test]
    fn reads_each_version_byte_order_and_axis_order() {
        let files = [
            file(1, "'<i2'", "False", "(2, 3)", &[1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0]),
            file(2, "'>i2'", "False", "(2L, 3L)", &[0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6]),
            file(3, "\"|u1\"", "True", "(2, 3, )", &[1, 4, 2, 5, 3, 6]),
        ];
        for bytes in files {
            let tensor = decode(&bytes).unwrap();
            assert_eq!(
                (tensor.shape(), tensor.to_f64()),
                (&[2, 3][..], vec![1., 2., 3., 4., 5., 6.])
            );
        }
    }

    #[test]
    fn any_nonzero_byte_is_true() {
        let tensor = decode(&file(1, "'|b1'", "False", "(3,)", &[0, 2, 255])).unwrap();
        assert_eq!(tensor.as_bytes(), [0, 1, 1]);
    }

    #[test]
    fn every_type_and_shape_survives_a_round_trip() {
        use ElementType::{BF16, Index, Int, Signed, Unsigned};
        let carried = [BF16, Index, Int(4), Int(33), Signed(1), Signed(32), Unsigned(12)];
        for element in DTYPES.map(|row| row.0).into_iter().chain(carried) {
            for shape in [&[][..], &[0], &[5], &[2, 3]] {
                let value = |at| Scalar::int(element, at as i64 - 2);
                let tensor = Tensor::generate(element, shape, value).unwrap();
                let mut bytes = Vec::new();
                write(&tensor, &mut bytes).unwrap();
                let read = decode(&bytes).unwrap();
                assert_eq!((bytes.len() - read.as_bytes().len()) % HEADER_ALIGNMENT, 0);
                assert_eq!(read.to_f64(), tensor.to_f64());
                assert_eq!(conform(read, &tensor.ty()).unwrap(), tensor);
            }
        }
    }

    #[test]
    fn a_bad_file_is_refused_by_name() {
        let good = file(1, "'<f4'", "False", "(1,)", &[0; 4]);
        let cases = [
            (b"0,1,2\n".to_vec(), "not a .npy file"),
            (good[..7].to_vec(), "header is cut short"),
            (good[..20].to_vec(), "header is cut short"),
            (good[..good.len() - 1].to_vec(), "expected 4 bytes of data, found 3"),
            (file(4, "'<f4'", "False", "()", &[]), "version 1 to 3, found 4"),
            (file(1, "'<c8'", "False", "()", &[0; 8]), "the dtype `<c8`"),
            (file(1, "'|O'", "False", "()", &[0; 8]), "pickled Python objects"),
            (file(1, "'<V2'", "False", "()", &[0; 2]), "may be bfloat16"),
            (file(1, "'<f4'", "False", "(0, 9223372036854775808)", &[]), "plain array"),
            (file(1, "'<f4'", "False", &format!("({})", "1,".repeat(33)), &[0; 4]), "limit of 32"),
            (file(1, "[('x', '<f4')]", "False", "()", &[0; 4]), "plain array"),
            (file(1, "'<f4'", "False", "(-1,)", &[]), "plain array"),
            (file(1, "'<f4'", "False", "(4294967296, 4294967296)", &[]), "too large"),
        ];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("x.npy");
        assert!(read(&path).unwrap_err().message().contains("x.npy"));
        for (bytes, cause) in cases {
            fs::write(&path, bytes).unwrap();
            let message = read(&path).unwrap_err().to_string();
            assert!(message.contains("x.npy: ") && message.contains(cause), "{message}");
        }
    }

    #[test]
    fn conforming_names_what_does_not_fit() {
        use ElementType::{F32, Int, Signed};
        let refusal = |ty| conform(ints(Int(8), &[-8, 15, 16]), &ty).unwrap_err().to_string();
        assert_eq!(refusal(Type::tensor([None], Int(4))), "16 is out of range for i4");
        assert_eq!(refusal(Type::tensor([None], Signed(4))), "15 is out of range for si4");
        assert_eq!(
            refusal(Type::tensor([Some(3)], F32)),
            "expected tensor<3xf32>, an array of float32, found an array of int8 with shape [3]"
        );
        assert!(refusal(Type::tensor([Some(2)], Int(8))).starts_with("expected tensor<2xi8>"));
        assert!(refusal(Type::memref([Some(3)], Int(8))).ends_with("cannot come from an array"));
    }
}
