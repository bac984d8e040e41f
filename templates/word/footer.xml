{% from "text.xml" import field, paragraph, run %}
<w:ftr xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
{% call paragraph("Footer") %}
{{ run(foot) }}<w:r><w:tab/></w:r>{{ run("Page ") }}{{ field("PAGE", "1") }}{{ run(" of ") }}{{ field("NUMPAGES", "1") }}
{% endcall %}
</w:ftr>
