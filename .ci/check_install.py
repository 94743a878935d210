"""Install Lexloom outside the checkout, from a wheel and from a git URL, and build a lexicon by server and by script.

Run it in the checkout: `PYTHONPATH=. uv run python .ci/check_install.py`.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.server import run_server

CHECKOUT_DIRECTORY = Path(__file__).resolve().parents[1]
SAMPLE_CORPUS = CHECKOUT_DIRECTORY / "static" / "model-written-sample.tsv"
API_SCRIPT = """
import sys
from importlib.resources import files

import lexloom

assert lexloom.__file__.startswith(sys.prefix)
assert files("lexloom").joinpath("py.typed").is_file()
alignment = lexloom.align_corpus(lexloom.read_corpus(sys.argv[1], source_lang="mi", target_lang="en"))
assert "<svg" in alignment._repr_html_()
lexloom.build_lexicon(alignment).save("words.csv")
"""


def run_uv(*arguments: object, cwd: Path) -> None:
    subprocess.run([os.environ["UV"], "--quiet", *map(str, arguments)], check=True, cwd=cwd)


def check_installation(requirement: str, environment_directory: Path) -> None:
    run_uv("venv", "--python", sys.executable, environment_directory, cwd=environment_directory.parent)
    run_uv("pip", "install", "--python", environment_directory, requirement, cwd=environment_directory)
    with run_server(
        environment_directory / "data",
        lexloom_command=[environment_directory / "bin" / "lexloom"],
        cwd=environment_directory,
    ) as server:
        project_id = server.create_aligned_project(SAMPLE_CORPUS, "mi", "en")
        assert "whare" in server.client.get(f"/projects/{project_id}/lexicon").text
        assert "\nwhare,house," in server.client.get(f"/api/projects/{project_id}/lexicon/export?format=csv").text
        assert server.client.get("/static/vendor/htmx/htmx.min.js").is_success
    # The script is named `app.py`, as a user's may be, which must not shadow any part of the package.
    (environment_directory / "app.py").write_text(API_SCRIPT)
    python = environment_directory / "bin" / "python"
    subprocess.run([python, "app.py", SAMPLE_CORPUS], check=True, cwd=environment_directory)
    assert "\nwhare,house," in (environment_directory / "words.csv").read_text(encoding="utf-8")
    print(f"Installed from {requirement}: the sample lexicon is correct")


if __name__ == "__main__":
    # The installed copies must not find the checkout.
    os.environ.pop("PYTHONPATH")
    with tempfile.TemporaryDirectory() as temporary_directory:
        run_uv("build", "--out-dir", temporary_directory, cwd=CHECKOUT_DIRECTORY)
        check_installation(str(next(Path(temporary_directory).glob("*.whl"))), Path(temporary_directory, "from-wheel"))
        check_installation(f"lexloom @ git+{CHECKOUT_DIRECTORY.as_uri()}", Path(temporary_directory, "from-git"))
