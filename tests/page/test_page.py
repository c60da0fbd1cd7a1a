"""The explorer's page, as a user meets it."""

import re
import shlex

import pytest
from playwright.sync_api import expect

VIEWS = {
    "Programs": "Ways to compute it",
    "Candidates": "The cheapest distinct programs",
    "Derivation": "From the input to candidate 1",
    "What if": "Time against peak memory",
    "Rules": "Growth of the e-graph",
    "Kernels": "The kernels of candidate 1",
}
MODELS = ["resnet18", "minilm"]


def node(page, side, name):
    title = page.locator("title", has_text=re.compile(f"^{re.escape(name)} "))
    return page.locator(f".{side} .node").filter(has=title)


def show(page, view):
    page.get_by_role("tab", name=view).click()


def search(page, query):
    page.keyboard.press("/")
    page.keyboard.type(query)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("name", ["lora_linear", "minilm_dynamic", "loop", *MODELS])
def test_every_view_draws_and_fits_a_narrow_window(visit, name):
    page = visit(name, viewport={"width": 400, "height": 800})
    for view, words in VIEWS.items():
        show(page, view)
        expect(page.locator("main")).to_contain_text(words)
        assert not re.search(r"undefined|NaN\b.*%|\[object", page.inner_text("main"))
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view


def test_a_click_on_a_value_shows_its_alternatives_and_marks_it_on_both_sides(visit):
    page = visit("matmul_chain")
    node(page, "before", "%3").click()
    expect(page.locator(".inspector h2")).to_have_text("%3")
    expect(page.locator(".alternative")).to_have_count(2)
    expect(page.locator(".after .node.selected")).to_have_count(0)
    node(page, "before", "%6").click()
    expect(page.locator(".alternative")).to_have_count(3)
    expect(page.locator(".alternative.chosen")).to_contain_text("matmul(%arg2, %arg3)")
    expect(page.locator(".after .node.selected")).to_have_count(1)


@pytest.mark.parametrize("button", ["Pin", "Forbid"])
def test_a_choice_shows_a_command_that_gives_the_cost_shown(visit, linsat, button):
    page = visit("matmul_chain")
    node(page, "before", "%6").click()
    page.get_by_role("button", name=button).first.click()
    cost = re.search(r"costs (\S+)", page.inner_text(".demand")).group(1)
    program, *words = shlex.split(page.inner_text(".demand .command code"))
    assert program == "linsat" and f"--{button.lower()}" in words
    assert re.search(rf"^ +1 +{re.escape(cost)} ", linsat(*words), re.MULTILINE)


def test_the_text_has_the_lines_of_the_file_and_selects_values(visit):
    page = visit("matmul_chain")
    page.get_by_role("button", name="MLIR").click()
    page.locator(".before .line[data-line='7']").click()
    expect(page.locator(".before .line.selected")).to_contain_text("%3 = linalg.matmul")
    expect(page.locator(".inspector h2")).to_have_text("%3")
    expect(page.locator(".after .line.changed")).to_have_count(3)


def test_why_not_answers_for_any_rule(visit):
    page = visit("pad_reshape_slice")
    node(page, "before", "%padded").click()
    for rule, words in [("pad-to-insert-slice", "lost on cost"), ("factor-products", "missed")]:
        page.get_by_label("Why not this rule?").select_option(rule)
        expect(page.locator(".answer")).to_contain_text(words)


def test_an_uphill_step_stands_out_and_leads_to_its_rule(visit):
    page = visit("lora_linear")
    show(page, "Derivation")
    page.locator("tr.uphill").get_by_role("button", name="regroup-products").click()
    expect(page.locator("#rule h2")).to_contain_text("regroup-products")


def test_search_finds_values_lines_and_rules(visit):
    page = visit("lora_linear")
    for query, value in [("%8", "%8"), ("15", "%3"), ("transpose 64x768", "%transposed_6")]:
        search(page, query)
        expect(page.locator(".inspector h2")).to_have_text(value)
    search(page, "factor-products")
    expect(page.locator("#rule h2")).to_contain_text("factor-products")
    search(page, "no such thing")
    expect(page.locator("#results")).to_have_text("Nothing matches.")


def test_the_keyboard_alone_reaches_values_views_and_candidates(visit):
    page = visit("matmul_chain")
    for _ in range(10):
        if not page.locator(".before .node:focus").count():
            page.keyboard.press("Tab")
    for key in ["Home", "ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".inspector h2")).to_have_text("%3")
    page.keyboard.press("]")
    expect(page.locator(".after h2")).to_have_text("Candidate 2")
    page.keyboard.press("3")
    expect(page.locator("main")).to_contain_text("From the input to candidate 2")
    for key in ["ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("tab", selected=True)).to_have_text("What if")


def test_it_follows_the_system_s_theme_until_told_otherwise(visit):
    light, dark = (visit("matmul_chain", color_scheme=it) for it in ["light", "dark"])
    paper = "getComputedStyle(document.body).backgroundColor"
    assert light.evaluate(paper) != dark.evaluate(paper)
    dark.click("#theme")
    assert light.evaluate(paper) == dark.evaluate(paper)


def test_markup_in_a_name_shows_as_text(visit):
    page = visit("markup")
    name = '@</script><!--<img src=x onerror="document.title=1"> &amp; \\N'
    expect(page.locator("h1")).to_contain_text(name)
    page.keyboard.press("m")
    expect(page.locator(".before")).to_contain_text("<b>bold</b>")
    assert page.title().startswith(name)
    assert page.locator("img").count() == 0


def test_the_page_s_policy_forbids_requests(browser, page_of):
    page = browser.new_page()
    page.goto(page_of("markup").as_uri())
    assert page.evaluate("fetch('data:,').then(() => 'allowed', () => 'refused')") == "refused"
    page.close()


@pytest.mark.parametrize("name", MODELS)
def test_a_model_opens_folded_and_search_opens_a_layer(visit, page_of, name):
    assert page_of(name).stat().st_size < 5e6
    page = visit(name)
    nodes = page.locator(".before .node")
    folded = nodes.count()
    assert folded < 30 and page.locator(".before .layer", has_text="Repeat").count() >= 2
    search(page, "%100")
    expect(page.locator(".before .node.selected")).to_be_in_viewport()
    page.locator(".before").get_by_role("button", name="Fold layers").click()
    expect(nodes).to_have_count(folded)
    page.locator(".before .layer").first.click()
    assert nodes.count() > folded


def test_a_leap_links_to_its_rules(visit):
    page = visit("leap")
    page.keyboard.press("3")
    leap = page.locator("tr", has_text="several rules")
    leap.get_by_role("button", name="recognize-contraction", exact=True).click()
    expect(page.locator("#rule .verdict").first).to_contain_text("used")


def test_a_narrow_window_answers_a_click_in_sight(visit):
    page = visit("attention", viewport={"width": 420, "height": 800})
    page.locator(".before .node", has_text="%13 =").click()
    expect(page.locator(".inspector h2")).to_have_text("%13")
    expect(page.locator(".inspector .alternative").first).to_be_in_viewport()
