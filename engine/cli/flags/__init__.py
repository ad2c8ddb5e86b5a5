"""The commands' arguments. Nothing here imports anything heavy, so --help stays quick."""

import argparse


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number of zero or more")
    return int(text)


def row_numbers(text: str) -> list[int]:
    return [count(part.strip()) for part in text.split(",")]
