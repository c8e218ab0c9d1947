import codecs
import gzip
import io
import zipfile

import numpy as np
import pytest

from peakscope.data import limits
from peakscope.data.errors import AmbiguousError, DataError

X = np.array([[1.5, -2.25], [1234.5, 4.0], [5.5, -6.75], [7.25, 8.5], [9.5, 0.5], [2.5, 3.5]])
Y = ["a", "a", "b", "b", "a", "b"]
BODY = "".join(f"{a},{b},{y}\n" for (a, b), y in zip(X, Y, strict=True))
PLAIN = "x,y,class\n" + BODY
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")


def zipped(text):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("folder/data.csv", text)
    return out.getvalue()


FORMS = {
    "plain": PLAIN,
    "no header": BODY,
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.strip(),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "runs of spaces": "  " + PLAIN.replace(",", "   ").replace("\n", " \n  "),
    "tabs and spaces": PLAIN.replace(",", " \t", 5).replace(",", " "),
    "space after separator": PLAIN.replace(",", ", "),
    "quotes after spaces": PLAIN.replace(",", ", ").replace(" a\n", ' "a"\n'),
    "all quoted": "".join(f'"{row}"\n'.replace(",", '","') for row in PLAIN.split()),
    "single quotes": "".join(f"'{row}'\n".replace(",", "','") for row in PLAIN.split()),
    "words in single quotes": PLAIN.replace(",a\n", ",'a'\n").replace(",b\n", ",'b'\n"),
    "closing separators": PLAIN.replace("\n", ",\n"),
    "closing separators in the body": "x,y,class\n" + BODY.replace("\n", ",\n"),
    "closing separator in the header": "x,y,class,\n" + BODY,
    "decimal commas": EUROPEAN,
    "decimal commas and spaces": EUROPEAN.replace(";", " "),
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\xa0234"),
    "thousands commas": PLAIN.replace("1234.5", '"1,234.5"'),
    "minus signs": PLAIN.replace("-", "−"),
    "brackets": PLAIN.replace("-2.25", "(2.25)"),
    "wide digits": PLAIN.replace("5.5", "５．５"),
    "Fortran exponents": PLAIN.replace("1234.5", "1.2345D+03"),
    "units": PLAIN.replace(",a\n", " kg,a\n").replace(",b\n", " kg,b\n"),
    "title": "Results of 2024\n\n" + PLAIN,
    "long title": "One, two, three, four, five\n" + PLAIN,
    "title with as many cells": "Results, spring, 2024\n" + PLAIN,
    "padded title": "Results,,\n,,\n" + PLAIN,
    "title and no header": "Results\n" + BODY,
    "title over spaces": "My three words\n" + PLAIN.replace(",", " "),
    "export details": "Exported,2024-01-05\nRows,6\n" + PLAIN,
    "padded export details": "Exported,2024-01-05,\nRows,6,\n" + PLAIN,
    "size line": "6 3\n" + BODY.replace(",", " "),
    "separator line": "sep=;\n" + EUROPEAN,
    "units row": "x,y,class\nmm,kg,\n" + BODY,
    "units row of dashes": "x,y,class\n-,-,\n" + BODY,
    "group row": "Position,,Truth\n" + PLAIN,
    "comments": "# made, by, hand\n% more\n"
    + PLAIN.replace("5.5,", "# half way\n5.5,")
    + "# end\n",
    "names in a comment": "# x,y,class\n" + BODY,
    "empty rows": PLAIN.replace("5.5,", "\n  \n,,\n5.5,") + ",,\n\n",
    "code fence": f"```csv\n{PLAIN}```\n",
    "total": PLAIN + "Total,8.0,\n",
    "remark": PLAIN + "Source: our lab\n",
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.encode("utf-16"),
    "gzip": gzip.compress(PLAIN.encode()),
    "zip": zipped(PLAIN),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_usual_form_gives_the_same_data(opened, form):
    data = opened(FORMS[form], scaling="none")
    assert np.array_equal(data.X, X)
    assert list(data.y) == Y
    has_names = form not in ("no header", "title and no header", "size line")
    assert data.feature_names == (("x", "y") if has_names else ("column 1", "column 2"))
    assert np.array_equal(opened(FORMS[form], **data.resolved.given()).X, X)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("'Smith, John'", "Smith, John"),
        (r"'O\'Hara'", "O'Hara"),
        ("'O''Hara'", "O'Hara"),
        ("'six \" tall'", 'six " tall'),
        ("O'Hara", "O'Hara"),
        ("'90s", "'90s"),
        ("\"'quoted'\"", "'quoted'"),
    ],
)
def test_single_quotes_wrap_cells_and_apostrophes_do_not(opened, written, meant):
    data = opened(PLAIN.replace(",a\n", f",{written}\n"), scaling="none")
    assert np.array_equal(data.X, X)
    assert list(data.y) == [meant if y == "a" else y for y in Y]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("gbk", ["地区", "北京", "天津", "河北"]), ("cp1252", ["Größe", "Zürich", "Köln", "Genève"])],
)
def test_encodings(opened, lines, encoding, words):
    text = lines(words[1:], [1.5, 2.5, 4.0], [2.5, 3.5, 1.0], header=f"{words[0]},a,b")
    data = opened(text.encode(encoding))
    assert [data.table.names[0], *data.item_names] == words


def test_an_encoding_that_shows_late(opened):
    text = "a,b,city\n" + "1.5,2.5,none\n" * 30_000 + "1.5,2.5,北京市海淀区中关村\n" * 3
    assert opened(text.encode("gbk")).table["city"].values[-1] == "北京市海淀区中关村"


@pytest.mark.parametrize("gap", ["", "?", "NA", "n/a", "NaN", "inf", "#DIV/0!", "about 3"])
@pytest.mark.parametrize("header", ["a,b\n", ""])
def test_missing_cells_are_filled_and_no_row_is_lost(opened, gap, header):
    data = opened(f"{header}1.5,2.5\n{gap},3.5\n2.5,4.5\n3.5,1.5\n")
    assert data.X[:, 0].tolist() == [1.5, 2.5, 2.5, 3.5]
    assert any("row 1 (counting from 0)" in note for note in data.notes)


@pytest.mark.parametrize("first", ["?,?", ",3.5", "NA,3.5", "-,3.5"])
@pytest.mark.parametrize("header", ["a,b\n", ""])
def test_a_first_row_with_gaps_is_data(opened, first, header):
    assert opened(f"{header}{first}\n1.5,2.5\n2.5,4.5\n3.5,1.5\n").size == 4


def test_a_first_row_with_a_stray_word_is_data(opened):
    assert opened("a,b\nabout 3,1.5\n1.5,2.5\n2.5,4.5\n3.5,1.5\n").size == 4
    assert opened("a,name\nabout 3,p\n1.5,q\n2.5,r\n3.5,s\n").size == 4


def test_short_rows_are_padded(opened):
    data = opened("1 2\n3 1 2 2\n1 1 3\n2 3 1 1 2\n", fill="zero", label="none", scaling="none")
    assert data.X.tolist() == [[1, 2, 0, 0, 0], [3, 1, 2, 2, 0], [1, 1, 3, 0, 0], [2, 3, 1, 1, 2]]


def test_rows_that_start_like_comments_are_kept(opened):
    data = opened("name,a,b\n#1,1.5,2.5\n#2,2.5,3.5\n%x,4.5,1.5\n")
    assert list(data.item_names) == ["#1", "#2", "%x"]


def test_quoted_line_ends(opened):
    data = opened('name,a,b\n"one\ntwo",1.5,2.5\n"x, y",2.5,3.5\nz,4.5,1.5\n')
    assert list(data.item_names) == ["one\ntwo", "x, y", "z"]


def test_one_column_and_one_row(opened):
    assert opened("1.5\n2.5\n4\n").X.shape == (3, 1)
    assert opened("a,b\n1,2\n").X.tolist() == [[1, 2]]
    assert opened("1,2\n").X.tolist() == [[1, 2]]


def test_a_comma_that_could_be_either_is_asked_about(opened):
    text = "a\tb\n1,234\t5\n2,500\t7\n"
    with pytest.raises(AmbiguousError) as caught:
        opened(text)
    assert caught.value.choice == "decimal"
    assert opened(text, decimal="comma", scaling="none").X[0, 0] == 1.234
    assert opened(text, decimal="point", scaling="none").X[0, 0] == 1234


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"# nothing\n", "no data"),
        (b"x,y,class\n", "no rows"),
        (PLAIN + "1.5,2", "cut short"),
        (PLAIN + "1,2,a,4\n" + BODY, "Line 8 of the file has 4 cells"),
        (PLAIN + '1,2,"a\n' + BODY, "quotation mark"),
        (PLAIN + '1,"2,a\n' + BODY, "quotation mark"),
        (gzip.compress(PLAIN.encode())[:-12], "cut short"),
        (FORMS["zip"][:50] + FORMS["zip"][90:], "damaged"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"<!DOCTYPE html>\n<html>\n<p>1,2</p>\n", "web page"),
        (b'{"a": [1, 2],\n"b": [3, 4]}', "JSON"),
        (b"Dear reader,\nthis is a letter.\nIt has no numbers at all.\n", "no rows"),
        (b"a,b\n1e200,2\n3,3\n", "too large"),
    ],
)
def test_bad_files_name_the_cause(opened, content, cause):
    with pytest.raises(DataError, match=cause):
        opened(content)


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_BYTES", PLAIN),
        ("MAX_UNPACKED_BYTES", FORMS["gzip"]),
        ("MAX_UNPACKED_BYTES", FORMS["zip"]),
        ("MAX_CELLS", PLAIN),
        ("MAX_COLUMNS", PLAIN),
    ],
)
def test_limits(opened, monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(DataError, match="limit"):
        opened(content)


def test_one_changed_cell_in_a_large_file_changes_digest_and_data(opened):
    rows = ["1.5,2.5\n"] * 200_000
    before = opened("".join(rows))
    rows[123_457] = "1.5,2.6\n"
    after = opened("".join(rows))
    assert before.digest != after.digest
    assert np.argwhere(before.X != after.X).tolist() == [[123_457, 1]]


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("gbk", "身高,体重"),
        ("gbk", "长,宽"),
        ("cp1252", "Höhe,Breite"),
        ("cp932", "身長,体重"),
        ("utf-16", "长,宽"),
        ("utf-16-le", "a,b"),
    ],
)
def test_a_short_header_over_many_numbers(opened, lines, rng, encoding, header):
    text = lines(*rng.random((2, 3000)).round(3), header=header)
    assert ",".join(opened(text.encode(encoding)).feature_names) == header


def test_numbers_among_many_words_are_categories(opened, lines, rng):
    text = lines(
        rng.choice(["2", "4", "more"], 60), rng.choice(["a", "b"], 60), header="doors,boot"
    )
    assert "doors=more" in opened(text, label="none").feature_names


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "Größe"), ("gb18030", "长度和宽度")])
def test_a_detected_encoding_is_offered_once(opened, encoding, name):
    data = opened(f"{name},b\n1.5,2.5\n3.5,4.5\n".encode(encoding))
    assert data.resolved.encoding == encoding
    codec_names = [codecs.lookup(option).name for option in data.options["encoding"]]
    assert len(set(codec_names)) == len(codec_names)
