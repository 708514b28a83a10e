"""The formula language: text to terms, with no code evaluated."""
