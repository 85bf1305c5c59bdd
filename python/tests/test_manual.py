"""The examples in the docstrings, and the code in the manual."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import numpy as np
import pytest

import halox

ROOT = Path(__file__).parents[2]


def test_the_docstrings_examples():
    modules = [
        halox,
        *(importlib.import_module(f"halox.{one.name}") for one in pkgutil.iter_modules(halox.__path__)),
    ]
    results = [doctest.testmod(module, extraglobs={**vars(halox), "np": np}) for module in modules]
    assert sum(result.attempted for result in results) > 50 and not any(result.failed for result in results)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual_s_code(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    exec("".join(blocks), {})
