import re
import runpy
import shutil

import pytest
from pydantic import ValidationError

import reportgen
from reportgen.spec import Spec
from reportgen.spec.yaml_text import parse_yaml


@pytest.fixture
def docs(examples):
    return examples.parent / "docs"


def test_the_key_reference_is_current(docs):
    page = runpy.run_path(docs / "make_keys.py")["page"]()
    assert (docs / "keys.md").read_text() == page, "run: python docs/make_keys.py > docs/keys.md"


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", page.read_text(), flags=re.S), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading(docs):
    pages = [*docs.parent.glob("*.md"), *docs.rglob("*.md"), *docs.parent.glob("examples/*/README.md")]
    links = {
        (page.name, page.parent / file if file else page, anchor)
        for page in pages
        for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text())
    }
    assert len(links) > 20
    assert [link for link in links if not link[1].exists() or (link[2] and link[2] not in anchors(link[1]))] == []


def test_the_readme_leads_to_every_page(docs):
    readme = (docs.parent / "README.md").read_text()
    assert [page.name for page in docs.rglob("*.md") if page.relative_to(docs.parent).as_posix() not in readme] == []


def test_every_example_has_keys_and_values_that_a_spec_takes(docs):
    """Most are parts of a spec, so what they leave out or refer to is no fault."""
    pages = [docs.parent / "README.md", *docs.rglob("*.md")]
    blocks = [(page.name, text) for page in pages for text in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S)]
    faults = []
    for name, text in blocks:
        try:
            Spec.model_validate(parse_yaml(text, name).value)
        except ValidationError as error:
            faults += [(name, each["loc"]) for each in error.errors() if each["loc"] and each["type"] != "missing"]
    assert len(blocks) > 40
    assert faults == []


def test_the_tutorial_gives_the_verdicts_that_it_describes(docs, examples, tmp_path):
    shutil.copy(examples / "wilms" / "wilms.csv", tmp_path)
    (tmp_path / "spec.yaml").write_text(re.search(r"```yaml\n(.*?)```", (docs / "tutorial.md").read_text(), re.S)[1])
    verdicts = {claim.metric: claim.verdict for claim in reportgen.run(tmp_path / "spec.yaml").claims}
    assert verdicts == {"sensitivity": "inconclusive", "specificity": "met"}
