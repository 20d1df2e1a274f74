"""Run by MetricFlow's own Python, in a project's folder: answers the JSON list of queries on stdin.

Each is `[metric, group_by, start, end]`. Its answer is a list of rows, each with its keys and then its value, or the
words with which MetricFlow refused.
"""

import json
import sys
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from dbt_metricflow.cli.cli_configuration import CLIConfiguration
from metricflow.engine.metricflow_engine import MetricFlowQueryRequest


def plain(cell):
    if isinstance(cell, datetime):
        return cell.date().isoformat()
    return float(cell) if isinstance(cell, Decimal) else cell


def answer(engine, metric, group_by, *days):
    start, end = (day and datetime.fromisoformat(day) for day in days)
    request = MetricFlowQueryRequest.create(
        metric_names=[metric], group_by_names=group_by, time_constraint_start=start, time_constraint_end=end
    )
    try:
        table = engine.query(request).result_df
    except Exception as error:
        return str(error)
    places = [table.column_names.index(name) for name in (*group_by, metric)]
    return [[plain(row[place]) for place in places] for row in table.rows]


if __name__ == "__main__":
    configuration = CLIConfiguration()
    configuration.setup()
    answers = [answer(configuration.mf, *query) for query in json.load(sys.stdin)]
    Path("answers.json").write_text(json.dumps(answers, default=str))
