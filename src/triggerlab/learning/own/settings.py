"""A researcher's class: its annotated attributes are its settings, and a learner of ours stands in for it."""

import inspect
from contextlib import suppress
from dataclasses import Field, dataclass, fields, replace
from typing import Any, Self

from triggerlab.core.settings import Settings
from triggerlab.support.errors import TriggerlabError


class OwnSettings(Settings):
    def __init_subclass__(cls) -> None:
        if "__init__" in vars(cls) and "__dataclass_fields__" not in vars(cls):
            raise TriggerlabError(
                f"{cls.__name__} has its own __init__, so results could not record its settings. "
                "Declare each as an attribute instead, as in `patience: int = 2`."
            )
        if "name" not in vars(cls):
            cls.name = cls.__name__
        # Annotations that are text can only be read while the author's script is still running.
        with suppress(NameError):
            cls.__annotations__ = inspect.get_annotations(cls, eval_str=True)
        # A new default for an inherited setting would otherwise be ignored, unless it were annotated too.
        for name, inherited in getattr(cls, "__dataclass_fields__", {}).items():
            if name in vars(cls):
                cls.__annotations__.setdefault(name, inherited.type)

    def __new__(cls, *_: Any, **__: Any) -> Self:
        cls.setting_fields()
        return super().__new__(cls)

    @classmethod
    def setting_fields(cls) -> tuple[Field[Any], ...]:
        """Make the class a dataclass if its author did not. This waits so that a decorator of theirs goes first."""
        if "__dataclass_fields__" not in vars(cls):
            inherited = getattr(cls, "__dataclass_params__", None)
            dataclass(kw_only=True, frozen=bool(inherited and inherited.frozen))(cls)
        return fields(cls)


class StandIn(Settings):
    """The commands are given this and not the researcher's object, so its author is free to use any name in that."""

    definition: Any

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.definition.name

    @property
    def settings_holder(self) -> Settings:
        return self.definition

    def with_settings(self, **changes: object) -> Self:
        return replace(self, definition=replace(self.definition, **changes))
