"""Jobs, pages, API calls and downloads, on a real server."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.corpora import copy_first_lines
from benchmarks.end_to_end.case import GOLD_PAIR_COUNT, SENTENCES_TO_TRANSLATE, BenchmarkCase, ResultRecorder
from benchmarks.server import ServerProcess, wait_until

LEXICON_FORMATS = ("csv", "xlsx", "lift", "tbx", "html")
REPEAT_COUNT = 3
PAGES = {
    "overview": "",
    "coverage": "/coverage",
    "text": "/pairs",
    "text search": "/pairs?q=the",
    "editor": "/review",
    "lexicon": "/lexicon",
    "lexicon by alphabet": "/lexicon?sort=alphabet",
    "lexicon search": "/lexicon?q=hou",
    "commonest word": "/lexicon/word?key=the",
    "phrases": "/phrases",
    "phrase search": "/phrases?q=the",
    "quality": "/quality",
    "imports": "/imports",
    "settings": "/settings",
}


def measure_seconds(action: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    action()
    return time.perf_counter() - start_time


class ServerWorkflow:
    """Exercises and times every feature on one project."""

    def __init__(self, server: ServerProcess, case: BenchmarkCase, record_result: ResultRecorder) -> None:
        self.server, self.case, self.record_result = server, case, record_result
        self.project_id = server.create_project("en", case.target_lang)
        self.page_path, self.api_path = f"/projects/{self.project_id}", f"/api/projects/{self.project_id}"
        (case.directory / "downloads").mkdir()

    def run_workflow(self) -> None:
        self.time_job("import, align and lexicon", "/imports", files={"files": _read_upload(self.case.corpus)})
        self.time_job("build both translators", "/translation/train")
        self.time_job("tune and test them", "/translation/tune")
        self.time_job(
            f"translate {SENTENCES_TO_TRANSLATE} lines",
            "/translation/files",
            **_build_file_arguments(self.case.sentences),
        )
        self.time_pages()
        self.time_imports_and_exports()
        memory = map(_read_peak_megabytes, (self.server.process.pid, self.server.get_worker_pid()))
        self.record_result("Peak memory of the server and the worker", "{:,} and {:,} MB".format(*memory))

    def time_pages(self) -> None:
        sentences = self.case.sentences.read_text(encoding="utf-8").split("\n")
        for name, path in PAGES.items():
            self.time_request(f"Page: {name}", self.page_path + path)
        word = self.server.call_api("GET", f"{self.page_path}/lexicon")["headwords"][0]
        word_pair = {"source": word["key"], "target": word["translations"][0]["key"]}
        self.time_request("Page: the commonest word's links", f"{self.page_path}/review/occurrences", params=word_pair)
        self.time_request("Page: translate box", f"{self.page_path}/translate", "POST", data={"text": sentences[1]})
        self.time_request("API: a pair", f"{self.api_path}/pairs/{self.case.pair_count // 2}")
        self.time_request("API: next pair to correct", f"{self.api_path}/review/next", "POST", json={})
        self.time_request("API: lexicon", f"{self.api_path}/lexicon")
        self.time_request("API: phrase search", f"{self.api_path}/phrases?q=the")
        self.time_request("API: translate", f"{self.api_path}/translate", "POST", json={"text": sentences[2]})
        self.time_request(
            "API: language model", f"{self.api_path}/language-model/score", "POST", json={"text": sentences[3]}
        )

    def time_imports_and_exports(self) -> None:
        self.time_download("text as TSV", "/export", "text.tsv")
        gold = copy_first_lines(
            self.time_download("links", "/review/links", "links.tsv"), GOLD_PAIR_COUNT, self.case.directory
        )
        gold_file = self.server.call_api("POST", f"{self.page_path}/quality/gold-files", **_build_file_arguments(gold))
        comparison = {"gold_file_id": gold_file["id"], "methods": ["dice", "ibm1"], "curve": False}
        self.time_job("compare Dice and IBM 1", "/quality/comparisons", json=comparison)
        self.time_download("phrase table", "/translation/export?part=moses", "phrases")
        lexicons = {
            file_format: self.time_download(
                f"lexicon as {file_format.upper()}", f"/lexicon/export?format={file_format}", f"lexicon.{file_format}"
            )
            for file_format in LEXICON_FORMATS
        }
        for file_format in LEXICON_FORMATS[:-1]:
            self.time_job(
                f"import that lexicon from {file_format.upper()}",
                "/dictionaries",
                **_build_file_arguments(lexicons[file_format]),
            )
        self.time_job("approve all above 90%", "/lexicon/verdicts/bulk", json={"verdict": "approved", "threshold": 0.9})
        archive = self.time_download("project archive", "/archive", "project.zip")
        self.record_result(
            "Job: import that archive", f"{measure_seconds(lambda: self._import_archive(archive)):.1f} s"
        )

    def time_job(self, name: str, path: str, **request: Any) -> None:
        def run_job() -> None:
            self.server.call_api("POST", self.page_path + path, **request)
            self.server.wait_for_jobs(self.project_id)

        self.record_result(f"Job: {name}", f"{measure_seconds(run_job):.1f} s")

    def time_request(self, name: str, url: str, method: str = "GET", **request: Any) -> None:
        def send_request() -> None:
            self.server.client.request(method, url, follow_redirects=True, **request).raise_for_status()

        first, *later = (1000 * measure_seconds(send_request) for _ in range(1 + REPEAT_COUNT))
        self.record_result(name, f"{median(later):,.0f} ms ({first:,.0f})")

    def time_download(self, name: str, path: str, file_name: str) -> Path:
        start_time, file = time.perf_counter(), self.case.directory / "downloads" / file_name
        with self.server.client.stream("GET", self.api_path + path) as response, file.open("wb") as output:
            output.writelines(response.raise_for_status().iter_bytes())
        self.record_result(
            f"Download: {name}", f"{time.perf_counter() - start_time:.1f} s, {file.stat().st_size / 1e6:,.1f} MB"
        )
        return file

    def _import_archive(self, archive: Path) -> None:
        url = f"/archives/{self.server.call_api('POST', '/archives', **_build_file_arguments(archive))['id']}"
        wait_until(lambda: self.server.call_api("GET", url)["state"] not in ("queued", "running"))
        assert self.server.call_api("GET", url)["state"] == "done"


def _read_upload(path: Path) -> tuple[str, bytes]:
    return path.name, path.read_bytes()


def _build_file_arguments(path: Path) -> dict[str, Any]:
    return {"files": {"file": _read_upload(path)}}


def _read_peak_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024
