import gzip
import io
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dims
from dims.io import delimited, reading

BINARY = [[0, 0, 1], [1, 0, 0], [1, 1, 0], [1, 1, 1]]
REAL = [[0.25, -1.5, 1250.5], [0.5, 2, 0.125]]


def read(text, **flags):
    return dims.read(io.BytesIO(text.encode() if isinstance(text, str) else text), **flags)


def values(text, **flags):
    return read(text, **flags).to_numpy().tolist()


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[2].glob("cases/*.csv")), ids=lambda p: p.stem
)
def test_every_case_reads_as_pandas_reads_it(path):
    H, frame = dims.read(path), pd.read_csv(path)
    assert H.points == tuple(frame.columns)
    assert np.array_equal(H.floats()[H.row_of_input], frame.to_numpy())


BINARY_FILES = {
    "bare": "0,0,1\n1,0,0\n1,1,0\n1,1,1",
    "header": "a,b,c\n0,0,1\n1,0,0\n1,1,0\n1,1,1\n",
    "names": "ant,0,0,1\nbee,1,0,0\ncat,1,1,0\ndog,1,1,1\n",
    "both": "animal,p,q,z\nant,0,0,1\nbee,1,0,0\nbee,1,1,0\ndog,1,1,1\n",
    "numbered from 1": "id,1,2,3\n7,0,0,1\n3,1,0,0\n5,1,1,0\n6,1,1,1\n",
    "parameter column": "w,x1,x2,x3\n0,0,0,1\n1,1,0,0\n2,1,1,0\n3,1,1,1\n",
    "R write.csv": '"","V1","V2","V3"\n"1",0,0,1\n"2",1,0,0\n"3",1,1,0\n"4",1,1,1\n',
    "R, saved twice": '"","X","a","b","c"\n"1",1,0,0,1\n"2",2,1,0,0\n"3",3,1,1,0\n"4",4,1,1,1\n',
    "R write.table": '"V1" "V2" "V3"\n"1" 0 0 1\n"2" 1 0 0\n"3" 1 1 0\n"4" 1 1 1\n',
    "Excel": "\ufeffsep=;\r\nRun;;;\r\n;;;\r\n;a;b;c\r\n;0;0;1\r\n;1;0;0\r\n;1;1;0\r\n;1;1;1\r\n",
    "booleans": "FALSE,FALSE,TRUE\ntrue,False,false\nTrue,True,False\nTRUE,TRUE,TRUE\n",
    "typed": "  0, 0, 1,\n\n  1, 0, 0,\n  1, 1, 0,\n  1, 1, 1,\n\n",
    "aligned": "My class\n0  0\t1\n1  0\t0\n1  1\t0\n1  1\t1\n",
    "comments": "# by hand\n0 0 1\n1 0 0\n# more\n1 1 0\n1 1 1\n",
    "titles": "Results, run 2\n\na,b,c\n0,0,1\n1,0,0\n1,1,0\n1,1,1\n\nSource: notes, p. 3\n",
    "joined": "a,b,c\n0,0,1\n1,0,0\na,b,c\n1,1,0\n1,1,1\n",
    "Markdown": "| a | b | c |\n|---|---|---|\n| 0 | 0 | 1 |\n|1|0|0|\n|1|1|0|\n|1|1|1|\n",
    "fenced": "```csv\n0,0,1\n1,0,0\n1,1,0\n1,1,1\n```\n",
    "old Mac": "0,0,1\r1,0,0\r1,1,0\r1,1,1\r",
    "UTF-16": "a\tb\tc\n0\t0\t1\n1\t0\t0\n1\t1\t0\n1\t1\t1\n".encode("utf-16"),
    "Windows-1252": "é,è,ê\n0,0,1\n1,0,0\n1,1,0\n1,1,1\n".encode("cp1252"),
    "gzip": gzip.compress(b"0,0,1\n1,0,0\n1,1,0\n1,1,1\n"),
    "bits": "001\n100\n110\n111\n",
    "bits in a line": "001 100 110 111\n",
    "named bits": "name,bits\nh1,001\nh2,100\nh3,110\nh4,111\n",
    "signs": "--+\n+--\n++-\n+++\n",
}


@pytest.mark.parametrize("name", BINARY_FILES)
def test_a_binary_class_as_people_save_it(name):
    assert values(BINARY_FILES[name]) == BINARY


@pytest.mark.parametrize(
    "text",
    [
        "0,25;-1,5;1250,5\n0,5;2;0,125\n",
        '"0,25","-1,5","1.250,5"\n"0,5",2,"0,125"\n',
        '25%,\N{MINUS SIGN}1.5,"1,250.50"\n50%,$2,12.5%\n',
        "1/4 -3/2 1.2505E+03\n.5 +2. 1/8\n",
    ],
)
def test_numbers_as_people_spell_them(text):
    assert values(text) == REAL


@pytest.mark.parametrize(
    "rows", [BINARY, REAL, [[0.5, 0.1, 1.0], [0.0, 1.0, 0.7], [1.0, 0.0, 0.2]]]
)
@pytest.mark.parametrize("copies", [1, 200])
def test_what_pandas_and_numpy_write(rows, copies):
    frame = pd.DataFrame(rows * copies)
    texts = [frame.to_csv(), frame.to_csv(sep="\t"), frame.to_csv(index=False), frame.to_string()]
    texts += [frame.add_prefix("x").to_csv(sep=";", decimal=",", index_label="id")]
    texts.append(frame.add_prefix("p").to_json())
    for options in ({}, {"delimiter": ",", "header": "a,b,c"}):
        np.savetxt(saved := io.StringIO(), frame, **options)
        texts.append(saved.getvalue())
    for text in texts:
        H = read(text)
        assert (H.floats().tolist(), len(H.row_of_input)) == (rows, len(frame)), text[:200]
    assert H.points == ("a", "b", "c")


@pytest.mark.parametrize("copies", [1, 200])
def test_an_index_that_was_saved_again_and_again_is_no_point(copies):
    frame = pd.DataFrame(BINARY * copies, columns=list("abc"))
    for _ in range(3):
        frame = pd.read_csv(io.StringIO(frame.to_csv()))
        assert values(frame.to_csv()) == values(frame.to_csv(index=False)) == BINARY
        assert dims.HypothesisClass(frame).points == ("a", "b", "c")


def test_names_are_the_users_own():
    H = read(',"a, ""b""",007\nh 1,0,1\n"two\nlines",1,1\n')
    assert (H.hypotheses, H.points) == (("h 1", "two\nlines"), ('a, "b"', "007"))
    assert read(",0,1\n5,0,1\n9,1,1\n").hypotheses == (5, 9)


def test_text_labels():
    H = read("size,colour,legs\nbig,red,4\nsmall,red,?\nbig,blue,2\nbig,red,2\n")
    assert (H.points, H.to_numpy()[1].tolist()) == (
        ("size", "colour", "legs"),
        ["small", "red", "?"],
    )
    assert read("yes,No\nno,YES\nno,no\n").bits().tolist() == [[1, 0], [0, 1], [0, 0]]
    assert read("A,C,G\nA,T,G\nC,C,A\nG,T,T\n").shape == (4, 3)


@pytest.mark.parametrize(
    "text",
    [
        "Results\nname,colour\nann,red\nbob,blue\ncy,red\n",
        "My class\n\nred\nblue\nred\n\nfrom my notes\n",
        "red\nblue\nred\nSource: my notes\n",
    ],
)
def test_text_around_a_narrow_table_is_no_part_of_it(text):
    assert values(text) == [["red"], ["blue"]]


def test_times_of_day_do_not_hide_the_separator():
    text = "start,end,fare\n" + "".join(f"2019-03-23 20:2{i},2019-03-23 21:00,7\n" for i in (1, 2))
    assert read(text, names=True, mixed=True).shape == (1, 2)


def test_small_tables():
    assert values("x1,x2\n") == []
    assert values("1,0,1\n") == [[1, 0, 1]]
    assert values("0,0\n1,1\n") == [[0, 0], [1, 1]]
    assert values(",x\nh,1\n") == [[1]]
    assert values("x\n0.5\n0.25\n") == [[0.5], [0.25]]


@pytest.mark.parametrize(
    ("text", "flag", "readings"),
    [
        ("0,1\n1,0\n1,1\n", "header", {True: (2, 2), False: (3, 2)}),
        ("0,1,2\n2,0,1\n1,1,0\n", "header", {True: (2, 3), False: (3, 3)}),
        ("0,1,2\n-1,-2,-3\n", "header", {True: (1, 3), False: (2, 3)}),
        ("0,1,2\n0.5,1.5,2.5\n", "header", {True: (1, 3), False: (2, 3)}),
        ("0,0.5,1\n0.3,0.2,0.9\n", "header", {True: (1, 3), False: (2, 3)}),
        ("red,green\nblue,pink\n", "header", {True: (1, 2), False: (2, 2)}),
        ("0,3,3\n1,4,0\n2,2,4\n", "names", {True: (3, 2), False: (3, 3)}),
        ("0,0.5,0.2\n1,0.1,0.7\n", "names", {True: (2, 2), False: (2, 3)}),
        ("0,1,1\n1,1,1\n", "names", {True: (1, 2), False: (2, 3)}),
        ("0,-1,1\n", "names", {True: (1, 2), False: (1, 3)}),
        ("k,p,z\n1,5,7\n2,3,3\n", "names", {True: (2, 2), False: (2, 3)}),
        ("loss,note\n0.25,ok\n0.5,ok\n0.1,ok\n", "names", {True: (1, 1)}),
        ("Results\nloss\n0.5\n0.25\n", "header", {True: (2, 1)}),
        ("colour\nh1,red\nh2,blue\nh3,red\n", "header", {True: (2, 1)}),
        ("0.25,(1.5)\n0.5,2\n0.1,1\n", "header", {True: (2, 2)}),
        ("about 0.25\n0.5\n0.1\n", "header", {True: (2, 1)}),
        ("name,x\nh1,red\nh2,Red\nh3,blue\n", "mixed", {True: (3, 1)}),
        ("1,250;2,000\n3;4\n", "decimal", {"point": (2, 2), "comma": (2, 2)}),
        ("1.250;2.000\n3;4\n", "decimal", {"point": (2, 2), "comma": (2, 2)}),
        ("100\n0\n110\n", "decimal", {"point": (3, 1)}),
        ("x\n0,5\n1,5\n", "separator", {"space": (2, 1)}),
        ("0,5 1,5\n2,5 3,5\n", "separator", {"space": (2, 2)}),
        ("a,b\n0,1\n1,O\n", "mixed", {True: (2, 2)}),
        ("a,b,who\n0,1,ann\n1,1,bob\n", "mixed", {True: (2, 3)}),
        ("name,a\nh1,1\nh2,1\nTotal,2\n", "names", {True: (2, 1)}),
        ("".join(f"{v} {v + 3}\n" for v in range(20, 0, -2)), "header", {False: (10, 2)}),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_settles_it(text, flag, readings):
    with pytest.raises(dims.InputError, match=f"--(no-)?{flag}"):
        read(text, **({"names": False} if "green" in text else {}))
    for value, shape in readings.items():
        assert (
            read(text, **{"names": False if "green" in text else None, flag: value}).shape == shape
        )


def test_the_decimal_flag():
    assert values("1,250;2\n", decimal="comma") == [[1.25, 2]]
    assert values("1,250;2\n", decimal="point") == [[1250, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n0,1\n\n1,\n", "row 4, column 'b' is blank"),
        ("a,b,c\n0,1,\n1,1,\n", "row 2, column 'c' is blank"),
        ("0,0,1\n1,NA,1\n", "row 2, column 2 holds NA"),
        ("name,loss\nant,\nbee,0.5\ncat,1\n", "row 2"),
        ("name,loss\nant,about 0.2\nbee,0.5\ncat,1\n", "row 2"),
        ("loss,gain\n0.25,1.5-\n0.5,2\n0.1,1\n", "'1.5-'"),
        ('loss\n""\n0.5\n', "row 2 is blank"),
        (",-1.5,7\n0.5,2,0\n0.25,1,1\n", "--header"),
        ("0,0,1\n1,1\n1,1,1\n", "row 2 has 2 cells"),
        ("1,1\n0,0,1\n1,1,1\n", "row 2 has 3 cells"),
        ("h1,0\nh2,0,1\nh3,1,1\n", "row 2 has 3 cells"),
        ("x1,x2\n0,0,1,1\n1,1,1,1\n", "row 2 has 4 cells"),
        ('a,b\n0,"1\n1,1\n', "never closed"),
        ("0,5;0.25\n1;1\n", "differ in decimal mark"),
        ("0011\n101\n", "equally long"),
        ("a,b\n1/0,1\n", "divides by zero"),
        ("a,b\n1e999999999,1\n", "limit"),
        (" \n\n", "no table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither text"),
        (gzip.compress(b"0,1")[:-3], "ended"),
    ],
)
def test_a_bad_file_names_its_fault(text, message):
    with pytest.raises(dims.InputError, match=message):
        read(text)


def test_files_that_cannot_be_read(tmp_path, monkeypatch):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(dims.InputError, match=path.name):
            dims.read(path)
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 1000)
    with pytest.raises(dims.TooLargeError):
        read(gzip.compress(b"0,1\n" * 1000))


_ODD_CELLS = [
    "7",
    "-3",
    "70000",
    "0.1",
    str(2**53 + 1),
    "0." + "3" * 25,
    "1e-400",
    "1/3",
    " 1",
    '"1"',
]
_ODD_CELLS += [
    "",
    "nan",
    "inf",
    "x",
    "1_0",
    "0x1",
    "1,1",
    "1 1",
    "1.250",
    "TRUE",
    "1e400",
    "1d3",
    "0.1000000000000000001",
    "0.1234567890123",
    "1.000000000000000056e-01",
    "+",
]


@settings(max_examples=150)
@given(
    st.sampled_from([",", ";", "\t", " "]),
    st.sampled_from(["", "h{}", '"h, {}"', "{}"]),
    st.sampled_from([["0", "1"], ["-1", "1"], ["0.5", "0.125"], ["0,5", "0,25"]]),
    st.sampled_from(_ODD_CELLS),
)
def test_the_quick_readers_agree_with_the_general_one(separator, name, labels, odd):
    rows = np.random.default_rng(0).choice(labels, (260, 3)).tolist()
    rows[250][1] = odd
    lines = [["id"] * bool(name) + list("abc")]
    lines += [[name.format(i)] * bool(name) + row for i, row in enumerate(rows)]
    text = "\n".join(map(separator.join, lines))

    def outcome():
        try:
            H = read(text)
        except dims.InputError as error:
            return str(error)
        return H.describe(), tuple(H.hypotheses), H.points, H.to_numpy().tolist()

    quick = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_read_quickly", lambda *_: None)
        assert outcome() == quick
    if odd in _ODD_CELLS[:8] and "," not in labels[0]:
        assert Fraction(odd) in read(text).labels


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*'01,;\t "\n\n#x-.?[]{}:', "2", "id", "a,b\n", "0,1\n", "yes"])),
    st.sampled_from([None, True, False]),
    st.sampled_from([None, True, False]),
    st.sampled_from([None, None, "closed"]),
)
def test_any_text_gives_a_class_or_an_input_error(parts, header, names, graph):
    with suppress(dims.InputError):
        H = read("".join(parts), header=header, names=names, graph=graph)
        assert H.to_frame().shape == H.shape
