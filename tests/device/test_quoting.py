"""Android's shell is mksh, so a real mksh judges the quoting."""

import subprocess

from hypothesis import example, given, settings
from hypothesis import strategies as st

from flowtap.device.android.adb import command_line
from flowtap.device.android.text_input import pieces
from support.programs import require_program

_SPECIAL = st.sampled_from([*"'\"\\$`;&|<>(){}[]*?~#!=,% \t\n", "$HOME", "$(echo x)", "{1,2}"])
_WORD = st.lists(_SPECIAL | st.characters(codec="utf-8", exclude_characters="\0"), max_size=8).map("".join)


def test_every_word_reaches_the_program_as_it_was(tmp_path):
    mksh = require_program("mksh")

    @settings(max_examples=150)
    @given(st.lists(_WORD, min_size=1, max_size=6))
    @example(["a{1,2}", ".A$B", "#comment", "~", "", "it's", "*"])
    def check(words):
        line = command_line(["printf", r"%s\0", *words], ["printf", "%s", 42])
        shell = subprocess.run([mksh, "-c", line], capture_output=True, check=True, cwd=tmp_path)
        assert shell.stdout.decode().split("\0") == [*words, "42"]

    (tmp_path / "a file for patterns to match").touch()
    check()


@given(st.text("%s a"), st.integers(1, 6))
def test_input_text_never_sees_a_percent_s(text, size):
    sent = list(pieces(text, size))
    assert "".join(piece.replace("%s", " ") for piece in sent) == text
    assert all(0 < len(piece) <= size for piece in sent)
