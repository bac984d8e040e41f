{# One macro for each kind of block. #}
{% from "text.xml" import bookmark, field, image, paragraph, run, spans %}

{% macro section(item, compact) %}
{% set target = targets[item.id] %}
{% set list = (0, 0) if not target.number else (2, target.depth - 1) if target.series else none %}
{% call paragraph("Heading" ~ [3 if target.minor else 1, [target.depth, 5] | min] | max, list=list, new_page=target.new_page) %}
{% call bookmark(target.anchor) %}{{ run(item.title) }}{% endcall %}
{% endcall %}
{% for child in item.blocks %}{{ block(child, compact) }}{% endfor %}
{% endmacro %}

{% macro caption(target, text, part="") %}
{% call paragraph("Caption") %}
{% call bookmark(target.anchor) %}
{{ run(target.kind ~ " " ~ target.series, "Strong") }}
{{ field("SEQ " ~ target.kind ~ target.series ~ " \\* ARABIC", target.number[target.series | length:], "Strong") }}
{% endcall %}
{{ run(part ~ ".", "Strong") }}{{ run(" " ~ text) }}
{% endcall %}
{% endmacro %}

{% macro further_caption(target, text) %}
{% call paragraph("Caption") %}
{{ field("REF _Ref_" ~ target.anchor ~ " \\h", target.label, "Strong") }}{{ run(", " ~ text ~ ".") }}
{% endcall %}
{% endmacro %}

{% macro cell(width, style, keep, columns=1) %}
<w:tc><w:tcPr><w:tcW w:w="{{ (15 * width) | int }}" w:type="dxa"/>
{% if columns > 1 %}<w:gridSpan w:val="{{ columns }}"/><w:shd w:val="clear" w:color="auto" w:fill="F3F6F9"/>{% endif %}
</w:tcPr><w:p><w:pPr><w:pStyle w:val="{{ style }}"/>{% if keep %}<w:keepNext/>{% endif %}</w:pPr>{{ caller() }}</w:p></w:tc>
{% endmacro %}

{% macro grid(part, noted=false, form=false, anchor="") %}
{% set headed = part.columns | selectattr("title") | list | length > 0 %}
{% set whole = part.columns | sum("width") %}
{% set short = part.short %}
<w:tbl>
<w:tblPr>
<w:tblStyle w:val="ReportTable"/><w:tblW w:w="{{ (15 * whole) | int }}" w:type="dxa"/><w:tblInd w:w="0" w:type="dxa"/>
<w:tblLayout w:type="fixed"/><w:tblLook w:val="{{ '0620' if headed else '0600' }}"/>
</w:tblPr>
<w:tblGrid>{% for column in part.columns %}<w:gridCol w:w="{{ (15 * column.width) | int }}"/>{% endfor %}</w:tblGrid>
{% if headed %}
<w:tr><w:trPr><w:tblHeader/></w:trPr>
{% for column in part.columns %}
{% call cell(column.width, "TableNumber" if column.right else "TableText", true) %}
{% if anchor and loop.first %}{% call bookmark(anchor) %}{% endcall %}{% endif %}{{ run(column.title, "Strong") }}
{% endcall %}
{% endfor %}
</w:tr>
{% endif %}
{% for group in part.groups %}
{% set together = short or group.short %}
{% set is_last = loop.last %}
{% set goes_on = short and not loop.last %}
{% if group.heading %}
<w:tr>
{% call cell(whole, "TableText", true, part.columns | length) %}{{ run(group.heading, "Strong") }}{% endcall %}
</w:tr>
{% endif %}
{% for row in group.rows %}
{% set keep = (goes_on or (noted and is_last)) if loop.last else together or loop.first or loop.revindex == 2 %}
{# The cells' style keeps a row whole. With w:cantSplit, LibreOffice can drop the rest of a table from the page. #}
<w:tr>{% if form %}<w:trPr><w:trHeight w:val="640"/></w:trPr>{% endif %}
{% for entry in row %}
{% set column = part.columns[loop.index0] %}
{% call cell(column.width, "TableNumber" if column.right else "TableText", keep) %}
{{ spans(entry.runs) }}
{% if entry.interval %}{{ run(" ") }}{% if part.stacked %}<w:r><w:br/></w:r>{% endif %}{{ spans([entry.interval]) }}{% endif %}
{% if entry.detail %}{% if part.beside %}{{ run("  ") }}{% else %}<w:r><w:br/></w:r>{% endif %}{{ run(entry.detail, "Detail") }}{% endif %}
{% endcall %}
{% endfor %}
</w:tr>
{% endfor %}
{% endfor %}
</w:tbl>
{# Word would merge two tables that touch. #}
{% if not noted %}{% call paragraph("Gap") %}{% endcall %}{% endif %}
{% endmacro %}

{% macro table(item) %}
{% set target = targets[item.id] %}
{% for part in grids(item) %}
{% if item.caption %}{{ caption(target, item.caption) if loop.first else further_caption(target, "further columns") }}{% endif %}
{{ grid(part, loop.last and item.notes, item.form, target.anchor if loop.first and not item.caption else "") }}
{% endfor %}
{% for note in run_together(item.notes) %}{% call paragraph("TableNote") %}{{ spans(runs(note)) }}{% endcall %}{% endfor %}
{% endmacro %}

{% macro figure(item) %}
{% set target = targets[item.id] %}
{% for picture in pictures[item.id] %}
{% set part = "part %d of %d" % (loop.index, loop.length) %}
{{ caption(target, item.caption, ", " ~ part if loop.length > 1 else "") if loop.first else further_caption(target, part) }}
{% call paragraph("Figure") %}{{ image(picture, item.alt or item.caption) }}{% endcall %}
{% endfor %}
{% endmacro %}

{% macro notice(item) %}
{% set style = "Warning" if item.tone == "warning" else "Notice" %}
{% call paragraph(style, true) %}{{ run(item.title, "Strong") }}{% endcall %}
{% for text in item.items %}{% call paragraph(style) %}{{ spans(runs(text)) }}{% endcall %}{% endfor %}
{% call paragraph("Gap") %}{% endcall %}
{% endmacro %}

{% macro bullets(item, compact) %}
{% set list = (next_list(), 0) if item.numbered else none %}
{% for text in item.items %}
{% call paragraph(("Compact" if compact else "List") ~ ("Number" if item.numbered else "Bullet"), list=list) %}{{ spans(runs(text)) }}{% endcall %}
{% endfor %}
{% endmacro %}

{% macro bibliography() %}
{% for reference in citations %}
{% call paragraph("Bibliography") %}{% call bookmark("_" ~ loop.index) %}{{ run(reference) }}{% endcall %}{% endcall %}
{% endfor %}
{% endmacro %}

{% macro block(item, compact=false) %}
{% set name = kind(item) %}
{% if name == "Section" %}{{ section(item, compact) }}
{% elif name == "Paragraph" %}
{% call paragraph("SmallText" if item.small else "Compact" if compact else "BodyText") %}{{ spans(runs(item.text)) }}{% endcall %}
{% elif name == "Bullets" %}{{ bullets(item, compact) }}
{% elif name == "Notice" %}{{ notice(item) }}
{% elif name == "Facts" and item.items %}{{ grid(facts_grid(item)) }}
{% elif name == "Table" and not item.screen_only %}{{ table(item) }}
{% elif name == "Figure" %}{{ figure(item) }}
{% elif name == "Bibliography" %}{{ bibliography() }}
{% endif %}
{% endmacro %}
