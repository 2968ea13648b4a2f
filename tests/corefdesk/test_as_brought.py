"""Files as people bring them, each against the right result that comes with it. Opinions have tests of their own."""

import json
import re

from typer.testing import CliRunner

import corefdesk
from core.errors import CorefdeskError
from corefdesk._cli import agreement, files


def command(app, *arguments):
    """The exit code, output and messages of a command, run in this process."""
    try:
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    except CorefdeskError as error:
        return 1, "", str(error)
    return result.exit_code, result.stdout, result.stderr


def faults(right, code, errors, result):
    """What a command's outcome lacks of `right`."""
    if "any_of" in right:
        return min((faults(choice, code, errors, result) for choice in right["any_of"]), key=len)
    seen = result | {"exit_nonzero": code != 0}
    if "stderr_matches" in right and re.search(right["stderr_matches"], errors):
        seen["stderr_matches"] = right["stderr_matches"]
    wanted = {name: sorted(value) if isinstance(value, list) else value for name, value in right.items()}
    return [(name, seen.get(name), errors) for name, value in wanted.items() if seen.get(name) != value]


def converted(path):
    records = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    return {
        "texts": sorted(record["text"] for record in records),
        "ids": sorted(record["id"] for record in records),
        "documents": len(records),
        "distinct_conversations": len({record.get("conversation") for record in records}),
        "chains": sorted(
            sorted(
                [record["text"][start:end] for start, end in chain["mentions"]] for chain in record.get("chains", ())
            )
            for record in records
        ),
    }


def test_every_file_gives_its_right_result(data, tmp_path):
    wrong = {}
    for case in json.loads((data / "as-brought" / "expected.json").read_text()):
        path, output = data / "as-brought" / case["file"], tmp_path / f"{case['file']}.jsonl"
        if case["command"] == "convert":
            code, _, errors = command(files.app, "convert", path, "--output", output)
            outcome = code, errors, converted(output)
        elif case["command"] == "agreement":
            code, printed, errors = command(agreement.app, path, "--json")
            pair = json.loads(printed)["pairs"][0]
            outcome = code, errors, {"n": pair["n"], "kappa": round(pair["kappa"], 4)}
        elif case["command"] == "score-records":
            records = [json.loads(line) for line in path.read_text().splitlines()]
            outcome = 0, " ".join(corefdesk.score(records, records).warnings), {}
        else:
            continue
        if lacking := faults(case["right"], *outcome):
            wrong[case["file"]] = lacking
    assert wrong == {}
