"""The alloy editor under quick hands, in Chromium."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

import heacore
from scripts.browser import choose, click, fill, settle, visit


def amounts(page):
    settle(page)
    boxes = page.locator(".sliders input[type=number]").all()
    return {box.get_attribute("aria-label").split()[-1]: float(box.input_value()) for box in boxes}


def agrees_with_its_address(page):
    (formula,) = parse_qs(urlsplit(page.url).query)["alloy"]
    expect(page.locator(".card b", has_text="HV")).to_have_text(
        f"{heacore.predict(formula).hardness[0]:.0f} HV"
    )
    shown = {symbol: x for symbol, x in amounts(page).items() if x}
    return shown == pytest.approx((100 * heacore.fractions(formula).iloc[0]).to_dict(), abs=0.01)


@pytest.mark.parametrize("pause", [20, 150])
def test_quick_presses_all_count_and_leave_a_lock_shut(page, url, pause):
    visit(page, url + "?alloy=Al10Co22Cr22Fe23Ni23")
    page.get_by_role("button", name="Lock Ni").click()
    page.get_by_label("Amount of Al").focus()
    for _ in range(15):
        page.keyboard.press("ArrowUp")
        page.wait_for_timeout(pause)
    shown = amounts(page)
    assert (shown["Al"], shown["Ni"], sum(shown.values())) == pytest.approx((25, 23, 100), abs=0.02)
    assert agrees_with_its_address(page)
    page.reload()
    expect(page.get_by_role("button", name="Unlock Ni")).to_be_visible()
    assert amounts(page) == shown


def test_a_held_key_climbs_and_back_still_leaves(page, url):
    visit(page, url + "runs")
    click(page, "What if", "link")
    page.get_by_role("slider", name="Al").focus()
    for _ in range(150):
        page.keyboard.down("ArrowRight")
        page.wait_for_timeout(15)
    page.keyboard.up("ArrowRight")
    assert amounts(page)["Al"] == pytest.approx(26.1)
    assert agrees_with_its_address(page)
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Runs")


def test_the_others_follow_a_drag_before_its_release(page, url):
    visit(page, url + "?alloy=Co50Ni50")
    box = page.get_by_role("slider", name="Co").bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] / 2, middle)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], middle, steps=10)
    expect(page.get_by_label("Amount of Ni")).to_have_value("0")
    page.mouse.move(box["x"], middle, steps=10)
    page.mouse.up()
    assert amounts(page) == {"Co": 0, "Ni": 100}


def test_a_lock_limits_the_others_and_says_so(page, url):
    visit(page, url + "?alloy=Al10Co22Cr45Ni23&locked=Ni")
    for asked in ("90", "95"):
        fill(page, "Amount of Al", asked)
        assert amounts(page) == {"Al": 77, "Co": 0, "Cr": 0, "Ni": 23}
        expect(page.get_by_text("Al stops at 77 at%, because Ni is locked.")).to_be_visible()
    fill(page, "Amount of Al", "10")
    assert amounts(page) == {"Al": 10, "Co": 22, "Cr": 45, "Ni": 23}


def test_a_double_click_removes_one_element_and_menus_act_each_time(page, url):
    visit(page, url + "?alloy=CoCrFeNi")
    page.get_by_role("button", name="Remove Cr").dblclick(delay=150)
    assert list(amounts(page)) == ["Co", "Fe", "Ni"]
    for symbol in ("Mo", "Ti"):
        choose(page, "Add an element", symbol)
    assert list(amounts(page)) == ["Co", "Fe", "Ni", "Mo", "Ti"]
    for _ in range(2):
        choose(page, "Pick an example", "MoNbTaW")
        assert amounts(page)["W"] == 25
        fill(page, "Amount of W", "40")
