"""What keeps a small model from copying its faults and its feedback."""

from redraft.core.tasks.chart import Chart
from redraft.core.tasks.essay import Essay
from redraft.core.trace import Trace
from redraft.core.version import Version


def test_a_field_that_the_table_lacks_is_blanked():
    spec = '{"mark": "bar", "encoding": {"x": {"field": "name"}, "y": {"field": "span"}}}'
    chart = Chart(Version(task="chart"))
    feedback = chart.feedback(Trace.of_output("Draw wingspans.\n\nTable: dragons", spec))
    assert chart.without_fault(spec, feedback.text) == spec.replace('"span"', "___")


def test_copied_feedback_is_no_part_of_an_essay():
    reply = "Dams block fish.\n\nThe essay cites no retrieved source, such as [Dams and rivers]."
    assert Essay(Version(task="essay")).read(reply) == "Dams block fish."
