"""The two sides of a formula that is one aggregate divided by another, or an average."""

from sqlglot import exp


def sides_of(formula: exp.Expr) -> tuple[exp.Expr, exp.Expr] | None:
    """The numerator, give or take a constant factor, and the denominator."""
    formula = _bare(formula)
    if isinstance(formula, exp.Avg) and not formula.find(exp.Distinct):
        return exp.Sum(this=formula.this.copy()), exp.Count(this=formula.this.copy())
    if isinstance(formula, exp.Div | exp.SafeDivide) and formula.this.find(exp.AggFunc):
        return _bare(formula.this), _bare(formula.expression)
    return None


def _bare(node: exp.Expr) -> exp.Expr:
    """Without what only casts it, scales it, or guards against a division by zero."""
    operands = [child for child in node.iter_expressions() if child.find(exp.AggFunc)]
    is_scaled = isinstance(node, exp.Mul) or (isinstance(node, exp.Div) and operands == [node.this])
    is_wrapped = isinstance(node, exp.Paren | exp.Cast | exp.Nullif | exp.Coalesce)
    return _bare(operands[0]) if len(operands) == 1 and (is_scaled or is_wrapped) else node
