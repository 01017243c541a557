"""Patches over trees in memory."""

import random
import string

from darner.records.patch import Patch
from darner.records.tree import MemoryTree


def patch_and_tree(before, after):
    tree = MemoryTree(before)
    return Patch.over(tree, after), tree


def made_up_key_id():
    """In a cloud provider's format, and assembled here so that no file holds one."""
    return "AK" + "IA" + "".join(random.Random(7).choices(string.ascii_uppercase, k=16))
