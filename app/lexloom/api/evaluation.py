"""`compare_methods`, and the scores that it returns."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Unpack

from lexloom.alignment.evaluation.gold_matching import match_gold_rows
from lexloom.alignment.evaluation.method_comparison import (
    CurvePoint,
    MethodEvaluation,
    MethodResult,
    evaluate_methods,
    list_available_methods,
)
from lexloom.alignment.evaluation.metrics import MIN_RELIABLE_GOLD_PAIRS, classify_link_outcomes
from lexloom.alignment.method_descriptions import METHOD_DESCRIPTIONS
from lexloom.alignment.method_names import AlignmentMethod
from lexloom.alignment.pharaoh import GoldRow
from lexloom.api.arguments import FilePath, check_range, list_paths
from lexloom.api.corpus import CorpusSource
from lexloom.api.preparation import (
    AlignmentOptions,
    GoldSource,
    PreparedRun,
    load_gold_rows,
    match_gold_direction,
    prepare_run,
)
from lexloom.api.reporting import logger
from lexloom.api.results import ResultSequence
from lexloom.common.errors import InputError
from lexloom.common.outputs import check_outputs, write_outputs
from lexloom.common.progress import ProgressCallback, ignore_progress
from lexloom.formats.output_formats import get_named_format


def compare_methods(
    corpus: CorpusSource,
    gold: GoldSource,
    *,
    methods: str | Iterable[str] | None = None,
    curve: bool = True,
    progress: ProgressCallback = ignore_progress,
    **options: Unpack[AlignmentOptions],
) -> MethodScores:
    """Score alignment methods against `gold`. No method learns from the links that it is scored on.

    Every method is scored, unless `methods` or `method` is given. `curve` also measures how the error of `method`
    falls with corrections. The other options are those of `align_corpus`.
    """
    selected_methods = [] if methods is None else _parse_methods(methods)
    if "method" in options and options["method"] not in selected_methods:
        selected_methods.append(options["method"])
    rows = load_gold_rows(gold, "gold")
    run = prepare_run(corpus, options, progress)
    rows = match_gold_direction(rows, run.pairs, run.corpus)
    if unavailable := [method for method in selected_methods if method not in list_available_methods(run.supervision)]:
        raise InputError(f"The {unavailable[0]} method needs a dictionary. Give one with --dictionary.")
    selected_methods = selected_methods or list_available_methods(run.supervision)
    matched = match_gold_rows(run.corpus, rows)
    with_curve = curve and run.settings.method in selected_methods
    evaluation = evaluate_methods(
        rows, matched, run.settings, run.supervision, progress, methods=selected_methods, with_curve=with_curve
    )

    if added_count := len(matched.corpus) - len(run.corpus):
        logger.warning(
            f"{added_count:,} of the gold pairs were not in the corpus, so their text was aligned along with it"
        )
    if held_out_count := len(run.supervision.corrections) - evaluation.corrections_used:
        logger.warning(
            f"{held_out_count:,} of the corrected pairs are gold pairs too, so no method was given their links"
        )
    if len(rows) < MIN_RELIABLE_GOLD_PAIRS:
        logger.warning(
            f"too few gold pairs: --gold has {len(rows)}, and reliable scores need about {MIN_RELIABLE_GOLD_PAIRS}"
        )
    return MethodScores(run._replace(input_paths=[*run.input_paths, *list_paths(gold)]), rows, evaluation)


class MethodScores(ResultSequence[MethodResult]):
    """One result for each method, the lowest error first, with `method`, `score`, `margin` and `links`."""

    _ITEM_NAME, _HEADINGS = "methods", ("method", "precision", "recall", "F", "error", "margin")

    def __init__(self, run: PreparedRun, gold_rows: list[GoldRow], evaluation: MethodEvaluation) -> None:
        self._run, self._gold_rows, self._evaluation = run, gold_rows, evaluation
        self.curve: list[CurvePoint] = evaluation.curve

    def save(self, path: FilePath, *, as_json: bool = False, show: int | None = None) -> None:
        """Write a table, or JSON if `path` names it. `show` adds the links of that gold pair, counted from 1."""
        path, rows, evaluation = Path(path), self._gold_rows, replace(self._evaluation, results=list(self))
        check_range("show", show, 1, len(rows))
        if check_scores_output(path, self._run.input_paths) or as_json:
            report = {
                "gold_pairs": len(rows),
                "too_few": len(rows) < MIN_RELIABLE_GOLD_PAIRS,
                "corrections_used": evaluation.corrections_used,
                "settings": asdict(self._run.settings),
                "methods": [result.to_json() for result in evaluation.results],
                "curve": [point._asdict() for point in evaluation.curve],
            }
            lines = [json.dumps(report, indent=2)]
        else:
            lines = [*_format_score_tables(evaluation, len(rows), self._run.settings.method)]
            lines += _format_link_outcomes(evaluation, rows[show - 1], show - 1) if show else []
        write_outputs({path: (f"{line}\n".encode() for line in lines)})

    def _count_items(self) -> int:
        return len(self._evaluation.results)

    def _get_item(self, index: int) -> MethodResult:
        return self._evaluation.results[index]

    def _format_cells(self, item: MethodResult) -> Sequence[object]:
        fractions = item.score.precision, item.score.recall, item.score.f_measure, item.score.error
        return item.method, *(f"{fraction:.1%}" for fraction in fractions), f"±{item.margin:.1%}"


def check_scores_output(path: Path, inputs: Iterable[Path]) -> bool:
    """Reject an invalid output, and return whether its name implies JSON."""
    check_outputs([path], inputs)
    return get_named_format(path, ["json"], "Scores") == "json"


def _parse_methods(methods: str | Iterable[str]) -> list[AlignmentMethod]:
    methods_by_name = {str(method): method for method in METHOD_DESCRIPTIONS}
    names = dict.fromkeys(name.strip() for name in (methods.split(",") if isinstance(methods, str) else methods))
    if unknown_names := [name for name in names if name not in methods_by_name]:
        raise InputError(f"Unknown method “{unknown_names[0]}” in --methods. Choose from {', '.join(methods_by_name)}.")
    return [methods_by_name[name] for name in names]


def _format_score_tables(evaluation: MethodEvaluation, gold_pair_count: int, method: AlignmentMethod) -> Iterator[str]:
    yield (
        f"Gold pairs: {gold_pair_count:,}. Other corrected pairs learnt from: "
        f"{evaluation.corrections_used:,}. Figures in %.\n"
    )
    yield f"{'method':<12}{'precision':>10}{'recall':>8}{'F':>7}{'error':>7}{'margin':>8}"
    for result in evaluation.results:
        score = result.score
        yield (
            f"{result.method:<12}{100 * score.precision:10.1f}{100 * score.recall:8.1f}{100 * score.f_measure:7.1f}"
            f"{100 * score.error:7.1f}{f'±{100 * result.margin:.1f}':>8}"
        )
    if evaluation.curve:
        yield f"\ncorrected pairs  error of {method}"
        yield from (f"{point.corrected_pairs:15,}  {100 * point.error:5.1f}" for point in evaluation.curve)


def _format_link_outcomes(evaluation: MethodEvaluation, row: GoldRow, row_index: int) -> Iterator[str]:
    yield f"\n{row.location}\n{' '.join(row.source)}\n{' '.join(row.target)}"
    for result in evaluation.results:
        yield f"\n{result.method}"
        outcomes = classify_link_outcomes(result.links[row_index], row.links)
        for outcome in ("right", "wrong", "missed"):
            links = (
                f"{row.source[i]}–{row.target[j]}"
                for (i, j), link_outcome in outcomes.items()
                if link_outcome == outcome
            )
            yield f"  {outcome:<7} {'  '.join(links)}".rstrip()
