"""Text for LaTeX that compiles whatever it holds, with any engine and no package."""

import unicodedata

# pdfLaTeX has no glyph for most of Unicode and stops at one, so there the code point is printed.
UNICODE_MACRO = (
    r"\providecommand{\unichar}[2]{\ifdefined\Uchar#2\else{\scriptsize[U+#1]}\allowbreak\fi}"
)

_LONGEST_LINE = 1000
_SYMBOL_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma "
    "sigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi "
    "Omega pm times dagger ddagger leq geq infty cdot approx rightarrow mathsection"
)
_SYMBOLS = "αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ±×†‡≤≥∞·≈→§"
_SPELLINGS = {
    **{sign: f"$\\{name}$" for sign, name in zip(_SYMBOLS, _SYMBOL_NAMES.split(), strict=True)},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    **{sign: f"\\{sign}" for sign in "#%&_"},
    # Typewriter fonts alone have every ASCII sign in its own place.
    **{sign: f"\\texttt{{\\char{ord(sign)}}}" for sign in '\\{}$^~"<>|'},
    # Braces keep these from joining into ligatures, or being read as an option of \\.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    **{sign: f"{sign}{{}}" for sign in "-`'"},
    **dict(zip("–—‘’“”−", ("--{}", "---{}", "`{}", "'{}", "``", "''", "$-$"), strict=True)),
    **{
        sign: f"\\{name}{{}}"
        for sign, name in zip("ßøØæÆ", ("ss", "o", "O", "ae", "AE"), strict=True)
    },
}
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvc", strict=True))


def as_latex(text: str) -> str:
    spelled = list(map(_spelled, unicodedata.normalize("NFC", text)))
    # TeX reads a line at a time into a fixed buffer; it skips a break after a comment sign.
    starts = range(0, len(spelled), _LONGEST_LINE)
    return "%\n{}".join("".join(spelled[start : start + _LONGEST_LINE]) for start in starts)


def _spelled(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if not character.isprintable():
        return " "
    if character.isascii():
        return character
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"\\unichar{{{ord(character):04X}}}{{{character}}}"
