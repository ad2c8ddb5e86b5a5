"""Kernels and the user's own formulas, as a spreadsheet writes them."""

import ast
from collections.abc import Mapping

from engine.numerics.closed_form import ExpandedMember
from engine.numerics.kernels import KERNELS
from engine.numerics.options import Options
from engine.numerics.terms.blend import SOFTENING, Blend
from engine.storage.calculator.sheets import number
from engine.table.formula import Formula

# Over an array: {s} is r², and {p} the shape. Matérn ν needs Bessel functions of any order.
RADIALS = {
    "gaussian": "EXP(-{s})",
    "exponential": "EXP(-{r})",
    "matern32": "(1+SQRT(3)*{r})*EXP(-SQRT(3)*{r})",
    "matern52": "(1+SQRT(5)*{r}+5*{s}/3)*EXP(-SQRT(5)*{r})",
    "rational_quadratic": "(1+{s}/2/{p})^(-{p})",
    "cauchy": "1/(1+{s})",
    "generalized_cauchy": "(1+{r}^{p})^(-2/{p})",
    "inverse_multiquadric": "1/SQRT(1+{s})",
    "powered_exponential": "EXP(-({r}^{p}))",
    "wendland0": "({s}<1)*(1-{r})^2",
    "wendland2": "({s}<1)*(1-{r})^4*(4*{r}+1)",
    "wendland4": "({s}<1)*(1-{r})^6*(35*{s}+18*{r}+3)/3",
    "spherical": "({s}<1)*(1-1.5*{r}+0.5*{r}^3)",
    "wave": "SIN({r}+1E-20)/({r}+1E-20)",
}
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}


def radial(member: ExpandedMember, options: Options, squared: str) -> str:
    """`squared` is an array of squared distances, which rounding may have taken below zero."""
    if isinstance(blend := member.radial, Blend):
        gaussian, matern, rough = map(number, blend.shares)
        root = f"SQRT(3*ABS({squared})+{number(SOFTENING)})"
        return f"({matern}*(1+{root})+{rough})*EXP(-{root})+{gaussian}*EXP(-{squared})"
    s, usual = f"({squared}*({squared}>0))", KERNELS[options.kernel].shape
    shape = number(options.kernel_shape or (usual.default if usual else 0))
    return RADIALS[options.kernel].format(s=s, r=f"SQRT({s})", p=shape)


def computed(formula: Formula, cells: Mapping[int, str]) -> str:
    """`cells` are by column id. As in the table, it is blank if a source is, or if it fails."""
    text = formula.text({column: f"_{column}" for column in formula.columns})
    tree = ast.parse(text.removeprefix("=").strip().replace("^", "**"), mode="eval").body
    sources = ",".join(["0", *(cells[column] for column in sorted(formula.columns))])
    return f'IF(COUNT({sources})>{len(formula.columns)},IFERROR({_spelled(tree, cells)},""),"")'


def _spelled(node: ast.expr, cells: Mapping[int, str]) -> str:
    """Bracketed throughout: spreadsheets read -a^2 and a^b^c otherwise than mathematics does."""
    match node:
        case ast.BinOp(left, sign, right):
            return f"({_spelled(left, cells)}{_SIGNS[type(sign)]}{_spelled(right, cells)})"
        case ast.UnaryOp(sign, operand):
            minus = "-" if isinstance(sign, ast.USub) else ""
            return f"({minus}{_spelled(operand, cells)})"
        case ast.Call(ast.Name(name), arguments):
            inside = ",".join(_spelled(argument, cells) for argument in arguments)
            return f"{'LN' if name == 'log' else name.upper()}({inside})"
        case ast.Name(name):
            return "PI()" if name == "pi" else cells[int(name.removeprefix("_"))]
    return number(ast.literal_eval(node))
