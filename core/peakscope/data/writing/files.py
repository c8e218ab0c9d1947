"""Files are written whole or not at all."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Write beside `path` and then swap, so that a failure leaves an earlier file as it was.

    Raises an OSError whose `filename` is `path`.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".peakscope-{secrets.token_hex(6)}.part")
    try:
        if target.exists() and not target.is_file():  # A pipe or a device cannot be swapped.
            target.write_bytes(content)
            return
        if target.exists():
            target.open("ab").close()  # A swap would get round a file's write protection.
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, f"{error.strerror}, so it was not written", str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
