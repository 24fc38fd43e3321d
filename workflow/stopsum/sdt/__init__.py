"""Hierarchical signal detection."""
