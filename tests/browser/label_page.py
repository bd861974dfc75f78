"""Labels the page of `psd suggest` in Chromium, from the keyboard, and trains a model on the CSV that it saves.

It then tries the page of `psd inspect`.

    python3 label_page.py PSD

It needs Selenium and Pillow, and `chromium` and `chromedriver` on the PATH.
"""

import csv
import json
import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from selenium.webdriver import Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

# Each must come back from the page, the CSV and the model as it was typed.
CLASSES = ['=wide, "flat"', "<b>höh</b>"]
SAMPLES = 60
PICKS = 8


def psd(*arguments: object) -> dict:
    done = subprocess.run([sys.argv[1], *map(str, arguments), "--json"], check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def wave(sample: int, step: int) -> float:
    return math.sin(sample + step * (0.3 + sample % 2)) + random.gauss(0, 0.1)


def images(folder: Path) -> Path:
    for sample in range(SAMPLES):
        image = Image.new("L", (24, 24))
        image.putdata([128 + 80 * wave(sample, at % 24 if sample % 2 else at // 24) for at in range(24 * 24)])
        image.save(folder / f"-{sample:02}.png")
    return folder


def series(folder: Path) -> Path:
    lines = [",".join(f"{wave(sample, step):.3f}" for step in range(40 + sample % 3)) for sample in range(SAMPLES)]
    (folder / "waves.ts").write_text("@classLabel false\n@data\n" + "\n".join(lines) + "\n")
    return folder / "waves.ts"


def table(folder: Path) -> Path:
    with (folder / "notes.csv").open("w", newline="") as file:
        rows = [[f"</script><i>{n}", random.gauss(9 * (n % 2), 1), random.gauss(n % 2, 0.1)] for n in range(SAMPLES)]
        csv.writer(file).writerows([["text", "a", "b"], *rows])
    return folder / "notes.csv"


def browser(downloads: Path) -> Chrome:
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "no-first-run", "disable-background-networking", "disable-component-update"):
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to run as root otherwise
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return Chrome(options=options, service=Service(shutil.which("chromedriver")))


def label(page: Path, shown: str, downloads: Path) -> Path:
    with browser(downloads) as chrome:
        chrome.get(page.as_uri())
        for pick in range(PICKS):
            if pick == PICKS // 2:
                chrome.refresh()
            assert chrome.find_element(By.ID, "place").text == f"Sample {pick + 1} of {PICKS}; {pick} labelled."
            assert chrome.find_element(By.CSS_SELECTOR, shown).rect["width"] > 0
            assert not chrome.find_elements(By.CSS_SELECTOR, "b, i"), "Text was taken for markup."
            name = chrome.find_element(By.TAG_NAME, "dd").text
            sample = int(name[1:3]) if name.endswith(".png") else int(name) - 1
            chrome.switch_to.active_element.send_keys(CLASSES[sample % 2], Keys.ENTER)
        chrome.switch_to.active_element.send_keys(Keys.ENTER)
        WebDriverWait(chrome, 20).until(lambda _: (downloads / "picks.csv").exists())
    return downloads / "picks.csv"


def check(make, shown: str, *flags: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "data").mkdir()
        data, page, model = make(folder / "data"), folder / "page.html", folder / "model.zip"
        psd("suggest", data, "--count", PICKS, "--out", folder / "picks.csv", "--page", page, "--epochs", 1, *flags)
        picks = label(page, shown, folder / "downloads")
        assert psd("train", data, "--labels", picks, "--out", model, "--epochs", 1, *flags)["labelsSpread"]
        assert psd("inspect", model)["classes"] == ", ".join(sorted(CLASSES))
        psd("predict", model, data, "--out", folder / "classes.csv")
        with (folder / "classes.csv").open(encoding="utf-8") as file:
            found = [row["class"].removeprefix("'") for row in csv.DictReader(file)]
        assert found == [CLASSES[sample % 2] for sample in range(SAMPLES)], found
        print(f"{make.__name__}: labelled in the browser, and all {SAMPLES} classified rightly")


def check_units() -> None:
    """The page of `psd inspect` opens on the most coherent unit, and leads from a sample to its units."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data, model = table(folder), folder / "model.zip"
        psd("train", data, "--id-columns", "text", "--units", 4, "--active", 2, "--epochs", 5, "--out", model)
        psd("inspect", model, "--data", data, "--out", folder)
        with browser(folder) as chrome:
            chrome.get((folder / "units.html").as_uri())
            headings = [heading.text for heading in chrome.find_elements(By.TAG_NAME, "h2")]
            coherences = [float(heading.split("coherence ")[1]) for heading in headings if "coherence" in heading]
            assert len(coherences) > 1 and coherences == sorted(coherences, reverse=True), headings
            assert "Drawn at random" in chrome.find_element(By.TAG_NAME, "section").text
            assert not chrome.find_elements(By.TAG_NAME, "i"), "Text was taken for markup."
            chrome.find_element(By.TAG_NAME, "summary").click()
            link = chrome.find_element(By.CSS_SELECTOR, "details button")
            number = link.text.split()[0].removeprefix("#")
            link.click()
            (heading,) = chrome.find_elements(By.TAG_NAME, "h2")
            assert heading.text.startswith(f"Unit {number}")
        print("units: ordered, and linked from their samples")


if __name__ == "__main__":
    random.seed(1)
    check(images, "img")
    check(series, "polyline")
    check(table, "dd:nth-of-type(2)", "--id-columns", "text")
    check_units()
