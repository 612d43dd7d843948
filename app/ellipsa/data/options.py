"""What the user can override about the reading of a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from .ranges import Natural

type Role = Literal["number", "category", "label", "prediction", "probability", "ignored"]
ROLES: tuple[Role, ...] = get_args(Role.__value__)
DATA_ROLES: tuple[Role, ...] = ("number", "category", "ignored")
"""Those that do not depend on the label."""

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"}
DECIMALS = {".": "point", ",": "comma"}
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is None is guessed from the file."""

    separator: str | None = None
    """One character, or its name in `SEPARATORS`. A space stands for any run of spaces."""
    decimal: str | None = None
    encoding: str | None = None
    header_row: Natural | None = None
    """The number that a spreadsheet shows for the row of names, or 0 if there is none."""
    label: str | None = None
    """The column of classes or of a quantity, or "" to analyse the rows without one."""
    roles: Mapping[str, Role] = field(default_factory=dict)
    """For the `label`, "number" makes it a quantity and "category" makes each value a class."""
    prediction: str | None = None
    """The column of your own model's predictions, or "" for none."""
    probability: tuple[str, ...] | None = None
    """Its probabilities: a column for each class, a lone one for two classes, or () for none."""
    sheet: str | None = None
    """Of a workbook, by its name."""

    def columns_only(self) -> ReadOptions:
        """Without what concerns the file's format."""
        return replace(self, separator=None, decimal=None, encoding=None, header_row=None, sheet=None)

    def renamed(self, names: Mapping[str, str]) -> ReadOptions:
        """For a table that has the columns under these names. A choice of any other is guessed anew."""
        has_all = all(name in names for name in self.probability or ())
        return replace(
            self,
            label=self.label and names.get(self.label),
            roles={names[name]: role for name, role in self.roles.items() if name in names},
            prediction=self.prediction and names.get(self.prediction),
            probability=self.probability and (tuple(names[n] for n in self.probability) if has_all else None),
        )

    def with_label(self, label: str) -> ReadOptions:
        """A model's columns belong to the label that they were chosen for, so they are guessed anew."""
        roles = {name: role for name, role in self.roles.items() if role in DATA_ROLES and name != label}
        return replace(self, label=label, roles=roles, prediction=None, probability=None)

    def with_model(self, prediction: str | None, probability: tuple[str, ...] | None) -> ReadOptions:
        roles = {name: role for name, role in self.roles.items() if role not in ("prediction", "probability")}
        return replace(self, roles=roles, prediction=prediction, probability=probability)

    def with_role(self, name: str, role: Role, guessed_label: str | None) -> ReadOptions:
        """The label is pinned, or it could be guessed anew once this column has another role."""
        if role == "label":
            return self.with_label(name)
        label = (guessed_label or "") if self.label is None else self.label
        pinned = self.with_label("") if label == name else replace(self, label=label)
        prediction = None if pinned.prediction == name else pinned.prediction
        probability = pinned.probability and tuple(other for other in pinned.probability if other != name)
        if role in DATA_ROLES:
            roles = {**pinned.roles, name: role}
            return replace(pinned, roles=roles, prediction=prediction, probability=probability)
        prediction = next(iter(set(pinned.marked("prediction")) - {name}), prediction)
        if role == "prediction":
            return pinned.with_model(name, probability or tuple(pinned.marked("probability")) or None)
        return pinned.with_model(prediction, (*(probability or ()), name))

    def marked(self, role: Role) -> list[str]:
        return [name for name, own in self.roles.items() if own == role]


GUESS_ALL = ReadOptions()
