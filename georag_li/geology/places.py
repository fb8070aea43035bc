"""The place name that opens a Chinese name: 云杉坳 in 云杉坳铜矿, 青岭 in 青岭群."""

import re
from functools import lru_cache

from georag_li.document.scripts import HAN
from georag_li.geology.terms import lexicon

_METAL = "[金银铜铅锌钼钨锡锑铁锰镍钴锂铀汞铝磷煤]"
METALS = f"(?:(?:{_METAL}[-（(]?){{0,4}}(?:{_METAL}[）)]?|多金属|萤石|稀土))"
MIN_LENGTH, MAX_LENGTH = 2, 4
_RUN = re.compile(f"[{HAN}]{{1,12}}$")
# Words of one character that end a place name's left side. Others, such as 上 and 大, are often part of one.
_LINKS = frozenset(
    "的了在于和与及或为是有受由将把被对从向如即该此其各等内以且而并均又也都较省市县区乡镇个条些种类型性期状界系统宙代纪世号属含见沿距至到称使据本经无未不已之所者处带部段岩矿化层多呈具成出同这那每数两几主次因则但"
)
_ENDINGS = tuple(
    "沟峪山坪岭凹湾河村庄店营口洞台寨坡宫树岗川头峰塘溪坑坝铺桥寺庙岔窑崖湖池泉井关城家梁峡滩垭冲岙垄畈圩坞厂场"
)
_PROPER_TAGS = ("ns", "nr", "nrt", "nrfg", "nz")
_LANDFORMS = frozenset(
    "火山 矿山 造山 岩浆 破碎 断头 工厂 市场 现场 出口 坑口 孔口 平台 国家 专家 有关 相关 无关".split()
)


def place_before(text: str, end: int, is_sure: bool = False) -> str:
    """`is_sure` says that what follows always has a name, which then need not look like a place's."""
    run = None if text.endswith("地区", 0, end) else _RUN.search(text, max(0, end - 12), end)
    return _place(run[0], is_sure) if run else ""


@lru_cache(maxsize=4096)
def _place(run: str, is_sure: bool) -> str:
    import rjieba

    terms = lexicon().find(run)
    if terms and run[terms[-1].end :] in _ENDINGS and len(run) - terms[-1].start <= MAX_LENGTH:
        return run[terms[-1].start :]  # 砂岩沟
    run = run[terms[-1].end :] if terms else run
    place, is_proper = "", False
    for word, tag in reversed(rjieba.tag(run, False)):
        is_name = len(word) > 1 and word not in _LANDFORMS and (tag in _PROPER_TAGS or word.endswith(_ENDINGS))
        if (
            word in _LINKS
            or (place and word[-1] in "省市县区乡镇")
            or (len(word) > 1 and not is_name and (place or not is_sure))
        ):
            if len(place) == 1 and place in _ENDINGS and len(word) == 2 and tag[0] in "nmsf" and word[-1] not in _LINKS:
                place = word + place  # 石灰坪, 九里坪
            break
        if len(place) >= MIN_LENGTH and (is_name or len(place + word) > MAX_LENGTH):
            break  # the district that it lies in
        place, is_proper = word + place, is_proper or is_name
    is_place = is_sure or is_proper or place.endswith(_ENDINGS)
    return place if is_place and MIN_LENGTH <= len(place) <= MAX_LENGTH else ""
