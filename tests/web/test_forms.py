"""Double clicks, Back, and tabs that keep what was typed."""

import pytest

pytestmark = pytest.mark.slow


def double_click(visitor, address, **fields):
    """The browser drops the first answer, and shows the second."""
    visitor.client.post(address, data=fields)
    return visitor.post(address, **fields)


def test_a_form_that_is_sent_twice_acts_once_and_says_so_once(visitor, project, correct):
    def sent_twice(opened, address, said, **typed):
        page = double_click(visitor, address, **{**visitor.get(opened).fields, **typed})
        assert (page.status_code, page.words.count(said)) == (200, 1)

    file = "/edit?file=.opencode/elf/rules/a.yaml"
    sent_twice("/new/rule", "/new/rule", "Saved .opencode", yaml="text: a")
    sent_twice(file, file, "Saved .opencode", yaml="text: b")
    sent_twice("/entries/rules/a", "/remove", "Removed rules/a")
    draft = correct()
    sent_twice("/review", f"/review/{draft}/reject", "Rejected. It")
    sent_twice("/review/rejected", f"/review/{draft}/restore", "Restored.")
    sent_twice("/review", f"/review/{draft}/accept", "Wrote")
    sent_twice("/learnings", "/learnings/forget", "Erased")
    assert [row["kind"] for row in project.json("list")] == ["rewrite"]


def test_the_same_text_in_a_form_opened_anew_is_no_double_click(visitor):
    for said in ("Saved", "is taken"):
        fields = {**visitor.get("/new/rule").fields, "yaml": "text: a"}
        assert said in visitor.post("/new/rule", **fields).words


@pytest.mark.parametrize(
    ("address", "field", "said"),
    [("/try/command", "text", "Blocked."), ("/new/guard", "yaml", "Not saved")],
)
def test_an_answer_has_an_address_that_holds_nothing_typed(visitor, example, address, field, said):
    page = visitor.post(address, **{**visitor.get(address).fields, field: "fly deploy"})
    assert page.request.method == "GET"
    assert "fly" not in page.request.url
    assert said in visitor.get(page.request.full_path).words


def test_a_post_from_a_script_is_answered_directly(visitor, example):
    assert "Blocked." in visitor.client.post("/try/command", data={"text": "fly deploy"}).text


def test_a_tab_of_new_keeps_the_form_and_saves_nothing(visitor, project):
    form = {"once": "1", "yaml": "text: a", "name": "mine", "scope": "global"}
    page = visitor.post("/new/memory", **form, switch="1")
    assert (page.request.path, page.fields["yaml"]) == ("/new/memory", "text: a")
    assert 'value="mine"' in page.text
    assert 'value="global" selected' in page.text
    assert project.json("list") == []


def test_the_tabs_of_try_it_keep_every_field_and_try_nothing(visitor):
    typed = {"text": "a\nb", "old": "c", "new": "d", "arguments": "e=f"}
    fields = {"once": "1", **typed}
    for address in ("/try/path", "/try/command", "/try", "/try/tool"):
        page = visitor.post(address, **fields, switch="1")
        fields = page.fields
        assert typed.items() <= fields.items()
        assert "Why" not in page.words
