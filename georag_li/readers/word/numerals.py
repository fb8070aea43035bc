"""A count in each of Word's number formats."""

_ROMAN = dict(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "M CM D CD C XC L XL X IX V IV I".split(), strict=True)
)
_SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
}
_COUNTING = (
    "chineseCounting",
    "chineseCountingThousand",
    "japaneseCounting",
    "taiwaneseCounting",
    "taiwaneseCountingThousand",
)
MAX_SPELLED = 3999


def numeral(count: int, form: str) -> str:
    if form == "none":
        return ""
    if not 0 < count <= MAX_SPELLED:
        return str(count)
    if form in _SERIES and count <= len(_SERIES[form]):
        return _SERIES[form][count - 1]
    if form in _COUNTING:
        return _chinese(count, "零一二三四五六七八九", "千百十")
    if form in ("chineseLegalSimplified", "ideographLegalTraditional"):
        return _chinese(count, "零壹贰叁肆伍陆柒捌玖", "仟佰拾")
    if form == "ideographDigital":
        return "".join("〇一二三四五六七八九"[int(digit)] for digit in str(count))
    if form.endswith(("Letter", "Roman")):
        text = _roman(count) if form.endswith("Roman") else chr(ord("A") + (count - 1) % 26) * ((count - 1) // 26 + 1)
        return text.lower() if form.startswith("lower") else text
    if form == "ordinal":
        return f"{count}{'th' if count // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(count % 10, 'th')}"
    return f"{count:02}" if form == "decimalZero" else str(count)


def _roman(count: int) -> str:
    text = ""
    for amount, letters in _ROMAN.items():
        times, count = divmod(count, amount)
        text += letters * times
    return text


def _chinese(count: int, digits: str, powers: str) -> str:
    text = "".join(
        digits[int(d)] + (power if d != "0" else "") for d, power in zip(f"{count:04}", [*powers, ""], strict=True)
    )
    text = text.strip("零").replace("零零", "零")
    return text[1:] if text.startswith("一十") else text
