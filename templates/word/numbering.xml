{% macro level(depth, format, text, indent, style="") %}
<w:lvl w:ilvl="{{ depth }}"><w:start w:val="1"/><w:numFmt w:val="{{ format }}"/>
{% if style %}<w:pStyle w:val="{{ style }}"/>{% endif %}
<w:lvlText w:val="{{ text }}"/><w:lvlJc w:val="left"/><w:pPr><w:ind w:left="{{ indent }}" w:hanging="{{ indent }}"/></w:pPr></w:lvl>
{% endmacro %}
{% set lists = [
  level(0, "decimal", "%1", 480, "Heading1") + level(1, "decimal", "%1.%2", 680, "Heading2") + level(2, "decimal", "%1.%2.%3", 800, "Heading3"),
  level(0, "upperLetter", "Appendix %1", 1900) + level(1, "decimal", "%1.%2", 680) + level(2, "decimal", "%1.%2.%3", 800),
  level(0, "bullet", "•", 280, "ListBullet"),
  level(0, "decimal", "%1.", 360, "ListNumber"),
  level(0, "decimal", "[%1]", 460, "Bibliography"),
] %}
<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
{% for levels in lists %}
<w:abstractNum w:abstractNumId="{{ loop.index }}"><w:multiLevelType w:val="multilevel"/>{{ levels }}</w:abstractNum>
{% endfor %}
{% for levels in lists %}<w:num w:numId="{{ loop.index }}"><w:abstractNumId w:val="{{ loop.index }}"/></w:num>{% endfor %}
{# Each numbered list of the document starts again from 1. #}
{% for id in range(10, next_list()) %}
<w:num w:numId="{{ id }}"><w:abstractNumId w:val="4"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>
{% endfor %}
</w:numbering>
