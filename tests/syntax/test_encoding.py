import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elf.syntax.encoding import SavedText, decode, non_unicode_line
from elf.syntax.yaml.edits import saved_like

WESTERN = bytes(range(128, 256)).decode("cp1252", "ignore")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", ["{}", "text: caf{}\n", '<?xml encoding="koi8-r"?>{}'])
def test_a_short_file_with_one_accented_letter_is_decoded(encoding, form):
    texts = [form.format(letter) for letter in WESTERN]
    assert [decode(text.encode(encoding)) for text in texts] == texts


@given(st.text().filter(lambda text: not text.startswith(("\ufeff", "\0"))))
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert SavedText.of(text.encode()) == (text, "utf-8", b"")
    assert non_unicode_line(text.encode()) is None


@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE]), st.binary())
def test_any_file_is_saved_again_byte_for_byte(mark, data):
    saved = SavedText.of(mark + data)
    assert saved.encode("".join(saved.lines)) == mark + data


def test_an_empty_file_is_decoded_in_silence(caplog):
    assert (decode(b""), decode(codecs.BOM_UTF8), caplog.text) == ("", "", "")


@pytest.mark.parametrize(("text", "encoding"), [("thé", "cp1252"), ("thé 茶", "utf-8")])
def test_an_edit_keeps_windows_1252_unless_a_character_would_be_lost(text, encoding):
    assert saved_like(b"caf\xe9\r\n", f"{text}\n") == f"{text}\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("rules/a.yaml", "why: x\r\ntext: Částky ukládej v haléřích.".encode("cp1250")),
        ("rules/a.yaml", "why: x\ntext: Деньги в центах".encode("cp1251")),
        ("rules/a.yaml", "why: x\ntext: 金额用整数保存".encode("gbk")),
        ("rules/a.yaml", "why: x\ntext: Café".encode("cp1252")),
        ("rules/a.yaml", "why: Café\n".encode() + b"text: Caf\xe9"),
        ("config.yaml", b"limit: 2\n# caf\xe9"),
        ("templates/rules.j2", b"Rules\ncaf\xe9"),
    ],
)
def test_check_warns_of_a_file_that_is_not_unicode(project, name, data):
    project.entry(name, data)
    project.entry("rules/b.yaml", "text: Další pravidlo.".encode("utf-16"))

    result = project.elf("check")

    assert result.exit_code == 0
    assert f".opencode/elf/{name}:2" in result.stdout
    assert result.stdout.count("Save it as UTF-8") == 1
