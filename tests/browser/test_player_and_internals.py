"""What only the scripts in the browser decide."""

from playwright.sync_api import expect

from tests.browser.visitor import Visitor

# As if a release of Streamlit had stopped saying whether its script runs.
WITHOUT_SCRIPT_STATE = """
const set = Element.prototype.setAttribute;
Element.prototype.setAttribute = function (name, value) {
    if (name !== "data-test-script-state") set.call(this, name, value);
};"""


def test_watch_plays_each_time_and_a_chapter_pauses_it(visit):
    visitor = visit("lgc?sample=moons&view=steps")
    player = visitor.control("play")
    for _ in range(2):
        visitor.page.get_by_role("button", name="Watch it spread").click()
        expect(player).to_contain_text("Pause")
        visitor.control("chapter").get_by_role("tab").first.click()
        assert "Play" in player.inner_text()
        assert visitor.settle().page.url.endswith("step=0")


def test_a_streamlit_whose_page_has_changed_is_named_as_the_cause(browser, server):
    visitor = Visitor(browser, server.url)
    with visitor.page:
        visitor.page.add_init_script(WITHOUT_SCRIPT_STATE)
        visitor.page.goto(server.url)
        expect(visitor.page.get_by_test_id("stMain")).to_contain_text("This version of Streamlit")
