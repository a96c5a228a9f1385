"""Files and pastes to records."""
