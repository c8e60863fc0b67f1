"""The zip that Inspect saves a log in. Its members may be packed with Zstandard."""

import io
import struct
import zipfile
import zlib
from pathlib import Path

from nlpeval.inputs.files.source import Source

_ZSTANDARD = 93  # `zipfile` reads this method only from Python 3.14.
_LOCAL_HEADER = struct.Struct("<26xHH")  # It ends in the lengths of the name and the extra field.
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, struct.error, zlib.error)


class EvalArchive:
    """Members are unpacked one at a time, since a log has one for each sample and epoch."""

    def __init__(self, source: Source) -> None:
        self._source, self._unpacked = source, 0
        with source.open():  # This explains a file that is missing or cannot be read.
            content = source.content
        self._file = content.open("rb") if isinstance(content, Path) else io.BytesIO(content)
        try:
            self._zip = zipfile.ZipFile(self._file)
        except (*_DAMAGE, zipfile.BadZipFile) as error:
            self.close()
            raise self._damaged(error) from None
        self.names = dict.fromkeys(self._zip.namelist())  # A sample that was retried stands twice.

    def close(self) -> None:
        self._file.close()

    def read(self, name: str) -> bytes:
        member = self._zip.getinfo(name)
        self._unpacked += member.file_size
        self._source.check_size(member.file_size)
        self._source.check_expansion(self._unpacked)
        try:
            if member.compress_type == _ZSTANDARD:
                return self._from_zstandard(member)
            with self._zip.open(member) as stream:
                return stream.read(member.file_size)
        except (*_DAMAGE, zipfile.BadZipFile) as error:
            raise self._damaged(error) from None

    def _from_zstandard(self, member: zipfile.ZipInfo) -> bytes:
        import pyarrow

        self._file.seek(member.header_offset)
        self._file.seek(sum(_LOCAL_HEADER.unpack(self._file.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
        packed = self._file.read(member.compress_size)
        data: bytes = pyarrow.decompress(packed, member.file_size, "zstd", asbytes=True)
        if zlib.crc32(data) != member.CRC:
            raise zipfile.BadZipFile(f"{member.filename} is damaged")
        return data

    def _damaged(self, error: Exception) -> Exception:
        return self._source.error(f"the log cannot be read ({error}). Copy it again, whole.")
