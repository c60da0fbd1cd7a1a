//! The dialects that front ends write, and the commands that lower them to what linsat reads.

use crate::Error;
use crate::ir::Op;

const TORCH: &str = "`torch-mlir-opt FILE --torch-backend-to-linalg-on-tensors-backend-pipeline` \
                     (a model from ONNX needs `--torch-onnx-to-torch-backend-pipeline` first)";

/// Each dialect, and its command for a `FILE`.
const LOWERINGS: [(&str, &str); 7] = [
    ("torch", TORCH),
    ("torch_c", TORCH),
    (
        "tosa",
        "`mlir-opt FILE --pass-pipeline='builtin.module(func.func(tosa-to-linalg-named,\
         tosa-to-linalg,tosa-to-arith,tosa-to-tensor,tosa-to-scf,cse))'`",
    ),
    ("stablehlo", "`stablehlo-opt FILE --stablehlo-legalize-to-linalg`"),
    ("chlo", "`stablehlo-opt FILE --chlo-legalize-to-stablehlo --stablehlo-legalize-to-linalg`"),
    (
        "vhlo",
        "`stablehlo-translate FILE --deserialize | stablehlo-opt --stablehlo-legalize-to-linalg`",
    ),
    ("mhlo", "`mlir-hlo-opt FILE --hlo-legalize-to-linalg`"),
];

fn lowering(dialect: &str) -> Option<&'static str> {
    LOWERINGS.iter().find(|row| row.0 == dialect).map(|row| row.1)
}

/// `error` with the command that converts `file`, if it quotes an op, a type or the name of such a
/// dialect. Each stage words its own refusal, so the message is all that they have in common.
pub(super) fn advise(error: Error, file: &str) -> Error {
    let quoted = error.message().split(['`', '\'', '!']).skip(1);
    let Some(command) = quoted.filter_map(|name| lowering(name.split('.').next()?)).next() else {
        return error;
    };
    let is_plain = file.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
    let command = command.replace("FILE", if is_plain { file } else { "FILE" });
    error.advise(&format!("convert the file to linalg with {command}"))
}

/// A warning at the first op inside `op` that is of such a dialect, in generic syntax.
pub(crate) fn unlowered(op: &Op) -> Option<Error> {
    let is_foreign = |op: &Op| op.name.split_once('.').and_then(|name| lowering(name.0)).is_some();
    let mut first = None;
    op.walk(&mut |op| first = first.or(is_foreign(op).then_some(op)));
    first.map(|op| Error::unsupported(format!("unknown op `{}`", op.name)).at(op.position))
}
