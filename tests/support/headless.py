"""The pages without a browser."""

from pathlib import Path

from streamlit.testing.v1 import AppTest

from redraft import dashboard


def open_page(page, **query):
    app = AppTest.from_file(Path(dashboard.__file__).with_name("app.py"), default_timeout=120)
    app.switch_page(f"views/{page}.py").query_params.update(query)
    return app.run()


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def shown(app):
    """The page's HTML without its styles. Nothing on it may have failed unexpectedly."""
    bodies = (element.proto.body for element in app.get("html"))
    html = " ".join(body for body in bodies if not body.startswith("<style"))
    assert not app.exception and "Redraft itself failed" not in html
    return html
