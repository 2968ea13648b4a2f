"""A project's analyses of opinions: asking for one, keeping and correcting them, and their downloads."""

from annotations.surveys.downloads import table_path
from annotations.surveys.requests import Choices, start_on_documents, start_on_upload
from annotations.surveys.stored import KIND, forget_survey_of, last_survey, store_survey

__all__ = [
    "KIND",
    "Choices",
    "forget_survey_of",
    "last_survey",
    "start_on_documents",
    "start_on_upload",
    "store_survey",
    "table_path",
]
