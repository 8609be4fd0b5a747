"""What the shop sells. Every name and brand is made up."""

from __future__ import annotations

import random
from dataclasses import dataclass
from datetime import date, timedelta

# Whole prices differ from each other and from the filters' limits, so a seed's cents never change an order or a match.
_RANGE = {
    "Headphones": (
        ("Aurora Headphones", "Wireless, noise cancelling", 129),
        ("Breeze Headphones", "Wireless, on-ear", 39),
        ("Canyon Headphones", "Wired, studio monitor", 89),
        ("Drift Headphones", "Wired, foldable", 19),
        ("Ember Headphones", "Wireless, 60 hour battery", 74),
        ("Fjord Headphones", "Wired, open back", 159),
        ("Glide Headphones", "Wireless, for running", 34),
        ("Harbor Headphones", "Wired, with microphone", 27),
        ("Indigo Headphones", "Wireless, over-ear", 59),
        ("Juniper Headphones", "Wireless, for travel", 199),
        ("Kestrel Headphones", "Wired, for gaming", 64),
        ("Lumen Headphones", "Wireless, for children", 45),
        ("Meadow Headphones", "Wired, closed back", 109),
        ("Nimbus Headphones", "Wireless, spatial audio", 249),
    ),
    "Speakers": (
        ("Pebble Speaker", "Wireless, pocket size", 24),
        ("Quartz Speaker", "Wireless, waterproof", 54),
        ("Ridge Speaker", "Wired, bookshelf pair", 179),
        ("Summit Soundbar", "Wired, with subwoofer", 229),
        ("Tide Speaker", "Wireless, multi-room", 119),
        ("Umber Speaker", "Wired, for the desk", 42),
    ),
    "Watches": (
        ("Vista Watch", "GPS, heart rate", 189),
        ("Willow Watch", "Slim, seven day battery", 95),
        ("Yarrow Band", "Step and sleep tracker", 31),
        ("Zephyr Watch", "Titanium, for diving", 299),
    ),
    "Accessories": (
        ("Audio Cable", "Braided, 2 m", 8),
        ("Carry Case", "Hard shell", 14),
        ("Desk Stand", "Aluminium", 22),
        ("Ear Cushions", "Memory foam, pair", 12),
        ("Power Bank", "10,000 mAh", 29),
        ("Travel Adapter", "Works in 150 countries", 17),
        ("USB-C Charger", "45 W, two ports", 25),
        ("Wall Mount", "Steel, pair", 16),
    ),
}
CATEGORIES = tuple(_RANGE)


@dataclass(frozen=True, slots=True)
class Product:
    name: str
    subtitle: str
    category: str
    cents: int
    rating: float
    reviews: int
    stock: int
    arrives: date

    @property
    def price(self) -> float:
        return self.cents / 100

    @property
    def wireless(self) -> bool:
        return self.subtitle.startswith("Wireless")

    def matches(self, query: str) -> bool:
        words = f"{self.name} {self.subtitle} {self.category}".casefold()
        return all(word in words for word in query.casefold().split())


def catalogue(seed: int, today: date) -> list[Product]:
    """The products in their featured order, which takes from each category in turn."""
    chance = random.Random(seed)
    ranked = [
        (
            rank,
            Product(
                name,
                subtitle,
                category,
                cents=dollars * 100 + (chance.randrange(100) if seed else 99),
                rating=chance.randint(38, 49) / 10,
                reviews=chance.randint(12, 980),
                stock=chance.randint(11, 60),
                arrives=today + timedelta(chance.randint(2, 9)),
            ),
        )
        for category, products in _RANGE.items()
        for rank, (name, subtitle, dollars) in enumerate(products)
    ]
    return [product for _, product in sorted(ranked, key=lambda entry: entry[0])]


def money(cents: int) -> str:
    return f"${cents / 100:,.2f}"


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
