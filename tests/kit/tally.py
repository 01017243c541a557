"""A tiny TypeScript project, a commit that breaks its build, and patches for that."""

import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from tests.conftest import CACHE
from tests.kit.installs import npm_packages

_OPTIONS = {"strict": True, "lib": ["es5"], "types": [], "skipLibCheck": True, "outDir": "dist"}
TSCONFIG = json.dumps({"compilerOptions": _OPTIONS, "include": ["src"]}, indent=2)
PACKAGE = json.dumps(
    {"name": "tally", "scripts": {"build": "tsc"}, "devDependencies": {"typescript": "5.6.3"}},
    indent=2,
)
TOTAL = """\
import { Item } from "./item";

export function total(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.price, 0);
}
"""
GOOD = {
    "package.json": PACKAGE,
    "tsconfig.json": TSCONFIG,
    "src/item.ts": "export interface Item {\n  price: number;\n}\n",
    "src/total.ts": TOTAL,
}
RENAME = {"src/item.ts": GOOD["src/item.ts"].replace("price", "cents")}
BROKEN = GOOD | RENAME
FIXED = {"src/total.ts": TOTAL.replace("item.price", "item.cents")}
ERROR = "TS2339: Property 'price' does not exist on type 'Item'."

FIX_EDIT = {"path": "src/total.ts", "old": "item.price", "new": "item.cents"}
HIDING_EDIT = {"path": "src/total.ts", "old": "item.price", "new": "(item as any).price"}
UNDOING_EDIT = {"path": "src/total.ts", "old": "(item as any).price", "new": "item.cents"}
DIAGNOSIS = {
    "title": "Add up an item's cents",
    "summary": "The build stops at a field that was renamed.",
    "root_cause": "total still reads price, which is now cents.",
    "evidence": [{"path": "src/item.ts", "quote": "cents: number;"}],
    "confidence": "high",
    "category": "bug",
}


def submit(*edits, **fields):
    return {"name": "submit", "arguments": {**DIAGNOSIS, "edits": list(edits), **fields}}


@cache
def failed_log():
    """What the real compiler prints of the broken commit, as a pipeline would keep it."""
    compiler = npm_packages(CACHE, "typescript@5.6.3") / ".bin" / "tsc"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "src").mkdir()
        for path, text in BROKEN.items():
            Path(folder, path).write_text(text)
        printed = subprocess.run([compiler], cwd=folder, capture_output=True, text=True).stdout
    return f"Cloning the repository\n\n> tsc\n\n{printed}Error: the deploy exited with 2\n"
