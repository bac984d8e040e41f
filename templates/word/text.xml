{# Runs, fields and paragraphs. Lengths are in twentieths of a point, and font sizes in half points. #}

{% macro styled(style) %}<w:r>{% if style %}<w:rPr><w:rStyle w:val="{{ style }}"/></w:rPr>{% endif %}{{ caller() }}</w:r>{% endmacro %}

{% macro run(content, style="") %}
<w:r>{% if style %}<w:rPr><w:rStyle w:val="{{ style }}"/></w:rPr>{% endif %}<w:t xml:space="preserve">{{ content }}</w:t></w:r>
{%- endmacro %}

{% macro open_field(code, style="") %}
{% call styled(style) %}<w:fldChar w:fldCharType="begin"/>{% endcall %}
{% call styled(style) %}<w:instrText xml:space="preserve"> {{ code }} </w:instrText>{% endcall %}
{% call styled(style) %}<w:fldChar w:fldCharType="separate"/>{% endcall %}
{% endmacro %}

{% macro close_field(style="") %}{% call styled(style) %}<w:fldChar w:fldCharType="end"/>{% endcall %}{% endmacro %}

{% macro field(code, shown, style="") %}{{ open_field(code, style) }}{{ run(shown, style) }}{{ close_field(style) }}{% endmacro %}

{% macro bookmark(name) %}
{% set id = next_id() %}
<w:bookmarkStart w:id="{{ id }}" w:name="_Ref_{{ name }}"/>{{ caller() }}<w:bookmarkEnd w:id="{{ id }}"/>
{% endmacro %}

{% macro reference(target) %}
{% if not target.number %}<w:hyperlink w:anchor="_Ref_{{ target.anchor }}">{{ run(target.label) }}</w:hyperlink>
{% elif target.kind == "Section" %}{{ run("Section ") }}{{ field("REF _Ref_" ~ target.anchor ~ " \\r \\h", target.number) }}
{% elif target.kind == "Appendix" %}{{ field("REF _Ref_" ~ target.anchor ~ " \\r \\h", target.label) }}
{% else %}{{ field("REF _Ref_" ~ target.anchor ~ " \\h \\* MERGEFORMAT", target.label) }}
{% endif %}
{% endmacro %}

{% macro spans(items) %}
{% for item in items %}
{% if item.kind == "ref" %}{{ reference(item.target) }}
{% elif item.kind == "page" %}{{ field("PAGEREF _Ref_" ~ item.target.anchor ~ " \\h", item.text) }}
{% elif item.kind == "cite" %}{{ field("REF _Ref__" ~ item.text[1:-1] ~ " \\r \\h", item.text) }}
{% elif item.kind == "plain" %}{{ run(item.text) }}
{% else %}{{ run(item.text, (item.tone or item.kind) | capitalize) }}
{% endif %}
{% endfor %}
{% endmacro %}

{% macro paragraph(style, keep=false, list=none, new_page=false) %}
<w:p><w:pPr><w:pStyle w:val="{{ style }}"/>
{% if keep %}<w:keepNext/>{% endif %}
{% if new_page %}<w:pageBreakBefore/>{% endif %}
{% if list %}<w:numPr><w:ilvl w:val="{{ list[1] }}"/><w:numId w:val="{{ list[0] }}"/></w:numPr>{% endif %}
</w:pPr>{{ caller() }}</w:p>
{% endmacro %}

{% macro image(picture, alt) %}
{% set id = next_id() %}
<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0">
<wp:extent cx="{{ picture.width }}" cy="{{ picture.height }}"/>
<wp:docPr id="{{ id }}" name="Picture {{ id }}" descr="{{ alt }}"/>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic>
<pic:nvPicPr><pic:cNvPr id="{{ id }}" name="Picture {{ id }}"/><pic:cNvPicPr/></pic:nvPicPr>
<pic:blipFill><a:blip r:embed="{{ picture.relation }}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>
<pic:spPr>
<a:xfrm><a:off x="0" y="0"/><a:ext cx="{{ picture.width }}" cy="{{ picture.height }}"/></a:xfrm>
<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>
</pic:spPr>
</pic:pic></a:graphicData></a:graphic>
</wp:inline></w:drawing></w:r>
{% endmacro %}
