"""The marking window's widgets. They are Tk's, because OpenCV's headless build has none."""

import math
import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

import cv2

from segtrack_ros.marking.editor import Editor
from segtrack_ros.marking.picture import render
from segtrack_ros.marking.sketch import Point, Tool

_TICK_MS = 15
_BRUSH_RADII = 1, 2, 4, 7, 12, 20, 32  # screen pixels
_COMFORTABLE_WIDTH = 800  # smaller images are enlarged to this
_SCREEN_SHARE = 0.9


class Window:
    """Shows an editor in `root`, with the image scaled to fit, and passes mouse and keys on to it."""

    def __init__(self, root: tk.Tk, editor: Editor) -> None:
        self.root, self._editor = root, editor
        self._brush = 2
        self._scale, self._corner = 1.0, (0, 0)
        self._fitted_size: tuple[int, int] | None = None
        self._stale = True
        self._failure: BaseException | None = None
        self._tool, self._status = tk.StringVar(root, editor.tool.value), tk.StringVar(root)
        self._photo = tk.PhotoImage(master=root)
        root.title("segtrack: mark an object")
        root.report_callback_exception = self._fail
        root.protocol("WM_DELETE_WINDOW", root.quit)
        self._add_controls()
        self._status_line = ttk.Label(root, textvariable=self._status, padding=4, width=1)
        self._status_line.pack(side="bottom", fill="x")
        self.canvas = tk.Canvas(root, background="#202020", highlightthickness=0, cursor="crosshair", height=450)
        self.canvas.pack(fill="both", expand=True)
        self._image_item = self.canvas.create_image(0, 0, anchor="nw", image=self._photo)
        self._brush_item = self.canvas.create_oval(0, 0, 0, 0, outline="white", state="hidden")
        self._bind_mouse()

    def run(self) -> None:
        """Until the editor finishes or the window is closed. Raises what a callback raised, Ctrl-C included."""
        try:
            self._next_tick = self.root.after(0, self._tick)
            self.root.mainloop()
        finally:
            self.root.after_cancel(self._next_tick)
            self.root.destroy()
        if self._failure is not None:
            raise self._failure

    def _add_controls(self) -> None:
        editor = self._editor
        tools, actions = ttk.Frame(self.root, padding=2), ttk.Frame(self.root, padding=2)
        for tool, key, text in (
            (Tool.BOX, "b", "Box (B)"),
            (Tool.OBJECT, "o", "Object brush (O)"),
            (Tool.BACKGROUND, "g", "Background brush (G, or right button)"),
        ):
            command = self._on_keys(partial(self._take_tool, tool), key, key.upper())
            button = ttk.Radiobutton(tools, text=text, value=tool.value, variable=self._tool, command=command)
            button.configure(takefocus=False)
            button.pack(side="left", padx=4)
        buttons: list[tuple[ttk.Frame, str, Callable[[], None], tuple[str, ...]]] = [
            (tools, "Thinner (-)", partial(self._resize_brush, -1), ("minus", "KP_Subtract")),
            (tools, "Thicker (+)", partial(self._resize_brush, 1), ("plus", "equal", "KP_Add")),
            (actions, "Confirm (Enter)", self._confirm, ("Return", "KP_Enter")),
            (actions, "Undo (Z)", editor.undo, ("z", "Z")),
            (actions, "Discard (Esc)", editor.discard, ("Escape",)),
            (actions, "Choose object (Tab)", editor.choose_next, ("Tab",)),
            (actions, "Remove it (Del)", editor.remove, ("Delete",)),
            (actions, "Quit (Q)" if editor.subject.live else "Cancel (Q)", self.root.quit, ("q", "Q")),
        ]
        if editor.subject.live:
            buttons.insert(0, (actions, "Freeze (Space)", editor.toggle_freeze, ("space",)))
        for row, text, action, keys in buttons:
            ttk.Button(row, text=text, command=self._on_keys(action, *keys), takefocus=False).pack(side="left", padx=1)
        tools.pack(fill="x")
        actions.pack(fill="x")

    def _on_keys(self, action: Callable[[], None], *keys: str) -> Callable[..., str]:
        """Bind the keys to the action, and return the handler, which also redraws."""

        def handle(_event: object = None) -> str:
            action()
            self._stale = True
            return "break"

        for key in keys:
            self.root.bind(f"<Key-{key}>", handle)
        return handle

    def _bind_mouse(self) -> None:
        for button, tool in (1, None), (3, Tool.BACKGROUND):
            self.canvas.bind(f"<ButtonPress-{button}>", partial(self._press, tool))
            self.canvas.bind(f"<B{button}-Motion>", self._drag)
            self.canvas.bind(f"<ButtonRelease-{button}>", self._on_keys(self._editor.release))
        self.canvas.bind("<Motion>", self._show_brush)
        self.canvas.bind("<Configure>", self._on_keys(lambda: None))

    def _confirm(self) -> None:
        self._status.set("Sending...")  # the tracker may take a moment to catch up
        self.root.update_idletasks()
        self._editor.confirm()

    def _take_tool(self, tool: Tool) -> None:
        self._editor.tool = tool
        self._tool.set(tool.value)
        self._show_brush()

    def _resize_brush(self, steps: int) -> None:
        self._brush = min(max(self._brush + steps, 0), len(_BRUSH_RADII) - 1)
        self._show_brush()

    def _show_brush(self, _event: object = None) -> None:
        x, y = self.canvas.winfo_pointerxy()
        x, y, radius = x - self.canvas.winfo_rootx(), y - self.canvas.winfo_rooty(), _BRUSH_RADII[self._brush]
        self.canvas.coords(self._brush_item, x - radius, y - radius, x + radius, y + radius)
        self.canvas.itemconfigure(self._brush_item, state="hidden" if self._editor.tool is Tool.BOX else "normal")

    def _press(self, tool: Tool | None, event: tk.Event) -> None:
        self._editor.press(self._pixel(event), round(_BRUSH_RADII[self._brush] / self._scale), tool)
        self._stale = True

    def _drag(self, event: tk.Event) -> None:
        self._editor.move(self._pixel(event))
        self._show_brush()
        self._stale = True

    def _pixel(self, event: tk.Event) -> Point:
        x, y = event.x - self._corner[0] + 0.5, event.y - self._corner[1] + 0.5
        return math.floor(x / self._scale), math.floor(y / self._scale)

    def _tick(self) -> None:
        if self._editor.finished:
            self.root.quit()
            return
        if self._editor.refresh() or self._stale:
            self._stale = False
            self._redraw()
        self._next_tick = self.root.after(_TICK_MS, self._tick)

    def _redraw(self) -> None:
        editor, snapshot = self._editor, self._editor.snapshot
        self._status_line.configure(wraplength=max(self.root.winfo_width() - 8, 200))
        if snapshot is None:
            self._photo.blank()
            self._status.set(editor.message)
            return
        mode = "" if not editor.subject.live else "Live  |  " if editor.sketch is None else "Frozen  |  "
        target = "New object" if editor.chosen is None else f"Object {editor.chosen}"
        self._status.set(f"{mode}{target}  |  {editor.message}")
        width, height = snapshot.frame.size
        if self._fitted_size != (width, height):
            self._fit_to_screen(width, height)
        room = self.canvas.winfo_width(), self.canvas.winfo_height()
        self._scale = min(room[0] / width, room[1] / height)
        picture = render(editor, snapshot, self._scale)
        self._corner = (room[0] - picture.shape[1]) // 2, (room[1] - picture.shape[0]) // 2
        ppm = cv2.imencode(".ppm", picture)[1].tobytes()
        self._photo.configure(data=ppm, format="ppm", width=picture.shape[1], height=picture.shape[0])
        self.canvas.coords(self._image_item, *self._corner)

    def _fit_to_screen(self, width: int, height: int) -> None:
        self._fitted_size = width, height
        self.root.update_idletasks()
        controls = self.root.winfo_reqheight() - self.canvas.winfo_reqheight()
        scale = min(
            max(1, _COMFORTABLE_WIDTH / width),
            _SCREEN_SHARE * self.root.winfo_screenwidth() / width,
            (_SCREEN_SHARE * self.root.winfo_screenheight() - controls) / height,
        )
        self.canvas.configure(width=round(width * scale), height=round(height * scale))
        self.root.update_idletasks()
        self.canvas.focus_force()

    def _fail(self, _kind: object, failure: BaseException, _traceback: object) -> None:
        self._failure = failure
        self.root.quit()
