"""Prints the public API of the Python package. It reads the source, and so needs no build."""

import ast
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2] / "python/linsat"

# Names that are public, though a missing package keeps them out of `__all__`.
LAZY = {"linsat": ["from_onnx"], "linsat.torch": []}

# Those of classes that users do not construct.
PRIVATE_INITS = {"Error", "Exploration", "Function"}


def parse(module: Path) -> tuple[Path, ast.Module]:
    """The folder that a module's relative imports start from, and its tree."""
    files = [module / "__init__.py", module.with_suffix(".py"), module.with_suffix(".pyi")]
    file = next(it for it in files if it.exists())
    return file.parent, ast.parse(file.read_text())


def assigned(node: ast.AST) -> str | None:
    match node:
        case ast.AnnAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Name(name)]):
            return name
    return getattr(node, "name", None)


def definition(module: Path, name: str) -> ast.stmt:
    """Follows imports to where `name` is defined."""
    folder, tree = parse(module)
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and name in (it.name for it in node.names):
            start = [folder, *folder.parents][node.level - 1]
            return definition(start.joinpath(*(node.module or "").split(".")), name)
    return next(node for node in tree.body if assigned(node) == name)


def is_public(owner: str, name: str | None) -> bool:
    if name == "__init__":
        return owner not in PRIVATE_INITS
    return name is not None and (not name.startswith("_") or name.endswith("_"))


def lines(path: str, node: ast.stmt) -> Iterator[str]:
    """One for the item, and one for each member and each keyword, so that a new one adds a line."""
    match node:
        case ast.ClassDef(name=name, bases=bases, decorator_list=marks, body=body):
            yield f"{path}: class({', '.join(map(ast.unparse, [*bases, *marks]))})"
            for member in body:
                if is_public(name, assigned(member)):
                    yield from lines(f"{path}.{assigned(member)}", member)
        case ast.FunctionDef(args=args, decorator_list=marks, returns=ast.expr() as result):
            keywords = zip(args.kwonlyargs, args.kw_defaults, strict=True)
            args.kwonlyargs, args.kw_defaults = [], []
            shown = "".join(f" @{ast.unparse(it)}" for it in marks)
            yield f"{path}({ast.unparse(args)}) -> {ast.unparse(result)}{shown}"
            for keyword, default in keywords:
                value = "" if default is None else f" = {ast.unparse(default)}"
                yield f"{path}(*, {ast.unparse(keyword)}{value})"
        case ast.AnnAssign(annotation=annotation, value=value):
            meaning = "" if value is None else f" = {ast.unparse(value)}"
            yield f"{path}: {ast.unparse(annotation)}{meaning}"
        case _:
            raise TypeError(f"{path} has no type")


for package, lazy in LAZY.items():
    module = PACKAGE.joinpath(*package.split(".")[1:])
    exported = definition(module, "__all__")
    assert isinstance(exported, ast.Assign)
    for name in sorted(ast.literal_eval(exported.value) + lazy):
        print(*lines(f"{package}.{name}", definition(module, name)), sep="\n")
