import subprocess
import sys

import pytest

from tests.gateway.hosting import ask

CONFIG = """
[parameters]
"path.id" = "{id}"

[checks.positive_data_acceptance]
expected-statuses = ["2xx", "404", "409"]
"""


@pytest.mark.system
def test_schemathesis_finds_the_document_true(site, issuer, name, tmp_path):
    with site.gateway(oidc_issuer=issuer.url, oidc_audience="postroom", rate_per_minute=0) as http:
        bearer = issuer.bearer()
        ask(http, id=name, headers=bearer)
        (tmp_path / "schemathesis.toml").write_text(CONFIG.format(id=name))
        options = ["--checks=all", "--max-examples=15", "--seed=1", "--no-color", "--generation-database=none"]
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{http.process.url}/openapi.json", *options]
        command += ["--phases=coverage,fuzzing", "--header", f"Authorization: {bearer['Authorization']}"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 6" in result.stdout
