import io
import re
import shlex
import subprocess
import time

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from flowtap.virtual.commands.utilities import utilities
from flowtap.virtual.shell.files import Files
from flowtap.virtual.shell.interpreter import Shell
from flowtap.virtual.shell.process import Process
from support.programs import require_program


def show_words(process):
    process.stdout("".join(f"<{word}>" for word in process.args).encode())
    return 0


def run(source):
    files, out, err = Files(), io.BytesIO(), io.BytesIO()
    status = Shell(files, {**utilities(files, time.time), "words": show_words}).run(
        source, Process(out.write, err.write)
    )
    return out.getvalue().decode(), err.getvalue().decode(), status


@pytest.fixture(scope="module")
def mksh(tmp_path_factory):
    """Runs a line in an empty folder, with no programs but the shell's own."""
    program, folder = require_program("mksh"), tmp_path_factory.mktemp("empty")

    def run_in_mksh(source):
        script = 'words() { for word; do print -rn -- "<$word>"; done; }\n' + source
        environment = {"HOME": "/", "PATH": str(folder)}
        done = subprocess.run([program, "-c", script], cwd=folder, env=environment, input=b"", capture_output=True)
        return done.stdout.decode(), done.returncode

    return run_in_mksh


FRAGMENTS = [
    *("a", "b c", "é", " ", "\t", "%s", "=", ",", "#", "!", "*.x", "?.x", "'", '"', "\\", "\\\n", "''", '""'),
    *("{", "}", "{1,2}", "$V", "${V}", "$UNSET", "${UNSET:-x}", "$(echo p  q)", "`echo r`", "$'x\\ty'", "$((2*3))"),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join))
def test_words_are_split_as_mksh_splits_them(mksh, line):
    # One line only: a comment or an escaped backslash would leave its newline to start a second command.
    assume(not re.search(r"#.*\n|\\\\\n", line))
    source = f"V=' one  two '; words {line}"
    out, _, status = run(source)
    assert (out, status) == mksh(source)


@settings(max_examples=200)
@given(st.lists(st.text(), max_size=4))
def test_quoted_text_arrives_unchanged(words):
    assert run(shlex.join(["words", *words])) == ("".join(f"<{word}>" for word in words), "", 0)


@pytest.mark.parametrize(
    "source",
    [
        "words a{1,2} .A$B #tag",
        "words ~ ~/x a=~ a~ '~' {a,{b,c}}d {a} {,x}",
        "false && echo no || echo yes; echo $?",
        "x=$(false); echo $?; x=1; (x=2); echo $x",
        "! true; echo $?; { echo a; echo b; } 2>/dev/null",
        "if false; then echo a; elif [ 1 -lt 2 ]; then echo b; else echo c; fi",
        "i=0; while [ $i -lt 5 ]; do i=$((i+1)); [ $i = 3 ] && break; done; echo $i",
        'for x in a "b c"; do words "$x"; done',
        "echo a >&2; echo b 2>&1 >/dev/null; exit 7; echo c",
        "echo 'a\\tb'; echo -n c",
        "echo a & wait; echo b",
        "words it's",
        "words (a)",
        "words a &; echo b",
        "words a && ",
        "words a;b",
    ],
)
def test_lines_behave_as_in_mksh(mksh, source):
    out, _, status = run(source)
    assert (out, status) == mksh(source)


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("echo a > /sdcard/f; echo b >> /sdcard/f; cat /storage/emulated/0/f", "a\nb\n"),
        (
            "touch /sdcard/a.x /sdcard/b.x /sdcard/.c.x; words /sdcard/*.x '/sdcard/*.x'",
            "</sdcard/a.x></sdcard/b.x></sdcard/*.x>",
        ),
        ("words s*", "<sdcard><system>"),
        ("printf '%s\\n' one two three | grep -E 'one|three' | tail -1", "three\n"),
        ("echo 'a|b' | grep -c 'x|b'; echo 'a' | grep 'x\\|a'", "0\na\n"),
        ("mkdir -p /sdcard/a/b && touch /sdcard/a/b/c && rm -r /sdcard/a && ls /sdcard", "Download\n"),
        ("echo -n abc > /sdcard/f; toybox md5sum /sdcard/f", "900150983cd24fb0d6963f7d28e17f72  /sdcard/f\n"),
    ],
)
def test_files_pipes_and_globs(source, output):
    assert run(source) == (output, "", 0)


@pytest.mark.parametrize(
    ("source", "error", "status"),
    [
        ("python3 -V", "/system/bin/sh: python3: inaccessible or not found\n", 127),
        ("cat /etc/passwd", "cat: /etc/passwd: No such file or directory\n", 1),
        ("echo a > b", "/system/bin/sh: can't create b: Read-only file system\n", 1),
        ("rm /sdcard/Download", "rm: /sdcard/Download: Is a directory\n", 1),
        ("echo 'a", "/system/bin/sh: no closing quote\n", 1),
    ],
)
def test_errors_are_androids_and_the_host_is_out_of_reach(source, error, status):
    assert run(source) == ("", error, status)
