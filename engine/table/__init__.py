"""Columns and cells: their units, formulas and names, and matching one table to another."""
