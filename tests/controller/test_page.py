"""The HTML report in headless Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._base.json_form import to_json
from ansible_collections.fleetops.neutron_ovs.plugins.module_utils._results.why import (
    BROKEN,
    FINE,
    Explanation,
    PathStep,
    PlacedStep,
)
from ansible_collections.fleetops.neutron_ovs.plugins.plugin_utils._report import path_page
from lab import tools
from lab.fleets import audited, built, fleet, page_of, reported
from lab.picture import varied_fleet

MARKUP = '</script><img src=x onerror="document.title=1"><!--'


@pytest.fixture
def browser():
    errors, requests = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=tools.chromium()).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert not errors
    assert len(requests) == 1


@pytest.fixture
def show(browser, tmp_path):
    def opened(results, report=None):
        browser.goto(page_of(tmp_path, report or to_json(built(results))))
        return browser

    return opened


def test_a_thousand_hosts_are_searched_filtered_and_drawn_a_page_at_a_time(show):
    results = {**fleet(999), "away": {"stale_audit_result": {"unreachable": True, "msg": "no route"}}}
    lost_mac = results["compute0995"]["stale_audit_result"]["subjects"]["steered_macs"][0]
    page = show(results)
    rows = page.locator("#hosts details")

    assert page.inner_text("#count") == "1000 of 1000 hosts"
    assert "unreachable" in rows.first.inner_text()
    assert page.locator("*").count() < 2000
    assert rows.nth(1).locator("i.stale").bounding_box()["width"] > rows.last.locator("i.stale").bounding_box()["width"]
    page.click("#more-hosts")
    assert rows.count() == 200

    page.select_option("#status", "findings")
    assert page.inner_text("#count") == "200 of 1000 hosts"
    page.fill("#search", lost_mac.upper())
    assert rows.count() == 1
    assert "compute0996" in page.inner_text("#hurt")
    rows.first.click()
    assert "any more" in page.inner_text(".detail")
    assert page.inner_text(".detail code").startswith(
        "ansible-playbook fleetops.neutron_ovs.cleanup --limit compute0995 "
    )


def test_markup_from_a_host_stays_text(show):
    results = fleet(1)
    results["compute0000"]["stale_audit_result"]["findings"][0].update(port_name=MARKUP, reason=MARKUP)
    page = show({MARKUP: results["compute0000"]})

    page.click("#hosts summary")

    assert page.inner_text(".detail table").count(MARKUP) == 2
    assert MARKUP in page.inner_text("#hosts .cause")
    assert page.locator("img").count() == 0
    assert page.title() == "Neutron OVS fleet report"


def test_ten_thousand_hosts_have_a_trend_and_leak_rates_and_no_more_elements_than_a_thousand(show, tmp_path):
    results = fleet(10_000)
    leaking = {name: results[name] for name in list(results)[:50:5]}
    for night in (0, 1):
        reported(tmp_path, {name: audited("stein-healthy") for name in leaking}, 1_800_000_000 + night * 86400)

    page = show(results, reported(tmp_path, results, 1_800_000_000 + 2 * 86400))

    assert page.inner_text("#count") == "10000 of 10000 hosts"
    assert page.locator("*").count() < 2500
    assert page.locator("#nights figure").first.bounding_box()["width"] > 50
    assert "in 3 audits" in page.inner_text("#nights")
    page.fill("#search", "compute0045")
    assert page.locator("#hosts .leaks").count() == 1
    assert "a day" in page.inner_text("#hosts summary")


def test_the_page_says_which_host_is_clean_in_part_and_whose_watcher_is_stuck(show):
    results = {name: audited("stein-healthy") for name in ("whole", "partly")}
    watcher = {"alive_at": 1, "running": True, "halted": "", "stuck": "105 ports wait."}
    results["whole"]["stale_audit_result"].update(not_checked=[], watcher=watcher)
    results["partly"]["stale_audit_result"]["not_checked"] = ["Not checked: libvirt."]
    page = show(results)

    assert "clean in part" in page.inner_text("#hosts details:has-text('partly')")
    assert "105 ports wait." in page.inner_text("#hosts details:has-text('whole')")
    page.select_option("#status", "clean")
    assert page.inner_text("#count") == "1 of 2 hosts"


@pytest.mark.parametrize("width", [1280, 360])
def test_a_row_shows_its_hosts_main_cause_and_names_the_vms_that_it_hurts(show, tmp_path, width):
    page = show(varied_fleet(tmp_path))
    page.set_viewport_size({"width": width, "height": 800})

    def row(host):
        return page.locator(f"#hosts details:has(summary:has-text('{host}'))")

    assert "Hurts shop-web-2" in row("compute01").inner_text()
    assert "agent_not_running The OVS agent does not run." in row("compute05").inner_text()
    assert "192.0.2.22" in page.inner_text("#hurt tr:has-text('billing-db')")
    row("compute03").click()
    assert "docs/reasons.md#no_tag" in row("compute03").locator(".detail").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    page.fill("#search", "billing-db")
    assert page.inner_text("#count") == "1 of 8 hosts"


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_of_why_draws_the_hops_in_order_and_marks_the_cause(browser, tmp_path, width):
    cause = f"qrouter-{'0' * 36} of the router {MARKUP} lacks the DNAT rule."
    steps = [PathStep("peer", FINE, "outside"), PathStep("router", BROKEN, cause), PathStep("vm", FINE, "web")]
    answer = Explanation("broken", cause, "net1", hops=[PlacedStep("", "net1", step) for step in steps])
    (tmp_path / "why.html").write_text(path_page.of(MARKUP, answer, f"cure {MARKUP}"))
    browser.set_viewport_size({"width": width, "height": 800})

    browser.goto((tmp_path / "why.html").as_uri())

    hops = browser.locator("#path li").all()
    colours = [hop.evaluate("hop => getComputedStyle(hop, '::before').backgroundColor") for hop in hops]
    assert browser.locator("#path b").all_inner_texts() == ["peer", "router", "vm"]
    assert colours[0] == colours[2] != colours[1]
    assert (browser.inner_text(".at-fault p"), browser.inner_text("code")) == (cause, f"cure {MARKUP}")
    assert (browser.locator("img").count(), browser.evaluate("document.documentElement.scrollWidth")) == (0, width)
