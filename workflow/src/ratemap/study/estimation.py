"""The kernel's parameters in one trial."""

from ratemap.core.likelihood import fit_shadowing
from ratemap.core.problem import Shadowing
from ratemap.study.trial import Report
from ratemap.study.view import View


def shadowing_of(view: View, report: Report, known: list[float] | None = None) -> Shadowing:
    """The known σ and correlation distance, or else their estimates from the report."""
    if known:
        return Shadowing(known[0], known[1])
    return fit_shadowing(
        view.observations(report), view.trend(report), view.kernel, view.noise_std_db
    )
