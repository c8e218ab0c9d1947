"""Pointing at items, and naming clusters in place."""

from playwright.sync_api import expect

MARKUP = '<img src="x"> & co'


def test_hover_legend_names_and_cards(visit):
    visitor = visit("kmeans?sample=customers&n_clusters=4&show=pca&view=clusters")
    page, legend = visitor.page, visitor.figure("scatter").locator(".ps-legend button")

    page.mouse.move(*visitor.at_dot("scatter", 5))
    expect(page.locator(".ps-tooltip:visible")).to_contain_text("orders_a_year")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()

    # The second name is typed while the first is still on its way.
    page.get_by_label("Name of Cluster 0").fill(MARKUP)
    page.get_by_label("Name of Cluster 1").fill("Regulars")
    visitor.press("Take all suggested names")
    names = legend.locator("span").all_inner_texts()
    assert names[:2] == [MARKUP, "Regulars"]
    assert not any(name.startswith("Cluster") for name in names)

    legend.nth(1).click()
    legend.nth(2).click(modifiers=["Shift"])
    expect(page.locator('.ps-size[aria-pressed="true"]')).to_have_count(2)

    strangest = visitor.settle().page.locator(".ps-unusual .ps-member").first
    strangest.click()
    expect(visitor.control("item")).to_have_text(strangest.inner_text())
    expect(page.locator(".ps-portrait")).to_be_in_viewport()
