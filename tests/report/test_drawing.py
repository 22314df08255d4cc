from sleepviewer.report.layout.drawing import Drawing


def test_bars_that_touch_are_one_so_that_20000_events_fit_in_a_path():
    drawing = Drawing(1000)
    drawing.bars([(900, 901), *((index / 25, index / 25) for index in range(20_000))], 0, 10, "red", least_width=1)
    assert 'd="M0.0 0.0h801.0v10.0H0.0zM900.0 0.0h1.0v10.0H900.0z"' in drawing.chart(10, "").svg
