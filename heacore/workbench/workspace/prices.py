"""The prices that the user has put in place of the listed ones."""

from heacore.chemistry.melt import Prices, checked_prices, list_prices
from heacore.files import locked, read_json, to_json, write_files, writing
from heacore.workbench.workspace.entries import home

FILE = "prices.json"


def saved_prices() -> dict[str, float]:
    return read_json(home() / FILE)["prices"] if (home() / FILE).exists() else {}


def save_prices(changed: Prices) -> None:
    """Keep these beside the earlier ones. One that equals the listed price is forgotten."""
    changed = checked_prices(changed)
    with writing(home()), locked(home()):
        own = {s: price for s, price in {**saved_prices(), **changed}.items() if price != list_prices()[s]}
        write_files(home(), {FILE: to_json({"prices": own})})
