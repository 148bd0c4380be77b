import pytest
from chats import write, zipped

from mempalace.ingest.documents import text_of
from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import Source

NAMESPACES = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="mc"'


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*inner):
    return f"<w:p>{''.join(inner)}</w:p>"


def control(inner, settings=""):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{inner}</w:sdtContent></w:sdt>"


def read(tmp_path, body, **others):
    parts = {"document": f"<w:body>{body}</w:body>", **others}
    files = {f"word/{name}.xml": f"<w:root {NAMESPACES}>{xml}</w:root>" for name, xml in parts.items()}
    write(tmp_path, {"a.docx": zipped(files)})
    return text_of(Source(tmp_path / "a.docx"))


BOX = f"<w:txbxContent>{paragraph(run('In a box.'))}</w:txbxContent>"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            paragraph(run("Pets are "), f"<w:ins>{run('not ')}</w:ins>", run("allowed")),
            "Pets are not allowed",
        ),
        (
            paragraph(run("Rent is "), "<w:del><w:r><w:delText>800</w:delText></w:r></w:del>", run("900")),
            "Rent is 900",
        ),
        (
            paragraph(f"<w:moveFrom>{run('b')}</w:moveFrom>", run("a"), f"<w:moveTo>{run('b')}</w:moveTo>"),
            "ab",
        ),
        (
            paragraph("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>", run("One ")) + paragraph(run("line")),
            "One line",
        ),
        (
            paragraph(run("Tenant: "), control(run("Ines"))) + control(paragraph(run("May"))),
            "Tenant: Ines\n\nMay",
        ),
        (paragraph(run("Tenant:"), control(run("Click here"), "<w:showingPlcHdr/>")), "Tenant:"),
        (
            paragraph(
                run("800", "<w:strike/>"), run(" secret", "<w:vanish/>"), run(" 900", '<w:vanish w:val="0"/>')
            ),
            "~~800~~ 900",
        ),
        (
            paragraph(
                "<w:r><w:instrText>DATE</w:instrText></w:r>", f"<w:fldSimple>{run('May 4')}</w:fldSimple>"
            ),
            "May 4",
        ),
        (
            paragraph(
                run("Beside."), f"<w:r><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></w:r>"
            ),
            "Beside.\n\nIn a box.",
        ),
    ],
)
def test_a_document_is_read_as_it_displays(tmp_path, body, text):
    assert read(tmp_path, body) == text


def test_headings_in_any_language_footnotes_and_headers(tmp_path):
    heading = paragraph('<w:pPr><w:pStyle w:val="berschrift1"/></w:pPr>', run("Miete"))
    assert read(
        tmp_path,
        heading + paragraph(run("900"), '<w:r><w:footnoteReference w:id="2"/></w:r>'),
        styles='<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>',
        footnotes=f'<w:footnote w:id="0"/><w:footnote w:id="2">{paragraph(run(" Kalt."))}</w:footnote>',
        header1=paragraph(run("Entwurf")),
        header2=paragraph(run("Entwurf")),
        footer1=paragraph(run("1")),
    ) == ("# Miete\n\n900[^2]\n\n[^2]: Kalt.\n\nEntwurf")


def test_a_merged_cell_stands_once(tmp_path):
    import docx

    document = docx.Document()
    table = document.add_table(3, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Costs"
    table.cell(1, 0).merge(table.cell(2, 0)).text = "Rent"
    table.cell(1, 1).text, table.cell(2, 1).text = "900", "950"
    document.save(tmp_path / "a.docx")
    assert text_of(Source(tmp_path / "a.docx")) == "Costs\nRent | 900\n | 950"


def test_a_document_that_would_fill_the_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("mempalace.ingest.documents.word.MAX_RECORD_BYTES", 1000)
    with pytest.raises(Skipped, match="would unpack"):
        read(tmp_path, paragraph(run("x" * 1000)))
