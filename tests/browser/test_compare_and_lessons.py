def test_methods_are_compared_and_a_suggestion_opens(visit):
    visitor = visit("compare?sample=rings")
    assert {"k-means", "HDBSCAN", "SMMP"} <= set(
        visitor.page.locator("figcaption b").all_inner_texts()
    )
    assert visitor.figure("agreement").is_visible()
    assert visitor.tab("Suggest").press("Open").title() == "3 clusters"


def test_an_experiment_gives_a_table(visit):
    visitor = visit("compare").tab("Experiment").choose("seeds", "3")
    visitor.page.get_by_text("Parameter values to try").click()
    assert (
        "no setting 'radius'"
        in visitor.type("grid-dp", "radius = 1").press("Run the experiment").text
    )
    visitor.type("grid-dp", "r = 0.02, 0.05").press("Run the experiment")
    assert "r = 0.05" in visitor.page.locator(".ps-table").first.inner_text()
    assert visitor.page.locator(".ps-table b").count() >= 4
    assert rb"\mathbf" in visitor.download(visitor.page.get_by_role("button", name="LaTeX").click)
