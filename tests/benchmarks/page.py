"""Times the page for browsers in Chromium, on a made-up loop. Usage: page.py STREAMSCOPE"""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

FIRST_CHART = """() => new Promise(function check(done) {
    const shown = document.getElementById("in-view");
    shown && shown.textContent ? done(performance.now()) : setTimeout(check, 2, done);
})"""
ZOOM = """async () => {
    const times = [];
    for (let step = 0; step < 40; step++) {
        const start = performance.now();
        viewer.timeline.events.push({type: "wheel", x: 900, y: 200, dx: 0, dy: -100});
        await viewer.timeline.drawOnce();
        times.push(performance.now() - start);
        await new Promise(requestAnimationFrame);
    }
    return times;
}"""


def describe(what: str, times: list[float]) -> None:
    print(f"{what}: median {statistics.median(times):.0f} ms, "
          f"90th percentile {statistics.quantiles(times, n=10)[-1]:.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        trace, file = Path(scratch, "loop.sstrace"), Path(scratch, "loop.html")
        # Regular times would pack into nothing, unlike a recording's.
        noise = random.Random(1).randrange
        with trace.open("w") as lines:
            lines.write('{"type":"header","format":"sstrace","version":"1.1","origin":"predicted"}\n')
            for i in range(100_000):
                start, kind = 6000 * i + noise(900), ("upload", "kernel", "download")[i % 3]
                call = "cudaLaunchKernel" if kind == "kernel" else "cudaMemcpyAsync"
                lines.write(f'{{"type":"call","start":{start},"end":{start + 3000 + noise(1000)},'
                            f'"correlation":{i + 1},"name":"{call}"}}\n'
                            f'{{"type":"{kind}","start":{start + 4500 + noise(1000)},'
                            f'"end":{start + 9000 + noise(2000)},'
                            f'"correlation":{i + 1},"stream":{i // 3 % 8}}}\n')
            lines.write('{"type":"end"}\n')
        subprocess.run([sys.argv[1], "export", trace, "-o", file], check=True)
        print(f"100,000 operations and as many calls: {file.stat().st_size / 1e6:.1f} MB")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        starts, frames = [], []
        for _ in range(10):
            page = browser.new_page(viewport={"width": 1920, "height": 1080})
            page.goto(file.as_uri())
            starts.append(page.evaluate(FIRST_CHART))
            page.wait_for_function("() => document.querySelector('#findings table')")
            frames += page.evaluate(ZOOM)
            page.close()
        describe("First chart (target 1,000)", starts)
        describe("A frame of zooming", frames)


if __name__ == "__main__":
    main()
