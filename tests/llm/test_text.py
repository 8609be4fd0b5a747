"""Prompts going out, replies coming back, and the count of their tokens."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowtap.errors import FlowError
from flowtap.llm import BadReply, Models, Prompt
from flowtap.llm.replies import TEXT, Reply, parsed, record
from flowtap.settings import Settings
from flowtap.stop import Stop

SCHEMA = record(said=TEXT)


def rendered(folder, template, **values):
    (folder / "own.j2").write_bytes(template.encode())
    return Models(Settings(prompts=folder)).client(Stop()).prompt("own", **values)


def python(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert not done.stderr
    return done.stdout.strip()


@given(
    said=st.text() | st.sampled_from(["```", "}{", "```json {} ```"]),
    wrapping=st.sampled_from(["%s", "```json\n%s\n```", '<think>{"said": "no"}</think>\n%s', "plan</think>```%s```"]),
)
def test_a_reply_is_found_inside_fences_and_after_thinking(said, wrapping):
    assert parsed(Reply(wrapping % json.dumps({"said": said})), SCHEMA) == {"said": said}


@pytest.mark.parametrize("text", ['<think>{"said": "a draft"}', '{"said": "a"} or {"said": "b"}', "[" * 100_000])
def test_a_draft_or_a_second_answer_is_no_answer(text):
    with pytest.raises(BadReply):
        parsed(Reply(text), SCHEMA)


def test_a_prompt_saved_on_windows_renders_and_values_stay_text(tmp_path):
    template = (
        "\ufeff{% block system %}\r\nJudge.\r\n{% endblock %}{% block user %}{{ name }} {{ name|json }}{% endblock %}"
    )
    assert rendered(tmp_path, template, name="{{ 7*7 }}</a>") == Prompt("Judge.", r'{{ 7*7 }}</a> "{{ 7*7 }}<\/a>"')


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("\n{% block system %}{{ oops }{% endblock %}", "own.j2:2: "),
        ("{% block system %}{{ missing }}{% endblock %}", "own.j2.*'missing' is undefined"),
        ("Just words.", "needs a {% block system %}"),
    ],
)
def test_a_broken_prompt_is_an_error_that_names_its_file(tmp_path, template, words):
    with pytest.raises(FlowError, match=words):
        rendered(tmp_path, template)


def test_tokens_are_estimated_without_the_vocabulary_and_no_heavy_library_loads(tmp_path):
    code = (
        "import sys; from flowtap.llm import count_tokens;"
        "print(count_tokens('tap the cart button <|endoftext|>'),"
        "{'tiktoken', 'openai', 'anthropic', 'jinja2', 'jsonschema', 'tenacity', 'PIL'} & sys.modules.keys())"
    )
    assert python(code, TIKTOKEN_CACHE_DIR=str(tmp_path)) == "10 set()"


def test_a_vocabulary_that_never_loads_does_not_stall_the_count(tmp_path):
    code = (
        "import pathlib, threading, tiktoken; from flowtap.llm import tokens;"
        f"pathlib.Path({str(tmp_path)!r}, tokens._CACHED_AS).touch(); tokens._LOAD_WAIT_S = 0.1;"
        "tiktoken.get_encoding = lambda name: threading.Event().wait();"
        "print(tokens.count_tokens('tap the cart'))"
    )
    assert python(code, TIKTOKEN_CACHE_DIR=str(tmp_path)) == "4"
