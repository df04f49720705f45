"""Larkspur Cycles, a fictional bicycle maker: its agents and what they share."""

from typing import Any

from apps.teams.services import Draft

WORKSPACE = "Larkspur Cycles (fictional demo)"

# Slug, name and schema template.
AGENTS = (
    ("support", "Rider support", "support-desk"),
    ("sales", "Fleet sales", "sales"),
    ("workshop", "Workshop assistant", ""),
)
SUBSCRIBER = ("harbour-rentals", "Harbour Rentals (fictional)")
CATALOG = ("Swift 3", "Hauler Cargo", "Gravel One", "Larkspur app", "Care Plus", "Range extender")
PROJECT_CONTEXT = (
    "Larkspur Cycles is a fictional company. Its people, products and prices are made up.",
    "Prices are in euros and include tax.",
)

WARRANTY = b"""# Larkspur warranty (fictional)

## Frames

Frames are covered for ten years against faults in material or welding, for the first owner.

## Batteries

A battery is covered for two years or 600 charges, whichever comes first. We replace it when it \
holds less than 70% of its stated capacity.

## Returns

A bike can be returned within 30 days if it has done less than 100 km. Refunds take five days.

## Care

Store the battery half charged, between 10 and 20 degrees. Have the brakes checked every 1,500 km.
"""
PRICES = b"""Model (fictional),Price,Range in km,Weight in kg
Swift 3,2490,90,19
Hauler Cargo,4290,70,38
Gravel One,3190,110,16
"""
# Agent, file name and bytes. The last is cut short, so that parsing it fails.
DOCUMENTS = (
    ("support", "Warranty and returns.md", WARRANTY),
    ("support", "Price list.csv", PRICES),
    ("support", "Swift 3 manual.pdf", b"%PDF-1.7\n1 0 obj\n<< /Type /Catalog"),
)

TEAMS: tuple[dict[str, Any], ...] = (
    {
        "slug": "front-desk",
        "name": "Front desk",
        "blueprint": "orchestrator-specialists",
        "members": [{"agent": "support"}, {"agent": "sales"}, {"agent": "workshop"}],
    },
    {
        "slug": "repairs",
        "name": "Repair runs",
        "kind": "fleet",
        "members": [{"agent": "workshop"}, {"agent": "support", "can_write": False}],
    },
)
# Days ago, the writing agent, the team and the entry.
# fmt: off
ENTRIES = (
    (27, "support", "front-desk",
     Draft("routing", "Orders of five bikes or more go to sales. Repairs go to the workshop.")),
    (27, "support", "front-desk",
     Draft("escalation", "Bring in a person for any injury, or a battery that is hot or swollen.")),
    (24, "workshop", "repairs",
     Draft("torque/stem", "Stem bolts take 5 Nm on every model.", "core")),
    (18, "workshop", "repairs",
     Draft("battery/triage", "Read the charge count first: under 600 is a warranty case.", "core")),
    (9, "workshop", "repairs",
     Draft("run/2214", "A creak was a dry seat post, not the motor.", "conversation")),
    (4, "support", "front-desk",
     Draft("known-issues", "App 4.2 drops Bluetooth under battery saving. Exempt the app.")),
    (2, "workshop", "repairs",
     Draft("supplier/brake-pads", "Pads come in boxes of 20 and take a week.", "purchasing")),
    (0, "workshop", "repairs",
     Draft("queue/today", "Six bikes are in. Two Haulers are waiting for brake pads.", "daily")),
)
# fmt: on
