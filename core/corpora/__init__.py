"""Operations on whole corpora."""
