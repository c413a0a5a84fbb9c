"""The result of `hantei.compare`."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from hantei.analyses.comparison import ComparisonAnalysis, Verdict
from hantei.analyses.regressions import Regression
from hantei.results.evaluation import Evaluation
from hantei.results.result import GatedResult
from hantei.uncertainty.estimate import Difference


class Comparison(GatedResult[ComparisonAnalysis]):
    """Whether each candidate is really better than the baseline. `hantei.compare` returns one.

    Example:
        >>> import hantei
        >>> truth = [0, 0, 1, 1]
        >>> result = hantei.compare(truth, y_pred={"old": [0, 0, 0, 1], "new": truth})
        >>> result.differences["new"]["recall"].value, result.verdicts["new"].outcome
        (0.5, 'unclear')
    """

    @property
    def baseline(self) -> str:
        """The name of the first model."""
        return self._analysis.baseline

    @property
    def candidates(self) -> list[str]:
        """The names of the others."""
        return list(self._analysis.candidates)

    @property
    def metric(self) -> str:
        """The key of the metric that the verdicts follow."""
        return self._analysis.primary.key

    @cached_property
    def models(self) -> dict[str, Evaluation]:
        """Each model's own evaluation."""
        return {name: Evaluation(model) for name, model in self._analysis.models.items()}

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """Whether each candidate is better than the baseline beyond chance."""
        return dict(self._analysis.verdicts)

    @property
    def differences(self) -> dict[str, Mapping[str, Difference]]:
        """Each candidate's figures less the baseline's. Any metric can be named, listed or not."""
        return {name: _Differences(self._analysis, name) for name in self.candidates}

    @property
    def regressions(self) -> dict[str, list[Regression]]:
        """For each candidate, the classes and slices that got worse beyond chance."""
        return {name: list(found) for name, found in self._analysis.regressions.items()}

    @property
    def ranking(self) -> list[str]:
        """Every model by the verdict's metric, best first."""
        return self._analysis.ranking

    def __repr__(self) -> str:
        return f"<Comparison: {', '.join(self.candidates)} against {self.baseline}>"


class _Differences(Mapping[str, Difference]):
    def __init__(self, comparison: ComparisonAnalysis, candidate: str) -> None:
        self._comparison = comparison
        self._candidate = candidate

    def __getitem__(self, name: str) -> Difference:
        return self._comparison.difference(self._candidate, self._comparison.metric(name))

    def __contains__(self, name: object) -> bool:
        return self._comparison.has(str(name))

    def __iter__(self) -> Iterator[str]:
        listed = self._comparison.listed
        self._comparison.differences(listed)  # Together, they share their draws.
        return (metric.key for metric in listed)

    def __len__(self) -> int:
        return len(self._comparison.listed)

    def __repr__(self) -> str:
        return repr(dict(self))
