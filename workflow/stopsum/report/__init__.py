"""Figures and HTML pages, made from a study's summaries alone."""
