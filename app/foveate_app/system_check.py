"""Why the window cannot open on this Linux system, before Qt aborts without saying."""

import ctypes
import os
import sys

# Library: its package on Debian and Ubuntu, and on Fedora.
ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
FOR_X11 = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def obstacle() -> str | None:
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    if problem := missing_libraries(ALWAYS | FOR_X11 if platform == "xcb" else ALWAYS):
        return problem
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        return "There is no display to open the window on. For the commands, run: foveate --help"
    return None


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def missing_libraries(needed: dict[str, tuple[str, str]]) -> str | None:
    if not (missing := {name: packages for name, packages in needed.items() if not _loads(name)}):
        return None
    debian, fedora = (" ".join(each) for each in zip(*missing.values(), strict=True))
    return (
        f"Foveate's window needs system libraries that are missing: {', '.join(missing)}.\n"
        f"On Debian or Ubuntu, run:  sudo apt install {debian}\n"
        f"On Fedora, run:  sudo dnf install {fedora}"
    )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
