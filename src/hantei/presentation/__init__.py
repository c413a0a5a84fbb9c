"""Results as people and programs read them: text, Markdown, JSON, figures and pages."""
