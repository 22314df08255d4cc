"""The wheel holds only code that a user can reach."""

import grimp

from sleepviewer.cli import COMMANDS


def test_every_module_is_reached_from_a_command_the_window_or_a_public_name():
    graph = grimp.build_graph("sleepviewer", cache_dir=None)
    # Commands are loaded by name.
    entries = {"sleepviewer", "sleepviewer.__main__", *(f"sleepviewer.cli.{name}" for name in COMMANDS)}
    entries |= graph.find_children("sleepviewer.training.optimisers")  # docs/training.md shows them
    reached = entries.union(*map(graph.find_upstream_modules, entries))
    packages = {module.rsplit(".", depth)[0] for module in reached for depth in range(module.count(".") + 1)}
    assert graph.modules - reached - packages == set()


def test_the_package_does_not_import_the_training_of_shipped_models():
    graph = grimp.build_graph("sleepviewer", include_external_packages=True, cache_dir=None)
    assert "numpy" in graph.modules
    assert "model_training" not in graph.modules
