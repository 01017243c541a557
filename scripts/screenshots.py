"""Takes the README's screenshots, of the demo's run.

.venv/bin/python -m scripts.screenshots
"""

import json
import signal
import subprocess
import sys
from pathlib import Path

from tests.kit.browser import running_chromium

IMAGES = Path(__file__).parent.parent / "docs" / "images"
DEMO = [Path(sys.executable).with_name("darner"), "demo", "--serve", "--replay", "--json"]
# Wide enough for the two outputs, and scaled so that each file stays under 200 KB.
WIDTH, SCALE = 1600, 0.85


def take(link):
    with running_chromium() as browser:
        page = browser.new_page(device_scale_factor=SCALE, timezone_id="UTC")
        page.goto(link)
        page.get_by_text("The fix is proven").wait_for(timeout=300_000)
        page.set_viewport_size({"width": WIDTH, "height": 900})
        proof = page.locator("#proof").bounding_box()
        page.set_viewport_size({"width": WIDTH, "height": round(proof["y"] + proof["height"]) + 14})
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=IMAGES / f"run-{scheme}.png")


if __name__ == "__main__":
    with subprocess.Popen(DEMO, stdout=subprocess.PIPE) as demo:
        try:
            take(json.loads(demo.stdout.readline())["link"])
        finally:
            demo.send_signal(signal.SIGINT)
