"""Drafts a registry from a built dbt project, and keeps it up to date. It never runs or imports dbt."""
