"""Move a run or a model between machines as one zip. Only known file names are ever unpacked."""

import io
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from heacore.errors import InputError
from heacore.files import reading, write_files
from heacore.model.result import RUN_FILES, Result
from heacore.results import load_result
from heacore.workbench.export.tables import zipped
from heacore.workbench.views import sections

MAX_UNPACKED_BYTES = 500_000_000


def pack_archive(result: Result) -> bytes:
    return zipped(result.files())


def open_archive(data: bytes) -> Result:
    """Return the run that an archive holds, once it has been checked in a scratch folder."""
    with TemporaryDirectory() as scratch:
        draft = Path(scratch)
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
        if strangers := sorted(set(archive.namelist()) - set(RUN_FILES)):
            raise InputError(f"It holds '{strangers[0][:80]}', which no HEA Workbench archive does.")
        return {name: archive.read(name) for name in archive.namelist()}
