"""A project's analyses of opinions: asking for one, keeping and correcting them, and their downloads."""

from annotations.surveys.requests import start_on_documents
from annotations.surveys.stored import forget_survey_of, last_survey

__all__ = ["forget_survey_of", "last_survey", "start_on_documents"]
