"""The words around a value that say what it measures."""

import re

from georag_li.geology.quantities import DEGREES, METRES, PPM, TONNES

OTHER = "other"  # something that we don't extract, such as a length or a recovery rate
SHARE = "share"  # 含量: a grade only when an analyte is its subject

_BEFORE = {
    METRES: {
        "thickness": r"厚度?|(?i:thick(?:ness(?:es)?)?\b|true widths?|intersect(?:ed|ions?)(?: of)? $|intercepts?(?: of)? $)",
        "elevation": r"标高|海拔(?:高度|高程)?|高程|侵蚀基准面|(?i:elevations?|altitudes?|\bRL\b)",
        "depth": r"埋深|孔深|井深|垂深|深度|深达|埋藏|钻进至|终孔|(?i:depths?|deep(?:er)?\b|\bEOH\b|drilled to)|深(?=[约为\d\s]|$)",
        OTHER: r"(?:延深|延伸|斜深|延长|切割|倾向|倾斜)(?:深度|长度)?|长|宽|距|径|高差|高度?(?=[约为达\d]|$)|间隔|幅|进尺|工作量|网度|粒度|误差|"
        r"精度|钻探|坑探|槽探|坑道|走向|范围内|(?i:length|long\b|strike|wid(?:e|th)|distance|spac(?:ing|ed)|down[- ]dip|"
        r"diameter|radius|height|total(?:l?ing)?\b(?! depth| thick)|extend\w*)",
    },
    DEGREES: {
        "dip": r"倾角|∠|(?i:dip(?:s|ping|ped)?\b(?! direction)|inclin\w+)",
        "dip_direction": r"倾向|(?i:dip direction)",
        "strike": r"走向|(?i:strik(?:es?|ing)|trend\w*)",
        "azimuth": r"方位角?|(?i:azimuths?|bearing)",
        OTHER: r"角|坡度?|温度?|产状|烈度|(?i:angle|slope|temperature|plung\w+)",
    },
    PPM: {
        "grade": r"品位|丰度|背景值|克拉克值|(?i:grad(?:es?|ing)\b|assay\w*|cut-?\s?off)",
        SHARE: r"含量|质量分数|含有?|矿化|异常|峰值|浓度|(?i:contents?|contain\w*|concentrations?|values?|returned)",
        OTHER: r"率|系数|占|比例|比重|误差|偏差|精度|增[长加]|[提降][高低]|减少|下降|孔隙度|湿度|盐度|水分|灰分|挥发分|股|幅值|"
        r"(?i:recover\w+|extraction|interest|dilution|coefficient|porosity|moisture|royalty|NSR|increas\w+|decreas\w+|"
        r"\brates?\b|\bby $|errors?|accura\w+|precision|salinity|own(?:s|ed|ership)|purity|payab\w+)",
    },
    TONNES: {
        "tonnage": r"矿石量|金属量|资源量|储量|金属|(?i:resources?|reserves?|tonnage|contain\w+|\bore\b|deposit)",
        OTHER: r"产量|产能|能力|规模|重量?|处理|消耗|需求|(?i:produc\w+|weigh\w*|capacity|throughput|samples?|sold)",
    },
}
_AFTER = {
    METRES: {
        "elevation": r"(?:的|[采开]?[矿采]|水平)?(?:标高|高程|海拔)(?![\d为约：:+-])|\s?(?i:RL\b|a\.?s\.?l|elevation|above (?:mean )?sea)",
        "thickness": r"厚(?![度约\d达])|\s(?i:thick\b|in thickness|true (?:width|thickness))|\s?(?:@|at|grading|averaging)\s[\d.]+\s?(?:%|g/t|pp)",
        "depth": r"深(?:度?处|的)|\s(?i:deep\b|(?:in |vertical |of )?depth|below (?:the )?surface|down-?\s?hole)",
        OTHER: r"[长宽](?![度约\d达])|中段|\s(?i:long\b|wide\b|strike|apart|away|along|in (?:length|width)|"
        r"(?:to the )?(?:north|south|east|west)|of (?:strike|drill|core))",
    },
    DEGREES: {"dip_direction": r"\s?∠", "dip": r"\s(?i:dip)\b"},
    PPM: {
        OTHER: r"\s(?i:recover|interest|own|NSR|royalt|dilution|increase|decrease|higher|lower|of (?:the|all|total)\b)"
    },
    TONNES: {"tonnage": r"\s?(?:@|at|grading|averaging)\s[\d.]+\s?(?:%|g/t|pp)|\s(?:of )?ore\b|矿石"},
}
_STATISTICS = {
    "cutoff": r"边界品位|工业品位|可采厚度|剔除厚度|异常下限|(?i:cut-?\s?off)",
    "background": r"背景|克拉克值|地壳丰度|(?i:background)",
    "mean": r"平均|均值|(?i:averag\w+|mean\b|avg)",
    "max": r"最[高大厚深]|峰值|极大|(?i:maximum|max\b|up to|peak|highest|as high as)",
    "min": r"最[低小薄浅]|极小|(?i:minimum|lowest|as low as)",
}


def _compile(cues: dict[str, str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in cues.items()))


_BEFORE_PATTERNS = {base: _compile(cues) for base, cues in _BEFORE.items()}
_AFTER_PATTERNS = {base: _compile(cues) for base, cues in _AFTER.items()}
_STATISTIC = _compile(_STATISTICS)
# What may stand between two values when the second one measures the same thing: `0.1-0.65m，平均0.34m`.
CONTINUATION = re.compile(
    r"(?:[\s，,、；;：:（()）<>＜＞≤≥~≈]|左右|之间|以[上下]|平均|均值|一般|通常|最[高低大小]|[大小高低]于|局部|个别|地段|多数|大多|少数|部分|"
    r"主要|集中|变化|范围|介于|区间|分别|其[中他余]|单样|单工程|样品|工程|矿体|较[陡缓大小]|[浅深上中下东南西北]部|地表|"
    r"[为在达约可到至于值的和与及或多仅近者处]|(?i:and|or|with|an?|the|of|to|from|between|up|locally|typically|generally|but|"
    r"averag\w+|mean|maximum|minimum|peak|rang\w+|reach\w+|about|is|was)\b)*+"
)


def cue_before(base: str, words: str) -> tuple[str, int] | None:
    """The last cue in the words before a value, and where it ends."""
    matches = list(_BEFORE_PATTERNS[base].finditer(words))
    return (matches[-1].lastgroup or OTHER, matches[-1].end()) if matches else None


def cue_after(base: str, text: str, position: int) -> str | None:
    return match.lastgroup if (match := _AFTER_PATTERNS[base].match(text, position)) else None


def statistic_in(words: str) -> str | None:
    found = [match.lastgroup for match in _STATISTIC.finditer(words)]
    return next((name for name in ("cutoff", "background") if name in found), found[-1] if found else None)
