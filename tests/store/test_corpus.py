import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elf.store.corpus import Corpus, IndexedText
from elf.store.database import Database, StoreBusyError
from elf.store.terms import terms


@pytest.fixture
def corpus(tmp_path):
    database = Database(tmp_path / "corpus.db")
    yield Corpus(database, "notes")
    database.close()


def keys(text):
    return {term.key for term in terms(text)}


def ids_with(corpus, word, partition=""):
    rows = corpus.rows_with(corpus.partition(partition), terms(word)[0].key, 100)
    return {document.id for document in corpus.documents(rows).values()}


def on_disk(corpus):
    return b"".join(file.read_bytes() for file in corpus.database.files() if file.exists())


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("migrations", "Migration"),
        ("wrap_address()", "wrapAddress"),
        ("wrap_address()", "address"),
        ("HTTPServerError", "server"),
        ("pre-commit", "precommit"),
        ("src/foo.ts:12", "foo.ts"),
        ("“quoted”—dashed", "dashed"),
        ("CAFÉ", "cafe"),
        ("ПАРОЛЬ", "пароль"),
        ("ｒｅｄｉｓ", "redis"),
        ("更新价格后清除缓存", "价格"),
        ("调用getUserInfo接口", "getUserInfo"),
        ("データベースを再起動する", "起動"),
        ("데이터베이스를", "데이터"),
        ("डेटाबेस बैकअप", "बैकअप"),
    ],
)
def test_a_word_is_found_however_it_was_written(written, asked):
    assert terms(asked)[0].key in keys(written)


@pytest.mark.parametrize(
    ("one", "other"),
    [("CVE20241234", "CVE20231234"), ("CVE-2024-1234", "CVE-2023-1234"), ("foo.ts", "foot")],
)
def test_different_identifiers_stay_apart(one, other):
    assert terms(one)[0].key not in keys(other)


def test_filler_has_no_terms():
    assert terms("OK, thanks! Isn't that what it's for? 好的") == []


def test_any_term_of_any_text_finds_that_text(corpus):
    @given(st.text() | st.text('ab"*():^-_. OR NEAR\0\ud800é缓存'))
    def check(text):
        corpus.put([IndexedText("a", text)])
        partition, found = corpus.partition(""), sorted(keys(text))
        rows = corpus.newest_rows(partition, 9)
        assert len(rows) == 1
        assert all(corpus.rows_with(partition, key, 9) == rows for key in found)
        assert not found or list(corpus.bm25(partition, found, rows)) == rows

    check()


def test_shelves_do_not_see_each_other(corpus):
    corpus.put([IndexedText("a", "redis", "one"), IndexedText("b", "redis", "two")])
    assert ids_with(corpus, "redis", "one") == {"a"}
    corpus.put([IndexedText("a", "redis", "two")])
    assert ids_with(corpus, "redis", "two") == {"a", "b"}
    assert (corpus.partition("one").size, corpus.partition("two").size) == (0, 2)


def test_only_a_changed_document_loses_its_vector(corpus):
    corpus.put([IndexedText("a", "redis"), IndexedText("b", "kafka")])
    corpus.put_vectors("model", [(1, b"a"), (2, b"b")])
    corpus.put([IndexedText("a", "valkey"), IndexedText("b", "kafka")])
    partition = corpus.partition("")
    assert corpus.vectors(partition, "model", 0, 9) == [(2, b"b")]
    assert corpus.unembedded(partition, "model", 0, 9) == [(3, "valkey")]
    assert len(corpus.unembedded(partition, "another model", 0, 9)) == 2
    assert ids_with(corpus, "redis") == set()


def test_bm25_prefers_the_document_that_is_about_the_word(corpus):
    texts = ["redis redis", "redis stands beside many further words", "a1", "b1", "c1", "d1"]
    corpus.put(IndexedText(text, text) for text in texts)
    ranks = corpus.bm25(corpus.partition(""), sorted(keys("redis")), [1, 2, 3])
    assert ranks.keys() == {1, 2}
    assert ranks[1] > ranks[2] > 0


def test_writes_are_undone_with_the_callers_transaction(corpus):
    def put_and_fail():
        with corpus.database.transaction():
            corpus.put([IndexedText("a", "redis")])
            raise KeyError

    with pytest.raises(KeyError):
        put_and_fail()
    assert corpus.partition("").size == 0
    corpus.put([IndexedText("b", "redis")])
    assert ids_with(corpus, "redis") == {"b"}


@pytest.mark.parametrize("others", [0, 300])
def test_erased_text_is_in_no_file(corpus, others):
    corpus.put([IndexedText("secret", "the word is zq7swordfish")])
    corpus.put_vectors("model", [(1, b"swordfish vector")])
    for number in range(others):
        corpus.put([IndexedText(str(number), f"note {number} about redis")])
    assert b"swordfish" in on_disk(corpus)
    corpus.erase(["secret"])
    assert b"swordfish" not in on_disk(corpus)
    assert corpus.partition("").size == others


def test_erase_says_when_a_reader_keeps_the_text_alive(corpus):
    corpus.put([IndexedText("secret", "swordfish")])
    reader = sqlite3.connect(corpus.database.path, isolation_level=None)
    reader.execute("BEGIN")
    reader.execute("SELECT * FROM notes_documents").fetchall()
    with pytest.raises(StoreBusyError, match="erased text may remain"):
        corpus.erase(["secret"])
    reader.close()
    corpus.erase(["secret"])
    assert b"swordfish" not in on_disk(corpus)
