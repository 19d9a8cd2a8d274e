import jinja2
import pytest

from elf import Engine
from elf.runtime import rendering
from tests.support.project import write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def rule(project):
    project.entry("rules/a.yaml", "text: Use {{ braces }}.")


def test_an_override_is_used_and_follows_edits(project, engine):
    project.entry("templates/rules.j2", "{% for rule in rules %}* {{ rule.text }}{% endfor %}")
    assert engine.ask("system")["context"] == "* Use {{ braces }}."
    project.entry("templates/rules.j2", "{{ rules | length }} rule")
    assert engine.ask("system")["context"] == "1 rule"


@pytest.mark.parametrize(
    "source",
    [
        "{% if %}",
        "{{ no_such_value }}",
        "{{ rules.__class__.__mro__[1].__subclasses__() }}",
        "{{ lipsum.__globals__['os'].getcwd() }}",
        "{% include '../config.yaml' %}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ 'x' * 10 ** 10 }}",
    ],
)
def test_a_bad_override_gives_one_notice_and_the_built_in_text(project, engine, source):
    project.entry("templates/rules.j2", source)
    first, second = engine.ask("system"), engine.ask("system")
    assert "- Use {{ braces }}." in first["context"]
    assert "templates/rules.j2" in first["notices"][0]
    assert second["context"] == first["context"]
    assert "notices" not in second


def test_an_override_cannot_be_a_link_to_another_file(project, engine, tmp_path):
    link = project.entry("templates/other.j2", "").with_name("rules.j2")
    link.symlink_to(write(tmp_path / "diary.txt", "Dear diary"))
    reply = engine.ask("system")
    assert "diary" not in reply["context"]
    assert "link" in reply["notices"][0]


def test_a_later_process_takes_a_built_in_template_from_the_cache(project, monkeypatch):
    def render_as_a_new_process():
        monkeypatch.setattr(rendering, "_loaded", {})
        with Engine(project.workspace) as engine:
            return engine.handle({"event": "system"})["context"]

    project.entry("rules/money.yaml", "text: Store money as cents.")
    first = render_as_a_new_process()
    monkeypatch.delattr(jinja2.Environment, "compile")
    assert "as cents" in first
    assert render_as_a_new_process() == first
