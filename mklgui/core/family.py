"""Specifications whose kinds are open-ended and may nest, such as the forecasting methods."""

from functools import partial
from typing import Any, ClassVar

from pydantic_core import core_schema

from mklgui.core.spec import Spec


class Family:
    """As an annotation: the field holds any member, told apart by its `type`.

    Members join as their classes are defined, so one can hold others without importing them.
    """

    named: ClassVar[dict[str, "Family"]] = {}

    def __init__(self, name: str) -> None:
        self.name = name
        self.members: dict[str, type[Spec]] = {}
        self.named[name] = self

    def add(self, member: type[Spec]) -> None:
        """A class with no `type` is only a base for others."""
        if "type" in member.model_fields:
            self.members[member.model_fields["type"].default] = member

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(
            partial(self._load, source), serialization=core_schema.simple_ser_schema("any")
        )

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        """A placeholder, which `schema_of` turns into a reference."""
        return {"family": self.name}

    def _load(self, base: type[Spec], value: Any) -> Spec:
        if isinstance(value, base):
            return value
        kind = value.get("type") if isinstance(value, dict) else None
        if not isinstance(kind, str) or kind not in self.members:
            raise ValueError(f"not a known kind of {self.name.lower()}")
        return self.members[kind].model_validate(value)


def schema_of(spec: type[Spec]) -> dict[str, Any]:
    """The JSON Schema of `spec`, with a definition for each family."""
    from pydantic.json_schema import GenerateJsonSchema, models_json_schema

    class Generator(GenerateJsonSchema):
        # A default that is an array is left out.
        ignored_warning_kinds = {"non-serializable-default"}  # noqa: RUF012

    def ours(family: Family) -> list[type[Spec]]:
        return [each for _, each in sorted(family.members.items()) if each.__module__.startswith("mklgui.")]

    def linked(part: Any) -> Any:
        if isinstance(part, list):
            return [linked(item) for item in part]
        if not isinstance(part, dict):
            return part
        links = {"$ref": f"#/$defs/Any{part['family']}"} if isinstance(part.get("family"), str) else {}
        return {key: linked(item) for key, item in part.items() if key != "family" or not links} | links

    models = [spec, *(member for family in Family.named.values() for member in ours(family))]
    references, schema = models_json_schema(
        [(model, "validation") for model in models], schema_generator=Generator
    )
    for name, family in sorted(Family.named.items()):
        schema["$defs"][f"Any{name}"] = {"anyOf": [references[each, "validation"] for each in ours(family)]}
    return dict(linked(references[spec, "validation"] | schema))
