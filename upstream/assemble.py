"""Builds the AllenNLP that we ship: the pinned wheels, less `dropped.txt`, plus `patches/`."""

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
PATCHES = sorted((HERE / "patches").glob("*.patch"))
ASSEMBLED = HERE / "assembled"
STAMP = ASSEMBLED / "stamp.txt"


def assemble() -> None:
    """Fills `assembled/`, unless it was already made from the same recipe, as in an sdist."""
    recipe = b"".join(path.read_bytes() for path in [PINS, DROPPED, *PATCHES])
    stamp = hashlib.sha256(recipe).hexdigest()
    if STAMP.exists() and STAMP.read_text() == stamp:
        return
    shutil.rmtree(ASSEMBLED, ignore_errors=True)
    _unpack_wheels()
    _drop_unused()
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
    for line in DROPPED.read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        path = ASSEMBLED / line
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _apply_patches() -> None:
    import patch_ng  # Installed only where the package is being built.

    for path in PATCHES:
        patch = patch_ng.fromfile(str(path))
        if not patch or not patch.apply(strip=1, root=str(ASSEMBLED)):
            raise RuntimeError(f"{path} does not apply")
