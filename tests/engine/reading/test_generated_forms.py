"""A known table is dressed in random forms and saved in each format. The reader must recover it."""

import csv
import html
import io
from dataclasses import dataclass, field

import numpy as np
import pytest

from engine.reading import read_table

WORDS = {
    "en": {
        "analytes": ["Calcium", "Sodium", "Chloride", "Sulfate", "Nitrate", "Iron", "Silica"],
        "counts": ["Rating", "Visits", "Age", "Species count"],
        "name": ["Sample", "Well", "Site", "Core"],
        "record": ["No.", "Rec", "Record", "k"],
        "code": ["Region", "Batch", "Facies", "Aquifer", "Land use"],
        "date": [["Year", "Month", "Day"], ["YY", "MM", "DD"], ["yr", "mo"]],
        "serial": ["Sampled", "Date", "Collected"],
        "error": ["{}_err", "{} 2SE", "±1σ", "sd", "{} uncertainty"],
        "title": ["Table 2. Chemistry of the springs", "Groundwater survey", "Results for 2023"],
        "details": [["Client:", "ACME"], ["Samples", 12], ["Project", "North"]],
        "total": ["Total", "Sum", "All sites"],
        "statistics": ["Mean", "SD", "Max"],
        "limit": "Detection limit",
        "note": ["Note: all values are invented", "Values in italics are estimates", "* dry"],
        "section": "Upper catchment",
        "groups": ["Field", "Laboratory"],
        "long": [["Parameter", "Result", "Unit"], ["Analyte", "Value", "Units"]],
        "encodings": ["utf-8", "utf-8-sig", "utf-16"],
    },
    "zh": {
        "analytes": ["氨氮", "总磷", "氯化物", "硫酸盐", "硝酸盐", "溶解氧", "总硬度"],
        "counts": ["评分", "年龄", "次数", "人数"],
        "name": ["样品", "点位", "样品名称", "监测井"],
        "record": ["序号", "编号", "记录号"],
        "code": ["地区", "批次", "岩性", "班级", "含水层"],
        "date": [["年", "月", "日"], ["年份", "月份"]],
        "serial": ["采样日期", "采样时间"],
        "error": ["{}误差", "{}标准差", "±", "{}不确定度"],
        "title": ["表2 地下水化学组分", "水质监测结果汇总表", "2023年检测报告"],
        "details": [["委托单位：", "某公司"], ["样品数", 12]],
        "total": ["合计", "总计", "全流域"],
        "statistics": ["平均值", "标准差", "最大值"],
        "limit": "检出限",
        "note": ["注：数值均为虚构", "斜体数字为根据相邻点位估算的数值", "资料来源：示例"],
        "section": "上游地区",
        "groups": ["现场", "实验室"],
        "long": [["监测项目", "监测值", "单位"], ["指标", "检测结果", "单位"]],
        "encodings": ["utf-8-sig", "gbk"],
    },
}


@dataclass
class Form:
    """Columns of (name, unit, cells, whether it is a feature), and the rows made of them."""

    random: np.random.Generator
    words: dict
    columns: list = field(default_factory=list)
    rows: list = field(default_factory=list)

    def pick(self, choices):
        choices = self.words[choices] if isinstance(choices, str) else choices
        return choices[self.random.integers(len(choices))]

    def maybe(self, chance=0.35):
        return self.random.random() < chance

    @property
    def features(self):
        return [column for column in self.columns if column[3]]


def known_table(form, long):
    random, count = form.random, int(form.random.integers(16, 50))

    def add(name, cells, unit="", feature=False):
        form.columns.append((name, unit, np.asarray(cells).tolist(), feature))

    if form.maybe():
        add(form.pick("record"), 101 + np.cumsum(random.choice([1, 1, 1, 1, 2, 3], count)))
    add(form.pick("name"), [f"W{number}" for number in range(1, count + 1)])
    if form.maybe():
        add(form.pick("code"), random.integers(1, 5, count))
    if form.maybe():
        ranges = (2015, 2024), (1, 13), (1, 29)
        for name, (low, high) in zip(form.pick("date"), ranges, strict=False):
            add(name, random.integers(low, high, count))
    elif form.maybe():
        add(form.pick("serial"), random.integers(44_000, 45_000, count))
    for name in random.permutation(form.words["analytes"])[: random.integers(3, 8)].tolist():
        values = (10 ** random.uniform(0.5, 3) * random.lognormal(0, 0.5, count)).round(2)
        add(name, values, "mg/L", feature=True)
        if not long and form.maybe(0.15):
            add(
                form.pick("error").format(name),
                (values * random.uniform(0.02, 0.08, count)).round(2),
            )
    if not long and form.maybe():
        add(form.pick("counts"), random.integers(1, 6, count), feature=True)


def header(form):
    names, units, _, _ = map(list, zip(*form.columns, strict=True))
    bracketed = [f"{n} ({u})" if u else n for n, u in zip(names, units, strict=True)]
    lines = form.pick([[names], [bracketed], [names, [unit or None for unit in units]]])
    if form.maybe(0.2):
        groups = [None] * len(names)
        measured = [at for at, column in enumerate(form.columns) if column[1]]
        groups[measured[0]], groups[measured[2]] = form.words["groups"]
        lines = [groups, *lines]
    return lines


def summary(form, name, statistic):
    row = [round(float(statistic(c[2])), 2) if c[3] else None for c in form.columns]
    row[next(at for at, c in enumerate(form.columns) if isinstance(c[2][0], str))] = name
    return row


def wide(form):
    body = [list(row) for row in zip(*(column[2] for column in form.columns), strict=True)]
    if form.maybe(0.2):
        body.insert(len(body) // 2, [form.words["section"]])
    if form.maybe(0.2):
        body.insert(form.pick([0, len(body)]), summary(form, form.pick("total"), np.sum))
    elif form.maybe():
        names = form.pick([form.words["statistics"], [None] * 3])
        statistics = np.mean, lambda values: np.std(values, ddof=1), np.max
        body += [[]] * form.maybe() + [
            summary(form, *pair) for pair in zip(names, statistics, strict=True)
        ]
    if form.maybe(0.15):
        body.insert(0, summary(form, form.words["limit"], lambda values: 0.05))
    return [*header(form), *body]


def continued_at_its_side(form):
    body = [list(row) for row in zip(*(column[2] for column in form.columns), strict=True)]
    half, spacer = (len(body) + 1) // 2, [None] * form.maybe(0.5)
    pairs = zip(body[:half], [*body[half:], []], strict=False)
    return [line + spacer + line for line in header(form)] + [a + spacer + b for a, b in pairs]


def with_scratch_table(form):
    rows, width = wide(form), len(form.columns) + 1
    scratch = [["Standard", "Gain"], ["low", 0.98], ["middle", 1.01], ["high", 1.04]]
    for at, cells in enumerate(scratch, int(form.random.integers(0, 6))):
        rows[at] = [*rows[at], *[None] * (width - len(rows[at])), *cells]
    return rows


def long(form):
    keys = [column for column in form.columns if not column[3]]
    body = [
        [*(key[2][row] for key in keys), name, cells[row], unit]
        for row in range(len(keys[0][2]))
        for name, unit, cells, _ in form.features
    ]
    if form.maybe():
        order = [name for name, *_ in form.features]
        body.sort(key=lambda row: order.index(row[-3]))
    return [[key[0] for key in keys] + form.pick("long"), *body]


def dress(form, rows):
    above = [[*[None] * form.pick([0, 0, 2]), form.pick("title")]] * form.maybe(0.5)
    above += [form.pick("details"), []] * form.maybe(0.2) + [[]] * form.maybe(0.2)
    below = [[]] * form.maybe() + [[*[None] * form.pick([0, 3]), form.pick("note")]] * form.maybe()
    return above + rows + below


def as_csv(form, rows):
    separator, text = form.pick([",", ";", "\t"]), io.StringIO()
    if separator == ";":
        rows = [[str(c).replace(".", ",") if type(c) is float else c for c in row] for row in rows]
    width = max(map(len, rows)) * form.maybe(0.5)  # as a spreadsheet saves it
    csv.writer(text, delimiter=separator).writerows(
        row + [None] * (width - len(row)) for row in rows
    )
    return text.getvalue().encode(form.pick("encodings"))


def as_page(form, rows):
    cell = lambda value: f"<td>{html.escape('' if value is None else str(value))}</td>"  # noqa: E731
    lines = ("<tr>" + "".join(map(cell, row)) + "</tr>" for row in rows)
    return f"<html><body><table>{''.join(lines)}</table></body></html>".encode(
        form.pick("encodings")
    )


@pytest.mark.parametrize("seed", range(240))
def test_the_known_table_is_recovered(seed, workbook, new_path, options):
    random = np.random.default_rng(seed)
    form = Form(random, WORDS[random.choice(list(WORDS))])
    shape = form.pick([wide, wide, wide, long, continued_at_its_side, with_scratch_table])
    known_table(form, shape is long)
    rows = dress(form, shape(form))
    if save := form.pick([as_csv, as_csv, as_page, None]):
        (path := new_path(".xls")).write_bytes(save(form, rows))
    else:
        path = workbook(rows)

    features = read_table(path, options()).with_role("feature")
    assert len(features) == len(form.features), [column.name for column in features]
    for column, (name, unit, cells, _) in zip(features, form.features, strict=True):
        groups = ("", *(f"{group} " for group in form.words["groups"]))
        assert column.name in [group + name for group in groups]
        assert column.unit in (unit, "")
        assert column.values.tolist() == cells
