"""The jobs that are running, and the last few results."""

import threading

from hantei.jobs.definitions import AnalysisJob
from hantei.jobs.outcome import Outcome, outcome_of
from hantei.progress import listening

# A result holds its scores, which may be gigabytes.
_MOST_KEPT = 2


class Work:
    def __init__(self) -> None:
        #: The share of the files that is read, by what was asked.
        self.progress: dict[str, float] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._lock = threading.Lock()

    def outcome(self, job: AnalysisJob, asked: str) -> Outcome:
        """Downloads and Back take it without the work."""
        key = repr((type(job), vars(job)))
        with self._lock:
            found = self._outcomes.pop(key, None)
        try:
            with listening(lambda _, share: self.progress.update({asked: share})):
                found = found or outcome_of(job, "app")
        finally:
            self.progress.pop(asked, None)
        with self._lock:
            self._outcomes = dict([*self._outcomes.items(), (key, found)][-_MOST_KEPT:])
        return found
