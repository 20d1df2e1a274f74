"""Drafts a commented registry from what data files hold."""
