"""Whether the tests run on Windows' Python under Wine, as `.ci/wine` runs them."""

import ctypes
import sys

IS_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
