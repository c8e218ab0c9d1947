_CUT_OFF = """() => [...document.querySelectorAll(".ps-figure, .ps-text, .ps-button, .katex")]
    .filter((node) => node.checkVisibility())
    .filter((node) => {
        const box = node.getBoundingClientRect();
        return box.right > innerWidth || box.bottom > innerHeight;
    })
    .map((node) => node.textContent)"""


def test_compare_shows_every_method_and_its_score_on_one_screen(visit):
    visitor = visit("compare?sample=moons&present=1", width=1920, height=1080)
    for tile in visitor.page.locator(".ps-tile .ps-figure").all():
        box = tile.bounding_box()
        assert box["y"] + box["height"] <= 1080
        assert tile.locator(".ps-hint").is_visible()


def test_a_class_is_led_by_the_arrow_keys_and_nothing_is_cut_off(visit):
    visitor = visit("lessons?present=1", width=1024, height=768)
    pictures = visitor.page.locator(".ps-card img")
    visitor.page.wait_for_function("() => [...document.images].every((image) => image.complete)")
    assert pictures.evaluate_all("images => images.every((image) => image.naturalWidth)")
    visitor.control("decision-graph").click()
    assert visitor.settle().title() == "10 clusters"
    assert "Solved" in visitor.type("n_clusters", 6).text
    assert visitor.page.evaluate(_CUT_OFF) == []

    def press(key):
        visitor.page.keyboard.press(key)
        return visitor.settle().page.url

    assert "Solved" not in visitor.slide("n_clusters", 0.3).text
    assert "view=steps&step=0" in press("ArrowRight")
    assert "step=1" in press("PageDown")
    visitor.page.locator(".katex").wait_for()
    assert visitor.page.evaluate(_CUT_OFF) == []
    press("ArrowLeft")
    assert "example=0" in press("ArrowLeft")
    assert "present" not in press("Escape")

    visitor.page.get_by_text("Add a caption to the link").click()
    words = "<img src=x> **as typed**"
    visitor.page.get_by_placeholder("Type a caption").fill(words)
    assert words in visit(press("Enter").removeprefix(f"{visitor.url}/")).text
