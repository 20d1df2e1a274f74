"""Enough of BigQuery's REST API for the real client to run a query, wait for it and cancel it."""

import json
from datetime import date, datetime

import duckdb

from tests.warehouse.stand_in import Denied, StandIn

BYTES_READ = 10_000_000
FIELD_TYPES = {
    "VARCHAR": "STRING",
    "DOUBLE": "FLOAT",
    "BIGINT": "INTEGER",
    "HUGEINT": "INTEGER",
    "DECIMAL": "NUMERIC",
    "TIMESTAMP": "DATETIME",
    "TIMESTAMP WITH TIME ZONE": "TIMESTAMP",
}
PARSERS = {"STRING": str, "FLOAT64": float, "DATE": date.fromisoformat}
JOB = {"jobReference": {"projectId": "p", "jobId": "j", "location": "EU"}}


class BigQueryServer(StandIn):
    dialect = "bigquery"

    def respond(self, path, token, body):
        path = path.partition("?")[0]
        self.cancelled += path.endswith("/cancel")
        if path.endswith("/queries"):
            status, reply = self._query(json.loads(body), token)
        else:
            running = {**JOB, "status": {"state": "RUNNING"}, "configuration": {"query": {}}}
            status, reply = 200, {**running, "job": running, "jobComplete": False}
        return status, json.dumps(reply).encode()

    def _query(self, request, token):
        self.requests.append(request)
        if "endless" in request["query"]:
            return 200, {**JOB, "jobComplete": False}
        if int(request.get("maximumBytesBilled", BYTES_READ)) < BYTES_READ:
            return error(400, "bytesBilledLimitExceeded", "Query exceeded limit for bytes billed.")
        values = {
            each["name"]: PARSERS[each["parameterType"]["type"]](each["parameterValue"]["value"])
            for each in request.get("queryParameters", [])
        }
        zone = {each["key"]: each["value"] for each in request.get("connectionProperties", [])}.get("time_zone", "UTC")
        try:
            types, rows = self.execute(request["query"], values, token, request["defaultDataset"]["datasetId"], zone)
        except Denied:
            return error(403, "accessDenied", "Access Denied: Table p:shop.sales")
        except duckdb.Error as failure:
            return error(400, "invalidQuery", str(failure))
        fields = [{"name": f"f{index}", "type": field_type(name)} for index, name in enumerate(types)]
        cells = [{"f": [{"v": encoded(value)} for value in row]} for row in rows]
        return 200, {**JOB, "jobComplete": True, "schema": {"fields": fields}, "rows": cells, "totalRows": len(rows)}


def field_type(name):
    return FIELD_TYPES.get(name.partition("(")[0], name)


def encoded(value):
    if isinstance(value, datetime):
        return str(round(value.timestamp() * 1e6)) if value.tzinfo else value.isoformat()
    return None if value is None else str(value)


def error(status, reason, message):
    return status, {"error": {"code": status, "message": message, "errors": [{"reason": reason, "message": message}]}}
