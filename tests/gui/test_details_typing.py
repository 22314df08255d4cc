from PySide6.QtTest import QTest


def test_each_key_of_a_text_is_kept_at_once_and_the_review_holds_only_where_the_typing_ended(at_night):
    at_night.press("Ctrl+Shift+D")
    field = at_night.dialog.fields["medication"]
    for typed in ("a", "as", "asp"):
        QTest.keyClicks(field, typed[-1])
        assert at_night.services.autosave.flush()
        assert at_night.saved().details.medication == typed
    assert [change.value for change in at_night.saved().detail_changes] == ["asp"]
