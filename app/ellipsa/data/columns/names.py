"""What a column's name says."""

import re

LABEL_NAMES = {"class", "classes", "label", "labels", "target", "klasse", "classe", "clase"}
AMOUNT_WORDS = {
    *("price", "charges", "cost", "costs", "sales", "revenue", "profit", "salary", "wage", "income", "fare"),
    *("value", "yield", "demand", "score", "amount"),
}
RESULT_PREFIX = "ellipsa_"
"""Starts the name of each column that an export adds."""


def name_words(name: str) -> list[str]:
    """`customerID` and `customer_id` both give ["customer", "id"]."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
