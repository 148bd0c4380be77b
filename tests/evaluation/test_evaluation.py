import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mempalace import Palace
from mempalace.errors import PalaceError
from mempalace.evaluation import measures
from mempalace.evaluation.corpora import read_corpus
from mempalace.evaluation.labels import Label, read_labels
from mempalace.recall.search.ranking import SIGNALS
from mempalace.recall.search.steps import STEPS

NOTES = {
    "2026-03-01": "The boiler was serviced and its valve replaced.",
    "2026-03-02": "Pruned the pear tree and mulched the roses.",
    "2026-03-03": "Took our beagle to the vet for his yearly distemper jab.",
}
PEAR = {"question": "When was the pear tree pruned?", "days": ["2026-03-02"]}

LONGMEMEVAL = [
    {
        "question_id": name,
        "question_type": "single-session-user",
        "question": question,
        "question_date": "2024/04/09 (Tue) 08:15",
        "haystack_session_ids": ["filler_1", "answer_1"],
        "haystack_dates": ["2024/04/02 (Tue) 19:40", "2024/04/02 (Tue) 21:05"],
        "haystack_sessions": [
            [
                {"role": "user", "content": "How do I descale a kettle?"},
                {"role": "assistant", "content": "Vinegar."},
            ],
            [{"role": "user", "content": "I bought a yellow canoe.", "has_answer": True}],
        ],
        "answer_session_ids": ["answer_1"],
    }
    for name, question in [("k1", "What colour is my canoe?"), ("k2_abs", "Who is my favourite composer?")]
]
LOCOMO = [
    {
        "sample_id": "chat-1",
        "conversation": {
            "speaker_a": "Ilse",
            "speaker_b": "Tomas",
            "session_1_date_time": "9:05 am on 3 June, 2024",
            "session_1": [{"speaker": "Ilse", "dia_id": "D1:1", "text": "Look!", "blip_caption": "a canoe"}],
            "session_2_date_time": "4:30 pm on 11 June, 2024",
            "session_2": [{"speaker": "Tomas", "dia_id": "D2:1", "text": "I paddled it to the weir."}],
            "session_3_date_time": "1:00 pm on 20 June, 2024",
        },
        "qa": [
            {"question": "Where did Tomas paddle the canoe?", "evidence": ["D1:1; D2:1"], "category": 1},
            {"question": "Is Ilse outdoorsy?", "evidence": [], "category": 3},
            {"question": "Where did Ilse paddle?", "evidence": ["D2:1"], "category": 5},
        ],
    }
]


@pytest.fixture
def write(tmp_path):
    def lines(*records, name="labels.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(one) + "\n" for one in records), encoding="utf-8")
        return tmp_path / name

    return lines


@pytest.fixture
def ids(palace, embed):
    filed = [
        palace.add_drawer(wing="home", date=d, content=text, source_file=f"{d}.md")
        for d, text in NOTES.items()
    ]
    embed()
    return [one["drawer_id"] for one in filed]


@pytest.fixture
def corpus(tmp_path, write):
    (tmp_path / "corpus" / "home").mkdir(parents=True)
    for day, text in NOTES.items():
        (tmp_path / "corpus" / "home" / f"{day}.md").write_text(text, encoding="utf-8")
    return write(PEAR | {"wing": "home"}, name="corpus/questions.jsonl").parent


def means(summary):
    return {name: one["mean"] for name, one in summary["measures"].items()}


def test_measures_by_hand():
    found_at = measures.ranks(["x", "a", "a", "b"], [{"a"}, {"b", "c"}, {"gone"}])
    assert found_at == [2, 4, math.inf]
    scores = measures.scores(found_at)
    assert (scores["recall_any@3"], scores["recall_all@20"], scores["mrr@20"]) == (1, 0, 0.5)
    # The item that was never found stays in the ideal.
    assert scores["ndcg@10"] == pytest.approx((0.6309 + 0.4307) / (1 + 0.6309 + 0.5), abs=1e-4)
    assert [measures.scores([2, 4])[f"recall_all@{k}"] for k in (3, 5)] == [0, 1]


@given(st.lists(st.integers(1, 25) | st.just(math.inf), min_size=1, max_size=30))
def test_every_measure_lies_in_0_to_1_and_a_worse_rank_never_helps(found_at):
    better, worse = measures.scores(found_at), measures.scores([found_at[0] + 1, *found_at[1:]])
    assert all(0 <= worse[name] <= better[name] <= 1 for name in better)


def test_the_interval_is_as_wide_as_theory_says():
    estimate = measures.estimate([0, 1] * 200)
    assert (estimate["low"], estimate["mean"], estimate["high"]) == pytest.approx(
        (0.451, 0.5, 0.549), abs=0.01
    )


def test_a_palace_is_scored_by_drawer_day_and_source(cli, palace, ids, write):
    labels = write(
        {"question": "Who serviced the boiler?", "drawer_ids": [ids[0]], "category": "house"},
        PEAR | {"category": "garden"},
        {"question": "the beagle's jab", "source_files": ["2026-03-03.md"], "category": "house"},
        {"question": "What is the capital of Mongolia?", "answerable": False},
    )
    result = palace.evaluate(labels)
    assert {name for name, mean in means(result).items() if mean != 1} == {"wrongly_refused"}
    assert {name: one["questions"] for name, one in result["categories"].items()} == {"garden": 1, "house": 2}
    assert "warning" not in result
    assert "1.000 to 1.000" in cli("eval", labels).out


def test_the_same_words_in_another_drawer_do_not_count(palace, ids, write):
    twin = palace.add_drawer(wing="barn", date="2026-03-02", content=NOTES["2026-03-02"])["drawer_id"]
    result = palace.evaluate(write({"question": PEAR["question"], "wing": "home", "drawer_ids": [twin]}))
    assert means(result)["recall_any@20"] == 0


def test_each_miss_says_where_it_was_lost(cli, ids, write):
    labels = write(
        PEAR | {"id": "absent", "days": ["2025-01-01"]},
        PEAR | {"id": "later", "as_of": "2026-03-01"},
        {"id": "second", "question": "pear tree pruned, roses mulched, boiler", "drawer_ids": [ids[0]]},
        {"id": "stranger", "question": "When is Ottilie's distemper jab?", "drawer_ids": [ids[2]]},
        {"id": "far", "question": "What is the capital of Mongolia?", "drawer_ids": [ids[0]]},
        {"id": "answered", "question": "pear tree", "answerable": False},
    )
    assert {m["id"]: m["lost"] for m in cli("eval", labels, "--cutoff", 1, "--json").json["misses"]} == {
        "absent": "not_stored",
        "later": "not_stored",
        "second": "outranked",
        "stranger": "refused",
        "far": "not_a_candidate",
        "answered": "not_refused",
    }
    assert "2 not stored" in cli("eval", labels).out


def test_a_miss_can_be_the_budgets(palace, ids, write):
    labels = write({"question": "pear tree pruned, roses mulched, boiler", "drawer_ids": [ids[0]]})
    assert palace.evaluate(labels)["lost"] == {}
    assert palace.evaluate(labels, budget=45)["lost"] == {"cut_by_budget": 1}


def test_a_miss_can_be_a_repeat_that_was_folded(palace, ids, embed, write):
    palace.add_drawer(wing="home", date="2026-03-09", content=NOTES["2026-03-02"])
    embed()
    assert palace.evaluate(write(PEAR, PEAR | {"days": ["2026-03-09"]}))["lost"] == {"folded": 1}


def test_missing_vectors_are_pointed_out(palace, write):
    palace.add_drawer(wing="home", date="2026-03-02", content=NOTES["2026-03-02"])
    assert "no vector" in palace.evaluate(write(PEAR))["warning"]


def test_ablations_are_paired_differences(cli, palace, embed, write):
    for day in range(1, 9):
        palace.add_drawer(wing="gym", date=f"2026-03-0{day}", content=f"Swam {day}0 lengths.")
    embed()
    questions = [
        {"question": f"lengths swum on 2026-03-0{day}", "days": [f"2026-03-0{day}"]} for day in range(1, 9)
    ]
    assert list(palace.evaluate(write(questions[0]), without=["each"])["without"]) == [*SIGNALS, *STEPS]
    without = palace.evaluate(write(*questions), without=["date,speaker"])["without"]
    assert without["date"]["mrr@20"]["high"] < 0
    assert without["speaker"]["mrr@20"] == {"mean": 0, "low": 0, "high": 0}
    assert cli("eval", write(*questions), "--without", "luck").code == 2


def test_a_dry_run_lists_the_labels_that_nothing_meets(cli, ids, write, corpus):
    assert cli("eval", write(PEAR), "--dry-run").code == cli("eval", corpus, "--dry-run").code == 0
    faulty = [
        {"question": "?", "answerable": False, "wing": "hom"},
        PEAR,
        PEAR | {"wing": "hom"},
        PEAR | {"as_of": "2026-03-01"},
        PEAR | {"drawer_ids": ["drawer_0"]},
    ]
    for path in (write(*faulty), write(*faulty, name="corpus/questions.jsonl").parent):
        outcome = cli("eval", path, "--dry-run", "--json")
        assert outcome.code == 1
        assert [problem[:6] for problem in outcome.json["problems"]] == [
            "line 1",
            "line 3",
            "line 4",
            "line 5",
        ]


def test_labels_are_read_as_people_save_them(tmp_path, write):
    clean = read_labels(write(PEAR | {"as_of": "2026-03-04"}), None)
    typed = '\ufeff{"Query": " When was the pear tree pruned?", "Day": "2 March 2026", "wing": "", '
    (tmp_path / "typed").write_bytes(f'{typed}"true until": "2026/03/05", "answer": 7}}\r\n\r\n'.encode())
    assert read_labels(tmp_path / "typed", None) == clean
    assert read_corpus(write([PEAR], name="list.json"), None).questions[0].labels == clean[0].labels


def test_every_faulty_line_is_named(write):
    faulty = [
        {"question": "?"},
        {"days": []},
        PEAR | {"days": ["03/04/2026"]},
        [],
        PEAR | {"answerable": False},
    ]
    with pytest.raises(PalaceError) as failure:
        read_labels(write(PEAR, *faulty), None)
    assert [line[:9] for line in failure.value.message.split("\n")[1:]] == [
        f"In line {n}" for n in range(2, 7)
    ]


@pytest.mark.parametrize(
    "content", [b"", b"\xff\xfe{", b'[{"question": "?"}]', b'[{"sample_id": 1, "conv', None]
)
def test_a_file_that_cannot_be_scored_is_a_clear_failure(cli, tmp_path, content):
    if content is not None:
        (tmp_path / "odd.json").write_bytes(content)
    outcome = cli("eval", tmp_path / "odd.json")
    assert outcome.code == 1
    assert "odd.json" in outcome.err


def test_a_corpus_stays_out_of_the_users_palace(cli, palace, corpus, tmp_path):
    assert means(cli("--read-only", "eval", corpus, "--json").json)["mrr@20"] == 1
    assert cli("eval", corpus, "--keep", tmp_path / "palace").code == 2
    assert palace.status()["total_drawers"] == 0


def test_a_kept_palace_is_used_again_unless_it_is_stale(cli, corpus, tmp_path):
    for _ in range(2):
        assert cli("eval", corpus, "--keep", tmp_path / "kept").code == 0
    with Palace(tmp_path / "kept", read_only=True) as kept:
        assert len(kept.list_writes()["writes"]) == len(NOTES)
    (corpus / "home" / "2026-03-01.md").unlink()
    assert "no longer" in cli("eval", corpus, "--keep", tmp_path / "kept").err


def test_longmemeval_gives_each_question_a_wing(palace, write):
    path = write(LONGMEMEVAL, name="longmemeval.json")
    corpus = read_corpus(path, None)
    assert [question.labels for question in corpus.questions] == [(Label("source", "k1/session-2"),), ()]
    assert corpus.drafts[0].content == "User: How do I descale a kettle?\n\nAssistant: Vinegar."
    assert len({draft.wing for draft in corpus.sampled(1).drafts}) == 1
    categories = palace.evaluate(path)["categories"]
    assert means(categories["single-session-user"])["mrr@20"] == 1
    assert means(categories["abstention"]) == {"rightly_refused": 1}


def test_locomo_is_labelled_by_session(palace, write):
    path = write(LOCOMO, name="locomo.json")
    assert [(str(draft.date), draft.content) for draft in read_corpus(path, None).drafts] == [
        ("2024-06-03", "Ilse: Look! [photo: a canoe]"),
        ("2024-06-11", "Tomas: I paddled it to the weir."),
    ]
    result = palace.evaluate(path)
    assert (result["questions"], result["unlabelled"]) == (2, 1)
    assert means(result["categories"]["multi-hop"])["recall_all@3"] == 1
    assert list(means(result["categories"]["adversarial"])) == ["rightly_refused"]
