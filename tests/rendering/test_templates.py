import pytest

from reportgen.errors import InputError
from reportgen.rendering import render_files
from tests.rendering.specimen import holding


def page(templates, kind="html", **changes):
    return render_files(holding(templates=templates, **changes), [kind], {}, exports=False)[f"report.{kind}"]


def test_an_override_replaces_a_template_and_can_include_the_built_in_one():
    override = '<p>For {{ document.title }}</p>{% include "default/title.html" %}'
    written = page({"title.html": override, "extra.css": "h1 { color: teal }"}, title="A < B").decode()
    assert "<p>For A &lt; B</p>" in written
    assert "<h1>A &lt; B</h1>" in written
    assert "color: teal" in written


def test_no_override_lifts_the_security_policy():
    assert b"default-src 'none'" in page({"report.html": "</head><body>Mine</body>"})


@pytest.mark.parametrize(
    ("templates", "message"),
    [
        ({"titel.html": ""}, r"(?s)titel\.html: There is no such template.*'title\.html'"),
        ({"../title.html": ""}, "no such template"),
        ({"title.html": "\n{% if %}"}, r"title\.html, line 2: "),
        ({"title.html": "\n\n{{ nothing }}"}, r"title\.html, line 3: .*'nothing' is undefined"),
        ({"title.html": '{% include "title.html" %}'}, "RecursionError"),
        ({"title.html": '{% include "../pyproject.toml" %}'}, "TemplateNotFound"),
        ({"title.html": "{{ document.__class__.__name__ }}"}, "SecurityError"),
        ({"title.html": "{{ citations.append(1) }}"}, "SecurityError"),
        (
            {"title.html": '<meta http-equiv="refresh" content="0">'},
            "could run a script or reach the network",
        ),
    ],
)
def test_a_bad_override_is_refused(templates, message):
    with pytest.raises(InputError, match=message):
        page(templates)


@pytest.mark.parametrize("relative", [False, True])
def test_a_pdf_loads_no_file(tmp_path, relative):
    (tmp_path / "mine.css").write_text("h1 { color: teal }")
    address = "mine.css" if relative else (tmp_path / "mine.css").as_uri()
    with pytest.raises(InputError, match="loads nothing from outside"):
        page({"title.html": f'<style>@import url("{address}");</style>'}, "pdf")


def test_a_title_cannot_end_the_style_that_holds_the_running_head():
    assert page({}, title='"; } </style><p>').count(b"</style>") == 1


def test_a_pale_colour_is_darkened_for_text_only():
    written = page({}, colour="#ffff00").decode()
    assert "2px solid #ffff00" in written
    assert "color: #ffff00" not in written
