"""TiddlyWiki (BSD-3-Clause) as one HTML file: icon buttons, animations, an editor in a frame, a native confirm.

Changes live in the page's memory, so a reload loses them.
"""

import json
import subprocess
from pathlib import Path

from benchmarks.real_apps.definition import App, bug
from benchmarks.real_apps.hosting import static_server

# Title, tags, text.
TIDDLERS = [
    ("$:/SiteTitle", "", "Home notes"),
    ("$:/SiteSubtitle", "", "things to remember"),
    ("$:/DefaultTiddlers", "", "Welcome"),
    ("Pancakes", "Recipes", "Whisk flour, eggs and milk."),
    ("Tomato soup", "Recipes", "Simmer tomatoes and basil for 20 minutes."),
    ("Garden plan", "Outdoors", "Sow basil and beans in April."),
    ("Bike repair", "Outdoors", "Replace the rear brake pads."),
    ("Welcome", "", "Start with [[Pancakes]], [[Garden plan]] or [[Bike repair]]."),
]
NAVIGATOR = "core/modules/widgets/navigator.js"
SETTINGS = "core/ui/ControlPanel/Basics.tid"
SAVE = "this.wiki.addTiddler(newTiddler);"

BUGS = (
    bug(
        "text_not_saved",
        "create_tiddler",
        "A tiddler is saved without its text.",
        NAVIGATOR,
        SAVE,
        "this.wiki.addTiddler(new $tw.Tiddler(newTiddler,{text: ''}));",
    ),
    bug(
        "new_button_dead",
        "create_tiddler",
        "The new tiddler button does nothing.",
        NAVIGATOR,
        '{type: "tm-new-tiddler",',
        '{type: "tm-create-tiddler",',
    ),
    bug(
        "recent_oldest_first",
        "create_tiddler",
        "Recent lists the oldest tiddler first.",
        "core/wiki/macros/timeline.tid",
        "!sort[$dateField$]limit[$limit$]",
        "sort[$dateField$]limit[$limit$]",
    ),
    bug(
        "rename_keeps_old",
        "rename_tiddler",
        "Renaming leaves the old tiddler behind.",
        NAVIGATOR,
        "this.wiki.deleteTiddler(draftOf);",
        "",
    ),
    bug(
        "rename_ignored",
        "rename_tiddler",
        "The new title is ignored.",
        NAVIGATOR,
        '(tiddler.fields["draft.title"] || "").trim()',
        '(tiddler.fields["draft.of"] || "").trim()',
    ),
    bug(
        "delete_only_closes",
        "delete_tiddler",
        "Deleting closes the tiddler but keeps it.",
        NAVIGATOR,
        "this.wiki.deleteTiddler(originalTitle);",
        "",
    ),
    bug(
        "delete_takes_tag_mates",
        "delete_tiddler",
        "Every tiddler with the same tag is deleted.",
        NAVIGATOR,
        "this.wiki.deleteTiddler(originalTitle);",
        "this.wiki.getTiddlersWithTag(tiddler.fields.tags[0]).slice().forEach(t => this.wiki.deleteTiddler(t));",
    ),
    bug(
        "search_titles_only",
        "search_wiki",
        "The results leave out matches in the text.",
        "core/ui/DefaultSearchResultList.tid",
        "[!is[system]search{",
        "[!is[system]search:title{",
    ),
    bug(
        "match_count_wrong",
        "search_wiki",
        "The number of matches counts every tiddler.",
        "core/ui/SideBarLists.tid",
        "[!is[system]search{$(searchTiddler)$}]",
        "[!is[system]]",
    ),
    bug(
        "tag_replaces_others",
        "tag_tiddler",
        "Adding a tag removes the other tags.",
        "core/ui/EditTemplate/tags.tid",
        "[<tag>] [all[current]tags[]]",
        "+[limit[0]] [<tag>]",
    ),
    bug(
        "tags_not_saved",
        "tag_tiddler",
        "Changes to tags are lost on saving.",
        NAVIGATOR,
        SAVE,
        "this.wiki.addTiddler(new $tw.Tiddler(newTiddler,{tags: this.wiki.getTiddler(draftOf)?.fields.tags}));",
    ),
    bug(
        "wrong_tiddler_closed",
        "close_tiddlers",
        "Close closes the first open tiddler.",
        NAVIGATOR,
        "handleCloseTiddlerEvent = function(event) {\n\tvar title = event.param || event.tiddlerTitle,",
        "handleCloseTiddlerEvent = function(event) {\n\tvar title = this.getStoryList()[0],",
    ),
    bug(
        "close_all_leaves_one",
        "close_tiddlers",
        "Close all leaves a tiddler open.",
        NAVIGATOR,
        "this.saveStoryList([]);",
        "this.saveStoryList(this.getStoryList().slice(-1));",
    ),
    bug(
        "title_not_applied",
        "rename_wiki",
        "The title field writes to the wrong setting.",
        SETTINGS,
        'tiddler="$:/SiteTitle"',
        'tiddler="$:/SiteName"',
    ),
    bug(
        "subtitle_repeats_title",
        "rename_wiki",
        "The sidebar shows the title as the subtitle.",
        "core/ui/PageTemplate/sidebar.tid",
        "$:/SiteSubtitle",
        "$:/SiteTitle",
    ),
)

STATE = """$tw.wiki.filterTiddlers('[!is[system]sort[title]] [[$:/SiteTitle]] [[$:/SiteSubtitle]]')
  .map(title => $tw.wiki.getTiddler(title).fields)
  .map(({title, text, tags}) => ({title, text: text || '', tags: [...(tags || [])].sort()}))"""


def build_and_serve(code: Path, data: Path, port: int) -> list[str]:
    (data / "tiddlywiki.info").write_text(json.dumps({"themes": ["tiddlywiki/vanilla", "tiddlywiki/snowwhite"]}))
    (data / "tiddlers").mkdir()
    for day, (title, tags, text) in enumerate(TIDDLERS, start=10):
        fields = f"title: {title}\ntags: {tags}\nmodified: 202403{day}120000000"
        (data / "tiddlers" / f"{day}.tid").write_text(f"{fields}\n\n{text}")
    render = ["--rendertiddler", "$:/core/save/all", "index.html", "text/plain"]
    subprocess.run(["node", code / "tiddlywiki.js", data, *render], check=True, stdout=subprocess.DEVNULL)
    return static_server(data / "output", port)


APP = App(
    name="tiddlywiki",
    installer="npm",
    packages={"5.1.14": ("tiddlywiki@5.1.14",), "5.3.8": ("tiddlywiki@5.3.8",)},
    code="node_modules/tiddlywiki",
    command=build_and_serve,
    bugs=BUGS,
    state_script=STATE,
)
