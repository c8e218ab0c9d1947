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


def test_a_lesson_opens_with_one_click_and_stays_on_show(visit):
    visitor = visit("lessons").press("DP fails")
    failed = float(visitor.scores.split()[1])
    assert "A ring has no peak" in visitor.text
    assert failed < 0.5 < 0.99 < float(visitor.press("SMMP succeeds").scores.split()[1])
