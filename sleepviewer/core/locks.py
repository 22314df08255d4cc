"""One writer at a time, where the disk can tell."""

import errno
from pathlib import Path

from filelock import BaseFileLock, FileLock

_NO_LOCKS = frozenset({errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOTSUP, errno.EINVAL})


def take_lock(path: Path, wait_s: float = 0) -> BaseFileLock:
    """Lock a file, or raise `filelock.Timeout` where another program has. On a share without locks, nothing is held."""
    path.parent.stat()  # filelock would make a vanished folder anew
    # Whoever can write the folder may take the lock. A marker file in its place would outlive a killed program.
    lock = FileLock(path, timeout=wait_s, mode=0o666, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except NotImplementedError:
        pass
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    return lock
