"""The subject of a passage or table."""

import re
from collections import Counter
from collections.abc import Sequence

from georag_li.geology.columns import Column

_TOPICS = {
    "assays": "化验|分析结果|基本分析|组合分析|品位|样品|内检|外检|assay|grade|g/t|sampl|intercept",
    "drill_logs": "钻孔|编录|岩[心芯]|孔深|终孔|回次|测斜|柱状图|孔口|drill|collar|core\\b|downhole|borehole",
    "geological_description": "地层|构造|岩浆岩|岩性|蚀变|矿体|矿脉|产状|断[裂层]|褶皱|岩体|矿物|成矿|"
    "geolog|litholog|alteration|fault|minerali[sz]|vein|intrus|stratigraph",
    "design": "设计|方案|部署|布置|拟施工|工作安排|预算|技术要求|下一步|design|propos|planned|budget|work program",
    "resource_estimate": "资源量|储量|估算|块段|金属量|矿石量|工业指标|resource|reserve|indicated|inferred|cut-?off|tonnage",
    "geophysics": "物探|地球物理|激电|磁[法测异]|重力|电阻率|极化率|测井|地震|geophys|magnetic|gravity|resistivity|seismic",
    "geochemistry": "化探|地球化学|同位素|微量元素|稀土|原生晕|次生晕|水系沉积物|背景值|geochem|isotop|trace element",
    "hydrogeology": "水文|含水层|涌水|地下水|水位|隔水|防治水|aquifer|groundwater|hydro(?:geo)?log",
    "geotechnics": "工程地质|抗[压拉剪]强度|土工|承载力|边坡|孔隙比|含水率|标贯|geotech|compressive strength|rqd",
    "processing": "选矿|浮选|氰化|浸出|回收率|精矿|尾矿|选冶|metallurg|flotation|leach|recover|concentrate|tailings",
    "regulation": "应当|不得|必须|本标准|本规范|罚款|许可证|探矿权|采矿权|\\bshall\\b|regulation|permit|licen[cs]e",
}
# A look at the first character spares most places the whole list.
_INITIALS = "".join(cue.removeprefix("\\b")[0] for pattern in _TOPICS.values() for cue in pattern.split("|"))
_ANY_CUE = "|".join(f"(?P<{topic}>{pattern})" for topic, pattern in _TOPICS.items())
_CUES = re.compile(f"(?=[{_INITIALS}])(?:{_ANY_CUE})")
GENERAL = "general"
HEADING_WEIGHT = 3  # a heading says what the passage is about; its words only hint at it
MIN_SCORE = 2


def topic_of(heading: str, text: str, columns: Sequence[Column] = ()) -> str:
    roles = {column.role for column in columns}
    if "tonnage" in roles:
        return "resource_estimate"
    if "grade" in roles:
        return "assays"
    scores = Counter(match.lastgroup for match in _CUES.finditer(text.lower()))
    for match in _CUES.finditer(heading.lower()):
        scores[match.lastgroup] += HEADING_WEIGHT
    if "hole" in roles or {"from", "to"} <= roles:
        scores["drill_logs"] += HEADING_WEIGHT
    best = scores.most_common(1)
    return (best[0][0] or GENERAL) if best and best[0][1] >= MIN_SCORE else GENERAL
