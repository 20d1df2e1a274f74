"""The environment variables that choose and tune the models."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from postroom.errors import PostroomError


def _fit_for_a_header(key: SecretStr) -> SecretStr:
    # A key mounted from a file usually ends in a newline.
    text = key.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]*", text):
        raise ValueError("a key holds no spaces or special characters, so copy it again")
    return SecretStr(text)


Key = Annotated[SecretStr, AfterValidator(_fit_for_a_header)]
Thinking = Annotated[Literal["none", "minimal", "low", "medium", "high", "xhigh"], BeforeValidator(str.lower)]


class ModelSettings(BaseSettings):
    """Each field is the variable of that name. Those without our prefix are the SDKs' own."""

    model_config = SettingsConfigDict(env_ignore_empty=True, str_strip_whitespace=True, frozen=True)

    postroom_extract_model: str | None = None
    postroom_writer_model: str | None = None
    postroom_extract_thinking: Thinking | None = None
    postroom_writer_thinking: Thinking | None = None
    postroom_path_thinking: Thinking | None = None
    postroom_model_concurrency: int = Field(100, ge=1)
    postroom_model_timeout_s: float = Field(30, gt=0, allow_inf_nan=False)

    gemini_api_key: Key = SecretStr("")
    vertex: bool = Field(
        False, validation_alias=AliasChoices("google_genai_use_enterprise", "google_genai_use_vertexai")
    )
    google_cloud_project: str | None = None
    google_cloud_location: str | None = None
    openai_api_key: Key = SecretStr("")
    openai_base_url: str | None = None

    @property
    def has_gemini(self) -> bool:
        return bool(self.gemini_api_key) or self.vertex


def read_settings() -> ModelSettings:
    try:
        return ModelSettings()
    except ValidationError as error:
        # Pydantic's own message quotes the input, which may be a key.
        problems = (f"{str(problem['loc'][0]).upper()} is not valid. {problem['msg']}." for problem in error.errors())
        raise PostroomError("\n".join(problems)) from None
