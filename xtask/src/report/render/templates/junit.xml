<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="lock-matrix">
{% for row in rows %}
  {% set skipped = row.stages|selectattr("status", "eq", "skipped")|list %}
  {% set known = row.stages|selectattr("known", "defined")|selectattr("status", "eq", "fail")|list|length %}
  <testsuite name="{{ row.name }}" tests="{{ row.stages|length }}" failures="{{ row.stages|selectattr("status", "eq", "fail")|list|length - known }}" errors="{{ skipped|rejectattr("pending")|list|length }}" skipped="{{ skipped|selectattr("pending")|list|length + known }}">
  {% for stage in row.stages %}
    <testcase classname="{{ row.name }}" name="{{ stage.name }}" time="{{ stage.seconds }}">
    {% if stage.status == "fail" and stage.known is defined %}
      <skipped message="{{ stage.summary }}">{{ stage.detail }}</skipped>
    {% elif stage.status == "fail" %}
      <failure message="{{ stage.summary }}">{{ stage.detail }}</failure>
    {% elif stage.status == "pass" %}
      <system-out>{{ stage.summary }}</system-out>
    {% elif stage.pending %}
      <skipped message="{{ stage.summary }}"/>
    {% else %}
      <error message="{{ stage.summary }}">{{ stage.detail }}</error>
    {% endif %}
    </testcase>
  {% endfor %}
  </testsuite>
{% endfor %}
{% if problems %}
  <testsuite name="report" tests="{{ problems|length }}" failures="0" errors="{{ problems|length }}" skipped="0">
  {% for problem in problems %}
    <testcase classname="report" name="problem {{ loop.index }}"><error message="{{ problem }}"/></testcase>
  {% endfor %}
  </testsuite>
{% endif %}
</testsuites>
