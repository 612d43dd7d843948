"""The widgets' look, in the same colours as the map."""

from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from ellipsa.gui.preferences import preferences
from ellipsa.plots.theme import DARK, LIGHT, Theme, colour
from ellipsa.resources import FOLDER

APPEARANCES = ("System", "Light", "Dark")


def chosen_appearance() -> str:
    return str(preferences().value("appearance", APPEARANCES[0]))


def current_theme() -> Theme:
    if chosen_appearance() == "System":
        return DARK if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
    return DARK if chosen_appearance() == "Dark" else LIGHT


def tint(theme: Theme, name: str, strength: float = 0.16) -> QColor:
    """A colour thinned with the paper's, as a ground for text."""
    paper, full = QColor(theme.paper), QColor(name)
    channels = zip(
        (paper.red(), paper.green(), paper.blue()), (full.red(), full.green(), full.blue()), strict=True
    )
    return QColor(*(round(under + strength * (over - under)) for under, over in channels))


def palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    result = QPalette(QColor(theme.panel), QColor(theme.panel))
    for roles, value in (
        ((role.Base, role.AlternateBase), QColor(theme.paper)),
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText), QColor(theme.ink)),
        ((role.PlaceholderText,), QColor(theme.muted)),
        ((role.Highlight,), tint(theme, theme.accent, 0.3)),
        ((role.Accent, role.Link), QColor(theme.accent)),
    ):
        for one in roles:
            result.setColor(one, value)
    for one in (role.WindowText, role.Text, role.ButtonText):
        result.setColor(QPalette.ColorGroup.Disabled, one, colour(theme.muted, 0.7))
    return result


def style_sheet(theme: Theme) -> str:
    return Template((FOLDER / "window.qss").read_text("utf-8")).substitute(
        vars(theme),
        tint=tint(theme, theme.accent).name(),
        alarm=tint(theme, theme.alert, 0.12).name(),
        handle=tint(theme, theme.muted, 0.45).name(),
    )
