{% load l10n %}{% localize off %}<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<c:chartSpace xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
  <c:roundedCorners val="0"/>
  <c:chart>
    {% if is_line %}<c:title>
      <c:tx><c:rich><a:bodyPr/><a:p><a:r><a:rPr sz="850" b="1"/><a:t>{{ chart.title|truncatechars:90 }}</a:t></a:r></a:p></c:rich></c:tx>
      <c:overlay val="0"/>
    </c:title>{% endif %}
    <c:autoTitleDeleted val="{{ is_line|yesno:'0,1' }}"/>
    <c:plotArea>
      {% if is_line %}<c:lineChart><c:grouping val="standard"/>{% else %}<c:barChart><c:barDir val="bar"/><c:grouping val="{{ is_stacked|yesno:'percentStacked,clustered' }}"/>{% endif %}
        <c:varyColors val="0"/>
        {% for each in series %}<c:ser>
          <c:idx val="{{ forloop.counter0 }}"/><c:order val="{{ forloop.counter0 }}"/>
          <c:tx><c:strRef><c:f>{{ sheet }}!${{ each.column }}$1</c:f><c:strCache><c:ptCount val="1"/><c:pt idx="0"><c:v>{{ each.name }}</c:v></c:pt></c:strCache></c:strRef></c:tx>
          {% if is_line %}
            <c:spPr><a:ln w="{{ forloop.first|yesno:'22225,15875' }}"><a:solidFill><a:srgbClr val="{{ each.fill }}"/></a:solidFill>{% if not forloop.first %}<a:prstDash val="dash"/>{% endif %}</a:ln></c:spPr>
            <c:marker><c:symbol val="none"/></c:marker>
          {% else %}
            <c:spPr><a:solidFill><a:srgbClr val="{{ each.fill }}"/></a:solidFill></c:spPr>
            <c:invertIfNegative val="0"/>
            {% for fill in points %}<c:dPt><c:idx val="{{ forloop.counter0 }}"/><c:invertIfNegative val="0"/><c:spPr><a:solidFill><a:srgbClr val="{{ fill }}"/></a:solidFill></c:spPr></c:dPt>{% endfor %}
            <c:dLbls>
              <c:numFmt formatCode="0;;" sourceLinked="0"/>
              <c:txPr><a:bodyPr/><a:p><a:pPr><a:defRPr sz="850"><a:solidFill><a:srgbClr val="191C27"/></a:solidFill></a:defRPr></a:pPr></a:p></c:txPr>
              <c:dLblPos val="{{ is_stacked|yesno:'ctr,outEnd' }}"/>
              <c:showLegendKey val="0"/><c:showVal val="1"/><c:showCatName val="0"/><c:showSerName val="0"/><c:showPercent val="0"/><c:showBubbleSize val="0"/>
            </c:dLbls>
          {% endif %}
          <c:cat><c:strRef><c:f>{{ sheet }}!$A$2:$A${{ chart.labels|length|add:1 }}</c:f><c:strCache>
            <c:ptCount val="{{ chart.labels|length }}"/>{% for label in chart.labels %}<c:pt idx="{{ forloop.counter0 }}"><c:v>{{ label|truncatechars:60 }}</c:v></c:pt>{% endfor %}
          </c:strCache></c:strRef></c:cat>
          <c:val><c:numRef><c:f>{{ sheet }}!${{ each.column }}$2:${{ each.column }}${{ chart.labels|length|add:1 }}</c:f><c:numCache>
            <c:formatCode>General</c:formatCode>
            <c:ptCount val="{{ chart.labels|length }}"/>{% for value in each.values %}<c:pt idx="{{ forloop.counter0 }}"><c:v>{{ value }}</c:v></c:pt>{% endfor %}
          </c:numCache></c:numRef></c:val>
          {% if is_line %}<c:smooth val="0"/>{% endif %}
        </c:ser>{% endfor %}
        {% if not is_line %}<c:gapWidth val="45"/><c:overlap val="100"/>{% endif %}
        <c:axId val="1"/><c:axId val="2"/>
      {% if is_line %}</c:lineChart>{% else %}</c:barChart>{% endif %}
      <c:catAx>
        <c:axId val="1"/><c:scaling><c:orientation val="{{ is_line|yesno:'minMax,maxMin' }}"/></c:scaling><c:delete val="0"/><c:axPos val="{{ is_line|yesno:'b,l' }}"/>
        <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>
        <c:spPr><a:ln><a:solidFill><a:srgbClr val="{{ rule }}"/></a:solidFill></a:ln></c:spPr>
        {% if is_line %}<c:txPr><a:bodyPr rot="-2700000"/><a:p><a:pPr><a:defRPr sz="750"/></a:pPr></a:p></c:txPr>{% endif %}
        <c:crossAx val="2"/>
      </c:catAx>
      <c:valAx>
        <c:axId val="2"/><c:scaling><c:orientation val="minMax"/>{% if not is_line %}<c:min val="0"/>{% endif %}</c:scaling><c:delete val="{{ is_line|yesno:'0,1' }}"/><c:axPos val="{{ is_line|yesno:'l,t' }}"/>
        {% if is_line %}<c:majorGridlines><c:spPr><a:ln w="6350"><a:solidFill><a:srgbClr val="{{ rule }}"/></a:solidFill></a:ln></c:spPr></c:majorGridlines>{% endif %}
        <c:numFmt formatCode="General" sourceLinked="0"/>
        <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="nextTo"/>
        <c:spPr><a:ln><a:noFill/></a:ln></c:spPr>
        <c:crossAx val="1"/><c:crossBetween val="between"/>
      </c:valAx>
      <c:spPr><a:noFill/></c:spPr>
    </c:plotArea>
    {% if is_stacked %}<c:legend><c:legendPos val="b"/><c:overlay val="0"/></c:legend>{% endif %}
    <c:plotVisOnly val="1"/>
  </c:chart>
  <c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>
  <c:txPr><a:bodyPr/><a:p><a:pPr><a:defRPr sz="850"><a:solidFill><a:srgbClr val="{{ muted }}"/></a:solidFill><a:latin typeface="{{ font }}"/></a:defRPr></a:pPr></a:p></c:txPr>
  <c:externalData r:id="rId1"><c:autoUpdate val="0"/></c:externalData>
</c:chartSpace>{% endlocalize %}
