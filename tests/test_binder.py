from pathlib import Path

import charset_normalizer

BINDER = Path(__file__).parents[1] / "binder"


def test_binder_sees_that_it_needs_the_whole_repository():
    """repo2docker decodes the file in this way, and looks for a line that names a local path."""
    text = str(charset_normalizer.from_path(BINDER / "requirements.txt").best())
    assert "." in text.splitlines()
