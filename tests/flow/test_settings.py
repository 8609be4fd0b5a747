from pathlib import Path

import pytest

from flowtap.device.android.platform import AndroidSettings
from flowtap.errors import FlowError
from flowtap.flow.problems import InvalidFile
from flowtap.project import Flags, load_batch, load_flow, load_project, output_path, settings_for
from flowtap.screen.view import ViewOptions
from flowtap.settings import Limits, ModelSettings, Settings

MIDSCENE = {
    "MIDSCENE_MODEL_NAME": "qwen3-vl",
    "MIDSCENE_MODEL_BASE_URL": "http://main.test/v1",
    "MIDSCENE_MODEL_API_KEY": "main-key",
}


def test_with_nothing_set_the_defaults_hold(folder):
    assert settings_for(folder.project(), folder.load("android:\ntasks: []")) == Settings(device=AndroidSettings())


@pytest.mark.parametrize("layers", range(1, 6))
def test_each_layer_beats_those_below_it(folder, layers):
    folder.write("flowtap.yaml", "agent: {replanningCycleLimit: 1}")
    environment = {"MIDSCENE_REPLANNING_CYCLE_LIMIT": "2"} if layers >= 2 else {}
    path = folder.write("flow.yaml", "tasks: []\n" + "android: {replanningCycleLimit: 3}" * (layers >= 3))
    batch = load_batch(folder.write("batch.yaml", "files: [flow.yaml]\nandroid: {replanningCycleLimit: 4}"), {})
    flags = Flags(options={"agent.replanning-cycle-limit": "5"} if layers >= 5 else {})
    project = folder.project(flags, batch if layers >= 4 else None, **environment)
    assert settings_for(project, load_flow(path, project)).limits.replans == layers


def test_options_reach_their_settings(folder):
    folder.write("own/plan.j2", "")
    folder.write(
        "flowtap.yaml",
        "mode: replay\njudge: true\nprompts: own\nlimits: {modelCalls: 0}\nandroid: {appNameMapping: {a: x.a}}",
    )
    flow = folder.load("""
        android:
          deviceId: 0123
          remoteAdbHost: ${HOST}
          remoteAdbPort: 5038
          androidAdbPath: /opt/adb
          reader: dump
          displayId: 2
          autoDismissKeyboard: false
          keyboardDismissStrategy: back-first
          keyboardTypeDelay: 30
          exposeRunAdbShellAction: false
          appNameMapping: {b: x.b}
          aiActionContext: old
          output: out/${HOST}.json
        agent: {aiActContext: new, shortenSleeps: true, sendScreenshots: false, keepScreenshots: none, rules: false}
        ui_state: {max_elements: 9, only_clickable: true}
        limits: {flowMs: 1500, checkMs: 1, findMs: 2, loadMs: 6, effectMs: 3, scrollMs: 4, historyTokens: 5}
        tasks: []
        """)
    project = folder.project(HOST="farm")
    apps = {"a": "x.a", "b": "x.b"}
    assert settings_for(project, flow) == Settings(
        mode="replay",
        judge=True,
        rules=False,
        prompts=folder.path / "own",
        send_screenshots=False,
        keep_screenshots="none",
        shorten_sleeps=True,
        context="new",
        device=AndroidSettings(
            "0123", "farm", 5038, False, "android", None, "/opt/adb", "dump", 2, "back-first", 30, apps, False
        ),
        limits=Limits(
            check_ms=1, find_ms=2, load_ms=6, effect_ms=3, scroll_ms=4, history_tokens=5, flow_s=1.5, model_calls=0
        ),
        ui_state=ViewOptions(max_elements=9, only_clickable=True),
    )
    assert output_path(project, flow) == Path("out/farm.json")
    with pytest.raises(FlowError, match=r"flow.yaml:3:18: \$\{HOST\} has no value"):
        settings_for(folder.project(), flow)


def test_the_project_file_and_its_dotenv_are_found_from_a_folder_below(folder):
    folder.write("flowtap.yaml", "mode: live")
    folder.write(".env", "\ufeffA=root\r\nB=root\r\nC=root\r\nD='p${x}'".encode())
    below = folder.write("flows/.env", "B=near\nC=near").parent
    project = load_project(folder=below, environment={"C": "process"})
    assert project.environment == {"A": "root", "B": "near", "C": "process", "D": "p${x}"}
    assert settings_for(project).mode == "live"
    assert load_project(Flags(dotenv_override=True), folder=below, environment={"C": "x"}).environment["C"] == "near"


def test_a_dotenv_that_cannot_be_decoded_is_named(folder):
    folder.write(".env", "A=b".encode("utf-16"))
    with pytest.raises(FlowError, match=r"\.env: cannot decode the file; save it as UTF-8"):
        folder.project()


def test_midscenes_variables_set_the_model(folder):
    project = folder.project(
        **MIDSCENE,
        OPENAI_API_KEY="other",
        MIDSCENE_MODEL_TIMEOUT="5000",
        MIDSCENE_MODEL_RETRY_COUNT="0",
        MIDSCENE_MODEL_TEMPERATURE="0.5",
        MIDSCENE_MODEL_RESPONSE_FORMAT="none",
        MIDSCENE_MODEL_EXTRA_BODY_JSON='{"a": 1}',
        MIDSCENE_OPENAI_HTTP_PROXY="http://proxy.test",
        MIDSCENE_OPENAI_INIT_CONFIG_JSON='{"defaultHeaders": {"X-Team": "qa"}}',
    )
    assert settings_for(project).model == ModelSettings(
        "openai",
        "qwen3-vl",
        "http://main.test/v1",
        "main-key",
        timeout_s=5,
        retries=0,
        temperature=0.5,
        proxy="http://proxy.test",
        headers={"X-Team": "qa"},
        extra_body={"a": 1},
        bind_schema=False,
    )


@pytest.mark.parametrize(
    ("flags", "environment", "chosen"),
    [
        (Flags(), {"OWN": "k"}, ("ollama", "small:7b", "http://file.test", "k")),
        (Flags(base_url="http://flag.test"), {}, ("ollama", "small:7b", "http://flag.test", None)),
        (Flags(), {"FLOWTAP_MODEL": "gemini:g", "GOOGLE_API_KEY": "k"}, ("gemini", "g", None, "k")),
        (
            Flags(),
            {"MIDSCENE_MODEL_NAME": "m", "OPENAI_BASE_URL": "http://old.test", "OPENAI_API_KEY": "k"},
            ("openai", "m", "http://old.test", "k"),
        ),
        (Flags(model="openai:o"), MIDSCENE, ("openai", "o", "http://main.test/v1", "main-key")),
        (Flags(model="anthropic:c"), MIDSCENE, ("anthropic", "c", None, None)),
        (Flags(model="anthropic:c"), {"MIDSCENE_MODEL_API_KEY": "k"}, ("anthropic", "c", None, "k")),
        (
            Flags(model="openai:o", base_url="http://flag.test"),
            {**MIDSCENE, "OPENAI_API_KEY": "k"},
            ("openai", "o", "http://flag.test", "k"),
        ),
    ],
)
def test_a_model_gets_its_own_address_and_key(folder, flags, environment, chosen):
    folder.write("flowtap.yaml", "model: {name: 'ollama:small:7b', baseUrl: 'http://file.test', apiKeyEnv: OWN}")
    model = settings_for(folder.project(flags, **environment)).model
    assert (model.provider, model.name, model.base_url, model.api_key) == chosen


def test_a_role_has_its_own_model_and_inherits_no_key(folder):
    folder.write("flowtap.yaml", "insightModel: {name: 'deepseek:d', timeout: 2000}")
    planning = {"MIDSCENE_PLANNING_MODEL_NAME": "p", "MIDSCENE_PLANNING_MODEL_BASE_URL": "http://plan.test"}
    project = folder.project(Flags(role_models={"manager": "openai:m"}), **MIDSCENE, **planning, OPENAI_API_KEY="k")
    assert settings_for(project).role_models == {
        "planning": ModelSettings("openai", "p", "http://plan.test"),
        "insight": ModelSettings("deepseek", "d", timeout_s=2),
        "manager": ModelSettings("openai", "m", api_key="k"),
    }


@pytest.mark.parametrize(
    ("flags", "environment", "message"),
    [
        (Flags(model="big"), {}, "--model: a model is named as PROVIDER:NAME"),
        (Flags(model="antropic:c"), {}, 'unknown provider "antropic"; did you mean "anthropic"'),
        (Flags(options={"android.devceId": "x"}), {}, 'unknown option "devceId"; did you mean "deviceId"'),
        (Flags(options={"android.displayId": "x"}), {}, "--android.displayId: displayId must be a whole number"),
        (Flags(options={"prompts": "gone"}), {}, "cannot find the folder gone"),
        (Flags(), {"MIDSCENE_ADB_REMOTE_PORT": "99999"}, "MIDSCENE_ADB_REMOTE_PORT: remoteAdbPort must be at most"),
        (Flags(), {**MIDSCENE, "MIDSCENE_MODEL_TIMEOUT": "nan"}, "MIDSCENE_MODEL_TIMEOUT must be a number"),
        (Flags(), {**MIDSCENE, "MIDSCENE_MODEL_EXTRA_BODY_JSON": "{"}, "EXTRA_BODY_JSON must be a JSON object"),
    ],
)
def test_a_bad_setting_names_its_source(folder, flags, environment, message):
    with pytest.raises(FlowError, match=message):
        settings_for(folder.project(flags, **environment))


def test_a_batch_file_keeps_its_order_and_midscenes_defaults(folder):
    folder.write("flows/a.yaml", "")
    path = folder.write(
        "all.yaml", "files: ['${DIR}/*.yaml', flows]\nsetup: flows/a.yaml\nretry: 2\nheaded: true\nx: 1"
    )
    batch = load_batch(path, {"DIR": "flows"})
    assert batch.patterns == ("flows/a.yaml", "flows/*.yaml", "flows")
    assert (batch.retry, batch.continue_on_error, len(batch.warnings)) == (2, False, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("files: [gone/*.yaml]", '1:9: no file matches "gone/\\*.yaml"'),
        ("files: [${DIR}]", "1:9: the variable DIR is not set"),
        ("retry: 1", '1:1: the batch file needs "files"'),
    ],
)
def test_a_bad_batch_file_is_refused(folder, text, message):
    with pytest.raises(InvalidFile, match=message):
        load_batch(folder.write("all.yaml", text), {})
