"""Opening the window, or saying what to use where that is impossible."""

from typing import TYPE_CHECKING

from segtrack_ros.core.errors import InputError
from segtrack_ros.marking.editor import Editor

if TYPE_CHECKING:
    from segtrack_ros.marking.window import Window


def open_window(editor: Editor, instead: str) -> "Window":
    """`instead` names the way to mark an object without a window."""
    try:
        import tkinter

        from segtrack_ros.marking.window import Window
    except ImportError as error:
        raise InputError(f"the window needs Tk ({error}): install python3-tk, or use {instead}") from error
    try:
        root = tkinter.Tk(className="segtrack")
    except tkinter.TclError as error:
        raise InputError(f"cannot open a window ({error}); without a display, use {instead}") from error
    return Window(root, editor)
