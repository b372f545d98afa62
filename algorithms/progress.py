"""How long work reports to the user and learns that it should stop."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from .errors import Cancelled
from .language import tr


class Feedback(Protocol):
    """The part of ``QgsProcessingFeedback`` that is used here."""

    def isCanceled(self) -> bool: ...
    def setProgress(self, percent: float, /) -> None: ...
    def pushInfo(self, text: str, /) -> None: ...
    def pushWarning(self, text: str, /) -> None: ...


@dataclass(frozen=True)
class Progress:
    """A stretch of the progress bar, and the log. Without feedback it only collects messages."""

    feedback: Feedback | None = None
    start: float = 0.0
    end: float = 1.0
    messages: dict[str, bool] = field(default_factory=dict)
    """Every line logged so far, and whether it is a warning. A line is logged once."""
    _reached: list[float] = field(default_factory=lambda: [-1.0])

    def part(self, start: float, end: float) -> Progress:
        """The stretch between two fractions of this one."""
        return Progress(self.feedback, self._at(start), self._at(end), self.messages, self._reached)

    @property
    def idle(self) -> Progress:
        """For short work, which logs and can be cancelled but leaves the bar alone."""
        return Progress(self.feedback, 0, 0, self.messages, self._reached)

    @property
    def cancelled(self) -> bool:
        return self.feedback is not None and self.feedback.isCanceled()

    def check(self) -> None:
        """Stop if the user has cancelled. Safe in any thread; call it several times a second."""
        if self.cancelled:
            raise Cancelled(tr("Cancelled. No output was written."))

    def set(self, fraction: float) -> None:
        """Move the bar, though never back, and stop if the user has cancelled."""
        percent = 100 * float(self._at(fraction))
        if self.feedback is not None and percent > self._reached[0]:
            self._reached[0] = percent
            self.feedback.setProgress(percent)
        self.check()

    def info(self, text: str) -> None:
        if self.feedback is not None and text not in self.messages:
            self.feedback.pushInfo(text)
        self.messages.setdefault(text, False)

    def warn(self, text: str) -> None:
        if self.feedback is not None and text not in self.messages:
            self.feedback.pushWarning(text)
        self.messages[text] = True

    def verdict(self, text: str, *, good: bool) -> None:
        """Log a finding, as a warning unless it is good."""
        (self.info if good else self.warn)(text)

    def _at(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)
