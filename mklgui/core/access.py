"""A file that takes another's place is open to the same people."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import ctypes

    _ACCESS_LIST = 4
    """DACL_SECURITY_INFORMATION."""

    def copy_access(old: Path, new: Path) -> None:
        """A drive that keeps no access lists, such as a memory stick, fails the first call."""
        system, size = ctypes.windll.advapi32, ctypes.c_ulong()
        system.GetFileSecurityW(str(old), _ACCESS_LIST, None, 0, ctypes.byref(size))
        descriptor = ctypes.create_string_buffer(size.value)
        if system.GetFileSecurityW(str(old), _ACCESS_LIST, descriptor, size, ctypes.byref(size)):
            system.SetFileSecurityW(str(new), _ACCESS_LIST, descriptor)

else:

    def copy_access(old: Path, new: Path) -> None:
        """The group, the permissions, Linux's access lists and, where the system allows it, the owner."""
        wanted, made = old.stat(), new.stat()
        for owner, group in (-1, wanted.st_gid), (wanted.st_uid, -1):
            with suppress(OSError):
                os.chown(new, owner, group)
        # A memory stick or a network share may have no permissions to set.
        with suppress(PermissionError):
            shutil.copystat(old, new)
            os.utime(new, ns=(made.st_atime_ns, made.st_mtime_ns))
            if new.stat().st_gid != wanted.st_gid:
                # What the old group was allowed must not pass to another, which gets what everyone has.
                mode = stat.S_IMODE(wanted.st_mode)
                new.chmod(mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3)
