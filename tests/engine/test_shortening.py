"""A shortened label misleads nobody."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.base.phrases import shorten, shorten_each, shorten_sentence

NUMBER = re.compile(r"−?\d+(?:[.\u202f]\d+)*")
WORDS = ["Residence", "time", "of", "reagent", "A", "B", "(°C)", "longer", "Pd_cat", "…"]
NUMBERS = ["1.99", "7", "−0.25", "12\u202f000", "2024"]
labels = st.lists(st.sampled_from(WORDS + NUMBERS), min_size=1, max_size=8).map(" ".join)


@given(labels, st.integers(1, 40))
def test_a_label_fits_and_has_only_whole_numbers_of_its_own(text, most):
    label = shorten(text, most)
    assert len(label) <= most and (label == text or (len(text) > most and "…" in label))
    assert set(NUMBER.findall(label)) <= set(NUMBER.findall(text))
    assert not re.search(r"\d…|…\d", label)
    assert re.fullmatch(".*".join(map(re.escape, label.split("…"))), text)


@given(labels, st.lists(labels, max_size=6), labels, st.integers(1, 40))
def test_different_names_stay_different(start, middles, end, most):
    names = [f"{start} {middle} {end}" for middle in middles]
    shown = shorten_each(names, most)
    assert len(set(shown)) == len(set(names)) == len(set(zip(names, shown, strict=True)))
    assert all(len(label) <= most or label in names for label in shown)


@pytest.mark.parametrize(
    ("text", "most", "label"),
    [
        ("Residence time 1.99 min longer", 22, "Resid… 1.99 min longer"),
        ("Concentration of reagent B", 16, "Concentration… B"),
        ("76.3 (58.1 to 94.2)", 9, "76.3 (…"),
        ("10,20,30,40,50,60,70,80,90,100,110", 24, "10,20,30,40,50,…"),
        ("Temperature", 8, "Tempera…"),
    ],
)
def test_what_says_most_is_kept(text, most, label):
    assert shorten(text, most) == label


def test_names_keep_the_part_in_which_they_differ():
    names = [f"Flow rate of the {pump} pump at the inlet (mL/min)" for pump in ("acid", "base")]
    first, second = shorten_each(names, 20)
    assert "acid" in first and "base" in second and max(len(first), len(second)) <= 20


def test_labels_that_differ_anyway_still_show_whose_they_are():
    steps = ["Flow rate of the acid pump 1.4 g higher", "Flow rate of the base pump 2.3 g lower"]
    first, second = shorten_each(steps, 26)
    assert " acid" in first and first.endswith(" 1.4 g higher")
    assert " base" in second and second.endswith(" 2.3 g lower")


def test_a_sentence_keeps_its_start_even_if_that_is_one_long_name():
    assert shorten_sentence("No row has Area below 11.8 and Ratio above 2.52", 34) == (
        "No row has Area below 11.8 and…"
    )
    assert shorten_sentence("catalyst_loading_12345_of_run is blank", 21) == "catalyst_loading_…"
