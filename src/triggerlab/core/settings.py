"""A learner's settings: the fields of a dataclass, which a spec such as `NAME:rate=0.1` reads and writes."""

from collections.abc import Collection
from dataclasses import Field, field, fields, replace
from typing import Any, ClassVar, Self, TypeVar

from triggerlab.support.errors import TriggerlabError

Value = TypeVar("Value")


def setting(default: Value, meaning: str) -> Value:
    """A field that a spec may set. `meaning` is shown by `triggerlab learners`."""
    return field(default=default, metadata={"meaning": meaning})


class Settings:
    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    name: ClassVar[str]

    @classmethod
    def setting_fields(cls) -> tuple[Field[Any], ...]:
        return fields(cls)

    @property
    def spec(self) -> str:
        """The name and the settings that differ from the defaults."""
        return self.spec_showing(())

    def spec_showing(self, names: Collection[str]) -> str:
        """The spec, with these settings too even where they are at their defaults."""
        holder = self.settings_holder
        changed = [
            f"{each.name}={spell_value(value)}"
            for each in holder.setting_fields()
            if (value := getattr(holder, each.name)) != each.default or each.name in names
        ]
        return f"{self.name}:{','.join(changed)}" if changed else self.name

    @property
    def settings_holder(self) -> "Settings":
        """The dataclass: this object, unless it stands in for a researcher's."""
        return self

    def with_settings(self, **changes: object) -> Self:
        return replace(self, **changes)

    def require(self, holds: bool, rule: str) -> None:
        if not holds:
            raise TriggerlabError(f"In {self.spec}, {rule}.")


def spell_value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "+".join(map(str, value)) if isinstance(value, tuple) else str(value).removesuffix(".0")
