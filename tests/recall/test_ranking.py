import pytest
from model2vec import StaticModel

from elf.model.settings import Settings
from elf.recall.embedder import Embedder
from elf.recall.ranking import Recall

MEMORIES = {
    "hooks": "Run the pre-commit hooks before pushing.",
    "generated": "foo.ts is generated; edit the schema instead.",
    "patched": "CVE-2024-12345 is patched by pinning libxml.",
    "harmless": "CVE-2023-12345 does not affect us.",
    "ups": "UPS error 120202 means that the ship-to number is invalid.",
    "money": "Invoices store money as integer cents.",
    "cache": "缓存的过期时间是五分钟，更新价格后要手动清除。",
    "token": "调用getUserInfo接口时要带上令牌。",
    "release": "部署到生产环境需要两个人审批。",
    "backup": "Die Datenbank wird jede Nacht gesichert, und die Sicherung bleibt dreißig Tage.",
    "passwords": "Пароли хранятся только в хранилище секретов.",
}
LOG = "\n".join(f"worker{n} picked up parcel{n} at depot{n}" for n in range(40))


@pytest.fixture
def recall(index_of, either):
    return Recall([index_of(MEMORIES, either)], either)


def ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize(
    ("word", "prompt", "id"),
    [
        ("pre-commit", "why does pre-commit keep failing on my machine today", "hooks"),
        ("foo.ts", "please open src/foo.ts and add a field", "generated"),
        ("CVE-2024-12345", "are we affected by CVE-2024-12345?", "patched"),
        ("120202", f"{LOG}\nstatus=120202", "ups"),
        ("缓存", "帮我看一下缓存的问题", "cache"),
        ("部署", "我想把新版本部署上去，应该怎么做", "release"),
        ("getUserInfo", "why does getUserInfo fail", "token"),
        ("令牌", "为什么getUserInfo报错了", "token"),
        ("Datenbank", "Wie wird die Datenbank gesichert?", "backup"),
        ("пароли", "где хранятся пароли?", "passwords"),
    ],
    ids=lambda value: value[:14],
)
def test_identifiers_and_words_of_any_script_are_found_and_injected(recall, word, prompt, id):
    assert ids(recall.search(word, 1)) == [id]
    assert ids(recall.recall(prompt, Settings()).hits)[0] == id


@pytest.mark.parametrize(
    "prompt",
    [
        "ok",
        " " * 40,
        "yes, please do that for me",
        "what is a good recipe for pancakes",
        "今天天气怎么样，适合出去玩吗",
        "把这个函数拆成两个更小的函数",
        "Kannst du mir bitte ein Gedicht über den Herbst schreiben und die Reime erklären",
        "Напиши стихотворение про осень, только не длинное",
        '"unbalanced (quotes* OR NEAR/2 -^ \0 \ud800',
        "🎉" * 20,
    ],
    ids=range(10),
)
def test_small_talk_and_other_subjects_get_nothing(recall, prompt):
    assert recall.recall(prompt, Settings()).hits == ()


@pytest.mark.parametrize("code", ["ENOENT", "ECONNREFUSED", "SIGSEGV", "E42", "W291", "ORA-00942"])
def test_one_memory_is_injected_for_its_error_code_and_not_for_small_talk(index_of, either, code):
    recall = Recall([index_of({"stale": f"{code} comes from a stale token."}, either)], either)
    story = f"halfway through the onboarding steps on my new laptop, a script stopped with {code}"
    assert ids(recall.recall(story, Settings()).hits) == ["stale"]
    for prompt in ("ok", "thanks, continue", "write a haiku about autumn"):
        assert recall.recall(prompt, Settings()).hits == ()


def test_hits_say_how_they_matched(index_of, embedder):
    recall = Recall([index_of(MEMORIES, embedder)], embedder)
    queries = ("dollars and payments", "invoices in cents", "缓存")
    best = [recall.search(query, 1)[0] for query in queries]
    assert ids(best) == ["money", "money", "cache"]
    assert [hit.match for hit in best] == ["semantic", "hybrid", "keyword"]


def test_the_projects_entry_wins_a_tie_across_indexes(index_of, either):
    text = MEMORIES["money"]
    indexes = [
        index_of({"global:a": text, "z": text}, either),
        index_of({"private:a": text}, either),
    ]
    hits = Recall(indexes, either).search("money in invoices", 3)
    assert ids(hits) == ["z", "global:a", "private:a"]
    assert len({hit.score for hit in hits}) == 1


def test_hidden_documents_do_not_crowd_out_the_rest(index_of, either):
    hidden = {str(number): "Kafka retention is a week." for number in range(60)}
    index = index_of({**hidden, "shown": "Kafka topics are made by Terraform."}, either)
    assert ids(Recall([index], either).search("kafka retention", 3, set(hidden))) == ["shown"]


def test_settings_steer_the_gate(recall):
    def injected(prompt, **settings):
        return ids(recall.recall(prompt, Settings(**settings)).hits)

    assert injected("120202") == []
    assert injected("120202", min_query_chars=0) == ["ups"]
    assert injected("缓存过期") == ["cache"]
    assert injected("what about the 12345 CVE", limit=1) in (["patched"], ["harmless"])
    assert len(injected("what about the 12345 CVE")) == 2
    assert injected("what about the 12345 CVE", limit=0) == []
    strict = recall.recall("what is error 120202", Settings(threshold=9))
    assert (strict.hits, strict.threshold, strict.passed_over[0].id) == ((), 9, "ups")


def test_a_runner_up_far_behind_the_best_is_left_out_though_it_passes_the_threshold(recall):
    prompt = "UPS error 120202 says the ship-to number is invalid, for invoices"
    recalled = recall.recall(prompt, Settings(threshold=0.05))
    assert ids(recalled.hits) == ["ups"]
    assert recalled.passed_over[0].id == "money"
    assert recalled.passed_over[0].score > recalled.threshold


def test_bm25_puts_first_the_memory_that_is_about_the_term(index_of):
    passing = "Billing, search, mail, exports, audit and Kafka all have dashboards and runbooks."
    about = "Kafka is ours, so ask us before you add a Kafka topic."
    for texts in ({"passing": passing, "about": about}, {"about": about, "passing": passing}):
        best, second = Recall([index_of({**MEMORIES, **texts}, None)], None).search("kafka", 2)
        assert best.id == "about"
        assert best.score > second.score + 0.1


def test_any_encoder_will_do(index_of, model):
    embedder = Embedder(StaticModel.from_pretrained(model, normalize=True, force_download=False))
    recall = Recall([index_of(MEMORIES, embedder)], embedder)
    [hit] = recall.search("dollars and payments", 1)
    assert (hit.id, hit.match) == ("money", "semantic")


def test_a_huge_prompt_is_read_at_both_ends(recall):
    filler = " ".join(f"line{number}" for number in range(100_000))
    for prompt in (f"error 120202 {filler}", f"{filler} error 120202"):
        assert ids(recall.search(prompt, 1)) == ["ups"]


def test_a_search_gives_as_many_as_are_asked_for(index_of, either):
    recall = Recall([index_of({str(n): f"kafka topic{n}" for n in range(50)}, either)], either)
    assert [len(recall.search("kafka", limit)) for limit in (0, 1, 30, 99)] == [0, 1, 30, 50]


def test_an_empty_store_gives_nothing(index_of, either):
    recall = Recall([index_of({}, either)], either)
    recall.prepare()
    assert recall.search("anything about kafka", 3) == []
    assert recall.recall("anything about kafka", Settings()).hits == ()
