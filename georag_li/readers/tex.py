"""LaTeX for the signs and shapes of formulas."""

import re
import unicodedata

_NAMES = (
    "α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ϑ vartheta ι iota κ kappa λ lambda μ mu µ mu "
    "ν nu ξ xi π pi ϖ varpi ρ rho ϱ varrho σ sigma ς varsigma τ tau υ upsilon φ varphi ϕ phi χ chi ψ psi ω omega Γ Gamma "
    "Δ Delta ∆ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi Ω Omega Ω Omega × times ÷ div ± pm ∓ mp "
    "· cdot ⋅ cdot ∙ cdot • bullet ∘ circ ⋆ star ⊗ otimes ⊕ oplus ⊙ odot ≤ leq ≥ geq ⩽ leq ⩾ geq ≠ neq ≈ approx ≡ equiv "
    "∼ sim ~ sim ≃ simeq ≅ cong ∝ propto ≪ ll ≫ gg ≺ prec ≻ succ ∞ infty ∂ partial ∇ nabla ∑ sum ∏ prod ∐ coprod ∫ int "
    "∬ iint ∭ iiint ∮ oint ∯ oiint ∰ oiiint ⋃ bigcup ⋂ bigcap ⋁ bigvee ⋀ bigwedge ⨁ bigoplus ⨂ bigotimes ∪ cup ∩ cap ∈ in "
    "∉ notin ∋ ni ⊂ subset ⊃ supset ⊆ subseteq ⊇ supseteq ∅ emptyset ∀ forall ∃ exists ¬ neg ∧ wedge ∨ vee → rightarrow "
    "← leftarrow ↔ leftrightarrow ⇒ Rightarrow ⇐ Leftarrow ⇔ Leftrightarrow ↑ uparrow ↓ downarrow ↦ mapsto ⇌ rightleftharpoons "
    "⟶ longrightarrow ⟹ Longrightarrow … ldots ⋯ cdots ⋮ vdots ⋱ ddots ∠ angle ⊥ perp ∥ parallel ∴ therefore ∵ because "
    "ℏ hbar ℓ ell ℜ Re ℑ Im ℵ aleph ℘ wp √ surd ⟨ langle ⟩ rangle 〈 langle 〉 rangle \u2329 langle \u232a rangle ⌊ lfloor ⌋ rfloor "
    "⌈ lceil ⌉ rceil ‖ Vert ∣ mid ∖ setminus \\ backslash † dagger △ triangle"
).split()
_SIGNS = {sign: f"\\{name} " for sign, name in zip(_NAMES[::2], _NAMES[1::2], strict=True)}
_SIGNS |= {sign: f"\\{sign}" for sign in "{}%#$&_"}
_SIGNS |= {
    "−": "-",
    "–": "-",
    "∗": "*",
    "′": "'",
    "″": "''",
    "‴": "'''",
    "°": r"{}^{\circ}",
    "^": r"\wedge ",
    "⟦": "[",
    "⟧": "]",
}
_SIGNS |= dict.fromkeys("\u2061\u2062\u2063\u200b\ufeff", "") | dict.fromkeys(
    "\xa0\u2001\u2002\u2003\u2004\u2005\u2006\u2009\u200a\u205f", r"\ "
)
FUNCTIONS = frozenset(
    "sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan log lg ln exp lim max min sup inf det dim arg deg gcd ker".split()
)
ACCENTS = {
    "\u0302": "hat", "^": "hat", "\u0303": "tilde", "~": "tilde", "\u0304": "bar", "\u0305": "bar", "¯": "bar", "‾": "bar",
    "\u0307": "dot", "˙": "dot", "\u0308": "ddot", "\u20db": "dddot", "\u20d7": "vec", "→": "vec", "\u20d1": "vec",
    "\u20d6": "overleftarrow", "\u20e1": "overleftrightarrow", "\u030c": "check", "\u0306": "breve", "\u0301": "acute", "\u0300": "grave",
}  # fmt: skip
_HAN_RUN = re.compile("[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]+")
_ALPHABETS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal", "FRAKTUR": "mathfrak", "BOLD": "mathbf"}


def signs(text: str) -> str:
    return _HAN_RUN.sub(r"\\text{\g<0>}", "".join(_SIGNS[c] if c in _SIGNS else _letter(c) for c in text))


def _letter(character: str) -> str:
    """Unicode's styled letters, such as ℝ and 𝐯, as plain ones in a style."""
    if not unicodedata.decomposition(character).startswith("<font>"):
        return character
    plain, name = unicodedata.normalize("NFKC", character), unicodedata.name(character)
    plain = _SIGNS.get(plain, plain)
    return next((f"\\{command}{{{plain}}}" for word, command in _ALPHABETS.items() if word in name), plain)


def words(text: str) -> str:
    return "\\text{" + re.sub(r"[{}%#$&_]", r"\\\g<0>", text) + "}"


def function(name: str) -> str:
    return f"\\{name} " if name in FUNCTIONS else f"\\operatorname{{{name}}}"


def scripts(base: str, lower: str, upper: str) -> str:
    base = _trim(base)
    if not base or (base.endswith("}") and re.search(r"[_^]\{", base)):
        base = f"{{{base}}}"
    return base + limits(lower, upper)


def limits(lower: str, upper: str) -> str:
    return "".join(f"{sign}{{{text}}}" for sign, text in (("_", _trim(lower)), ("^", _trim(upper))) if text)


def fenced(opening: str, content: str, closing: str) -> str:
    return f"\\left{signs(opening) or '.'}{content}\\right{signs(closing) or '.'}"


def environment(name: str, rows: list[list[str]]) -> str:
    return f"\\begin{{{name}}}" + r" \\ ".join(" & ".join(row) for row in rows) + f"\\end{{{name}}}"


def tidy(latex: str) -> str:
    """Without the spaces after commands that nothing needs."""
    return _trim(re.sub(r"(\\[A-Za-z]+) +(?![A-Za-z\\ ])", r"\1", latex))


def _trim(latex: str) -> str:
    """Without spaces at either end, LaTeX's own included."""
    return re.sub(r"^(?:\\ |\s)+|(?:\\ |\s)+$", "", latex)
