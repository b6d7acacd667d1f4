"""A result document in, sentences and charts out. It knows nothing of polls, so any page can show a result."""

from tallying.report.figure import Figure
from tallying.report.question import QuestionReport
from tallying.report.report import Report

__all__ = ["Figure", "QuestionReport", "Report"]
