"""What every part of a registry has in common."""

from pydantic import BaseModel, ConfigDict, model_validator


class Section(BaseModel):
    """A typo in a registry must not pass for a default, so unknown keys are errors."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, value: object) -> object:
        """A known key with nothing after it, like a whole section with nothing in it, means the default."""
        if not isinstance(value, dict):
            return {} if value is None else value
        return {key: item for key, item in value.items() if item is not None or key not in cls.model_fields}
