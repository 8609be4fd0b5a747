"""schemas/results.schema.json follows the structs.

After changing them: PYTHONPATH=tests python tests/report/test_schema.py
"""

import json

import jsonschema
import msgspec
import pytest

from flowtap.bundled import bundled
from flowtap.report.summary import RunVerdict
from flowtap.results import RESULTS_VERSION, RunResult
from support.reports import flow, step, written

SCHEMA = bundled("schemas/results.schema.json")


def schema_from_structs():
    _, definitions = msgspec.json.schema_components([RunResult, RunVerdict])
    run, verdict = definitions.pop("RunResult"), definitions.pop("RunVerdict")
    status = verdict["properties"]["status"]

    def extend(definition, **properties):
        definition["properties"] |= properties
        definition["required"] = list(dict.fromkeys([*definition["required"], *properties]))

    extend(run, **verdict["properties"], version={"const": RESULTS_VERSION}, usage={"$ref": "#/$defs/Usage"})
    extend(definitions["FlowResult"], status=status, flaky={"type": "boolean"})
    extend(definitions["TaskResult"], status=status)
    for definition in (run, *definitions.values()):
        definition["additionalProperties"] = False
    about = {"title": "flowtap results", "description": "results.json. A field that has its default is left out."}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **run, **about, "$defs": definitions}


def test_the_schema_matches_the_structs():
    assert json.loads(SCHEMA.read_text(encoding="utf-8")) == json.loads(json.dumps(schema_from_structs()))


def test_the_results_of_real_flows_fit_the_schema(seeded):
    results = json.loads((seeded.report.parent / "results.json").read_bytes())
    jsonschema.validate(results, json.loads(SCHEMA.read_bytes()))


def test_the_schema_takes_an_interrupted_run_and_refuses_an_unknown_status(tmp_path):
    written(tmp_path, flow("a", step("interrupted")), flow("b"), interrupted=True, signal=2, shard=(1, 2))
    results, schema = json.loads((tmp_path / "results.json").read_bytes()), json.loads(SCHEMA.read_bytes())
    jsonschema.validate(results, schema)
    results["flows"][0]["status"] = "fine"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(results, schema)


if __name__ == "__main__":
    SCHEMA.write_text(json.dumps(schema_from_structs(), indent=2) + "\n", encoding="utf-8")
