"""One row for each run."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from typing import Any

from navforge.campaign._job import Job, Outcome

Result = tuple[Job, Outcome]
# For the header and for docs/reference/columns.md. A name in capitals stands for the campaign's own columns.
COLUMNS = {
    "run": "The run's name.",
    "PARAMETERS": "The value of each parameter of `grid`, and `seed`; or a slice's `from_s` and `to_s`.",
    "SCORES": "The value of each of `scores`, or empty if the run's report lacks it.",
    "status": "`ok`, `unmet` if the run does not meet the scenario's requirements, or `failed`.",
    "error": "Why the run failed, or the requirements that it does not meet, or empty.",
}


def label(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _cell(value: Any) -> str:
    """A spreadsheet would take some texts for formulas."""
    risky = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if risky else label(value)


def table_csv(results: Sequence[Result], scores: Iterable[str]) -> bytes:
    names = list(scores)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    own = {"PARAMETERS": list(results[0][0].cells), "SCORES": names}
    writer.writerow(_cell(name) for column in COLUMNS for name in own.get(column, [column]))
    for job, outcome in results:
        found = [outcome.scores.get(name, "") for name in names]
        status = "failed" if outcome.error is not None else "unmet" if outcome.unmet else "ok"
        cause = outcome.error or " ".join(outcome.unmet or [])
        writer.writerow(map(_cell, [job.name, *job.cells.values(), *found, status, cause]))
    return text.getvalue().encode(errors="replace")
