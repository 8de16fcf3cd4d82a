"""Receiving an application's traces on the Trace page."""

import re

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from pages import settle, visit
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from traced_app import answer_question, tracer_for

from redraft.core import read_cases


def poll_during_the_redraw(browser):
    """Send a poll, with the widgets as they were, just as a press makes the page draw anew.

    A browser does this by chance, whenever its timer falls into that moment.
    """
    server, last = browser.connect_to_server(), BackMsg()

    def sent(frame):
        if BackMsg.FromString(frame).HasField("rerun_script"):
            last.ParseFromString(frame)
        server.send(frame)

    def received(frame):
        if ForwardMsg.FromString(frame).script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            last.rerun_script.is_auto_rerun = True
            for widget in last.rerun_script.widget_states.widgets:
                widget.ClearField("trigger_value")
            server.send(last.SerializeToString())
        browser.send(frame)

    browser.on_message(sent)
    server.on_message(received)


def test_traces_appear_as_they_arrive_and_are_saved_as_cases(page):
    visit(page, "/trace?view=receive")
    page.get_by_role("spinbutton", name="Port").fill("0")
    page.get_by_role("button", name="Start receiving").dblclick()
    settings = page.get_by_text("OTEL_EXPORTER_OTLP_ENDPOINT").inner_text()
    address = re.search(r"http://127\.0\.0\.1:\d+", settings)[0]
    tracer = tracer_for(OTLPSpanExporter(f"{address}/v1/traces"))
    for place in ("<b>France</b>", "Japan"):
        answer_question(tracer, place)
        expect(page.get_by_text(f"It is sunny in {place}.")).to_be_visible()
    page.locator('[class*="st-key-receiver-tick"] label').last.click()
    expect(page.get_by_role("button", name="Save 1 case")).to_be_visible()
    page.route_web_socket(re.compile("/stream"), poll_during_the_redraw)
    page.reload()
    page.get_by_text("Their answers are right").click()
    page.get_by_role("button", name="Save 1 case").click()
    settle(page)
    expect(page.get_by_text('Saved as the cases "received"')).to_be_visible()
    assert [(case.input, case.reference) for case in read_cases("received")] == [
        ("How is the weather in <b>France</b>?", "It is sunny in <b>France</b>.")
    ]
    page.get_by_role("button", name="Stop receiving").click()
    expect(page.get_by_role("button", name="Start receiving")).to_be_visible()
    page.get_by_role("link", name="Open").first.click()
    expect(page.get_by_text("Sunny", exact=True).first).to_be_visible()
