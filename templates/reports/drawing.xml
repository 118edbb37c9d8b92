{% load l10n %}{% localize off %}<w:drawing xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
  <wp:inline distT="0" distB="0" distL="0" distR="0">
    <wp:extent cx="{{ width }}" cy="{{ height }}"/>
    <wp:docPr id="{{ id }}" name="Chart {{ id }}" descr="{{ chart.title }}"/>
    <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart"><c:chart r:id="{{ relation }}"/></a:graphicData></a:graphic>
  </wp:inline>
</w:drawing>{% endlocalize %}
