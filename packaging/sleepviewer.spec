# A folder that needs no Python and no network: pyinstaller packaging/sleepviewer.spec
import sys
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

HERE = Path(SPECPATH)
PROJECT = HERE.parent
sys.path[:0] = [str(HERE), str(PROJECT)]

from notices import notices

from sleepviewer import __version__
from sleepviewer.models import arousal_network

# Without torch, a lab's breathing model is neither trained nor used, and the program says so. The rest are optional
# imports of our dependencies.
LEFT_OUT = """
    torch dask distributed matplotlib mpl_toolkits sklearn statsmodels sympy xarray onnx joblib PIL numba
    pytest hypothesis mypy setuptools IPython tkinter PyQt5 PyQt6 OpenGL pyqtgraph.opengl pyqtgraph.examples
    PySide6.QtNetwork PySide6.QtQml PySide6.QtQuick
""".split()
# Qt's plugins for GTK dialogs and for other displays would bring a copy of much of the desktop.
# libmvec is part of glibc, and works only with the system's own.
LEFT_OUT_LIBRARIES = """
    libqgtk3 libqvnc libqeglfs libQt6EglF libqlinuxfb libqtuiotouch egldeviceintegrations libmvec
""".split()


def home(package):
    return Path(find_spec(package).origin).parent


def modules(package, leaving_out=()):
    """List a package's modules without importing them."""
    paths = (path.relative_to(home(package).parent).with_suffix("") for path in home(package).rglob("*.py"))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths if not set(leaving_out) & set(path.parts)]


def is_system_library(entry):
    name, source, kind = entry
    return kind == "BINARY" and "site-packages" not in source and not name.startswith("libpython")


def is_left_out(entry):
    return any(name in entry[0] for name in LEFT_OUT_LIBRARIES)


def without_desktop_copy(binaries):
    """Drop the libraries that are left out, and the system's libraries that only they need."""
    kept = [entry for entry in binaries if not is_left_out(entry)]
    own = [entry[1] for entry in kept if entry[2] != "SYMLINK" and not is_system_library(entry)]
    needed = {name for source in own for name, _ in get_imports(source)}
    return [entry for entry in kept if not is_system_library(entry) or entry[0] in needed]


datas = [
    (PROJECT / "resources", "sleepviewer/resources"),
    # Only the weights of these two are read. psgscoring's code never runs, so its bare folder will do.
    (home("gssc") / "nets" / "*.pt", "gssc/nets"),
    (home("psgscoring") / "data" / f"arousal_{arousal_network.NAME}.onnx", "psgscoring/data"),
    (home("psgscoring") / "__init__.py", "psgscoring"),
    *collect_data_files("mne", includes=["**/*.pyi", "channels/data", "data/*.txt", "data/*.dat", "data/*.ini"]),
    *collect_data_files("sleepecg", includes=["*.yml"]),
    # hl7apy finds its versions by their folders, and python-docx reaches its templates through parts/.
    *collect_data_files("hl7apy", include_py_files=True, includes=["v2_*/__init__.py"]),
    *collect_data_files("docx", include_py_files=True, includes=["parts/__init__.py"]),
    *(entry for package in ("sleepviewer", "mne", "sleepecg", "edfio") for entry in copy_metadata(package)),
]
analysis = Analysis(
    [str(PROJECT / "sleepviewer" / "__main__.py")],
    pathex=[str(PROJECT)],
    datas=[(str(source), target) for source, target in datas],
    # Commands and dialogs are imported by name, and so is most of mne.
    hiddenimports=[
        *modules("sleepviewer"),
        *modules("mne", leaving_out=["tests", "commands", "conftest", "decoding", "gui", "_brain", "backends"]),
        *modules("hl7apy"),  # it loads each version of the standard by name
        "gssc",
        "sleepecg._heartbeat_detection",  # it is loaded from its file
        # Compiled modules import these, where PyInstaller cannot see it.
        *collect_submodules("av"),
        "_cffi_backend",
    ],
    excludes=[*LEFT_OUT, "psgscoring"],
)
if sys.platform == "linux":
    analysis.binaries = without_desktop_copy(analysis.binaries)
    analysis.datas = [entry for entry in analysis.datas if not is_left_out(entry)]  # the links to them

owners = packages_distributions()
tops = {Path(name).parts[0].split(".")[0] for name, _, _ in (*analysis.pure, *analysis.binaries)} | {"psgscoring"}
system = [Path(entry[1]) for entry in analysis.binaries if is_system_library(entry)]
packages = {name for top in tops - {"sleepviewer"} for name in owners.get(top, ())} | {"pyinstaller"}
notices_file = Path(workpath) / "THIRD-PARTY-NOTICES.txt"
notices_file.write_text(notices(packages, system), "utf-8")
texts = [notices_file, PROJECT / "LICENSE"]
analysis.datas += [(path.name, str(path), "DATA") for path in texts]

# Pillow turns the picture into Windows' and macOS' own formats.
icon = None if sys.platform == "linux" else str(PROJECT / "resources" / "icons" / "sleepviewer.png")
archive = PYZ(analysis.pure)


def program(name, console):
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


programs = [program("sleepviewer", console=True)]
if sys.platform != "linux":
    # The same without a terminal behind the window. A macOS bundle starts the first of its programs.
    programs.insert(0, program("sleepviewer-window", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="sleepviewer", upx=False)

# check.py works the window through this twin, which stays in build/. The last script is the program's own.
checking = [*analysis.scripts[:-1], ("check_window", str(HERE / "check_window.py"), "PYSOURCE")]
EXE(archive, checking, exclude_binaries=True, name="check-window", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Sleepviewer.app",
        icon=icon,
        version=__version__,
        bundle_identifier="org.sleepviewer.Sleepviewer",
        info_plist={
            "CFBundleExecutable": "sleepviewer-window",
            "LSApplicationCategoryType": "public.app-category.medical",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "NSPrincipalClass": "NSApplication",
        },
    )
