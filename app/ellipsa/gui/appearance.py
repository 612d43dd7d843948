"""The widgets' look, in the same colours as the map."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from ellipsa.plots.theme import DARK, LIGHT, Theme, colour

from .preferences import preferences

APPEARANCES = ("System", "Light", "Dark")

_STYLE = """
QToolTip {{ color: {t.ink}; background: {t.panel}; border: 1px solid {t.line}; padding: 4px; }}
QSplitter::handle {{ background: {t.line}; }}
QStatusBar {{ border-top: 1px solid {t.line}; }}
QStatusBar::item {{ border: none; }}
QMenuBar {{ background: {t.panel}; border-bottom: 1px solid {t.line}; }}
QLabel[tone="heading"] {{ color: {t.muted}; font-size: 11px; font-weight: 600; }}
QLabel[tone="title"] {{ font-size: 26px; font-weight: 600; }}
QLabel[tone="strong"] {{ font-weight: 600; }}
QLabel[tone="muted"] {{ color: {t.muted}; font-size: 12px; }}
QLabel[tone="alert"] {{ color: {t.alert}; font-size: 12px; font-weight: 600; }}
QLabel[tone="good"] {{ color: {t.good}; font-size: 12px; font-weight: 600; }}
QLabel[tone="badge"] {{ color: {t.paper}; background: {t.ink}; border-radius: 9px; font-size: 11px; font-weight: 600; }}
QPushButton {{ background: {t.paper}; border: 1px solid {t.line}; border-radius: 5px; padding: 4px 10px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {t.accent}; outline: none; }}
QPushButton:checked, QPushButton:pressed {{ background: {tint}; border-color: {t.accent}; }}
QPushButton:default {{ background: {t.accent}; border-color: {t.accent}; color: {t.paper}; }}
QPushButton:disabled {{ color: {t.muted}; background: transparent; border-color: {t.line}; }}
QPushButton:flat {{ background: transparent; border-color: transparent; color: {t.accent}; padding: 2px 3px; text-align: left; }}
QPushButton:flat:hover, QPushButton:flat:focus {{ background: {tint}; }}
QPushButton:flat:disabled {{ color: {t.muted}; }}
QPushButton::menu-indicator {{ width: 0; }}
Card {{ background: {t.paper}; border: 1px solid {t.line}; border-radius: 6px; }}
Card:hover, Card:focus, Card[chosen="true"] {{ border-color: {t.accent}; }}
#dropZone {{ border: 2px dashed {t.line}; border-radius: 10px; }}
Banner {{ background: {warning}; border-bottom: 1px solid {t.alert}; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {t.line}; }}
QTabBar::tab {{ padding: 5px 12px; border: none; border-bottom: 2px solid transparent; color: {t.muted}; }}
QTabBar::tab:selected {{ color: {t.ink}; border-bottom-color: {t.accent}; }}
QTabBar::tab:focus {{ background: {tint}; }}
QTableView, QListView {{ border: none; font-size: 12px; }}
QHeaderView::section {{ background: {t.paper}; color: {t.muted}; font-size: 12px; padding: 3px 6px; border: none;
    border-bottom: 1px solid {t.line}; }}
QHeaderView {{ background: {t.paper}; }}
QScrollBar {{ background: transparent; border: none; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {handle}; border-radius: 3px; margin: 2px; min-width: 6px; min-height: 6px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QProgressBar {{ background: {t.line}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {t.accent}; border-radius: 3px; }}
"""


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
    return _STYLE.format(
        t=theme,
        tint=tint(theme, theme.accent).name(),
        warning=tint(theme, theme.alert, 0.12).name(),
        handle=tint(theme, theme.muted, 0.45).name(),
    )
