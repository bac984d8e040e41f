{# Word insists on the order of the elements in these two macros. #}
{% macro letters(size=0, bold=false, italic=false, colour="", fill="") %}
<w:rPr>
{% if bold %}<w:b/>{% endif %}
{% if italic %}<w:i/>{% endif %}
{% if colour %}<w:color w:val="{{ colour }}"/>{% endif %}
{% if size %}<w:sz w:val="{{ size }}"/><w:szCs w:val="{{ size }}"/>{% endif %}
{% if fill %}<w:shd w:val="clear" w:color="auto" w:fill="{{ fill }}"/>{% endif %}
</w:rPr>
{% endmacro %}

{% macro style(id, name, font="", base="Normal", before=0, after=0, line=240, keep=false, whole=false, list=none, rule=none, fill="", tabs=(), indent="", align="", outline=none) %}
<w:style w:type="paragraph" w:styleId="{{ id }}"><w:name w:val="{{ name }}"/><w:basedOn w:val="{{ base }}"/>
{% if outline is not none %}<w:next w:val="BodyText"/>{% endif %}<w:qFormat/>
<w:pPr>
{% if keep %}<w:keepNext/>{% endif %}
{% if keep or whole %}<w:keepLines/>{% endif %}
{% if list %}<w:numPr><w:ilvl w:val="{{ list[1] }}"/><w:numId w:val="{{ list[0] }}"/></w:numPr>{% endif %}
{% if rule %}<w:pBdr><w:{{ rule[0] }} w:val="single" w:sz="{{ rule[1] }}" w:space="5" w:color="{{ rule[2] }}"/></w:pBdr>{% endif %}
{% if fill %}<w:shd w:val="clear" w:color="auto" w:fill="{{ fill }}"/>{% endif %}
{% if tabs %}<w:tabs>{% for side, leader, place in tabs %}<w:tab w:val="{{ side }}" w:leader="{{ leader }}" w:pos="{{ place }}"/>{% endfor %}</w:tabs>{% endif %}
<w:spacing w:before="{{ before }}" w:after="{{ after }}" w:line="{{ line }}" w:lineRule="auto"/>
{% if indent %}<w:ind w:{{ indent[0] }}="{{ indent[1] }}"/>{% endif %}
{% if align %}<w:jc w:val="{{ align }}"/>{% endif %}
{% if outline is not none %}<w:outlineLvl w:val="{{ outline }}"/>{% endif %}
</w:pPr>{{ font }}</w:style>
{% endmacro %}

{% set spaced = 480 if document.double_spaced else 0 %}
{% set prose = letters(22) if spaced else "" %}
{% set ink, quiet, colour = "1C2329", "56616B", accent[1:] %}
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults><w:rPrDefault><w:rPr>
<w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/><w:sz w:val="19"/><w:szCs w:val="19"/><w:lang w:val="en-GB"/>
</w:rPr></w:rPrDefault></w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/><w:pPr><w:widowControl/></w:pPr></w:style>
{{ style("BodyText", "Body Text", prose, before=60, after=120, line=spaced or 288) }}
{{ style("Compact", "Compact", prose or letters(18), before=30, after=60, line=spaced or 264) }}
{{ style("SmallText", "Small Text", letters(17, colour=quiet), before=40, after=100, line=spaced or 264) }}
{{ style("Title", "Title", letters(36, true, colour=colour), after=90, keep=true) }}
{{ style("Subtitle", "Subtitle", letters(colour=quiet), after=60, rule=("bottom", 12, document.colour[1:])) }}
{{ style("Logo", "Logo", align="right") }}
{{ style("Heading1", "heading 1", letters(27, true, colour=colour), before=320, after=120, keep=true, list=(1, 0), outline=0) }}
{{ style("Heading2", "heading 2", letters(22, true, colour=colour), before=260, after=80, keep=true, list=(1, 1), outline=1) }}
{{ style("Heading3", "heading 3", letters(22 if spaced else 19, true), before=200, after=60, keep=true, list=(1, 2), outline=2) }}
{{ style("Heading4", "heading 4", letters(19, true, true), before=180, after=60, keep=true, outline=3) }}
{{ style("Heading5", "heading 5", letters(19, false, true), before=160, after=60, keep=true, outline=4) }}
{{ style("TOCHeading", "TOC Heading", letters(27, true, colour=colour), before=320, after=120, keep=true) }}
{{ style("TOC1", "toc 1", letters(18, true), before=70, after=20, tabs=[("left", "none", 380), ("right", "dot", 9638)]) }}
{{ style("TOC2", "toc 2", letters(18), after=20, tabs=[("left", "none", 1000), ("right", "dot", 9638)], indent=("left", 380)) }}
{{ style("ListBullet", "List Bullet", prose, after=70, line=spaced or 288, list=(3, 0)) }}
{{ style("CompactBullet", "Compact Bullet", prose or letters(18), "ListBullet", after=30, line=spaced or 264) }}
{{ style("ListNumber", "List Number", prose, after=70, line=spaced or 288, list=(4, 0)) }}
{{ style("CompactNumber", "Compact Number", prose or letters(18), "ListNumber", after=30, line=spaced or 264) }}
{{ style("Bibliography", "Bibliography", prose or letters(17), after=50, line=spaced or 264, list=(5, 0)) }}
{{ style("Notice", "Notice", letters(18), after=60, line=264, rule=("left", 18, colour), fill="F3F6F9", indent=("left", 150)) }}
{{ style("Warning", "Warning", base="Notice", after=60, line=264, rule=("left", 18, "C56A00"), fill="FDF6EA") }}
{{ style("Caption", "caption", letters(17), before=180, after=80, line=264, keep=true) }}
{{ style("Figure", "Figure", after=160, align="center") }}
{{ style("TableText", "Table Text", letters(16), whole=true) }}
{{ style("TableNumber", "Table Number", base="TableText", indent=("right", 130), align="right") }}
{{ style("TableNote", "Table Note", letters(15, colour=quiet), before=60, after=150) }}
{{ style("Gap", "Gap", letters(8)) }}
{{ style("Header", "header", letters(15, colour=quiet), tabs=[("right", "none", 9638)]) }}
{{ style("Footer", "footer", base="Header") }}
{% for name, font in [
  ("Strong", letters(bold=true)),
  ("Emphasis", letters(italic=true)),
  ("Verbatim", letters(colour="3B4650")),
  ("Detail", letters(14, colour=quiet)),
  ("Stamp", letters(17, true, colour="962A12")),
  ("Good", letters(bold=true, colour="0B5A41", fill="DFF1EA")),
  ("Bad", letters(bold=true, colour="962A12", fill="FBE3DC")),
  ("Unsure", letters(bold=true, colour="6B4A00", fill="FCF0D0")),
  ("Neutral", letters(bold=true, colour="3B4650", fill="E9ECEF")),
] %}
<w:style w:type="character" w:styleId="{{ name }}"><w:name w:val="{{ name }}"/><w:qFormat/>{{ font }}</w:style>
{% endfor %}
<w:style w:type="table" w:styleId="ReportTable"><w:name w:val="Report Table"/>
<w:tblPr>
<w:tblBorders>{% for side in ("top", "bottom", "insideH") %}<w:{{ side }} w:val="single" w:sz="4" w:space="0" w:color="D5DADF"/>{% endfor %}</w:tblBorders>
<w:tblCellMar>{% for side, room in [("top", 45), ("left", 75), ("bottom", 45), ("right", 75)] %}<w:{{ side }} w:w="{{ room }}" w:type="dxa"/>{% endfor %}</w:tblCellMar>
</w:tblPr>
<w:tblStylePr w:type="firstRow"><w:tcPr>
<w:tcBorders>{% for side in ("top", "bottom") %}<w:{{ side }} w:val="single" w:sz="6" w:space="0" w:color="{{ ink }}"/>{% endfor %}</w:tcBorders>
<w:vAlign w:val="bottom"/>
</w:tcPr></w:tblStylePr>
</w:style>
</w:styles>
