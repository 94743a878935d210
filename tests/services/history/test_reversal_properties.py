"""Random changesets of every kind by three users, undone and redone in any order, against a reference model."""

import random
from dataclasses import dataclass, field

import pytest

from lexloom.storage.tables.base import get_utc_now

# Model-written. The stub aligner links word n to word n.
CORPUS = [
    ("te kurī nui", "the dog big"),
    ("he kurī iti", "a dog small"),
    ("ngā rā", "these days"),
    ("kia ora", "hello there"),
    ("pō mārie", "night good"),
    *[("whare", "house"), ("ngeru", "cat")] * 2,
]
VERDICTS = [("whare", "house"), ("ngeru", "cat")]
DICTIONARY_WORDS = ["ika", "manu", "wai", "ahi"]
STEP_COUNT = 36


@dataclass
class ReferenceModel:
    """A field has the value of the latest applied changeset that wrote it, else its original value."""

    original: dict
    writes: dict = field(default_factory=dict)
    """By changeset id, oldest first: the fields written."""
    undone_ids: set = field(default_factory=set)
    latest_reversal_ids: dict = field(default_factory=dict)

    def compute_state(self):
        state = dict(self.original)
        for changeset_id, values in self.writes.items():
            if changeset_id not in self.undone_ids:
                state |= values
        return {key: value for key, value in state.items() if key[0] != "sense" or state["entry",]}

    def toggle_changesets(self, changeset_ids, reversal_id):
        self.undone_ids ^= set(changeset_ids)
        self.latest_reversal_ids |= dict.fromkeys(changeset_ids, reversal_id)

    def list_superseding_ids(self, changeset_id):
        """Return, for each field of the changeset that a later applied one wrote, the latest such changeset."""
        later_ids = [key for key in self.writes if key > changeset_id and key not in self.undone_ids]
        latest_writers = {name: key for key in later_ids for name in self.writes[key]}
        return {latest_writers[name] for name in self.writes[changeset_id] if name in latest_writers}


class ProjectDriver:
    """Each `change_*` method makes one changeset through the API, and returns the fields that it wrote."""

    def __init__(self, lexicon_client, rng):
        self.manager, self.run_jobs, self.rng = lexicon_client.client, lexicon_client.run_jobs, rng
        self.lexicon, self.api_path = lexicon_client, f"/api/projects/{lexicon_client.id}"
        self.pair_ids = [pair["id"] for pair in self.call_api("GET", "/pairs")][:4]
        self.entry_id = lexicon_client.create_entry("waka", "canoe", "vehicle")["id"]
        self.text_id = self.call_api("POST", "/language-model/texts", json={"text": "The moon is small."})["id"]
        self.unimported_words = list(DICTIONARY_WORDS)
        job = self.call_api("POST", "/imports", files={"files": ("more.tsv", "marama\tmoon\n")})
        self.import_id = lexicon_client.finish_job(job)["result"]["import_id"]

    def call_api(self, method, path, user=None, **request):
        response = (user or self.manager).request(method, self.api_path + path, **request)
        assert response.is_success, f"{method} {path}: {response.text}"
        return response.json() if response.content else None

    def read_state(self):
        pairs, state = self.call_api("GET", "/pairs"), {}
        for pair in pairs[:4]:
            state |= {(name, pair["id"]): pair[name] for name in ("note", "flagged", "excluded")}
            state["approved", pair["id"]] = pair["status"] == "approved"
            state["target", pair["id"]] = pair["target"]["text"]
        for pair in pairs[:2]:
            kinds = {(link["source"], link["target"]): link["kind"] for link in pair["links"]}
            state |= {("link", pair["id"], i, j): kinds.get((i, j)) for i in range(3) for j in range(3)}
        state["imported_links",] = " ".join(f"{link['source']}-{link['target']}" for link in pairs[4]["links"])
        headwords = self.lexicon.list_headwords()
        state |= {("headword", word): word in headwords for word in ("iti", *DICTIONARY_WORDS)}
        for source, target in VERDICTS:
            state["verdict", source, target] = self.lexicon.get_translations(source)[target]
        response = self.manager.get(f"{self.api_path}/entries/{self.entry_id}")
        state["entry",] = response.is_success
        for index, sense in enumerate(response.json().get("senses", [])):
            state |= {("sense", index, name): sense[name] for name in ("definition", "note")}
        state["alphabet",] = self.call_api("GET", "/lexicon/alphabet")["letters"]
        state["ban",] = len(self.call_api("GET", "/phrases/bans"))
        state["text_removed",] = self.call_api("GET", "/language-model/texts")[0]["is_removed"]
        state["import",] = len(pairs) > len(CORPUS)
        state["name",] = self.call_api("GET", "")["name"]
        return state

    def choose_other_value(self, state, key, values):
        return self.rng.choice([value for value in values if value != state[key]])

    def patch_pair(self, user, pair_id, path="", **body):
        body["version"] = self.call_api("GET", f"/pairs/{pair_id}")["version"]
        self.call_api("PATCH", f"/pairs/{pair_id}{path}", user, json=body)

    def change_pair_fields(self, user, state):
        pair_id = self.rng.choice(self.pair_ids)
        values = {"note": ["", "a", "b"], "flagged": [False, True]}
        if pair_id == self.pair_ids[2]:
            values |= {"approved": [False, True], "excluded": [False, True]}
        names = self.rng.sample(sorted(values), self.rng.randint(1, 2))
        body = {name: self.choose_other_value(state, (name, pair_id), values[name]) for name in names}
        self.patch_pair(user, pair_id, **body)
        return {(name, pair_id): value for name, value in body.items()}

    def change_links(self, user, state):
        pair_id = self.rng.choice(self.pair_ids[:2])
        kinds = {
            endpoints: self.choose_other_value(state, ("link", pair_id, *endpoints), [None, "sure", "possible"])
            for endpoints in self.rng.sample([(0, 2), (2, 0)], self.rng.randint(1, 2))
        }
        links = self.call_api("GET", f"/pairs/{pair_id}")["links"]
        links = [link for link in links if (link["source"], link["target"]) not in kinds]
        links += [{"source": i, "target": j, "kind": kind} for (i, j), kind in kinds.items() if kind]
        self.patch_pair(user, pair_id, links=links)
        return {("link", pair_id, *endpoints): kind for endpoints, kind in kinds.items()}

    def change_occurrences(self, user, state):
        decision, kind = self.rng.choice([("accept", "sure"), ("reject", "rejected")])
        if pair_ids := [pair_id for pair_id in self.pair_ids[:2] if state["link", pair_id, 1, 1] != kind]:
            body = {"source": "kurī", "target": "dog", "decision": decision, "pair_ids": pair_ids}
            self.call_api("POST", "/review/occurrences", user, json=body)
        return {("link", pair_id, 1, 1): kind for pair_id in pair_ids}

    def change_imported_links(self, user, state):
        links = self.choose_other_value(state, ("imported_links",), ["0-1", "1-0", "0-1 1-0"])
        form = {"by": "person", "overwrite": "true"}
        self.call_api(
            "POST", "/review/links", user, files={"file": f"pō mārie\tnight good\t{links}".encode()}, data=form
        )
        self.run_jobs()
        return {("imported_links",): links}

    def change_family(self, user, state):
        if state["headword", "iti"]:
            self.call_api("POST", "/lexicon/families/merge", user, json={"key": "iti", "into": "nui"})
        else:
            self.call_api("POST", "/lexicon/families/split", user, json={"forms": ["iti"]})
        return {("headword", "iti"): not state["headword", "iti"]}

    def change_dictionaries(self, user, state):
        if not self.unimported_words:
            return {}
        word = self.unimported_words.pop()
        self.call_api("POST", "/dictionaries", user, files={"file": ("words.tsv", f"{word}\tthing\n")})
        self.run_jobs()
        return {("headword", word): True}

    def change_pair_text(self, user, state):
        key = "target", self.pair_ids[3]
        text = self.choose_other_value(state, key, ["hello there", "hello friend", "hello all"])
        self.patch_pair(user, key[1], "/text", target={"text": text})
        return {key: text}

    def change_verdict(self, user, state):
        key = "verdict", *self.rng.choice(VERDICTS)
        status = self.choose_other_value(state, key, ["approved", "rejected", "suggested"])
        self.call_api("POST", "/lexicon/verdicts", user, json={"key": key[1], "translation": key[2], "status": status})
        return {key: status}

    def change_entry(self, user, state):
        if not state["entry",]:
            return {}
        path = f"/entries/{self.entry_id}"
        if self.rng.random() < 0.1:
            self.call_api("DELETE", path, user)
            return {("entry",): False}
        keys = self.rng.sample([key for key in state if key[0] == "sense"], self.rng.randint(1, 2))
        entry, writes = self.call_api("GET", path), {}
        for key in keys:
            writes[key] = entry["senses"][key[1]][key[2]] = self.choose_other_value(state, key, ["", "a", "b"])
        self.call_api("PUT", path, user, json=entry)
        return writes

    def change_alphabet(self, user, state):
        letters = self.choose_other_value(state, ("alphabet",), ["a e i", "i e a", "e a i"])
        self.call_api("PUT", "/lexicon/alphabet", user, json={"letters": letters})
        return {("alphabet",): letters}

    def change_ban(self, user, state):
        if state["ban",]:
            self.call_api("DELETE", f"/phrases/bans/{self.call_api('GET', '/phrases/bans')[0]['id']}", user)
        else:
            self.call_api("POST", "/phrases/bans", user, json={"source": "te", "target": "big"})
        return {("ban",): 1 - state["ban",]}

    def change_monolingual_text(self, user, state):
        is_removed = not state["text_removed",]
        self.call_api("PATCH", f"/language-model/texts/{self.text_id}", user, json={"is_removed": is_removed})
        return {("text_removed",): is_removed}

    def change_import(self, user, state):
        path = f"/imports/{self.import_id}"
        self.call_api(*(("DELETE", path) if state["import",] else ("POST", f"{path}/restore")))
        self.run_jobs()
        return {("import",): not state["import",]}

    def change_project_name(self, user, state):
        name = self.choose_other_value(state, ("name",), ["One", "Two"])
        self.call_api("PUT", "", json={"name": name, "source_lang": "mi", "target_lang": "en"})
        return {("name",): name}

    def reverse_changeset(self, changeset_id, action):
        """Return the log entry of the undo or redo."""
        result = self.call_api("POST", f"/history/{changeset_id}/{action}")
        self.run_jobs()
        return result["changeset"] or self.load_job_changeset(result["job"])

    def load_job_changeset(self, job):
        job = self.lexicon.finish_job(job)
        assert job["state"] == "done", job["error"]
        return self.call_api("GET", f"/history/{job['result']['changeset_id']}")


@pytest.mark.parametrize("seed", range(4))
def test_random_undo_and_redo_match_reference_model(seed, make_lexicon_client, make_user_client):
    rng = random.Random(seed)
    driver = ProjectDriver(make_lexicon_client(CORPUS), rng)
    users = [driver.manager, *(make_user_client(name, driver.lexicon.id) for name in ("Ana", "Ben"))]
    model, changesets = ReferenceModel(driver.read_state()), {}
    start_times = [get_utc_now()]
    actions = [getattr(driver, name) for name in dir(driver) if name.startswith("change_")]
    # Few kinds per seed, so that changesets often write the same field; the four seeds cover all kinds.
    actions = [*actions[seed % 4 :: 4], *rng.sample(actions, 2)]

    for step in range(STEP_COUNT):
        state, draw = model.compute_state(), rng.random()
        if draw < 0.55 or not model.writes:
            if not (writes := rng.choice(actions)(rng.choice(users), state)):
                continue
            (changeset,) = driver.call_api("GET", "/history", params={"limit": 1})
            assert changeset["id"] not in changesets
            model.writes[changeset["id"]], changesets[changeset["id"]] = writes, changeset
            start_times.append(get_utc_now())
        elif draw < 0.85:
            changeset_id = rng.choice(list(model.writes))
            reversal = driver.reverse_changeset(changeset_id, "redo" if changeset_id in model.undone_ids else "undo")
            model.toggle_changesets([changeset_id], reversal["id"])
            if state["entry",] and model.compute_state()["entry",]:
                reported_ids = {outcome["later_changeset_id"] for outcome in reversal["report"]["unchanged"]}
                assert reported_ids >= model.list_superseding_ids(changeset_id), (step, reversal)
                assert reversal["report"]["changed_count"] or state == model.compute_state(), (step, reversal)
        elif draw < 0.93 and model.latest_reversal_ids:
            reversal_id = rng.choice(sorted(model.latest_reversal_ids.values()))
            target_ids = [key for key, latest_id in model.latest_reversal_ids.items() if latest_id == reversal_id]
            model.toggle_changesets(target_ids, driver.reverse_changeset(reversal_id, "undo")["id"])
        else:
            user_id, since = rng.choice(users[1:]).user_id, rng.choice(start_times).isoformat()
            if target_ids := [
                key
                for key, changeset in changesets.items()
                if changeset["author_id"] == user_id and changeset["created_at"] >= since
                if key not in model.undone_ids
            ]:
                job = driver.call_api("POST", "/activity/undo", json={"user_id": user_id, "since": since})
                model.toggle_changesets(target_ids, driver.load_job_changeset(job)["id"])
        assert driver.read_state() == model.compute_state(), step

    for changeset_id in rng.sample(remaining_ids := sorted(model.writes.keys() - model.undone_ids), len(remaining_ids)):
        driver.reverse_changeset(changeset_id, "undo")
    assert driver.read_state() == model.original
