"""Rule-based sentence splitting."""

import re

from lexloom.text.tokenizer import Span

_UNAMBIGUOUS_TERMINATORS = "।॥؟۔።։។။。！？"
SENTENCE_TERMINATORS = frozenset(".!?" + _UNAMBIGUOUS_TERMINATORS)
_CLOSING_PUNCTUATION = "\"'”’»)\\]」』"
_BOUNDARY = re.compile(
    rf"(?<![.!?…])[.!?…]++(?:[{_CLOSING_PUNCTUATION}]| [”»])*+(?=\s)"
    rf"|[{_UNAMBIGUOUS_TERMINATORS}]++[{_CLOSING_PUNCTUATION}]*+"
    r"|[\n\u2029]"
)
_NEXT_LETTER = re.compile(r"[\s\"'“‘«(\[¿¡]*+(.?)")
_LAST_WORD = re.compile(r"[^\s\"“‘«(\[]*$")
_ABBREVIATIONS = frozenset(
    """mr mrs ms dr prof st mt rev hon sen rep gov gen col lt sgt capt sr jr vs cf fig vol pp approx mme mlle sra dra
    ഡോ ശ്രീ പ്രൊഫ പ്രൊ മി അഡ്വ ಡಾ ಶ್ರೀ ಪ್ರೊ ರೂ ಮಿ डॉ श्री प्रो""".split()  # noqa: SIM905
)
_NUMBER_PREFIXES = frozenset("no p ch v art jan feb mar apr aug sep sept oct nov dec".split())  # noqa: SIM905
# The names of Latin letters, which is how Malayalam, Kannada and Hindi write initials.
_SPELLED_INITIALS = frozenset(
    """എ ബി സി ഡി ഇ എഫ് ജി എച്ച് ഐ ജെ കെ എൽ എം എൻ ഒ പി ആർ എസ് ടി റ്റി യു വി ഡബ്ല്യു വൈ
    ಎ ಬಿ ಸಿ ಡಿ ಇ ಎಫ್ ಜಿ ಎಚ್ ಐ ಜೆ ಕೆ ಎಲ್ ಎಂ ಎನ್ ಒ ಪಿ ಆರ್ ಎಸ್ ಟಿ ಯು ವಿ ಡಬ್ಲ್ಯೂ ವೈ
    ए बी डी एफ एच जे के एल एम एन पी आर एस टी यू वी""".split()  # noqa: SIM905
)


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in find_sentence_spans(text)]


def find_sentence_spans(text: str) -> list[Span]:
    """Return each sentence's span, excluding surrounding whitespace. A line break is always a boundary."""
    spans = []
    start = 0
    ends = (match.end() for match in _BOUNDARY.finditer(text) if _is_sentence_boundary(text, match))
    for end in (*ends, len(text)):
        sentence = text[start:end]
        if sentence.strip():
            spans.append((end - len(sentence.lstrip()), start + len(sentence.rstrip())))
        start = end
    return spans


def _is_sentence_boundary(text: str, match: re.Match[str]) -> bool:
    if match[0][0] not in ".!?…":
        return True
    next_character = _NEXT_LETTER.match(text, match.end())[1]  # type: ignore[index]
    if next_character.islower() or next_character in (",", ";", "."):
        return False
    if match[0] != ".":
        return True
    left_context = text[max(0, match.start() - 24) : match.start()]
    word = _LAST_WORD.search(left_context)[0]  # type: ignore[index]
    last_part = word.rpartition(".")[2]
    is_initial = (len(last_part) == 1 and (last_part.isupper() or "." in word)) or last_part in _SPELLED_INITIALS
    previous_word = left_context.removesuffix(word).rstrip(" \t").rpartition(" ")[2].lower()
    is_list_number = word.isdecimal() and previous_word[-1:] in "\n.!?" and previous_word[:-1] not in _NUMBER_PREFIXES
    is_number_prefix = next_character.isdecimal() and word.lower() in _NUMBER_PREFIXES
    return not (is_initial or is_list_number or is_number_prefix or word.lower() in _ABBREVIATIONS)
