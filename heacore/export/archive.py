"""Move a run or a model between machines as one zip. Only known file names are ever unpacked."""

import io
import zipfile
from pathlib import Path

from heacore.errors import InputError
from heacore.figures.sections import sections
from heacore.files import new_folder, reading, write_files, zipped
from heacore.model import Result, load_result
from heacore.model.result import COMPANIONS

MAX_UNPACKED_BYTES = 500_000_000
_FOLDERS = ("", *(f"{name}/" for name in COMPANIONS))
MEMBERS = ("result.json", *(folder + name for folder in _FOLDERS for name in ("model.json", "arrays.npz")))


def pack_archive(result: Result) -> bytes:
    return zipped(result.files())


def unpack_archive(data: bytes, destination: Path) -> Result:
    """Check an archive in a hidden folder, and only then give that folder its name."""
    if destination.exists():
        raise InputError(f"'{destination}' exists already. Choose a new folder.")
    with new_folder(destination) as draft:
        try:
            write_files(draft, _members(data))
            result = load_result(draft)
            with reading(Path("result.json")):
                sections(result)
        except InputError as error:
            raise InputError(f"The archive was not opened. {error}".replace(str(draft), "archive")) from None
    return result


def _members(data: bytes) -> dict[str, bytes]:
    with reading(Path("archive")), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"It unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
        if strangers := sorted(set(archive.namelist()) - set(MEMBERS)):
            raise InputError(f"It holds '{strangers[0][:80]}', which no HEA Workbench archive does.")
        return {name: archive.read(name) for name in archive.namelist()}
