"""An invented bakery, whose documents have prose, a guess, a screenshot and a manual check."""

from io import BytesIO

from PIL import Image, ImageDraw

from tests import acme

ARCHITECTURE = """# Design: the bakery's orders

Staff write each order into a tablet, and the baker sees one list at closing time.

### N1: Take an order
- Serves: G1

Guess: Orders close at six in the evening.

### N2: Count the orders
- Serves: G1

## Left out

Paying online is not part of this. Hosting costs 12 euros a month.
"""

PLAN = """# Plan

The price is 4,000 euros, and excludes training.

### V1: The real orders fit
- Kind: real-data
- Tests: A2
- Run: `grep -q good spike && cp list.png "$FDE_ARTIFACTS"`

### V2: The baker can read the list
- Kind: deployment
- Tests: N1
- Manual: Open the list on the shop's tablet, and read tomorrow's orders aloud.

""" + acme.PLAN[acme.PLAN.index("### M1") :]


def picture(words="Tomorrow: 14 rye, 30 rolls"):
    image, saved = Image.new("RGB", (600, 240), "ivory"), BytesIO()
    ImageDraw.Draw(image).text((30, 100), words, fill="black", font_size=36)
    image.save(saved, "PNG")
    return saved.getvalue()


def prototyped(machine):
    """From an approved plan to the manual check."""
    machine.commit(**{"spike": "good", "list.png": picture()})
    machine("verify", "acme")
