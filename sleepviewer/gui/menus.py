"""The menu bar, and the keys that work wherever the focus is."""

from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from sleepviewer.gui.actions import events, files, helping, lab, navigation, signing, stages, video, view
from sleepviewer.gui.commands import Command, Submenu, commands_in
from sleepviewer.gui.context import Context
from sleepviewer.gui.held_keys import HeldKeys

MENUS = helping.with_help_menu(
    files.MENU, navigation.MENU, stages.MENU, events.MENU, view.MENU, video.MENU, signing.MENU, lab.MENU
)

# A sample of a reliability round never passes for the night's scoring, and its bounds are the round's.
_NOT_FOR_SAMPLES = ("export", "sign", "amend", "lights_off", "lights_on", "clear_lights", "treatment")


class Menus:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.actions: dict[str, QAction] = {}
        window = context.widget
        self._listed: list[tuple[QMenu, Submenu, list[QAction]]] = []
        self._is_for_home = False
        for submenu in MENUS:
            menu = window.menuBar().addMenu(submenu.text)
            self._fill(menu, submenu)
            if submenu.home_text:
                self._listed.append((menu, submenu, menu.actions()))
        self._keys = HeldKeys(window)
        window.winId()  # makes the native window, which sees each key before the shortcuts do
        window.windowHandle().installEventFilter(self._keys)

    def keys_of(self, name: str) -> str:
        return self.actions[name].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def refresh(self) -> None:
        """Bring keys, ticks and what is available into line with the settings and the open night."""
        context = self._context
        review = context.review if context.has_review else None
        self.follow_study()
        chosen = context.settings.keys
        # A key that the scorer has given away stays so, even if a later version has a use for it.
        taken = [QKeySequence(key) for name, keys in chosen.items() if name in self.actions for key in keys]
        for command in commands_in(MENUS):
            action = self.actions[command.name]
            keys = [QKeySequence(key) for key in chosen.get(command.name, command.keys)]
            action.setShortcuts(keys if command.name in chosen else [key for key in keys if key not in taken])
            hidden_from_scorer = command.reveals and review and review.blind
            if review and review.is_sample and command.name in _NOT_FOR_SAMPLES:
                hidden_from_scorer = True
            action.setEnabled(bool(review or not command.needs_review) and not hidden_from_scorer)
            if command.checked:
                action.setChecked(action.isEnabled() and command.checked(context))

    def follow_study(self) -> None:
        """Word the menus for a home test, and leave its staging out of them; or put them back."""
        context = self._context
        is_home = context.has_review and not context.review.study.type.is_staged
        if is_home == self._is_for_home:
            return
        self._is_for_home = is_home
        for menu, submenu, actions in self._listed:
            menu.setTitle(submenu.home_text if is_home else submenu.text)
            context.widget.addActions(actions)  # keys work only while some widget has the action
            for entry, action in zip(submenu.entries, actions, strict=True):
                menu.removeAction(action)
                if entry:
                    action.setText(entry.home_text if is_home and entry.home_text else entry.text)
                if not (is_home and entry and entry.only_staged):
                    menu.addAction(action)

    def _fill(self, menu: QMenu, submenu: Submenu) -> None:
        menu.aboutToShow.connect(partial(self._opening, menu, submenu))
        for entry in submenu.entries:
            if isinstance(entry, Submenu):
                self._fill(menu.addMenu(entry.text), entry)
            elif entry:
                action = self.actions[entry.name] = menu.addAction(entry.text)
                action.setAutoRepeat(entry.repeats)
                action.setCheckable(bool(entry.checked))
                action.triggered.connect(lambda _=False, entry=entry: self._run(entry))
            else:
                menu.addSeparator()

    def _run(self, command: Command) -> None:
        if command.repeats or not self._keys.is_held:
            self._context.attempt(command.run, self._context)

    def _opening(self, menu: QMenu, submenu: Submenu) -> None:
        if submenu.fill:
            menu.clear()
            submenu.fill(self._context, menu)
        else:
            self.refresh()
