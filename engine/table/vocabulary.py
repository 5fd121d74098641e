"""Words that tables use for their parts, in the languages that users' files are likely to be in."""

import re

from .cells import plain


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def key(text: str) -> str:
    """A word as the lists below spell it: lower case, with letters and digits only."""
    return re.sub(r"[\W_]", "", plain(text).casefold())


def tokens(name: str) -> list[str]:
    """The words of a name such as "SampleID" or "coord_x2", in lower case."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Za-z])(?=[^\x00-\u052f])", " ", plain(name))
    spaced = re.sub(r"(?<=[^\x00-\u052f])(?=[A-Za-z])", " ", spaced)
    return re.findall(r"[^\W\d_]+|\d+|#", spaced.casefold())


# Rows that summarize others.
SUBTOTALS = words(
    "subtotal subtotals grandtotal zwischensumme soustotal 小计 合计 总计 共计 小計 合計 總計 総計"
)
TOTALS = SUBTOTALS | words(
    """total totals totale totaal totaux totalt sum summe gesamt insgesamt
    gesamtsumme gesamtergebnis totalgénéral totalgeneral razem ogółem celkem toplam jumlah итого
    всего overall nationaltotal mean means average averages avg mittel mittelwert durchschnitt
    moyenne promedio gemiddelde среднее median mediane stdev stddev standarddeviation
    standardabweichung standarderror variance minimum maximum skewness kurtosis geomean
    geometricmean arithmeticmean 总和 总数 总量 总体 汇总 累计 求和 平均 平均值 平均数 均值
    中位数 中位值 中值 标准差 标准偏差 方差 变异系数 最大值 最小值 最大 最小 极差 偏度 峰度
    全国 全省 全市 全县 全区 全州 全盟 全國 全国平均 全省平均 全市平均
    样本数 样品数 检出率 超标率"""
)
# Also names and codes: Max, Min, South Dakota. They count only next to another summary, or if true.
DOUBTFUL_TOTALS = words(
    """min max sd std se sem cv rsd var n count range all ave av mw q1 q3 计 summa suma somme soma
    media média"""
)
LIMITS = re.compile(
    r"(lod|loq|lor|mdl|pql|dl|rl)|.*((detection|reporting|quantification|quantitation|permissible"
    r"|acceptable|desirable)(limit|level)|limitof|guideline|grenzwert|richtwert|nachweisgrenze"
    r"|bestimmungsgrenze|检出限|检测限|定量限|限值|标准值|筛选值|管制值|背景值|类标准|质量标准).*"
    r"|(who|bis|usepa)(\d{4}|limits?|standards?)*|gbt?\d{4}.*类|limits?"
)
NOTE = re.compile(
    r"(?i)[*†#※①(（]|(notes?|sources?|remarks?|quelle|anmerkung|fuente|nota)\b|注|备注|说明|附注"
    r"|(资料|数据)?来源|.*(?<!\d)[:：=]"
)

# Rows of a header.
UNIT_ROWS = words(
    "unit units uom einheit einheiten unité unités unidad unidades 单位 计量单位 單位"
)
DETAIL_ROWS = re.compile(r"(.*method|methode|cas|cas(no|number|rn)|.*方法|.*依据)s?")
COLUMN_NUMBER_ROWS = words("甲 栏次 栏 栏目 列号")
STUB_NAMES = words(
    """id name sample sampleid samplename site station well region country wavelength probe
    地区 编号 序号 名称 样品 样本 样品编号 点位 站点 省份 城市 波长 指标 项目"""
)
STATED_UNIT = re.compile(r"(?i)[(（]?\s*(?:单\s*位|單位|units?|einheit)\s*[:：]\s*([^)）]*)[)）]?")

# Names of columns.
IDS = words("id ids uid code codes identifier serial zip zipcode postcode plz fips geoid isbn")
PLAIN_IDS = words("id code sampleid sample site station well nr nummer idx # objectid fid sno slno")
ID_ENDINGS = re.compile(
    r"(编号|序号|代码|编码|代号|編號|序號|番号|号码|邮编"
    r"|[学工卡账证点站井孔样单型批机]号)$"
)
NUMBERINGS = words("no nr num number nummer numero número n° nº # index idx")
# Alone above whole numbers, these names number the rows.
THINGS = words(
    """sample specimen site station well borehole plot point location subject patient participant
    respondent student customer record case row obs item probe muestra échantillon trial run
    replicate rep batch seq srno rownames unnamed
    样品 样本 样点 点位 站点 测点 采样点 监测点 样地"""
)
NUMBERED = THINGS | words("s sl sr lfd lab lot order invoice account phone mobile observation")
LABELS = words(
    """class classes label labels group groups category species cluster target type variety cultivar
    diagnosis outcome klasse gruppe kategorie typ classe groupe clase grupo kelas класс группа"""
)
LABEL_ENDINGS = re.compile(
    r"(类别|标签|分类|类型|组别|分组|种类|品种|類別|標籤|分類|簇)(编号|代码|号)?$|^[类组]$"
)
REMARKS = words("remark remarks comment comments note notes bemerkung 备注 说明")
YEARS = words("year yr jahr année annee año ano anno tahun год 年 年份 年度")
MONTHS = words("month monat mois mes 月 月份")
DAYS = words("day tag jour dia 日")
DATES = words("date datum fecha datetime timestamp epoch 日期 采样日期 监测日期 时间戳")
TIMES = words("time hour zeit uhrzeit 时间 时刻 采样时间 监测时间")
# Quantities that are often measured in steps of 1, and so look like serial numbers.
STEPPED = words(
    """depth age distance dose level rating score size count height length weight temperature
    tiefe 深度 年龄 距离"""
)
EAST = re.compile(r"longitu\w*|eastings?|rechtswert|längengrad|.*(经度|經度|东经|横坐标)")
NORTH = re.compile(r"latitu\w*|northings?|hochwert|breitengrad|.*(纬度|緯度|北纬|纵坐标)")
SHORT_AXES = {"x": "x", "y": "y", "lon": "x", "long": "x", "lng": "x", "lat": "y"}
SHORT_AXES |= {"east": "x", "north": "y", "xcoord": "x", "ycoord": "y", "utmx": "x", "utmy": "y"}
SHORT_AXES |= {"coordx": "x", "coordy": "y", "xutm": "x", "yutm": "y", "utme": "x", "utmn": "y"}
MAP_WORDS = words(
    """coord coords coordinate coordinates koordinate utm wgs gps rd gk point pos position map loc
    dd deg dec decimal site station sample well 坐标 座標 84"""
)
# Names in the first column that show that the samples are in columns.
ANALYTES = words(
    """ph ec tds cod bod do toc doc tn tp ca mg na k cl so4 hco3 no3 no2 nh4 po4 fe mn cu zn pb cd
    cr ni hg sio2 al2o3 cao mgo na2o k2o tio2 fe2o3 feo mno p2o5 calcium magnesium sodium potassium
    chloride sulfate sulphate nitrate alkalinity hardness turbidity conductivity temperature
    氨氮 总磷 总氮 溶解氧 电导率 总硬度 氯化物 硫酸盐 硝酸盐 铁 锰 铜 锌 铅 镉 砷 汞"""
)
