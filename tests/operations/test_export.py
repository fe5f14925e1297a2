import json

from markdown_it import MarkdownIt

from tests.machines import until

TEXT = "```\n# heading\n<script>alert(1)</script> ![x](y)\n````"


def test_an_export_has_everything_and_no_viewer_obeys_it(fleet, cli, tmp_path):
    (desk,) = fleet.up("desk")
    desk.new_bot("Ada")
    desk.remember("`<b>key", TEXT)
    said = [f"message {number}" for number in range(60)]
    for text in said:
        desk.call("say", text=text)
        desk.call("cancel")
    until(lambda: not desk.call("feed").pending)
    out = tmp_path / "out"
    assert cli(desk.folder.path, "export", out)["entries"] >= 120  # More than a page.

    assert [(row["key"], row["text"]) for row in json.loads((out / "memory.json").read_text())] == [("`<b>key", TEXT)]
    entries = json.loads((out / "conversation.json").read_text())
    assert [entry["text"] for entry in entries if entry["role"] == "user"] == said
    assert "message 59" in (out / "conversation.md").read_text()
    markdown = (out / "memory.md").read_text()
    assert [token.content for token in MarkdownIt().parse(markdown) if token.type == "fence"] == [TEXT + "\n"]
    assert "<h2><code>`&lt;b&gt;key</code></h2>" in MarkdownIt().render(markdown)
    assert {path.stat().st_mode & 0o77 for path in [out, *out.iterdir()]} == {0}
    assert "--force" in cli(desk.folder.path, "export", out, status=1)
    assert cli(desk.folder.path, "export", out, "--force")["memories"] == 1
