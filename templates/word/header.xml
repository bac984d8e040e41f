{% from "text.xml" import paragraph, run %}
<w:hdr xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
{% call paragraph("Header") %}
{{ run(running_title) }}<w:r><w:tab/></w:r>{{ run(stamps, "Stamp") }}
{% endcall %}
</w:hdr>
