"""Two subtitle files for one film, matched by time."""

import html
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

lazy import pysubs2

from lexloom.common.errors import InputError
from lexloom.formats.corpus.pair_stream import PairStream
from lexloom.formats.files.input_file import TextFile
from lexloom.formats.records import RawPair

MIN_OVERLAP = 0.5
"""Two cues are paired if they overlap by more than this fraction of the shorter one's duration."""
MAX_DELAY_MS = 120_000
TIMING_TOLERANCE_MS = 200
SPEEDS = (1.0, 25 / 23.976, 23.976 / 25, 24 / 23.976, 23.976 / 24, 25 / 24, 24 / 25)
"""A film's releases differ in frame rate."""
_MAX_NEIGHBORS = 100
_TIMESTAMP = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,3}))?"
_TIMING_LINE = re.compile(rf"^[ \t]*{_TIMESTAMP}[ \t]*-->[ \t]*{_TIMESTAMP}.*", re.MULTILINE)
_MALFORMED_TIMING = re.compile(r"^[ \t-]*\d+:\d+[:.,]\S+[ \t]*--?>.*", re.MULTILINE)
_RUBY_TEXT = re.compile(r"<r[tp]\b[^<>]*>.*?(?:</r[tp]>|</ruby>|\Z)", re.DOTALL)
_LINE_BREAK_TAG = re.compile(r"<br\s*/?>", re.IGNORECASE)
_VTT_TAG = re.compile(r"</?[a-zA-Z\d][^<>]*>")
_SRT_TAG = re.compile(
    r"</?(?:[bius]|em|strong|ruby|c(?:\.[\w.-]+)?|(?:font|span|v)(?:\s[^<>]*)?|\d[\d:.]+)>"
    r"|\{(?:\\[^{}]*|/?[biu]|y:[bius,]+)\}",
    re.IGNORECASE,
)
"""SRT has no escapes, so only known tags are markup: `<sighs>` and `{really}` are text."""
_CHARACTER_REFERENCE = re.compile(r"&#?\w{1,32};")


class Cue(NamedTuple):
    start: float
    end: float
    text: str


def read_subtitles(source: TextFile, target: TextFile) -> PairStream:
    name = f"{source.file.name} + {target.file.name}"
    source_cues, target_cues = _read_cues(source), _read_cues(target)
    speed, delay = _estimate_timing(source_cues, target_cues)
    target_cues = [Cue(cue.start * speed + delay, cue.end * speed + delay, cue.text) for cue in target_cues]
    stream = PairStream(
        name,
        "subtitles, matched by time",
        lambda: _iter_pairs(source_cues, target_cues, name),
        encoding=source.encoding,
    )
    if (speed, delay) != (1, 0):
        stream.notes.append(
            f"The times in {target.file.name} were moved by {delay / 1000:+.1f} s"
            f"{'' if speed == 1 else ' and to another frame rate'} to match {source.file.name}."
        )
    return stream


def _read_cues(text: TextFile) -> list[Cue]:
    content = text.read_text()
    parse = _parse_ass if content.lstrip().startswith("[Script Info]") else _parse_srt_or_vtt
    cues = [cue._replace(text=" ".join(cue.text.split())) for cue in parse(content, text.file.name) if cue.text.strip()]
    if not cues:
        raise InputError(f"{text.file.name} has no subtitles with text.")
    return sorted(cues, key=lambda cue: cue.start)


def _parse_ass(content: str, file_name: str) -> Iterator[Cue]:
    try:
        events = pysubs2.SSAFile.from_string(content).get_text_events()
    except (pysubs2.Pysubs2Error, ValueError) as error:
        raise InputError(f"{file_name} cannot be read as subtitles: {error}") from None
    return (Cue(event.start, event.end, event.plaintext) for event in events)


def _parse_srt_or_vtt(content: str, file_name: str) -> Iterator[Cue]:
    """pysubs2 converts both to ASS, which loses braces, backslashes and a number on a cue's last line."""
    timings = list(_TIMING_LINE.finditer(content))
    is_vtt = content.lstrip().startswith("WEBVTT")
    is_numbered = bool(timings) and content[: timings[0].start()].strip().isdecimal()
    for timing, next_timing in zip_longest(timings, timings[1:]):
        payload = content[timing.end() : next_timing.start() if next_timing else None]
        if malformed := _MALFORMED_TIMING.search(payload):
            line_number = content.count("\n", 0, timing.end() + malformed.end()) + 1
            raise InputError(f"{file_name}, line {line_number}: “{malformed[0].strip()}” is not a valid cue timing.")
        if is_vtt:
            payload = payload.partition("\n\n")[0]
        elif next_timing:
            payload = _strip_cue_number(payload, is_numbered)
        payload = _LINE_BREAK_TAG.sub(" ", _RUBY_TEXT.sub("", payload))
        payload = (_VTT_TAG if is_vtt else _SRT_TAG).sub("", payload)
        if not is_vtt and ":\\" not in payload:
            # Converters from ASS leave its line break and hard space; in a Windows path they are text.
            payload = payload.replace("\\N", " ").replace("\\h", " ")
        payload = _CHARACTER_REFERENCE.sub(lambda reference: html.unescape(reference[0]), payload)
        fields = timing.groups("0")
        yield Cue(_convert_to_milliseconds(*fields[:4]), _convert_to_milliseconds(*fields[4:]), payload)


def _strip_cue_number(payload: str, is_numbered: bool) -> str:
    """Remove the next cue's number. A number between the text and a blank line belongs to the text."""
    body, _, last_line = payload.rstrip().rpartition("\n")
    follows_blank_line = "\n" in body and not body.rpartition("\n")[2].strip()
    precedes_timing = payload[len(payload.rstrip()) :].count("\n") == 1
    is_cue_number = (follows_blank_line or precedes_timing) if is_numbered else follows_blank_line and precedes_timing
    return body if is_cue_number and last_line.strip().isdecimal() else payload


def _convert_to_milliseconds(hours: str, minutes: str, seconds: str, fraction: str) -> int:
    return ((int(hours) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(fraction.ljust(3, "0"))


def _estimate_timing(source_cues: list[Cue], target_cues: list[Cue]) -> tuple[float, int]:
    """Return the speed and delay at which most cues start together; (1.0, 0) unless that has far fewer votes."""
    starts = [cue.start for cue in source_cues]
    votes: Counter[tuple[float, int]] = Counter()
    for speed in SPEEDS:
        for cue in target_cues[:: 1 + len(target_cues) // 500]:
            time = cue.start * speed
            first_index = bisect_left(starts, time - MAX_DELAY_MS)
            nearby_starts = starts[
                first_index : min(bisect_left(starts, time + MAX_DELAY_MS), first_index + 2 * _MAX_NEIGHBORS)
            ]
            votes.update((speed, round((start - time) / TIMING_TOLERANCE_MS)) for start in nearby_starts)

    def count_votes(speed: float, step: int) -> int:
        return votes[speed, step - 1] + votes[speed, step] + votes[speed, step + 1]

    speed, step = max(votes, key=lambda key: (count_votes(*key), votes[key]), default=(1.0, 0))
    is_significant = count_votes(speed, step) >= max(
        8, 2 * count_votes(1.0, 0), min(len(source_cues), len(target_cues), 500) // 3
    )
    return (speed, step * TIMING_TOLERANCE_MS) if is_significant else (1.0, 0)


def _iter_pairs(source_cues: list[Cue], target_cues: list[Cue], name: str) -> Iterator[RawPair]:
    groups: list[tuple[list[Cue], list[Cue]]] = []
    for cue, side in sorted(
        [(cue, 0) for cue in source_cues] + [(cue, 1) for cue in target_cues], key=lambda item: item[0].start
    ):
        recent_groups = reversed(groups[-3:])
        group = next(
            (
                group
                for group in recent_groups
                if any(_has_overlap(cue, other_cue) for other_cue in group[1 - side][-3:])
            ),
            None,
        )
        if group is None:
            groups.append(group := ([], []))
        group[side].append(cue)
    for sources, targets in groups:
        minutes, seconds = divmod(max(0, int((sources or targets)[0].start)) // 1000, 60)
        location = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        yield RawPair(" ".join(cue.text for cue in sources), " ".join(cue.text for cue in targets), name, location)


def _has_overlap(cue: Cue, other_cue: Cue) -> bool:
    overlap = min(cue.end, other_cue.end) - max(cue.start, other_cue.start)
    return cue[:2] == other_cue[:2] or overlap > MIN_OVERLAP * min(cue.end - cue.start, other_cue.end - other_cue.start)
