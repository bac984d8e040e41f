import io

import pytest
from pypdf import PdfReader

from reportgen.rendering import render_files
from tests.rendering.specimen import ATTACHMENTS, AWKWARD, specimen


@pytest.fixture(scope="session")
def files():
    return render_files(specimen(), ("html", "pdf", "docx"), ATTACHMENTS, exports=True)


@pytest.fixture(scope="session")
def awkward_files():
    return render_files(specimen(AWKWARD, groups=1), ("html", "pdf", "docx"), {}, exports=True)


@pytest.fixture(scope="session")
def pdf(files):
    return PdfReader(io.BytesIO(files["report.pdf"]))
