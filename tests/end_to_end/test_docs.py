import re
import runpy
import shutil

import pytest

import reportgen


@pytest.fixture
def docs(examples):
    return examples.parent / "docs"


def test_the_key_reference_is_current(docs):
    page = runpy.run_path(docs / "make_keys.py")["page"]()
    assert (docs / "keys.md").read_text() == page, "run: python docs/make_keys.py > docs/keys.md"


def test_every_link_leads_to_a_file(docs):
    pages = [docs.parent / "README.md", *docs.rglob("*.md")]
    links = [(page, target) for page in pages for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text())]
    assert len(links) > 20
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []


def test_the_tutorial_gives_the_verdicts_that_it_describes(docs, examples, tmp_path):
    shutil.copy(examples / "wilms" / "wilms.csv", tmp_path)
    (tmp_path / "spec.yaml").write_text(re.search(r"```yaml\n(.*?)```", (docs / "tutorial.md").read_text(), re.S)[1])
    verdicts = {claim.metric: claim.verdict for claim in reportgen.run(tmp_path / "spec.yaml").claims}
    assert verdicts == {"sensitivity": "inconclusive", "specificity": "met"}
