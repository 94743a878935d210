import pytest

from lexloom.common.errors import InputError

TARGET = "1\n00:00:01,000 --> 00:00:03,000\nfirst\n\n2\n00:00:04,000 --> 00:00:06,000\nsecond\n"
SRT = "1\n00:00:01,000 --> 00:00:03,000\n{0}\n\n2\n00:00:04,000 --> 00:00:06,000\n{0}\n"
VTT = "WEBVTT\n\n00:01.000 --> 00:03.000 line:0\n{0}\n\nNOTE x\n\n7\n00:04.000 --> 00:06.000\n{0}"
SRT_VARIANTS = [SRT, SRT.replace("\n\n", "\n"), SRT.replace("\n", "\n\n"), SRT[2:].replace("\n2\n", "\n")]


@pytest.mark.parametrize("template", [VTT, *SRT_VARIANTS])
@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ("How many?\n42", "How many? 42"),
        ("1984", "1984"),
        (r"End {really} C:\new", r"End {really} C:\new"),
        ("<ruby>漢<rt>kan</rt>字<rt>ji</ruby> 5 &lt; 6", "漢字 5 < 6"),
        ("<i>five</i> < six and seven > six", "five < six and seven > six"),
        ("&lt;i&gt; R&notes", "<i> R&notes"),
    ],
)
def test_cue_text(read_pairs, template, payload, expected):
    assert read_pairs({"a": template.format(payload), "b": TARGET}) == [(expected, "first"), (expected, "second")]


def test_srt_removes_known_tags_only(read_pairs):
    source = SRT.format(r'{\an8}<font color="#fff">Oh</font><br>no\Nmore <sighs>')
    assert read_pairs({"a": source, "b": TARGET})[0][0] == "Oh no more <sighs>"


def test_malformed_timing_is_refused_with_its_line_number(read_pairs):
    with pytest.raises(InputError, match=r"a, line 6: .* is not a valid cue timing"):
        read_pairs({"a": TARGET.replace("04,000 -->", "04,000 ->"), "b": TARGET})
