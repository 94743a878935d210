"""Thot's phrase-based system, untuned, with HMM links. Runs in the peers' environment.

python thot_translation.py train MODEL_DIR < PAIRS.tsv
python thot_translation.py translate MODEL_DIR < LINES.txt > OUTPUT.txt

The text must already be tokenized and lower-cased. `translate` writes the seconds it took to load to MODEL_DIR/loading.
"""

import sys
import time
from pathlib import Path

from machine.corpora import DictionaryTextCorpus, MemoryText, TextRow
from machine.translation.thot import ThotSmtModel, ThotSmtModelTrainer, ThotSmtParameters

UNTUNED_WEIGHTS = [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0]
"""The initial weights of Thot's tuning."""


class UntunedTrainer(ThotSmtModelTrainer):
    """Skips the three slow tuning steps that use Thot's 1,000 held-out pairs."""

    def _skip_step(self, *_: object) -> None: ...

    _tune_language_model = _tune_translation_model = _train_tune_corpus = _skip_step


def build_parameters(model_directory: Path) -> ThotSmtParameters:
    return ThotSmtParameters(
        translation_model_filename_prefix=str(model_directory / "tm" / "src_trg"),
        language_model_filename_prefix=str(model_directory / "lm" / "trg.lm"),
        model_weights=UNTUNED_WEIGHTS,
    )


def train_model(model_directory: Path, lines: list[str]) -> None:
    source, target = (
        DictionaryTextCorpus(MemoryText("all", [TextRow("all", n, [text]) for n, text in enumerate(side)]))
        for side in zip(*(line.split("\t") for line in lines), strict=True)
    )
    model_directory.mkdir(exist_ok=True)
    with UntunedTrainer("hmm", source.align_rows(target), build_parameters(model_directory)) as trainer:
        trainer.train()
        trainer.save()


def translate_lines(model_directory: Path, lines: list[str]) -> None:
    start_time, start_cpu_time = time.perf_counter(), time.process_time()
    model = ThotSmtModel("hmm", build_parameters(model_directory))
    (model_directory / "loading").write_text(
        f"{time.perf_counter() - start_time} {time.process_time() - start_cpu_time}"
    )
    print(*(result.translation for result in model.translate_batch(lines)), sep="\n")


if __name__ == "__main__":
    {"train": train_model, "translate": translate_lines}[sys.argv[1]](Path(sys.argv[2]), sys.stdin.read().splitlines())
