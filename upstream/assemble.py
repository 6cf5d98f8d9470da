"""Builds the AllenNLP that we ship from the pinned wheels. docs/upstream.md lists the steps."""

import ast
import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PINS = HERE / "pins.txt"
DROPPED = HERE / "dropped.txt"
DEFERRED = HERE / "deferred.txt"
ADDED = sorted((HERE / "added").glob("*.py"))
PATCHES = sorted((HERE / "patches").glob("*.patch"))
ASSEMBLED = HERE / "assembled"
STAMP = ASSEMBLED / "stamp.txt"


def assemble() -> None:
    """Fills `assembled/`, unless it was already made from the same recipe, as in an sdist."""
    recipe = [HERE / "assemble.py", PINS, DROPPED, DEFERRED, *ADDED, *PATCHES]
    stamp = hashlib.sha256(b"".join(path.read_bytes() for path in recipe)).hexdigest()
    if STAMP.exists() and STAMP.read_text() == stamp:
        return
    shutil.rmtree(ASSEMBLED, ignore_errors=True)
    _unpack_wheels()
    _drop_unused()
    _defer_imports()
    for path in ADDED:
        shutil.copy(path, ASSEMBLED / "allennlp")
    _apply_patches()
    STAMP.write_text(stamp)


def _unpack_wheels() -> None:
    with tempfile.TemporaryDirectory() as wheels:
        # pip checks the hashes and honours the user's index, proxy and certificates.
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
        subprocess.run([*download, "--no-deps", "-r", PINS, "-d", wheels], check=True)
        for wheel in Path(wheels).iterdir():
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(ASSEMBLED)
    for metadata in list(ASSEMBLED.glob("*.dist-info")):
        package = metadata.name.partition("-")[0]
        shutil.move(metadata / "LICENSE", ASSEMBLED / package)
        shutil.rmtree(metadata)


def _drop_unused() -> None:
    for line in _entries(DROPPED):
        path = ASSEMBLED / line
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _defer_imports() -> None:
    """`from spacy.tokens import Doc` becomes `Doc = OnDemand("spacy.tokens.Doc")`."""
    libraries = _entries(DEFERRED)
    for path in (ASSEMBLED / "allennlp").rglob("*.py"):
        source = path.read_bytes()
        lines = source.splitlines(keepends=True)
        for node in reversed(_imports(ast.parse(source))):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            if (prefix + node.names[0].name).partition(".")[0] in libraries:
                statements = ["from allennlp.on_demand import OnDemand"] + [
                    f'{name.asname or name.name} = OnDemand("{prefix}{name.name}")'
                    for name in node.names
                ]
                lines[node.lineno - 1 : node.end_lineno] = [
                    f"{' ' * node.col_offset}{statement}\n".encode() for statement in statements
                ]
        path.write_bytes(b"".join(lines))


def _imports(block: ast.Module | ast.With) -> list[ast.Import | ast.ImportFrom]:
    """Those that always run when the module is imported."""
    found: list[ast.Import | ast.ImportFrom] = []
    for node in block.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            found.append(node)
        elif isinstance(node, ast.With):
            found += _imports(node)
    return found


def _entries(listing: Path) -> list[str]:
    return [line for line in listing.read_text().splitlines() if line and line[0] != "#"]


def _apply_patches() -> None:
    import patch_ng  # Installed only where the package is being built.

    for path in PATCHES:
        patch = patch_ng.fromfile(str(path))
        if not patch or not patch.apply(strip=1, root=str(ASSEMBLED)):
            raise RuntimeError(f"{path} does not apply")
