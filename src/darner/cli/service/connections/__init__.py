"""Connects other tools."""
