"""Upgrades a project from each format to the next. A step rewrites JSON, and knows no class."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from .values import TAG, message_keys

Json = dict[str, Any]
Arrays = Callable[[str], Any]  # reads one by its file's name


def upgrade(manifest: Json, arrays: Arrays) -> None:
    while manifest["format"] != FORMAT:
        UPGRADES[manifest["format"]](manifest, arrays)
        manifest["format"] += 1


def _from_format_1(manifest: Json, _arrays: Arrays) -> None:
    """Give sentences their keys and models their source, and turn the recipe into steps."""
    for text in _tagged(manifest, "text"):
        text["key"] = message_keys().get(text["template"])

    def follow(reference: Json) -> Json:
        return manifest["shared"][reference["index"]]

    for run in _tagged(manifest, "run"):
        prepared, model = follow(run["prepared"]), follow(run["model"])
        model["source"] = follow(prepared["table"])["source"]
        for holder in (prepared, model):
            if "recipe" in holder:  # runs may share their parts
                holder["pipeline"] = holder.pop("recipe")
        if (recipe := follow(model["pipeline"]))[TAG] == "recipe":
            pipeline = _as_pipeline(recipe, prepared, follow(model["settings"])["values"])
            manifest["shared"][model["pipeline"]["index"]] = pipeline
        if pairs := prepared["left_out"].get("items"):
            prepared["left_out"] = {_LEFT_OUT[why["template"]]: rows for why, rows in pairs}


_LEFT_OUT = {
    "left out by you": "by_user",
    "not in the sample": "unsampled",
    "no values": "empty",
    "has gaps": "incomplete",
    "no row weight": "unweighted",
}


def _as_pipeline(recipe: Json, prepared: Json, settings: Json) -> Json:
    features = recipe["features"]

    def by_name(field: str, only: list[Json] = features) -> Json:
        return {TAG: "pairs", "items": [[feature["name"], feature[field]] for feature in only]}

    def dropped(ending: str) -> list[str]:
        notices = (n for n in prepared["notices"] if n["code"] == "column_left_out")
        values = (notice["message"]["values"] for notice in notices)
        return [v["name"] for v in values if v["reason"]["template"].endswith(ending)]

    missing, censored, constant = map(dropped, ("missing", "censored", "the same"))
    logged = [feature for feature in features if feature["transform"] != "none"]
    steps = [
        {TAG: "chosen_rows"},
        {TAG: "censoring", "rule": recipe["censored"], "floors": by_name("floor")},
        {TAG: "sparse_columns", "missing": missing, "censored": censored, "kept": []},
        {TAG: "gaps", "rules": by_name("gaps"), "fills": by_name("fill")},
        constant and {TAG: "constant_columns", "names": constant},
        prepared["aside"] and {TAG: "outliers_aside"},
        {TAG: "transform", "rules": by_name("transform"), "floors": by_name("floor", logged)},
        {
            TAG: "scaling",
            "rule": settings["scale"],
            "offsets": by_name("offset"),
            "spreads": by_name("spread"),
        },
        recipe["rotation"]
        and {
            TAG: "rotation",
            "mean": recipe["mean"],
            "matrix": recipe["rotation"],
            "reduces": recipe["reduced"],
            "whitens": settings["distance"] == "mahalanobis",
        },
    ]
    return {
        TAG: "pipeline",
        "features": [{key: f[key] for key in (TAG, "name", "unit", "title")} for f in features],
        "offered": recipe["offered"],
        "steps": [step for step in steps if step],
    }


def _from_format_2(manifest: Json, arrays: Arrays) -> None:
    _upgrade_zones(manifest, arrays)
    for settings in _tagged(manifest["shared"], "settings"):
        if settings["values"]["method"] == "gg":
            settings["values"]["memberships"] = "probabilities"
    _renew_defaults(manifest)
    for prepared in _tagged(manifest["shared"], "prepared"):  # replaced cells are also marked wild
        replaced = prepared.get("replaced", {})
        pairs = replaced["items"] if TAG in replaced else replaced.items()
        prepared["wild"] = {TAG: "pairs", "items": [[name, rows] for name, (rows, _) in pairs]}
    for run in _tagged(manifest["shared"], "run"):
        run["field_fit"] = run.pop("zones", None)


def _renew_defaults(manifest: Json) -> None:
    """Let the next run follow today's defaults. The saved runs keep the rules that made them."""
    values = dict(manifest["shared"][manifest["settings"]["index"]]["values"])
    for settings in _tagged(manifest["shared"], "settings"):
        settings["values"]["min_sd"] = 0 if settings["values"]["scale"] == "row" else None
    if values["method"] == "auto":
        values |= {"wild": None} | ({"missing": None} if values["missing"] == "median" else {})
    if values["method"] == "auto" or values["scale"] == "row":
        manifest["settings"] = {TAG: "settings", "values": values}


def _upgrade_zones(manifest: Json, arrays: Arrays) -> None:
    """Convert NCE from H/(1 − c/n), and drop a `crs` from zones that were drawn in degrees."""
    shared = manifest["shared"]
    for zoning in _tagged(shared, "zoning"):
        points = len(arrays(shared[zoning["ground"]["index"]]["cells"]["file"]))
        for division in zoning["divisions"]:
            if isinstance(division["nce"], float):
                entropy = division["nce"] * (1 - division["count"] / points)
                division["nce"] = entropy / math.log(max(division["count"], 2))
    for run in (run for run in _tagged(shared, "run") if run.get("zones")):
        ground = shared[shared[run["zones"]["index"]]["ground"]["index"]]
        if abs(ground["corner"][1]) <= 90 and ground["step"][1] < 0.01:
            shared[shared[run["model"]["index"]]["settings"]["index"]]["values"]["crs"] = None


def _tagged(value: Any, tag: str) -> Iterator[Json]:
    """Yield all objects with that tag, at any depth."""
    if isinstance(value, dict) and value.get(TAG) == tag:
        yield value
    if isinstance(value, dict | list):
        for item in list(value.values() if isinstance(value, dict) else value):
            yield from _tagged(item, tag)


UPGRADES: dict[int, Callable[[Json, Arrays], None]] = {1: _from_format_1, 2: _from_format_2}
FORMAT = max(UPGRADES) + 1
