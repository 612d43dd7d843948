"""Asks for a picture's size and resolution."""

from PySide6.QtWidgets import QDialog, QFormLayout, QSpinBox, QWidget

from ellipsa.export.picture import PictureSize
from ellipsa.gui.widgets.basics import column, label, ok_cancel

_SMALLEST = 240
_LARGEST = 4000


def ask_picture_size(parent: QWidget, size: PictureSize) -> PictureSize | None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Picture size")
    fields = {
        "Width": QSpinBox(minimum=_SMALLEST, maximum=_LARGEST, value=size.width),
        "Height": QSpinBox(minimum=_SMALLEST, maximum=_LARGEST, value=size.height),
        "Resolution": QSpinBox(minimum=48, maximum=1200, value=size.dpi, suffix=" dpi"),
    }
    outcome = label(tone="muted")

    def chosen() -> PictureSize:
        return PictureSize(*(field.value() for field in fields.values()))

    def describe() -> None:
        pixels, dpi = chosen().pixels, chosen().dpi
        across, up = (2.54 * side / dpi for side in (pixels.width(), pixels.height()))
        outcome.setText(
            f"{pixels.width():,} by {pixels.height():,} pixels, or {across:.1f} by {up:.1f} cm in print."
        )

    form = QFormLayout()
    for name, field in fields.items():
        form.addRow(name, field)
        field.valueChanged.connect(describe)
    describe()
    dialog.setLayout(column(form, outcome, ok_cancel(dialog), margin=14, spacing=10))
    dialog.setMinimumWidth(360)
    accepted = dialog.exec()
    dialog.deleteLater()
    return chosen() if accepted else None
