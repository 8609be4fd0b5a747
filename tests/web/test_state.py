"""A device's states and cookies in Chromium, judged by what the page finds."""

from support.flows import passed

PAGE = """<button onclick="report()">Report</button><script>
async function report() {
  const online = await fetch("/").then(() => true, () => false);
  const place = await new Promise((found) => {
    navigator.geolocation.getCurrentPosition((at) => found(at.coords.latitude), () => found(null), {timeout: 300});
    setTimeout(() => found(null), 400);
  });
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  (window.seen ??= []).push([innerWidth, innerHeight, dark, online, navigator.language,
    getComputedStyle(document.body).fontSize, place, document.cookie]);
  show(`Report ${seen.length}`);
}
</script>"""


def test_states_reach_the_page_and_are_put_back(web):
    steps = """
    - setDevice: {orientation: portrait, darkMode: true, language: de-DE, fontScale: 1.5, location: "48.1, 11.5"}
    - setCookies: a=1; b=2
    - clearCookies: {name: a}
    - Reload:
    - aiAct: go offline
    - javascript: report().then(() => seen)
      name: seen
    """
    attempt = passed(web.run(PAGE, steps))
    assert attempt.output["seen"] == [[800, 1440, True, False, "de-DE", "24px", 48.1, "b=2"]]
    assert web.site.headers[-1]["Accept-Language"].startswith("de-DE")
    assert web.driver.evaluate("report().then(() => seen[1])") == [1440, 800, False, True, "en-US", "16px", None, "b=2"]


def test_cases_share_the_page_that_their_before_all_prepared(web, cli):
    web.site.pages = {"/app/": "<p>Start</p>", "/app/next": PAGE}
    cases = """
    beforeAll:
      - setViewportSize: {width: 700, height: 500}
      - gotoUrl: next
    cases:
      - {name: first, steps: [javascript: {script: window.kept = 41}]}
      - name: second
        steps: [javascript: "tell([kept + 1, innerWidth])", gotoUrl: {url: ./}, aiAssert: '"Start" shows']
    """
    cli.write("a.yaml", cases)
    ran = cli(f"run a.yaml --web.url {web.site.url}/app/")
    assert (ran.code, web.told) == (0, [[42, 700]]), ran.output
