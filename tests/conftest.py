from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.fixtures.application",
    "tests.fixtures.browser",
    "tests.fixtures.users",
    "tests.fixtures.review",
    "tests.fixtures.lexicon_client",
]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The public corpora and sample files, which are kept beside the checkout."""
    data_directory = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not data_directory.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return data_directory
