"""Instruments' own files, each of which holds one spectrum or a few."""
