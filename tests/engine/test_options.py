import pickle

import pytest

from engine.clustering.method_options import method_parameters
from engine.core.messages import Fix, InputError, Text, set_language
from engine.options import PARAMETERS, apply_fix, changed, configure


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("clusters", 7),
        ("tol", 1e-7),
        ("features", ("a,b", 'say "c"', "钙")),
        ("leave_out", (3, 4, 5, 9)),
        ("feature_weights", {"a=b": 2.0, "c,d": 0.5}),
        ("start_centers", ((1.0, -2.5), (3.0, 4e-9))),
    ],
)
def test_what_is_spelled_parses_back(name, value):
    assert configure(**{name: PARAMETERS[name].spell(value)})[name] == value


@pytest.mark.parametrize(
    "bad",
    [
        {"clusters": 2.5},
        {"clusters": "many"},
        {"tol": float("nan")},
        {"scale": "z"},
        {"leave_out": "9-3"},
        {"feature_weights": "a=-1"},
        {"start_centers": "1,2;3"},
    ],
)
def test_bad_values_name_their_option(bad):
    with pytest.raises(InputError) as refusal:
        configure(**bad)
    assert pickle.loads(pickle.dumps(refusal.value)).option == next(iter(bad))


def test_a_mistyped_option_gets_a_suggestion():
    with pytest.raises(InputError, match="nearest are clusters"):
        configure(n_clusters=3)


def test_a_fix_adds_to_what_is_there():
    settings = configure(leave_out="2", roles="a=id", clusters=4)
    fix = Fix(Text("Feature"), {"leave_out": [7], "roles": {"b": "feature"}, "clusters": None})
    expected = {"leave_out": (2, 7), "roles": {"a": "id", "b": "feature"}}
    assert changed(apply_fix(settings, fix)) == expected


def test_only_the_chosen_methods_options_apply():
    def names(**options):
        return {parameter.name for parameter in method_parameters(configure(**options))}

    assert "width" in names(method="hfcm", kernel="linear")
    assert "width" not in names(method="kfcm", kernel="linear")
    assert "fuzzifier" not in names(method="kmeans")


def test_text_counts_joins_and_follows_the_language():
    text = Text("Filled {count:gap|gaps}, in {names}.", count=1, names=[*"abcdefghi", "{x}"])
    assert str(text) == "Filled 1 gap, in a, b, c, d, e, f, g, h and 2 more."
    set_language("zh")
    assert "a、b" in str(text)
