import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mklgui.core.errors import Refusal
from mklgui.core.typed import parse_number, split_values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,01, 0,05", "0.01 0.05"),
        ("1,5 2,5", "1.5 2.5"),
        ("1,50; 2", "1.50 2"),
        ("0,5, 1, 2", "0.5 1 2"),
        ("0,001", "0.001"),
        ("0,1..0,5:5", "0.1..0.5:5"),
        ("−1,5 −2,5e-3", "−1.5 −2.5e-3"),
        ("1,10,100", "1 10 100"),
        ("0,0.05", "0 0.05"),
        ("0.5,1, 2,", "0.5 1 2"),
        ("1 .5 2.5", "1 .5 2.5"),
        ("1,2,all", "1 2 all"),
    ],
)
def test_commas_are_read_as_they_were_meant(text, values):
    assert split_values(text) == values.split()


@pytest.mark.parametrize(
    "text",
    ["0,5", "0,01,0,05", "1,5,2,5", "1,000", "1,500, 2,500", "1 000", "0.5, 0,05", "1,10, 100", "1,5..3"],
)
def test_what_could_mean_two_things_is_refused(text):
    with pytest.raises(Refusal, match="more than one way"):
        split_values(text)


def test_two_numbers_may_be_one_where_one_would_do():
    assert split_values("1,5") == ["1", "5"]
    with pytest.raises(Refusal):
        split_values("1,5", single=True)


def test_whole_numbers_have_no_decimals():
    assert split_values("0,1, 2", whole=True) == ["0", "1", "2"]
    with pytest.raises(Refusal):
        split_values("1,000, 2,000", whole=True)


@settings(max_examples=300)
@given(
    st.lists(st.integers(0, 20_000).map(lambda n: n / 1000), min_size=2, max_size=4),
    st.sampled_from(".,"),
    st.sampled_from([", ", " ", ";", "; "]),
)
def test_a_spaced_list_is_never_misread(values, mark, separator):
    text = separator.join(f"{value:g}".replace(".", mark) for value in values)
    try:
        read = split_values(text)
    except Refusal:
        assert mark == ","
    else:
        assert list(map(float, read)) == values


def test_one_number():
    assert [parse_number(text) for text in ("0,5", "0,001", "1,000", "8/4", "7")] == [
        0.5,
        0.001,
        "1,000",
        2,
        7,
    ]
