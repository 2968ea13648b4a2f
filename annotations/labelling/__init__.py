"""The campaign: queue, judgements, agreement, adjudication and gold."""
