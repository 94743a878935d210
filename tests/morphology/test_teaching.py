from lexloom.morphology.teaching import FiledForm, HeadwordChange, HeadwordTeacher, Question


def create_teacher(text, source=""):
    """Each item is `form[>headword]=translation`."""
    items = (item.split("=") for item in text.split())
    return HeadwordTeacher(
        FiledForm(word.split(">")[0], word.split(">")[-1], 1, source, translation) for word, translation in items
    )


def map_changes(teacher, form, headword, **corrections):
    return {change.key: change.headword_key for change in teacher.propagate_correction(form, headword, corrections)}


def test_correction_changes_words_with_the_same_ending():
    teacher = create_teacher("talossa=house autossa=car kylässä=village koulussa=school koulu=school kissa=cat")
    assert teacher.propagate_correction("talossa", "talo", {}) == [
        HeadwordChange("koulussa", "koulu", is_confirmed=True),
        HeadwordChange("autossa", "auto", is_confirmed=False),
    ]


def test_short_affix_needs_a_word_with_the_same_translation():
    teacher = create_teacher("kitea=see tukua=release tuku=release whenua=land whenu=twist")
    assert map_changes(teacher, "kitea", "kite") == {"tukua": "tuku"}


def test_prefix_and_indic_suffix_are_taught():
    assert map_changes(create_teacher("ditulis=write dibaca=read baca=read"), "ditulis", "tulis") == {"dibaca": "baca"}
    assert map_changes(create_teacher("മരത്തിൽ=tree നഗരത്തിൽ=city"), "മരത്തിൽ", "മരം") == {"നഗരത്തിൽ": "നഗരം"}


def test_corrected_forms_and_closer_exceptions_do_not_change():
    teacher = create_teacher("talossa=house autossa=car kinossa=cinema pianossa=piano")
    assert map_changes(teacher, "talossa", "talo", kinossa="kinossa") == {"autossa": "auto"}


def test_family_follows_to_its_citation_form():
    teacher = create_teacher("ženy=woman ženou>ženy=woman ženám>ženy=woman")
    assert map_changes(teacher, "ženou", "žena") == {"ženy": "žena", "ženám": "žena"}


def test_library_forms_change_only_if_they_have_the_same_error():
    teacher = create_teacher("pyytänyt=ask väittänyt=claim kestänyt>kestyä=last", "library")
    assert map_changes(teacher, "pyytänyt", "pyytää") == {"väittänyt": "väittää"}


def test_suppletive_correction_teaches_nothing():
    assert map_changes(create_teacher("went=go sent=send"), "went", "go") == {}


def test_questions_cover_the_commonest_unanswered_endings():
    teacher = create_teacher("talossa=a autossa=b kinossa=c talolla=a autolla=b kirjan=d")
    assert teacher.rank_questions({}, 2) == [Question("talossa", 2), Question("talolla", 1)]
    assert teacher.rank_questions({"talossa": "talo"}, 1) == [Question("talolla", 1)]
    assert create_teacher("").rank_questions({}, 5) == []
