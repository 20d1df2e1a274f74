"""A registry's connection from a dbt profile. A secret becomes a reference to the environment, and is never copied."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import duckdb

from postroom.dbt.project import Project, not_built, read_yaml
from postroom.errors import PostroomError

_ENV_VAR = re.compile(
    r"""\{\{-?\s*env_var\(\s*['"](?P<name>\w+)['"]\s*(?:,\s*(?:default\s*=\s*)?(['"]?)(?P<default>.*?)\2\s*)?\)"""
    r"\s*(?:\|\s*(?:int|string|as_number|as_text|as_native)\s*)*-?\}\}"
)
_PASSWORD, _TOKEN = "POSTROOM_DBT_PASSWORD", "POSTROOM_DBT_TOKEN"
_LIBPQ = ("host", "port", "user", "dbname", "sslmode", "sslcert", "sslkey", "sslrootcert")


class Profile:
    """The output that the project was last built with."""

    def __init__(self, project: Project, registry_folder: Path) -> None:
        self._project, self._registry_folder = project, registry_folder
        self.notes: list[str] = []
        engines: dict[str, Callable[[], dict[str, str]]] = {
            "duckdb": self._duckdb,
            "postgres": self._postgres,
            "bigquery": self._bigquery,
            "databricks": self._databricks,
        }
        if (engine := project.manifest.metadata.adapter_type) not in engines:
            raise PostroomError(
                f"The project was built with dbt's {engine} adapter, and Postroom has no such engine. It has "
                f"{', '.join(engines)}. Build the project on one of those, or export its tables and run `postroom init "
                "FILE...` on them."
            )
        self._output = self._find_output()
        if (named := self._setting("type", now=True)) != engine:
            raise not_built(project.folder, f"it was last run on {engine}, and its profile's target is on {named}")
        self.connection = {"engine": engine} | {key: value for key, value in engines[engine]().items() if value}

    def _find_output(self) -> dict[str, Any]:
        project = self._project
        name = project.last_run.profile or _rendered("profile", project.settings.get("profile", ""), now=True)
        folders = os.environ.get("DBT_PROFILES_DIR"), project.folder, project.last_run.profiles_dir, "~/.dbt"
        paths = list(dict.fromkeys(Path(each).expanduser() / "profiles.yml" for each in folders if each))
        for path in filter(Path.is_file, paths):
            if isinstance(profile := read_yaml(path).get(name), dict):
                target = project.last_run.target or _rendered("target", profile.get("target", "default"), now=True)
                outputs = profile.get("outputs")
                if not isinstance(outputs, dict) or not isinstance(outputs.get(target), dict):
                    raise PostroomError(f"The profile {name} in {path} has no output {target}. Add it, or build again.")
                return dict(outputs[target])
        looked = " or ".join(map(str, paths))
        raise PostroomError(f"The profile {name} is not in {looked}. Set DBT_PROFILES_DIR to the folder that has it.")

    def _duckdb(self) -> dict[str, str]:
        written = self._setting("path", now=True)
        if not written or re.match(r":memory:|(md|motherduck|ducklake):|\w+://", written):
            raise PostroomError(
                "The profile's DuckDB is in memory or remote, and Postroom opens only a local file. Give the profile "
                "a `path` such as shop.duckdb, and run `dbt build`."
            )
        path = self._project.folder / Path(written).expanduser()
        if not path.is_file():
            raise not_built(self._project.folder, f"there is no {path}")
        catalog = self._setting("database", now=True) or path.stem
        if absent := list(self._absent_models(path, catalog)):
            raise not_built(self._project.folder, f"{path} lacks {', '.join(absent)}")
        return {"database": Path(os.path.relpath(path, self._registry_folder)).as_posix(), "catalog": catalog}

    def _absent_models(self, path: Path, catalog: str) -> Iterator[str]:
        """`dbt parse` and `dbt compile` write the same artifacts as a build, and no tables."""
        try:
            with duckdb.connect(path, read_only=True, config={"enable_external_access": False}) as database:
                sql = "SELECT lower(table_schema), lower(table_name) FROM information_schema.tables"
                present = set(database.execute(sql).fetchall())
        except duckdb.Error as error:
            raise PostroomError(
                f"Cannot open {path}. Close any program that has it open for writing. {error}"
            ) from error
        for relation in (model.node_relation for model in self._project.semantics.semantic_models):
            if relation.database == catalog and (relation.schema_name.lower(), relation.alias.lower()) not in present:
                yield relation.alias

    def _postgres(self) -> dict[str, str]:
        pairs = {key: self._setting(key) for key in _LIBPQ}
        pairs["dbname"] = pairs["dbname"] or self._setting("database")
        pairs["password"] = self._secret(_PASSWORD, "password", "pass")
        if role := self._setting("role"):
            pairs["options"] = f"-c role={role}"
        escaped = {key: re.sub(r"['\\]", r"\\\g<0>", value) for key, value in pairs.items() if value}
        return {"dsn": " ".join(f"{key}='{value}'" for key, value in escaped.items())}

    def _bigquery(self) -> dict[str, str]:
        if self._setting("method", now=True) != "oauth" or self._output.get("impersonate_service_account"):
            self.notes.append(
                "The profile's credentials are not copied. Postroom signs in with Google's application default "
                "credentials: set GOOGLE_APPLICATION_CREDENTIALS to a key file."
            )
        return {
            "project": self._setting("execution_project") or self._setting("project") or self._setting("database"),
            "dataset": self._setting("dataset") or self._setting("schema"),
            "location": self._setting("location"),
        }

    def _databricks(self) -> dict[str, str]:
        self._output.setdefault("token", "not in the profile")
        plain = {key: self._setting(key) for key in ("host", "http_path", "catalog", "schema")}
        return plain | {"token": self._secret(_TOKEN, "token")}

    def _setting(self, key: str, *, now: bool = False) -> str:
        return _rendered(key, self._output.get(key) or "", now=now)

    def _secret(self, variable: str, *keys: str) -> str:
        """Even the default of an `env_var` may be the real thing."""
        if not (written := next((str(self._output[key]) for key in keys if self._output.get(key)), "")):
            return ""
        if found := _ENV_VAR.fullmatch(written.strip()):
            variable = found["name"]
        self.notes.append(f"The {keys[0]} is not copied. Set {variable} to it wherever Postroom opens the connection.")
        return f"${{{variable}}}"


def _rendered(key: str, written: object, *, now: bool) -> str:
    """Each `env_var` becomes its value if that is needed `now`, and else stays a reference to the environment."""

    def render(found: re.Match[str]) -> str:
        name, default = found["name"], found["default"]
        if name not in os.environ and default is not None:
            return str(default)
        if now and name not in os.environ:
            raise PostroomError(f"The profile's `{key}` needs the environment variable {name}. Set it as for dbt.")
        return os.environ[name] if now else f"${{{name}}}"

    text = _ENV_VAR.sub(render, str(written))
    if "{{" in text or "{%" in text:
        raise PostroomError(f"The profile's `{key}` has Jinja that only dbt can run. Make it a value or one env_var().")
    return text
