import io

from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.virtual import VirtualDevice
from flowtap.virtual.commands import programs_of
from flowtap.virtual.shell.interpreter import Shell
from flowtap.virtual.shell.process import Process

# Programs that would wait are given the option that stops them from it.
STARTS = [name for name in programs_of(VirtualDevice().android) if name not in ("sleep", "logcat")] + ["logcat -d"]
WORDS = """
    -p -d -n -S -W -b -T -v -m -c -r -f --uri --bind 0 1 -1 99999 nan 1e999 ² '' / . /sdcard /sdcard/f x.y/ a:b é
    tap swipe text keyevent motionevent DOWN keycombination start force-stop list packages install grant clear path
    get put system user_rotation size dump query insert window package com.example.shop com.example.shop/.MainActivity
    content://com.mobilerun.portal/state content://com.mobilerun.portal/keyboard/input http://[
    + +%Q $(( )) > < * \\ ( ) | ; [
"""


@settings(max_examples=400)
@given(st.sampled_from([30, 35]), st.sampled_from(STARTS), st.lists(st.sampled_from(WORDS.split()), max_size=6))
def test_any_line_ends_with_an_exit_code(api, start, words):
    android, output = VirtualDevice(api=api, portal=True).android, io.BytesIO()
    shell = Shell(android.files, programs_of(android))
    assert shell.run(" ".join([start, *words]), Process(output.write, output.write)) in range(256)
