"""The relations, what may stand at their ends, and the words that state or deny them."""

import re

from georag_li.geology.entities import ORE, WORKINGS

INTERSECTS, HOSTED_IN, CONTROLLED_BY = "intersects", "hosted_in", "controlled_by"
RELATED_TO, OLDER_THAN, NEAR, CONTAINS = "genetically_related_to", "older_than", "near", "contains"
_ROCKS = frozenset({"stratum", "intrusion", "rock"})
_BODIES = _ROCKS | {"fault"}
# The kinds that may stand at each end.
ENDS = {
    INTERSECTS: ((WORKINGS, _BODIES | {"ore_body", "mineralisation"}), ({"fault"}, _BODIES | {"ore_body"})),
    HOSTED_IN: ((ORE, _BODIES), ({"mineral"}, {"mineral", "rock", "intrusion"}), ({"intrusion"}, {"stratum"})),
    CONTROLLED_BY: ((ORE | {"intrusion", "alteration", "stratum"}, {"fault"}), (ORE, {"stratum", "intrusion"})),
    RELATED_TO: ((ORE, {"intrusion", "alteration", "fault", "stratum"}),),
    OLDER_THAN: ((_BODIES | ORE, _BODIES | ORE),),
    NEAR: ((ORE | WORKINGS | {"intrusion"}, {"intrusion", "fault", "deposit", "ore_body"}),),
    CONTAINS: ((ORE, {"mineral", "alteration"}),),
}

_OBJECT = r"(?P<object>[^，,：:]+?)"
_CLOSE = (
    r"(?:成因上?)?(?:关系(?:较为|十分|最为?|极为|较)?密切|密切(?:相关|有关)|[有相]关(?!系)"
    r"|(?:有|具有?|存在)着?[^，,]{0,8}(?:成因上?|密切)的?(?:联系|关系))"
)
AROUND = r"附近|外围|周[围边]|旁侧|[东西南北]{1,2}侧"
# Each has the relation, what follows its subject, and whether its object is the edge's source.
RULES = [
    (relation, re.compile(pattern), is_turned)
    for relation, pattern, is_turned in (
        (
            NEAR,
            rf"(?:位|产出?|分布|赋存|出露)[于在]{_OBJECT}的?(?:[上下]盘及其?|及其?)?(?:{AROUND})(?:附近|一带|一定范围)?内?(?=[，,]|$)",
            False,
        ),
        (NEAR, rf"(?:紧邻|毗邻|紧靠|邻近){_OBJECT}(?=[，,]|$)", False),
        (HOSTED_IN, rf"(?:赋存|产出?|赋矿|充填|就位)[于在]{_OBJECT}(?=[，,]|$)", False),
        (HOSTED_IN, rf"(?:分布|发育|位|聚集|富集)[于在]{_OBJECT}(?:之?[中内]|内部)(?=[，,]|$)", False),
        (
            HOSTED_IN,
            rf"的?(?:赋矿|容矿|顶、?底板|直接)?(?:围岩|[赋容]矿(?:岩石|地层))(?:岩性)?(?:主要|均|多)?[为是]{_OBJECT}(?=[，,]|$)",
            False,
        ),
        (CONTROLLED_BY, rf"受到?{_OBJECT}(?:的|所)?(?:严格|直接|联合|明显|共同|综合|复合)?控制(?![的因])", False),
        (CONTROLLED_BY, rf"受控于{_OBJECT}(?=[，,]|$)", False),
        (
            CONTROLLED_BY,
            rf"控制(?:[着了]|(?=[^，,的]+的(?:空间)?(?:分布|产出))){_OBJECT}(?:的(?:空间)?(?:分布|产出|展布|形态|产状|就位)[^，,]*)?(?=[，,]|$)",
            True,
        ),
        (INTERSECTS, r"(?<=[由有被])(?P<object>[A-Z][^，,：:]+?)(?:控制|揭露|揭穿|圈定)", True),
        (
            INTERSECTS,
            rf"(?:中|内|单孔|均|在[^，,]{{1,20}}?处)?(?:见到?|揭露[到了出]?|揭穿[到了]?|穿[过透]了?|钻遇了?|打到了?){_OBJECT}(?=[，,]|$)",
            False,
        ),
        (INTERSECTS, rf"(?:切割|切穿|错断|穿切|切错|切过)[了过]?{_OBJECT}(?=[，,]|$)", False),
        (
            INTERSECTS,
            r"在(?:施工)?(?P<object>[A-Z][^，,：:]+?)中也?(?:揭[穿露]|见到)到?(?:该脉|该矿体)?(?=[，,]|$)",
            True,
        ),
        (INTERSECTS, rf"被{_OBJECT}所?(?:切割|切穿|错断|穿切)", True),
        (RELATED_TO, rf"(?:与|和(?![^，,]*与)){_OBJECT}(?:的形成|活动)?{_CLOSE}(?!的)", False),
        (OLDER_THAN, rf"(?:形成|侵位)?(?:时[代间])?[稍略]?(?:早|老)于{_OBJECT}(?=[，,]|$)", False),
        (OLDER_THAN, rf"(?:形成|侵位)?(?:时[代间])?[稍略]?(?:晚|新)于{_OBJECT}(?=[，,]|$)", True),
        (OLDER_THAN, rf"侵[入位][于到在了]?(?![岩体接活作时]){_OBJECT}(?=[，,]|$)", True),
        (
            OLDER_THAN,
            rf"(?:[以呈]?(?:角度|平行|喷发)?不?整合(?:接触)?)?(?:上?覆盖?|超覆|整合)[于在]{_OBJECT}之?上(?=[，,]|$)",
            True,
        ),
        (OLDER_THAN, rf"[被为]{_OBJECT}所?(?:(?:角度|平行)?不整合)?(?:覆盖|侵入)(?=[，,]|$)", False),
        (
            CONTAINS,
            r"(?:(?:矿石|金属|脉石|非金属)矿物|(?:围岩|热液)?蚀变(?:类型)?|矿化)(?:成分|组合)?均?(?:主要|常见)?(?:有|为|是|包括|以)[:：]?"
            r"(?P<object>[^，,：:]+(?:[，,](?:其?次|少量|微量|局部|另外?|还)[^，,：:]+)*)",
            False,
        ),
        (
            HOSTED_IN,
            rf"\b(?:hosted (?:in|by|within)|(?:occurs?|lies?|contained) (?:in|within)) (?:[a-z ]+, such as )?{_OBJECT}(?=,|$)",
            False,
        ),
        (HOSTED_IN, rf"\bhosts {_OBJECT}(?=,|$)", True),
        (CONTROLLED_BY, rf"\bcontrolled by {_OBJECT}(?=,|$)", False),
        (INTERSECTS, rf"\b(?:intersect(?:ed|s)|intercepted|cuts?|offsets?) (?!by|in\b){_OBJECT}(?=,|$)", False),
        (INTERSECTS, rf"\b(?:intersected|cut|offset) (?:by|in) {_OBJECT}(?=,|$)", True),
        (
            RELATED_TO,
            rf"\b(?:(?:genetically )?(?:related|linked) to|(?<!spatially )associated with) {_OBJECT}(?=,|$)",
            False,
        ),
        (OLDER_THAN, rf"\b(?:older than|pre-?dates|(?:intruded|overlain) by|underlies) {_OBJECT}(?=,|$)", False),
        (OLDER_THAN, rf"\b(?:younger than|post-?dates|intrudes|intruded(?! by)|overlies) {_OBJECT}(?=,|$)", True),
        (NEAR, rf"\b(?:near|adjacent to|close to|proximal to) {_OBJECT}(?=,|$)", False),
    )
]
_RELATED_WHICH = re.compile(
    rf"与{_OBJECT}{_CLOSE}的(?P<kind>[^，,与]{{1,6}}?(?:主要)?[有为是])?(?P<subject>[^，,与①-⑳]+?)(?=[，,①-⑳]|[和及、]?与|$)"
)
_THEN = r"的(?P<subject>[^，,的和与及]+)(?=[，,和与及]|$)"
# The subject comes last, as in 受F1控制的矿体.
ATTRIBUTIVE = [
    (RELATED_TO, _RELATED_WHICH),
    (CONTROLLED_BY, re.compile(rf"受{_OBJECT}控制{_THEN}")),
    (HOSTED_IN, re.compile(rf"(?:赋存|产)[于在](?P<object>[^，,：:的]+?)[中内]{_THEN}")),
]
TRIGGER = re.compile(
    r"[于在被]|紧[邻靠]|[毗邻]|围岩|控制|圈定|[见揭穿切错侵]|钻遇|打到|[有相]关|密切|成因|覆盖|矿物|蚀变|[赋容]矿"
    r"|host|occur|\blie|contain|controlled|inter[sc]e|\bcut|offset|related|linked|associated"
    r"|er than|dates|intrud|[rn]l[ia]|near|adjacent|close to|proximal"
)
# Denied, doubted, planned or supposed.
UNSAID = re.compile(
    r"[未没无否若]|非(?!金属|常)|不(?!整合|同|规则|均匀|连续|等|仅|但)|可能|推[测断]|也许|是否|如果|假[设如定]|设计|[拟应须需]|计划|预[计期]|有望|寻找|为了"
    r"|(?i:\b(?:no|not|never|nor|neither|without|fail\w*|barren|may|might|could|would|if|whether|planned|proposed|will|possibl\w+|unlikely)\b|n't)"
)
