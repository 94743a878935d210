import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import etree, html
from typer.testing import CliRunner

import lexloom
from lexloom.cli.main import cli
from lexloom.common.assets import STATIC_DIRECTORY

PAIRS = [("te whare nui", "the big house"), ("", ""), ("te kurī", "the dog"), ("he whare", "a house")]
WORDS = {"whare": "house", "kurī": "dog", "nui": "big"}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (STATIC_DIRECTORY / "model-written-sample.tsv").copy(tmp_path / "sample.tsv")


def run_command(line):
    result = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
    assert result.exit_code == 0
    return result


def align_pairs(pairs=PAIRS, **options):
    return lexloom.align_corpus(pairs, method="dictionary", dictionary=WORDS, **options)


def test_manual_examples_run():
    manual = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert len(examples) == 6
    exec("\n".join(examples), {})


def test_import_loads_no_other_module_and_starts_no_thread():
    script = (
        "import sys, threading; before = set(sys.modules); import lexloom; "
        "print(*set(sys.modules) - before, threading.active_count())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["lexloom", "1"]


def test_public_names_resolve_and_differ_from_subpackages():
    assert all(callable(getattr(lexloom, name)) for name in lexloom.__all__)
    assert not set(lexloom.__all__) & {module.name for module in pkgutil.iter_modules(lexloom.__path__)}


def test_functions_and_commands_write_the_same_bytes():
    lines = Path("sample.tsv").read_text(encoding="utf-8").splitlines()
    Path("text.tsv").write_text("\n".join([*lines[:5], "", "a\tb\tc", *lines[5:], "\n"]), encoding="utf-8")
    corpus = lexloom.read_corpus("text.tsv", source_lang="mi", target_lang="en")
    alignment = lexloom.align_corpus(corpus)
    corpus.save("api.tmx")
    alignment.save("api.txt", with_tokens=True)
    lexloom.build_lexicon(alignment).save("api.csv")
    lexloom.build_lexicon(corpus, reverse=True, min_count=2).save("api.tbx")
    lexloom.train_translator(alignment).save("api.model")
    for suffix, command in {
        "tmx": "convert",
        "txt": "align --with-tokens",
        "csv": "lexicon",
        "tbx": "lexicon --reverse --min-count 2",
        "model": "train",
    }.items():
        run_command(f"{command} text.tsv --source-lang mi --target-lang en -o cli.{suffix}")
    for path in [*Path().glob("api.???"), *Path("api.model").iterdir()]:
        assert path.read_bytes() == Path(str(path).replace("api.", "cli.", 1)).read_bytes(), path
    Path("input.txt").write_text("te whare\n\nte xyzzy", encoding="utf-8")
    translation = lexloom.load_translator("api.model").translate("te whare\n\nte xyzzy", mark_unknown=True)
    assert f"{translation}\n" == run_command("translate cli.model input.txt --mark-unknown").stdout


def test_list_keeps_every_index_and_slices_keep_their_class():
    corpus = lexloom.read_corpus(iter(PAIRS))
    assert [pair[:2] for pair in corpus] == PAIRS
    assert [pair[:2] for pair in corpus[::-1][1:]] == PAIRS[::-1][1:]
    assert lexloom.read_corpus(PAIRS, swap=True)[-1][:2] == ("a house", "he whare")
    alignment = align_pairs(corpus)
    assert [pair.links for pair in alignment] == [[(1, 2), (2, 1)], [], [(1, 1)], [(1, 1)]]
    alignment[2::-2].save("links.txt")
    assert Path("links.txt").read_text() == "1-1\n1-2 2-1\n"
    with pytest.raises(IndexError, match="4 is not an index of <AlignedCorpus, pairs: 4>"):
        alignment[4]


def test_lexicon_of_a_slice_counts_only_its_pairs():
    alignment = align_pairs(lexloom.read_corpus(PAIRS)[1:])
    lexicon = lexloom.build_lexicon(alignment[:1:-1])
    assert [(row.source, row.target, row.count, row.example.source) for row in lexicon if row.count] == [
        ("whare", "house", 1, "he whare")
    ]
    assert lexicon.find_translations("Whare") == [lexicon[0]]
    assert lexicon[1:].find_translations("whare") == []


def test_corrected_pair_outside_the_corpus_is_not_listed_or_counted():
    alignment = align_pairs(corrections=[(["te", "waka"], "the canoe", "0-0 1-1")])
    assert len(alignment) == len(PAIRS)
    assert lexloom.build_lexicon(alignment).find_translations("waka") == []


def test_dictionary_entries_and_word_pairs():
    Path("words.tsv").write_text("whare\thouse\nkurī\tdog\n", encoding="utf-8")
    dictionary = lexloom.read_dictionary("words.tsv")
    assert [entry.headword for entry in dictionary] == ["whare", "kurī"]
    assert dictionary[1:].word_pairs == [("kurī", "dog", "")]
    alignment = lexloom.align_corpus(PAIRS, method="dictionary", dictionary=dictionary)
    assert alignment[0].linked_words == [("whare", "house")]
    with pytest.raises(lexloom.InputError, match="one of the input files"):
        alignment.save("words.tsv")


def test_notebook_html_escapes_text():
    markup = "<script>x</script>"
    corpus = lexloom.read_corpus([(f"{markup} whare", f"{markup} house")], pretokenized=True)
    dictionary = lexloom.read_dictionary({markup: markup})
    alignment = lexloom.align_corpus(corpus, corrections=[(*corpus[0][:2], "0-0 1-1")], method="dice")
    for result in corpus, dictionary, alignment, alignment[0], lexloom.build_lexicon(alignment):
        page = html.fromstring(result._repr_html_())
        assert not page.xpath("//script")
        assert markup in page.text_content()
    assert len(etree.fromstring(alignment[0].to_svg()).findall(".//{*}path")) == 2


def test_warnings_are_logged_and_the_command_prints_them(caplog, capsys):
    Path("text.tsv").write_text("tahi\tone\nrua\t\n", encoding="utf-8")
    lexloom.read_corpus("text.tsv")
    assert caplog.messages == ["text.tsv, line 2: text on one side only"]
    assert not capsys.readouterr().out
    assert run_command("convert text.tsv").stderr == "lexloom: text.tsv, line 2: text on one side only\n"


def test_progress_callback_cancels():
    def cancel_work(stage, fraction):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        lexloom.align_corpus(PAIRS, progress=cancel_work)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lexloom.read_corpus([]), "has no text with a translation"),
        (lambda: lexloom.read_corpus([("a", "b"), ("c", None)]), r"corpus\[1\] is \('c', None\)"),
        (lambda: lexloom.read_corpus(["a"], ["b"]), r"zip\(sources, targets\)"),
        (lambda: lexloom.read_corpus(PAIRS, sheet=1), "sheet applies to files"),
        (lambda: lexloom.read_corpus("sample.tsv", columns=[1]), "Name two columns"),
        (lambda: lexloom.read_corpus("sample.tsv").save("sample.tsv"), "one of the input files"),
        (lambda: lexloom.read_dictionary([("a", " ")]), "no row with both"),
        (lambda: lexloom.align_corpus(lexloom.read_corpus(PAIRS)[:0]), "has no pairs"),
        (lambda: lexloom.align_corpus(PAIRS, method="best"), "Unknown method “best”"),
        (lambda: lexloom.align_corpus(PAIRS, threads=0), "threads is 0"),
        (lambda: align_pairs(corrections=[("a", "b", [(0, 5)])]), "corrections, line 1: the link 0-5 is out of range"),
        (lambda: align_pairs(corrections=[("a", "b")]), r"corrections\[0\]"),
        (lambda: align_pairs().save("links.xlsx"), "cannot be written as .xlsx"),
        (lambda: lexloom.build_lexicon(PAIRS, min_confidence=50), "min_confidence is 50"),
        (lambda: lexloom.train_translator(PAIRS, order=1), "order is 1"),
    ],
)
def test_invalid_input_is_rejected(call, message):
    with pytest.raises(lexloom.InputError, match=message):
        call()


def test_unknown_option_lists_the_valid_ones():
    with pytest.raises(TypeError, match=r"Unknown option 'language'\. The options are source_lang"):
        lexloom.read_corpus(PAIRS, language="mi")
