"""Zstandard, which joined the standard library in Python 3.14."""

import sys

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdDecompressor, ZstdError, decompress
    from compression.zstd import open as open_file
else:
    from backports.zstd import ZstdDecompressor, ZstdError, decompress
    from backports.zstd import open as open_file

__all__ = ["MAGIC", "ZstdDecompressor", "ZstdError", "decompress", "open_file"]

MAGIC = b"\x28\xb5\x2f\xfd"
