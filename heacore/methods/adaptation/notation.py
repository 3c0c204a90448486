"""Write an expression for people to read. The saved tokens, not these texts, are what is evaluated."""

from collections.abc import Callable, Sequence

from heacore.chemistry.names import symbol
from heacore.model.expressions import Token, fold

# Forms take operands as written ({0}, {1}) or bracketed if they are sums ({2}, {3}).
_TEXT = {
    "add": "{0} + {1}",
    "sub": "{0} − {3}",
    "mul": "{2}·{3}",
    "div": "{2}/({1})",
    "max": "max({0}, {1})",
    "min": "min({0}, {1})",
    "inv": "1/({0})",
    "log": "ln|{0}|",
    "sqrt": "√|{0}|",
    "exp": "exp({0})",
}
_LATEX = _TEXT | {
    "sub": "{0} - {3}",
    "mul": r"{2} \cdot {3}",
    "div": r"\frac{{{0}}}{{{1}}}",
    "max": r"\max({0},\, {1})",
    "min": r"\min({0},\, {1})",
    "inv": r"\frac{{1}}{{{0}}}",
    "log": r"\ln\left|{0}\right|",
    "sqrt": r"\sqrt{{\left|{0}\right|}}",
    "exp": r"\exp({0})",
}


def _write(tokens: Sequence[Token], forms: dict[str, str], name: Callable[[str], str]) -> str:
    def leaf(token: Token) -> tuple[str, bool]:
        if isinstance(token, str):
            return name(token), False
        return f"({token:.3g})" if token < 0 else f"{token:.3g}", False

    def apply(operator: str, *operands: tuple[str, bool]) -> tuple[str, bool]:
        first = operands[0]
        second = operands[-1]
        bracketed = [f"({text})" if is_sum else text for text, is_sum in (first, second)]
        return forms[operator].format(first[0], second[0], *bracketed), operator in ("add", "sub")

    return fold(tokens, leaf, apply)[0]


def plain_symbol(name: str) -> str:
    return "_".join(filter(None, symbol(name)))


def latex_symbol(name: str) -> str:
    main, subscript = symbol(name)
    return f"{main}_{{\\mathrm{{{subscript}}}}}" if subscript else f"\\mathrm{{{main}}}"


def plain_text(tokens: Sequence[Token]) -> str:
    return _write(tokens, _TEXT, plain_symbol)


def latex(tokens: Sequence[Token]) -> str:
    return _write(tokens, _LATEX, latex_symbol)
